#include "Report/Formats.h"
#include "Report/Names.h"
#include "Report/Terminal.h"
#include "Report/Times.h"
#include "Report/Wording.h"

using namespace llvm;

namespace regopt {
namespace {

constexpr size_t Gutter = 2;
constexpr StringLiteral PlainLabel = "  without directives";

struct Row {
  std::string Name;
  /// With `--run`, the columns of the time stand in its place.
  std::string Target;
  FigureCells Cells;
  std::string Place;
  std::array<Tone, FigureColumns> Tones = {};
  /// Set on a kernel's last row, which its regions follow.
  const KernelReport *Kernel = nullptr;
  /// A lambda or a functor is shown with its line, whatever the room, and so
  /// is a kernel that has a namesake or no source.
  bool NeedsPlace = false;
};

std::array<Tone, FigureColumns> tonesOf(const KernelReport &K) {
  std::array<Tone, FigureColumns> Tones = {};
  const Figures &Now = K.Built;
  if (K.Plain) {
    if (Now.Registers < K.Plain->Registers)
      Tones[RegistersColumn] = Tone::Good;
    if (Now.spillBytes() < K.Plain->spillBytes())
      Tones[SpillsColumn] = Tone::Good;
    if (Now.StackBytes < K.Plain->StackBytes)
      Tones[StackColumn] = Tone::Good;
    if (Now.Fit && K.Plain->Fit && Now.Fit->Warps > K.Plain->Fit->Warps)
      Tones[OccupancyColumn] = Tone::Good;
  }
  if (Now.spillBytes())
    Tones[SpillsColumn] = Tone::Bad;
  if (Now.StackBytes)
    Tones[StackColumn] = Tone::Warn;
  if (Now.Fit && Now.Fit->fraction() <= 0.25)
    Tones[OccupancyColumn] = Now.cannotLaunch() ? Tone::Bad : Tone::Warn;
  return Tones;
}

/// The heading of the time's columns, and then each kernel's.
std::vector<std::string> timeColumns(ArrayRef<KernelReport> Kernels) {
  std::vector<std::array<std::string, 3>> Rows = {{"time", "ms", "launches"}};
  for (const KernelReport &K : Kernels)
    Rows.push_back(timeCells(*K.Ran));
  std::vector<std::string> Texts(Rows.size());
  for (size_t Column = 0; Column < Rows.front().size(); ++Column) {
    size_t Width = 0;
    for (const auto &Cells : Rows)
      Width = std::max(Width, Cells[Column].size() + (Column ? Gutter : 0));
    for (auto [Text, Cells] : zip(Texts, Rows))
      Text += std::string(Width - Cells[Column].size(), ' ') + Cells[Column];
  }
  return Texts;
}

class Table {
public:
  /// The two builds share a row when SideBySide is set.
  Table(const Report &R, bool SideBySide, size_t Most) : Whole(R) {
    const ArrayRef<KernelReport> Kernels = ArrayRef(R.Kernels).take_front(Most);
    const std::vector<std::string> Times =
        R.Runs.empty() ? std::vector<std::string>() : timeColumns(Kernels);
    Rows.push_back(
        {"kernel",
         Times.empty() ? "arch" : Times.front(),
         {"regs", "spills", "stack", "shared", "block", "occupancy", "limit"},
         "source"});
    Rows.back().Tones.fill(Tone::Strong);
    size_t PlaceWidth = 0;
    for (const KernelReport &K : R.Kernels)
      if (K.Called.hasBody() && K.Where.Line)
        PlaceWidth = std::max(PlaceWidth, Gutter + widthOf(shortPlaceOf(K)));
    std::vector<std::string> Names = shortenNames(
        displayNames(R),
        TerminalColumns - std::min(PlaceWidth, TerminalColumns / 2));
    std::map<StringRef, unsigned> Uses;
    for (const std::string &Name : Names)
      ++Uses[Name];
    for (auto [Index, K] : enumerate(Kernels)) {
      Rows.push_back(
          {Names[Index], Times.empty() ? K.TargetName : Times[Index + 1],
           SideBySide ? comparedCells(K, "->") : figureCells(K, K.Built),
           printable(shortPlaceOf(K)), tonesOf(K)});
      Rows.back().NeedsPlace =
          (K.Called.hasBody() && K.Where.Line) ||
          (K.Ran && (!K.isInInput() || Uses[Names[Index]] > 1));
      if (K.Plain && !SideBySide)
        Rows.push_back({PlainLabel.str(), "", figureCells(K, *K.Plain)});
      Rows.back().Kernel = &K;
    }
    measure();
  }

  /// Whether the figures leave room for a name.
  bool fits() const {
    return FiguresWidth + std::min<size_t>(LongestName, 12) <= TerminalColumns;
  }

  void print(raw_ostream &OS) const {
    for (const Row &R : Rows) {
      printRow(OS, R, &R == &Rows.front() ? Tone::Strong : Tone::Plain);
      if (!R.Kernel)
        continue;
      if (R.Kernel->Ran)
        printSizes(OS, *R.Kernel->Ran);
      for (const RegionReport &Region : R.Kernel->Regions)
        printRegion(OS, *R.Kernel, Region);
    }
  }

private:
  bool placeFollowsName(const Row &R) const {
    return R.NeedsPlace && !ShowsPlace;
  }

