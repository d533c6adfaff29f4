#include "Build/LinkPlan.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

#include <map>

using namespace llvm;

namespace regopt {

LinkPlanner::LinkPlanner(std::vector<LinkUnit> All)
    : Units(std::move(All)), HasRival(Units.size()) {
  std::map<std::pair<StringRef, StringRef>, size_t> FirstInProgram;
  for (auto [Index, Unit] : enumerate(Units)) {
    if (!Unit.Symbols)
      continue;
    for (const std::string &Symbol : Unit.Symbols->Weak)
      Weak[Symbol].push_back(Index);
    for (const std::string &Symbol : Unit.Symbols->Strong) {
      Strong[Symbol].push_back(Index);
      if (auto [First, IsNew] =
              FirstInProgram.try_emplace({Unit.Program, Symbol}, Index);
          !IsNew)
        HasRival[Index] = HasRival[First->second] = true;
    }
  }
}

std::vector<size_t> LinkPlanner::nearest(ArrayRef<size_t> Candidates,
                                         size_t User) const {
  std::map<std::pair<bool, size_t>, std::vector<size_t>> ByNearness;
  const StringRef Here = sys::path::parent_path(Units[User].Path);
  for (size_t Each : Candidates) {
    const StringRef There = sys::path::parent_path(Units[Each].Path);
    const auto Parts =
        std::mismatch(sys::path::begin(Here), sys::path::end(Here),
                      sys::path::begin(There), sys::path::end(There));
    ByNearness[{Units[Each].Program == Units[User].Program,
                Parts.first - sys::path::begin(Here)}]
        .push_back(Each);
  }
  return ByNearness.rbegin()->second;
}

std::string LinkPlanner::close(std::set<size_t> &Members) const {
  auto IsMember = [&](size_t Each) { return Members.contains(Each); };
  std::vector<size_t> Work(Members.begin(), Members.end());
  std::vector<std::string> Open;
  while (!Work.empty()) {
    const size_t User = Work.back();
    Work.pop_back();
    for (const std::string &Symbol : Units[User].Symbols->Undefined) {
      const bool IsStrong = Strong.contains(Symbol);
      // The driver and the toolkit's library define some.
      const std::vector<size_t> Definers =
          (IsStrong ? Strong : Weak).lookup(Symbol);
      if (Definers.empty() || any_of(Definers, IsMember))
        continue;
      const std::vector<size_t> Best = nearest(Definers, User);
      if (IsStrong && Best.size() > 1) {
        Open.push_back(Symbol);
        continue;
      }
      Members.insert(Best.front());
      Work.push_back(Best.front());
    }
  }
  // Another symbol may have settled it since.
  for (const std::string &Symbol : Open)
    if (none_of(Strong.at(Symbol), IsMember))
      return Symbol;
  return "";
}

LinkPlan LinkPlanner::plan(size_t Seed) const {
  LinkPlan Plan{{Seed}};
  Plan.Ambiguous = close(Plan.Needed);
  std::set<StringRef> Programs;
  for (size_t Member : Plan.Needed)
    Programs.insert(Units[Member].Program);
  Plan.Whole = Plan.Needed;
  for (auto [Index, Unit] : enumerate(Units))
    if (Unit.Symbols && !HasRival[Index] && Programs.contains(Unit.Program))
      Plan.Whole.insert(Index);
  close(Plan.Whole);
  return Plan;
}

} // namespace regopt
