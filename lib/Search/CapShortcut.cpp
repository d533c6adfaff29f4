#include "Search/CapShortcut.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt::search {

static Candidate shapeOf(const Candidate &Plan) {
  const auto &[Blocks, MaxRegs, SpillShared] = Plan.Limit;
  return Plan.with(
      Budget{std::min(Blocks, 1U), std::min(MaxRegs, 1U), SpillShared});
}

static std::string numberOf(const Budget &Cap) {
  return utostr(Cap.Blocks + Cap.MaxRegs);
}

static bool isAsTight(const Budget &Cap, const Budget &Other) {
  return Other.Blocks ? Cap.Blocks >= Other.Blocks
                      : Cap.MaxRegs && Cap.MaxRegs <= Other.MaxRegs;
}

void CapShortcut::learn(const Candidate &Plan, StringRef Symbol,
                        StringRef Ptx) {
  const size_t Entry = Ptx.rfind((".entry " + Symbol + "(").str());
  const StringRef Name = Plan.Limit.Blocks ? ".minnctapersm " : "maxnreg ";
  const std::string Number = numberOf(Plan.Limit);
  const size_t At = Ptx.slice(Entry, Ptx.find("\n{", Entry) + 1)
                        .find((Name + Number + "\n").str());
  if (At == StringRef::npos)
    return;
  const size_t Start = Entry + At + Name.size();
  StringRef After = Ptx.drop_front(Start + Number.size());
  // Blocks that some GPU cannot hold are said again as registers.
  if (After.consume_front("\n.local_maxnreg ") ||
      After.consume_front("\n.maxnreg "))
    After = After.drop_while(isDigit);
  const std::scoped_lock Held(Mutex);
  if (!CapMatters)
    Learned.push_back({shapeOf(Plan),
                       Ptx.take_front(Start).str(),
                       After.str(),
                       {Plan.Limit}});
}

void CapShortcut::endRound() {
  const std::scoped_lock Held(Mutex);
  for (Family &New : std::exchange(Learned, {})) {
    const auto Old = std::ranges::find(Known, New.Shape, &Family::Shape);
    if (Old == Known.end())
      Known.push_back(std::move(New));
    else if (Old->Before != New.Before || Old->After != New.After)
      CapMatters = true;
    else if (!is_contained(Old->Caps, New.Caps.front()))
      Old->Caps.push_back(New.Caps.front());
  }
}

void CapShortcut::distrust() {
  const std::scoped_lock Held(Mutex);
  CapMatters = true;
}

std::string CapShortcut::ptxFor(const Candidate &Plan) const {
  const std::scoped_lock Held(Mutex);
  const auto Own = std::ranges::find(Known, shapeOf(Plan), &Family::Shape);
  auto Proves = [&](const Family &Each) {
    return Each.Caps.size() > 1 && any_of(Each.Caps, [&](const Budget &Cap) {
             return isAsTight(Cap, Plan.Limit);
           });
  };
  if (CapMatters || Own == Known.end() || none_of(Known, Proves))
    return "";
  return Own->Before + numberOf(Plan.Limit) + Own->After;
}

} // namespace regopt::search
