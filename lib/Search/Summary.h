// A verdict as people and programs read it.
#ifndef REGOPT_SEARCH_SUMMARY_H
#define REGOPT_SEARCH_SUMMARY_H

#include "Search/SearchDriver.h"
#include "llvm/Support/JSON.h"

namespace regopt::search {

struct Summary {
  const Subject &Kernel;
  const Verdict &Result;
  /// Where the costs were measured. Empty when they are estimates.
  std::string GpuName;
  std::string Patch;
  double Seconds = 0;

  /// The table, the candidates that were dropped, and the conclusion.
  void printText(llvm::raw_ostream &OS) const;
  /// Only what stood in the way of a greater gain, for a list of several
  /// kernels.
  void printHints(llvm::raw_ostream &OS) const;
  void printJson(llvm::raw_ostream &OS) const;
  /// The attributes of that object.
  void writeJson(llvm::json::OStream &Out) const;
};

} // namespace regopt::search

#endif
