#include "Report/Formats.h"
#include "Report/Names.h"
#include "Report/Terminal.h"
#include "Report/Times.h"
#include "Report/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt {
namespace {

constexpr unsigned BarWidth = 10;

void printHeading(raw_ostream &OS, const KernelReport &K, StringRef Name) {
  std::string Title = Name.str() + " on " + K.TargetName;
  // A name stays on one line, from where it is copied.
  const std::string Place = K.Where.Line ? placeOf(K.Where) : "";
  const bool PlaceFits = widthOf(Title + ", " + Place) <= TerminalColumns;
  printWrapped(OS, "",
               Title + (!Place.empty() && PlaceFits ? ", " + Place : ""),
               Tone::Strong);
  if (!Place.empty() && !PlaceFits)
    printWrapped(OS, "", Place, Tone::Strong);
  if (K.Ran)
    printWrapped(OS, "", timeInWords(*K.Ran));
  const Figures &F = K.Built;
  FigureCells Cells = figureCells(K, F);
  std::string Spills = F.spillBytes()
                           ? formatv("{}/{} B of spill stores/loads",
                                     F.SpillStoreBytes, F.SpillLoadBytes)
                                 .str()
                           : "no spills";
  printWrapped(OS, "",
               formatv("{} registers, {}, {} B of stack, {} B shared, "
                       "occupancy {}",
                       Cells[RegistersColumn], Spills, F.StackBytes,
                       F.SharedBytes, Cells[OccupancyColumn])
                   .str());
}

/// Prints a kernel's listings, leaving out the columns that would be empty.
class ListingPrinter {
public:
  ListingPrinter(raw_ostream &OS, const KernelReport &K)
      : OS(OS), Peak(K.PeakLive.value_or(1)) {
    for (const Listing &File : K.Listings)
      for (const ListingLine &Line : File.Lines) {
        ShowsSpills |= Line.Cost && Line.Cost->Spills;
        ShowsLocal |= Line.Cost && Line.Cost->LocalAccesses;
        NumberWidth = std::max(NumberWidth, std::to_string(Line.Number).size());
      }
    Heading = "live" + std::string(1 + BarWidth, ' ') +
              (ShowsSpills ? " spill" : "") + (ShowsLocal ? " local" : "") +
              std::string(NumberWidth + 4, ' ');
  }

  void print(const Listing &File) {
    OS << '\n';
    paint(OS, Tone::Strong,
          Heading + cutMiddle(printable(displayPath(File.File)), room()));
    OS << '\n';
    unsigned Next = 0;
    for (const ListingLine &Line : File.Lines) {
      if (Next && Line.Number != Next) {
        paint(OS.indent(Heading.size()), Tone::Faint, "...");
        OS << '\n';
      }
      print(Line);
      Next = Line.Number + 1;
    }
  }

private:
  size_t room() const { return TerminalColumns - Heading.size(); }

  void printCount(unsigned Count, size_t Width, Tone Colour) {
    std::string Text = Count ? std::to_string(Count) : "";
    paint(OS.indent(Width - std::min(Width, Text.size())), Colour, Text);
  }

  void print(const ListingLine &Line) {
    CodeCost Cost = Line.Cost.value_or(CodeCost());
    Tone Heat = Cost.Live == Peak           ? Tone::Bad
                : Cost.Live * 4 >= Peak * 3 ? Tone::Warn
                                            : Tone::Good;
    // Only the peak fills the bar.
    unsigned Bar = Cost.Live ? std::max(Cost.Live * BarWidth / Peak, 1U) : 0;
    printCount(Cost.Live, 4, Heat);
    paint(OS << ' ', Heat, std::string(Bar, '#'));
    OS.indent(BarWidth - Bar);
    if (ShowsSpills)
      printCount(Cost.Spills, 6, Tone::Bad);
    if (ShowsLocal)
      printCount(Cost.LocalAccesses, 6, Tone::Warn);
    printCount(Line.Number, NumberWidth + 1, Tone::Faint);
    paint(OS, Line.RegionDepth ? Tone::Strong : Tone::Faint,
          Line.RegionDepth ? " [" : " |");
    if (!Line.Text.empty())
      OS << ' ' << cutEnd(Line.Text, room());
    OS << '\n';
  }

