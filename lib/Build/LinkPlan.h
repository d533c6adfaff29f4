// Which files are linked together. A compile database does not say, so this
// goes by their symbols and by where their objects lie.
#ifndef REGOPT_BUILD_LINKPLAN_H
#define REGOPT_BUILD_LINKPLAN_H

#include "Binary/Linkage.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"

#include <vector>

namespace regopt {

struct LinkUnit {
  /// Null for a file that does not compile.
  const Linkage *Symbols = nullptr;
  /// The same for the files of one program or library.
  std::string Program;
  /// Its object file, or else its source.
  std::string Path;
};

/// Indices into the units, Seed among them.
struct LinkPlan {
  /// Those that define what it needs, directly or not.
  std::set<size_t> Needed;
  /// Also the rest of their programs, and what that needs.
  std::set<size_t> Whole;
  /// A symbol that it needs and that several files have an equal claim to.
  std::string Ambiguous;
};

class LinkPlanner {
public:
  explicit LinkPlanner(std::vector<LinkUnit> Units);

  LinkPlan plan(size_t Seed) const;

private:
  /// Returns the first symbol that is ambiguous.
  std::string close(std::set<size_t> &Members) const;
  /// Those of Candidates that lie nearest to User.
  std::vector<size_t> nearest(llvm::ArrayRef<size_t> Candidates,
                              size_t User) const;

  std::vector<LinkUnit> Units;
  llvm::StringMap<std::vector<size_t>> Strong, Weak;
  /// Another of its program defines one of its symbols, so that folder holds
  /// more than one program.
  std::vector<bool> HasRival;
};

} // namespace regopt

#endif
