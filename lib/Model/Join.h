// A directive has one text but many instances: one for each instantiation of
// its template, inclusion of its header and unit. The join of their facts is
// what holds for all of them, in whatever order they come.
#ifndef REGOPT_MODEL_JOIN_H
#define REGOPT_MODEL_JOIN_H

#include "Model/Facts.h"
#include "llvm/ADT/ArrayRef.h"

namespace regopt {

/// Instances that no one text can serve add an error to the result's Problems.
MarkFacts join(llvm::ArrayRef<const MarkFacts *> Instances);

} // namespace regopt

#endif
