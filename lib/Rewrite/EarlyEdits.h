// Some directives turn the source into other plain source, which is then parsed
// again. So the other directives see the code as it will be, and need not know.
//
//   inline(never)     { A }  ->  { begin boundary(call) A end }
//   grid_constant(p)  T p    ->  const __grid_constant__ T p
//   specialize(n = 4) { A }  ->  { if (n == 4) { int n = 4; A } else { A } }
//   place(registers)  see Analysis/DirectUses.h
#ifndef REGOPT_REWRITE_EARLYEDITS_H
#define REGOPT_REWRITE_EARLYEDITS_H

#include "Emit/Edit.h"
#include "Plan/Merge.h"
#include "llvm/Support/VirtualFileSystem.h"

namespace regopt {

using EditsByTarget = std::map<Arch, Edits>;

/// Each function gives edits that do not overlap, or none when all is done. One
/// that is refused stays for the planner to warn of.
struct EarlyEdits {
  /// For every target. One that was not parsed has another's.
  std::map<Arch, MergedFacts *> Known;
  std::set<Arch> Parsed;
  const CodegenOptions &Codegen;
  Dialect Language;
  bool LacksInstantiations;
  llvm::vfs::FileSystem &Files;

  EditsByTarget outlineFunctions() const;
  EditsByTarget markParameters() const;
  /// The outermost first. It notes in the facts what the text does not allow.
  EditsByTarget specialize() const;
  EditsByTarget nameArrays() const;
};

} // namespace regopt

#endif
