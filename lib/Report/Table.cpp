#include "Report/Formats.h"
#include "Report/Names.h"
#include "Report/Terminal.h"
#include "Report/Wording.h"

using namespace llvm;

namespace regopt {
namespace {

constexpr size_t Gutter = 2;
constexpr StringLiteral PlainLabel = "  without directives";

struct Row {
  std::string Name;
  std::string Target;
  FigureCells Cells;
  std::string Place;
  std::array<Tone, FigureColumns> Tones = {};
  /// Set on a kernel's last row, which its regions follow.
  const KernelReport *Kernel = nullptr;
  /// A lambda or a functor is shown with its line, whatever the room.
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

class Table {
public:
  /// The two builds share a row when SideBySide is set.
  Table(const Report &R, bool SideBySide) {
    Rows.push_back(
        {"kernel",
         "arch",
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
    for (auto [K, Name] : zip(R.Kernels, Names)) {
      Rows.push_back(
          {Name, K.TargetName,
           SideBySide ? comparedCells(K, "->") : figureCells(K, K.Built),
           printable(shortPlaceOf(K)), tonesOf(K)});
      Rows.back().NeedsPlace = K.Called.hasBody() && K.Where.Line;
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
      if (R.Kernel)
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

  static void printRegion(raw_ostream &OS, const KernelReport &K,
                          const RegionReport &Region) {
    std::string Label = Region.Source.Name;
    // A region with no name is called by its place already.
    if (!StringRef(Label).contains(':'))
      Label += " (" + placeOf(lineOf(Region.Source.Begin), K.Where.File) + ")";
    printWrapped(OS, "  region ", Label + ": " + regionInWords(Region),
                 Region.isOverBudget() ? Tone::Warn : Tone::Plain);
  }

  std::vector<Row> Rows;
  std::array<size_t, FigureColumns> Widths = {};
  size_t LongestName = 0;
  size_t NameWidth = 0;
  size_t TargetWidth = 0;
  size_t FiguresWidth = 0;
  bool ShowsPlace = false;
};

} // namespace

void printTable(raw_ostream &OS, const Report &R) {
  std::string Summary = summaryOf(R) + ".";
  if (!R.Kernels.empty()) {
    Table SideBySide(R, true);
    if (SideBySide.fits())
      SideBySide.print(OS);
    else
      Table(R, false).print(OS);
    OS << '\n';
    Summary += " Sizes are in bytes; spills are stores/loads.";
    if (R.Compared && SideBySide.fits())
      printWrapped(OS, "", "a -> b: without directives -> with them.");
  }
  printWrapped(OS, "", Summary);
  for (const std::string &Note : footnotesOf(R))
    printWrapped(OS, "", Note, Tone::Faint);
}

} // namespace regopt