  size_t widthOfHead(const Row &R) const {
    return widthOf(R.Name) +
           (placeFollowsName(R) ? Gutter + widthOf(R.Place) : 0);
  }

  void measure() {
    size_t LongestPlace = 0;
    for (const Row &R : Rows) {
      LongestName = std::max(LongestName, widthOf(R.Name));
      LongestPlace = std::max(LongestPlace, widthOf(R.Place));
      TargetWidth = std::max(TargetWidth, R.Target.size());
      for (auto [Width, Cell] : zip(Widths, R.Cells))
        Width = std::max(Width, Cell.size());
    }
    FiguresWidth = Gutter + TargetWidth;
    for (size_t Width : Widths)
      FiguresWidth += Gutter + Width;
    const size_t Room =
        TerminalColumns - std::min(FiguresWidth, TerminalColumns);
    ShowsPlace = LongestName + Gutter + LongestPlace <= Room;
    for (const Row &R : Rows)
      NameWidth = std::max(NameWidth, std::min(widthOfHead(R), Room));
  }

  void printRow(raw_ostream &OS, const Row &R, Tone Colour) const {
    // A name too long for its column gets a line of its own.
    const bool OwnLine = widthOfHead(R) > NameWidth;
    paint(OS, Colour, R.Name);
    if (placeFollowsName(R))
      paint(OS.indent(Gutter), Tone::Faint, R.Place);
    if (OwnLine)
      OS << '\n';
    OS.indent(NameWidth + Gutter - (OwnLine ? 0 : widthOfHead(R)));
    paint(OS, Colour, R.Target);
    OS.indent(TargetWidth - R.Target.size());
    for (size_t Column = 0; Column < LimitColumn; ++Column) {
      OS.indent(Gutter + Widths[Column] - R.Cells[Column].size());
      paint(OS, R.Tones[Column], R.Cells[Column]);
    }
    paint(OS.indent(Gutter), Colour, R.Cells[LimitColumn]);
    if (ShowsPlace && !R.Place.empty())
      paint(
          OS.indent(Gutter + Widths[LimitColumn] - R.Cells[LimitColumn].size()),
          Colour == Tone::Plain ? Tone::Faint : Colour, R.Place);
    OS << '\n';
  }

  void printSizes(raw_ostream &OS, const Timing &Ran) const {
    constexpr double LeastShareInDetail = 0.01;
    const size_t Most = Ran.Share < LeastShareInDetail ? 1 : 3;
    for (auto [Index, Line] : enumerate(sizesInWords(Whole, Ran, Most)))
      printWrapped(OS, "  ", Line,
                   Index < Most && Ran.Sizes[Index].isTooSmall() ? Tone::Warn
                                                                 : Tone::Faint);
  }

  static void printRegion(raw_ostream &OS, const KernelReport &K,
                          const RegionReport &Region) {
    std::string Label = Region.Source.Name;
    // A region with no name is called by its place already.
    if (!StringRef(Label).contains(':'))
      Label += " (" + placeOf(lineOf(Region.Source.Begin), K.Where.File) + ")";
    printWrapped(OS, "  region ", Label + ": " + regionInWords(Region),
                 Region.isOverBudget() ? Tone::Warn : Tone::Plain);
  }

  const Report &Whole;
  std::vector<Row> Rows;
  std::array<size_t, FigureColumns> Widths = {};
  size_t LongestName = 0;
  size_t NameWidth = 0;
  size_t TargetWidth = 0;
  size_t FiguresWidth = 0;
  bool ShowsPlace = false;
};

} // namespace

void printRanking(raw_ostream &OS, const Report &R, size_t Most) {
  Table(R, true, Most).print(OS);
  if (R.Kernels.size() > Most)
    OS << "and " << counted(R.Kernels.size() - Most, "more kernel") << '\n';
  OS << '\n';
  for (const std::string &Sentence : runsInWords(R))
    printWrapped(OS, "", Sentence);
}

void printTable(raw_ostream &OS, const Report &R) {
  std::string Summary = summaryOf(R) + ".";
  if (!R.Kernels.empty()) {
    Table SideBySide(R, true, R.Kernels.size());
    if (SideBySide.fits() || !R.Compared)
      SideBySide.print(OS);
    else
      Table(R, false, R.Kernels.size()).print(OS);
    OS << '\n';
    Summary += " Sizes are in bytes; spills are stores/loads.";
    if (R.Compared && SideBySide.fits())
      printWrapped(OS, "", "a -> b: without directives -> with them.");
  }
  for (const std::string &Sentence : runsInWords(R))
    printWrapped(OS, "", Sentence);
  printWrapped(OS, "", Summary);
  for (const std::string &Note : footnotesOf(R))
    printWrapped(OS, "", Note, Tone::Faint);
}

} // namespace regopt
