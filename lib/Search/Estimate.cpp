#include "Search/Estimate.h"

#include "Target/Gpu.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace llvm;

namespace regopt::search {

constexpr double AssumedTrips = 16;

/// A barrier is a loop that never runs, and that only doubles and adds.
static bool isBarrier(ArrayRef<Instruction> Body) {
  return all_of(Body, [](const Instruction &Each) {
    return Each.Kind == Instruction::Simple || Each.IsDoubling ||
           Each.Kind == Instruction::Branch ||
           Each.Kind == Instruction::Padding ||
           Each.Kind == Instruction::LocalLoad ||
           Each.Kind == Instruction::LocalStore;
  });
}

/// Whether a branch just before the call jumps over it, as one does over the
/// slow path of a division or a sine.
static bool isRareCall(ArrayRef<Instruction> Code, size_t Call) {
  constexpr size_t Reach = 12;
  for (size_t I = Call - std::min(Call, Reach); I < Call; ++I)
    if (Code[I].Kind == Instruction::Branch && Code[I].Target > Call &&
        Code[I].Target <= Call + Reach)
      return true;
  return false;
}

std::vector<double> frequencies(ArrayRef<Instruction> Code) {
  std::map<size_t, size_t> LoopEnds;
  std::map<size_t, double> Entries = {{0, 1}};
  for (auto [Index, Each] : enumerate(Code)) {
    if (Each.Kind == Instruction::Branch && Each.Target <= Index)
      LoopEnds[Each.Target] = Index + 1;
    if (Each.Kind == Instruction::Call && Each.Target < Code.size())
      Entries.emplace(Each.Target, 0);
  }

  std::vector<double> Counts(Code.size(), 1);
  for (auto [Begin, End] : LoopEnds) {
    const bool IsIdle = isBarrier(Code.slice(Begin, End - Begin));
    for (size_t I = Begin; I < End; ++I)
      Counts[I] *= IsIdle ? 0 : AssumedTrips;
  }
  // ptxas puts each subroutine after its callers.
  double Calls = 0;
  for (auto [Index, Each] : enumerate(Code)) {
    if (auto Entry = Entries.find(Index); Entry != Entries.end())
      Calls = Entry->second;
    Counts[Index] *= Each.Kind == Instruction::Padding ? 0 : Calls;
    if (Each.Kind == Instruction::Call && Each.Target < Code.size() &&
        Each.Target > Index && !isRareCall(Code, Index))
      Entries[Each.Target] += Counts[Index];
  }
  return Counts;
}

namespace {

/// What one instruction of a warp costs.
struct Price {
  /// Until its result is there.
  double Latency = 12;
  /// The cycles of the SM's memory path, and of its slow arithmetic units.
  double Memory = 0, Arithmetic = 0;
};

} // namespace

/// Misses is the share of local memory that the L1 cache cannot hold.
static Price priceOf(const Instruction &Each, Arch Target, double Misses) {
  const bool HasFastDoubles = Target % 10 == 0 && Target <= 100;
  switch (Each.Kind) {
  case Instruction::GlobalLoad:
    return {300, 1.5 * Each.Words};
  case Instruction::GlobalStore:
    return {0, 3.0 * Each.Words};
  case Instruction::LocalLoad:
    return {40 + 260 * Misses, (1 + 2 * Misses) * Each.Words};
  case Instruction::LocalStore:
    return {0, 4.0 * Each.Words};
  case Instruction::SharedAccess:
    return {30, 1.0 * Each.Words};
  case Instruction::Double:
    return {40, 0, !HasFastDoubles ? 16 : Target < 90 ? 1 : 0.5};
  case Instruction::Special:
    return {20, 0, 2};
  default:
    return {};
  }
}

Effort estimateEffort(ArrayRef<Instruction> Code, const Binary &Build,
                      Arch Target, unsigned Warps) {
  // The program's own data wants the cache too.
  constexpr double CacheForLocals = 96 * 1024, IssueSlots = 4;
  const double Misses =
      std::min(1.0, Build.StackBytes * WarpSize * Warps / CacheForLocals / 2);

  // One warp is followed through the code, stalling as ptxas says it must.
  Effort Result;
  double Clock = 0, ReadyAt[Scoreboards] = {};
  double Alone = 0, Issued = 0, Memory = 0, Arithmetic = 0, Floating = 0;
  for (auto [Each, Count] : zip(Code, frequencies(Code))) {
    if (Count == 0)
      continue;
    const Price Cost = priceOf(Each, Target, Misses);
    const double Start = Clock;
    for (unsigned Board = 0; Board < Scoreboards; ++Board)
      if (Each.Awaits >> Board & 1)
        Clock = std::max(Clock, ReadyAt[Board]);
    if (Each.Signals)
      ReadyAt[*Each.Signals] =
          std::max(ReadyAt[*Each.Signals], Clock + Cost.Latency);
    Clock += std::max(Each.Stall, 1U);

    Alone += Count * (Clock - Start);
    Issued += Count;
    Memory += Count * Cost.Memory;
    Arithmetic += Count * Cost.Arithmetic;
    Result.HasLoops |= Count >= AssumedTrips;
    if (Each.Kind == Instruction::Float || Each.Kind == Instruction::Double)
      Floating += Count;
    if (Each.Kind == Instruction::Other)
      Result.Work += Count;
  }
  if (Floating * 20 > Issued)
    Result.Work = Floating;

  // The other warps hide its stalls until some unit is full. Near that point
  // both limits are felt.
  const double Busiest = std::max({Issued / IssueSlots, Memory, Arithmetic});
  Result.Cycles = std::hypot(Busiest, Alone / std::max(Warps, 1U));
  return Result;
}

double relativeTime(const Effort &Build, const Effort &Original) {
  if (Original.Cycles <= 0)
    return 1;
  // Every build does the same job. Where one seems to do far more or less of
  // it, its loops are unrolled otherwise, and so are run less or more often.
  const double Work = Original.Work > 0 ? Build.Work / Original.Work : 1;
  const bool IsUnrolledOtherwise = (Build.HasLoops || Original.HasLoops) &&
                                   Work > 0 && (Work < 0.7 || Work > 1.45);
  return Build.Cycles / Original.Cycles / (IsUnrolledOtherwise ? Work : 1);
}

Error Estimator::judge(ArrayRef<Trial *> Trials, Care) {
  // The estimate cannot see threads that scatter their local accesses, nor what
  // spills push out of the caches.
  constexpr double SpillBias = 1.25, ArrayBias = 1.25, SharedSpillBias = 1.1;
  for (Trial *Each : Trials) {
    const Binary &Code = Each->Code;
    Each->Status = Outcome::Ok;
    Each->Cost = Code.Estimate * (Code.spills() ? SpillBias : 1) *
                 (Code.StackBytes > Code.SpillStoreBytes + 8 ? ArrayBias : 1) *
                 (Each->Plan.Limit.SpillShared ? SharedSpillBias : 1);
  }
  return Error::success();
}

} // namespace regopt::search
