// What `place(registers)` does at each use of an array: nothing, where
// unrolling makes the indices constant, and else a select for each element.
#ifndef REGOPT_ANALYSIS_SELECTS_H
#define REGOPT_ANALYSIS_SELECTS_H

#include "Analysis/ElementCopies.h"

namespace regopt {

struct Select : ElementUse {
  /// An index that stays unknown, if any.
  const clang::Expr *RuntimeIndex = nullptr;
  /// It stands directly after the array's name.
  bool IsOwnIndex = true;
  /// Its kind, had it a run-time index.
  PlacedUse::KindType IfSelected = PlacedUse::Unselectable;
};

struct Selection {
  std::vector<Select> Uses;
  /// Those that have no `#pragma unroll`, with their functions.
  llvm::MapVector<const clang::Stmt *, const FunctionModel *> LoopsToUnroll;
};

Selection chooseSelects(const FunctionModel &Model, const PlacedUses &Uses);

} // namespace regopt

#endif
