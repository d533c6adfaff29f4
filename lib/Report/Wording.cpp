#include "Report/Wording.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt {

std::string counted(size_t Count, StringRef Noun) {
  return formatv("{} {}{}", Count, Noun, Count == 1 ? "" : "s");
}

std::string percent(double Fraction) {
  std::string Text = formatv("{:F1}", Fraction * 100);
  StringRef Number = Text;
  Number.consume_back(".0");
  return Number.str() + "%";
}

std::string placeOf(const SourceLine &Where, StringRef Within) {
  return (Where.File == Within ? "line " : displayPath(Where.File) + ":") +
         std::to_string(Where.Line);
}

std::string placeOf(const KernelReport &K) {
  if (!K.isInInput())
    return "no source";
  return K.Where.Line ? placeOf(K.Where) : displayPath(K.UnitFile);
}

std::string shortPlaceOf(const KernelReport &K) {
  return sys::path::filename(placeOf(K)).str();
}

StringRef limitInWords(Limit Resource) {
  switch (Resource) {
  case Limit::Warps:
    return "the SM's warp slots";
  case Limit::Blocks:
    return "the SM's block slots";
  case Limit::SharedMemory:
    return "shared memory";
  case Limit::Registers:
  case Limit::Barriers:
    break;
  }
  return limitName(Resource);
}

std::string occupancyInWords(const Occupancy &Fit, unsigned Threads) {
  return formatv("{} occupancy ({} of {} per SM)", percent(Fit.fraction()),
                 counted(Fit.Blocks, "block"), counted(Threads, "thread"));
}

std::string regionInWords(const RegionReport &Region) {
  if (!Region.Cost)
    return "not measured";
  if (!Region.Cost->Instructions)
    return "no code of its own";
  std::string Text = "peak " + counted(Region.Cost->Live, "live register");
  if (Region.Source.MaxRegs)
    Text +=
        formatv(" ({} maxregs({}))", Region.isOverBudget() ? "over" : "within",
                *Region.Source.MaxRegs);
  return Text + ", " + counted(Region.Cost->Spills, "spill instruction");
}

std::string printable(StringRef Text) {
  constexpr size_t TabWidth = 4;
  std::string Valid = json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text);
  std::string Result;
  for (unsigned char C : Valid) {
    if (C == '\t')
      Result.append(TabWidth - Result.size() % TabWidth, ' ');
    else
      Result += C < ' ' || C == 0x7f ? '?' : C;
  }
  return Result;
}

FigureCells figureCells(const KernelReport &K, const Figures &Build) {
  std::string Assumed = K.ThreadsAssumed ? "~" : "";
  FigureCells Cells;
  Cells[RegistersColumn] = std::to_string(Build.Registers) +
                           (K.NotFinal.empty() ? "" : "*") +
                           (K.ranOtherCode() ? "!" : "");
  Cells[SpillsColumn] =
      Build.spillBytes()
          ? formatv("{}/{}", Build.SpillStoreBytes, Build.SpillLoadBytes).str()
          : "0";
  Cells[StackColumn] = std::to_string(Build.StackBytes);
  if (!K.isInInput())
    Cells[SpillsColumn] = Cells[StackColumn] = "?";
  Cells[SharedColumn] = std::to_string(Build.SharedBytes);
  Cells[ThreadsColumn] = Assumed + std::to_string(Build.Launched.Threads);
  Cells[OccupancyColumn] = Cells[LimitColumn] = "?";
  if (Build.Fit) {
    Cells[OccupancyColumn] =
        Build.Fit->Blocks ? Assumed + percent(Build.Fit->fraction()) : "fails";
    Cells[LimitColumn] = limitName(Build.Fit->limitedBy()).split('_').first;
  }
  return Cells;
}

FigureCells comparedCells(const KernelReport &K, StringRef Arrow) {
  FigureCells Cells = figureCells(K, K.Built);
  if (!K.Plain)
    return Cells;
  FigureCells Before = figureCells(K, *K.Plain);
  for (size_t Column = 0; Column < LimitColumn; ++Column)
    if (Before[Column] != Cells[Column])
      Cells[Column] = formatv("{} {} {}", Before[Column], Arrow, Cells[Column]);
  return Cells;
}

std::string effectInWords(const KernelReport &K, const Advice &Change) {
  const FigureCells Old = figureCells(K, K.Built),
                    New = figureCells(K, Change.After);
  std::vector<std::string> Parts;
  for (auto [Column, Name] : {std::pair(RegistersColumn, "registers "),
                              {SpillsColumn, "spills "},
                              {StackColumn, "stack "},
                              {SharedColumn, "shared "},
                              {OccupancyColumn, "occupancy "}})
    if (Old[Column] != New[Column])
      Parts.push_back(Name + Old[Column] + " -> " + New[Column]);
    else if (Column != SharedColumn)
      Parts.push_back(Name + Old[Column]);
  return formatv("{}; estimated speed {:F2}x", join(Parts, ", "), Change.Speed);
}

} // namespace regopt
