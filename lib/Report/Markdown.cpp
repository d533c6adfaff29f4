#include "Report/Changes.h"
#include "Report/Formats.h"
#include "Report/Names.h"
#include "Report/Times.h"
#include "Report/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace regopt {
namespace {

constexpr size_t NameWidth = 100;

/// Text that starts no markup, link or mention and does not end a table's cell.
std::string escaped(StringRef Text) {
  std::string Result;
  for (char C : printable(Text)) {
    if (C == '<')
      Result += "&lt;";
    else if (C == '>')
      Result += "&gt;";
    else if (C == '&')
      Result += "&amp;";
    else if (StringRef("\\`*_[]|~$#!@").contains(C))
      Result += {'\\', C};
    else
      Result += C;
  }
  return Result;
}

std::string orDash(std::optional<unsigned> Number) {
  return Number ? std::to_string(*Number) : "-";
}

void printKernels(raw_ostream &OS, const Report &R,
                  ArrayRef<std::string> Names) {
  const bool IsTimed = !R.Runs.empty();
  OS << "\n| kernel | " << (IsTimed ? "GPU time | ms | launches | " : "")
     << "arch | registers | spill stores/loads (B) | stack (B) | "
        "shared (B) | block | occupancy | limited by | source |\n| --- | "
     << (IsTimed ? "---: | ---: | ---: | " : "")
     << "--- | ---: | ---: | ---: | ---: | ---: | ---: | --- | --- |\n";
  for (auto [K, Name] : zip(R.Kernels, Names)) {
    OS << "| " << escaped(Name) << " | ";
    if (K.Ran)
      OS << join(timeCells(*K.Ran), " | ") << " | ";
    OS << K.TargetName;
    for (const std::string &Cell : comparedCells(K, "→"))
      OS << " | " << escaped(Cell);
    OS << " | " << escaped(placeOf(K)) << " |\n";
  }
}

void printSizes(raw_ostream &OS, const Report &R, ArrayRef<std::string> Names) {
  constexpr size_t MostSizes = 3;
  OS << "\n| kernel | launches |\n| --- | --- |\n";
  for (auto [K, Name] : zip(R.Kernels, Names))
    for (const std::string &Line : sizesInWords(R, *K.Ran, MostSizes))
      OS << "| " << escaped(Name) << " | " << Line << " |\n";
}

void printRegions(raw_ostream &OS, const Report &R,
                  ArrayRef<std::string> Names) {
  StringRef Heading = "\n| region | kernel | arch | peak live registers | "
                      "maxregs | spill instructions | source |\n"
                      "| --- | --- | --- | ---: | ---: | ---: | --- |\n";
  for (auto [K, Name] : zip(R.Kernels, Names))
    for (const RegionReport &Region : K.Regions) {
      OS << std::exchange(Heading, "") << "| " << escaped(Region.Source.Name)
         << " | " << escaped(Name) << " | " << K.TargetName << " | "
         << (Region.Cost ? std::to_string(Region.Cost->Live) : "?")
         << (Region.isOverBudget() ? " **(over)**" : "") << " | "
         << orDash(Region.Source.MaxRegs) << " | "
         << (Region.Cost ? std::to_string(Region.Cost->Spills) : "?") << " | "
         << escaped(placeOf(lineOf(Region.Source.Begin))) << " |\n";
    }
}

} // namespace

void printMarkdown(raw_ostream &OS, const Report &R) {
  OS << "### Register use\n\n"
     << summaryOf(R)
     << (R.Toolkit.empty() ? "" : " (" + escaped(R.Toolkit) + ")") << ".\n";
  for (const std::string &Sentence : runsInWords(R))
    OS << '\n' << escaped(Sentence) << '\n';
  if (R.Kernels.empty())
    return;
  if (R.Compared)
    OS << "\na → b: without directives → with them.\n";
  std::vector<std::string> Names = shortenNames(displayNames(R), NameWidth);
  printKernels(OS, R, Names);
  if (!R.Runs.empty())
    printSizes(OS, R, Names);
  printRegions(OS, R, Names);
  for (const std::string &Note : footnotesOf(R))
    OS << '\n' << escaped(Note) << '\n';
}

void printMarkdown(raw_ostream &OS, const Comparison &C,
                   ArrayRef<std::string> Notes) {
  OS << "### Register check " << (C.fails() ? "failed" : "passed") << "\n\n"
     << C.verdict() << '\n';
  if (!C.Changes.empty())
    OS << "\n| result | change | source |\n| --- | --- | --- |\n";
  for (const Change &Each : C.Changes) {
    OS << "| "
       << (Each.isRegression()                 ? "**fails**"
           : Each.Kind == ChangeKind::Improved ? "better"
           : Each.Kind == ChangeKind::Added    ? "new"
           : Each.Kind == ChangeKind::Removed  ? "removed"
                                               : "toolkit")
       << " | " << escaped(Each.Message) << " | "
       << escaped(Each.Where.Line ? placeOf(lineOf(Each.Where))
                                  : displayPath(Each.Where.File))
       << " |\n";
  }
  for (const std::string &Note : Notes)
    OS << '\n' << escaped(Note) << '\n';
}

} // namespace regopt