  raw_ostream &OS;
  unsigned Peak;
  bool ShowsSpills = false;
  bool ShowsLocal = false;
  size_t NumberWidth = 3;
  std::string Heading;
};

void printFinding(raw_ostream &OS, const Finding &F) {
  OS << '\n';
  printWrapped(OS, "* ", F.Message, F.IsProblem ? Tone::Strong : Tone::Plain);
  for (const std::string &Detail : F.Details)
    printWrapped(OS, "  ", Detail);
}

void printAdvice(raw_ostream &OS, const KernelReport &K, const Advice &Change) {
  OS << '\n';
  printWrapped(OS, "Advice: ", Change.Summary, Tone::Strong);
  for (const EditedLine &Line : Change.Preview) {
    printWrapped(OS, "  ", placeOf(Line.Where) + ":", Tone::Faint);
    // New text is never cut, since it is there to be copied.
    for (const std::string &Text : Line.Text) {
      if (Text.front() == '+')
        paint(OS.indent(2), Tone::Good, printable(Text));
      else
        paint(OS.indent(2), Text.front() == '-' ? Tone::Bad : Tone::Plain,
              cutEnd(printable(Text), TerminalColumns - 2));
      OS << '\n';
    }
  }
  printWrapped(OS, "  ", "Effect: " + effectInWords(K, Change) + ".");
  if (!Change.AlsoChanges.empty())
    printWrapped(OS, "  ",
                 "It also changes " + join(Change.AlsoChanges, ", ") + ".");
}

std::string nothingToGain(const KernelReport &K) {
  const FigureCells Cells = figureCells(K, K.Built);
  return formatv("{} registers, no local memory, occupancy {}",
                 Cells[RegistersColumn], Cells[OccupancyColumn]);
}

void printKernel(raw_ostream &OS, const KernelReport &K, StringRef Name) {
  printHeading(OS, K, Name);
  ListingPrinter Printer(OS, K);
  for (const Listing &File : K.Listings)
    Printer.print(File);
  const bool IsFine = K.hasNothingToGain();
  for (const Finding &F : K.Findings)
    if (!IsFine || (F.Kind == "cap" && !F.Cause.empty()))
      printFinding(OS, F);
  if (K.Advised)
    for (const Advice &Each : *K.Advised)
      printAdvice(OS, K, Each);
  if (K.Together)
    printWrapped(OS << '\n', "Together: ", effectInWords(K, *K.Together) + ".",
                 Tone::Strong);
  if (IsFine)
    printWrapped(OS << '\n', "", "Nothing to gain: " + nothingToGain(K) + ".");
  for (const std::string &Note : K.AdviceNotes)
    printWrapped(OS << '\n', "", Note);
  OS << '\n';
}

} // namespace

void printExplanation(raw_ostream &OS, const Report &R, size_t Most,
                      bool IsNamed) {
  const std::vector<std::string> Names =
      shortenNames(displayNames(R), TerminalColumns - strlen(" on sm_100a"));
  constexpr size_t MostRanked = 10;
  if (!R.Runs.empty())
    printRanking(OS, R, std::max(Most, MostRanked));
  const std::vector<size_t> Chosen = kernelsToExplain(R, IsNamed);
  bool NeedsRule = !R.Runs.empty();
  for (size_t I : ArrayRef(Chosen).take_front(Most)) {
    const KernelReport &K = R.Kernels[I];
    const bool IsBrief = !IsNamed && K.hasNothingToGain();
    if (std::exchange(NeedsRule, !IsBrief)) {
      paint(OS, Tone::Faint, std::string(TerminalColumns, '-'));
      OS << '\n';
    }
    if (IsBrief)
      printWrapped(OS, "",
                   Names[I] + " on " + K.TargetName + ": nothing to gain (" +
                       nothingToGain(K) + ").");
    else
      printKernel(OS, K, Names[I]);
  }
  if (R.Kernels.empty())
    OS << summaryOf(R) << ".\n";
  else if (Chosen.empty())
    OS << "None of the kernels that take the time is in the input, so none is "
          "explained.\n";
  if (Most < Chosen.size())
    printWrapped(OS, "",
                 formatv("These are the {} {} of {}; --kernel NAME picks "
                         "others and --all shows all.",
                         R.Runs.empty() ? "worst" : "hottest", Most,
                         Chosen.size())
                     .str());
  if (!R.Patch.empty())
    printWrapped(OS, "",
                 "'--format patch' prints this advice as a patch. 'regopt "
                 "tune' measures more on a GPU.",
                 Tone::Faint);
  for (const std::string &Note : footnotesOf(R))
    printWrapped(OS, "", Note, Tone::Faint);
}

} // namespace regopt
