// Figures and names as words, the same in every format.
#ifndef REGOPT_REPORT_WORDING_H
#define REGOPT_REPORT_WORDING_H

#include "Report/Report.h"

#include <array>

namespace regopt {

/// "1 block", "2 blocks".
std::string counted(size_t Count, llvm::StringRef Noun);
/// "50%", "12.5%".
std::string percent(double Fraction);
/// "src/step.cu:12", or "line 12" when the file is Within.
std::string placeOf(const SourceLine &Where, llvm::StringRef Within = {});
/// The definition as "src/step.cu:12", or else the file that was compiled, or
/// else "no source".
std::string placeOf(const KernelReport &K);
/// The same with no folders.
std::string shortPlaceOf(const KernelReport &K);
inline SourceLine lineOf(const SourcePos &At) { return {At.File, At.Line}; }
/// "registers", "shared memory", "the SM's warp slots".
llvm::StringRef limitInWords(Limit Resource);
/// "50% occupancy (4 blocks of 256 threads per SM)".
std::string occupancyInWords(const Occupancy &Fit, unsigned Threads);
/// "peak 58 live registers, 0 spill instructions".
std::string regionInWords(const RegionReport &Region);

/// "registers 17 -> 23, spills 0, stack 32 -> 0, occupancy 100%; estimated
/// speed 2.10x".
std::string effectInWords(const KernelReport &K, const Advice &Change);

/// Valid UTF-8 with tabs expanded and control characters replaced.
std::string printable(llvm::StringRef Text);

enum FigureColumn {
  RegistersColumn,
  SpillsColumn,
  StackColumn,
  SharedColumn,
  ThreadsColumn,
  OccupancyColumn,
  LimitColumn,
  FigureColumns
};
using FigureCells = std::array<std::string, FigureColumns>;

/// One build of K as the cells of a table, with the marks of footnotesOf.
FigureCells figureCells(const KernelReport &K, const Figures &Build);
/// K's cells, as "164 -> 40" where the build without directives differs.
FigureCells comparedCells(const KernelReport &K, llvm::StringRef Arrow);

} // namespace regopt

#endif
