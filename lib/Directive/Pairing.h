// Matches each `begin` with its `end`.
#ifndef REGOPT_DIRECTIVE_PAIRING_H
#define REGOPT_DIRECTIVE_PAIRING_H

#include "Model/Diagnostic.h"
#include "Model/Directive.h"
#include "llvm/ADT/ArrayRef.h"

namespace regopt {

/// Far above any real kernel. Work on a region grows with its depth.
constexpr unsigned MaxRegionDepth = 64;

struct PlacedDirective {
  const Directive *Parsed;
  SourcePos Where;
  /// Equal for directives that stand directly in one block.
  const void *Block;
};

/// Takes one function's directives in source order. Returns the index of each
/// `end` by the index of its `begin`, or nothing after an error.
std::optional<std::map<unsigned, unsigned>>
pairRegions(llvm::ArrayRef<PlacedDirective> Directives, Diagnostics &Diags);

} // namespace regopt

#endif
