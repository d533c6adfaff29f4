#include "Report/Formats.h"
#include "Report/Names.h"
#include "Report/Terminal.h"
#include "Report/Times.h"
#include "Report/Wording.h"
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
  printWrapped(OS, "  ", F.Advice + (F.Directive.empty() ? "." : ":"));
  if (!F.Directive.empty()) {
    paint(OS.indent(6), Tone::Good, printable(F.Directive));
    OS << '\n';
  }
}

} // namespace

void printExplanation(raw_ostream &OS, const Report &R, size_t Most) {
  const std::vector<std::string> Names =
      shortenNames(displayNames(R), TerminalColumns - strlen(" on sm_100a"));
  constexpr size_t MostRanked = 10;
  if (!R.Runs.empty())
    printRanking(OS, R, std::max(Most, MostRanked));
  size_t Shown = 0, Explainable = 0;
  for (auto [I, K] : enumerate(R.Kernels)) {
    if (!K.isInInput() || ++Explainable > Most)
      continue;
    if (Shown++ || K.Ran) {
      paint(OS, Tone::Faint, std::string(TerminalColumns, '-'));
      OS << '\n';
    }
    printHeading(OS, K, Names[I]);
    ListingPrinter Printer(OS, K);
    for (const Listing &File : K.Listings)
      Printer.print(File);
    for (const Finding &F : K.Findings)
      printFinding(OS, F);
    OS << '\n';
  }
  if (R.Kernels.empty())
    OS << summaryOf(R) << ".\n";
  else if (!Explainable)
    OS << "None of these kernels is in the input, so none is explained.\n";
  if (Shown < Explainable)
    printWrapped(OS, "",
                 formatv("These are the {} {} of {}; --kernel NAME picks "
                         "others and --all shows all.",
                         R.Runs.empty() ? "worst" : "hottest", Shown,
                         Explainable)
                     .str());
  for (const std::string &Note : footnotesOf(R))
    printWrapped(OS, "", Note, Tone::Faint);
}

} // namespace regopt
