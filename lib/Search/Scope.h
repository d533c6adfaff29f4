// Where a patch for one kernel may go. It is for one instantiation, lambda or
// functor, and must leave the siblings of that as they are.
#ifndef REGOPT_SEARCH_SCOPE_H
#define REGOPT_SEARCH_SCOPE_H

#include "Search/ParsedFile.h"
#include "llvm/Support/Error.h"

namespace regopt::search {

enum class Kinship {
  /// It may change, if it shares a function with the kernel.
  None,
  /// Another instantiation, or the kernel of another lambda or functor.
  Sibling,
  /// The kernel itself, or another that its `kernel` directive would govern.
  Same,
};

/// The user's functions that the kernel runs, each with the condition that all
/// its directives take. The first is the one that takes the `kernel` directive:
/// the kernel's lambda or functor, or else the kernel. It fails if none can.
llvm::Expected<std::vector<FunctionOutline>>
usersFunctions(const ParsedFile &File, const KernelSummary &Kernel);

class Scope {
public:
  Scope() = default;
  /// Holder is the first of Kernel's functions. SparesAll takes every other
  /// kernel for a sibling.
  Scope(const KernelSummary &Kernel, const FunctionOutline &Holder,
        llvm::ArrayRef<ParsedFile> Files, bool SparesAll);

  Kinship kinshipOf(const KernelSummary &Other) const;
  /// The label of a sibling that a directive in Function would apply to, or
  /// empty. Function is one of usersFunctions.
  std::string siblingIn(const FunctionOutline &Function) const;
  /// `when` cannot tell the kernel from another instantiation.
  bool coversOthers() const { return CoversOthers; }

private:
  using Key = std::tuple<SourcePos, SourcePos, std::string>;
  static Key keyOf(const KernelSummary &Kernel);

  std::map<Key, Kinship> Kin;
  /// The siblings' labels, by the start of a function and its condition.
  std::map<SourcePos, std::map<std::string, std::string>> RunBy;
  bool CoversOthers = false;
};

} // namespace regopt::search

#endif
