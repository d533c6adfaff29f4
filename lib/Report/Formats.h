// A report in each format. Names and source stay text in all of them.
#ifndef REGOPT_REPORT_FORMATS_H
#define REGOPT_REPORT_FORMATS_H

#include "Report/Report.h"

namespace regopt {

/// A row for each kernel and target, and a line for each region.
void printTable(llvm::raw_ostream &OS, const Report &R);
/// For a report with runs: the first Most rows of that table, and the runs.
void printRanking(llvm::raw_ostream &OS, const Report &R, size_t Most);
/// The listings, findings and advice of the first Most of kernelsToExplain.
void printExplanation(llvm::raw_ostream &OS, const Report &R, size_t Most,
                      bool IsNamed);
/// SARIF 2.1.0: a result for each problem and for each piece of advice.
void printSarif(llvm::raw_ostream &OS, const Report &R,
                llvm::StringRef ToolVersion);
void printMarkdown(llvm::raw_ostream &OS, const Report &R);
/// Explained adds each kernel's lines and findings.
void printJson(llvm::raw_ostream &OS, const Report &R, bool Explained);
/// One page that loads nothing else.
void printHtml(llvm::raw_ostream &OS, const Report &R);

} // namespace regopt

#endif
