#include "Search/Estimate.h"

#include "Target/Gpu.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace llvm;

namespace regopt::search {

constexpr double AssumedTrips = 16;

/// A barrier is a loop that never runs, and that only doubles and adds.
static bool isBarrier(ArrayRef<Instruction> Body) {
  const bool Doubles = any_of(Body, [](auto &Each) { return Each.IsDoubling; });
  return all_of(Body, [&](const Instruction &Each) {
    switch (Each.Kind) {
    case Instruction::Simple:
    case Instruction::Branch:
    case Instruction::Padding:
    case Instruction::LocalLoad:
    case Instruction::LocalStore:
      return true;
    case Instruction::Other:
      return Doubles;
    default:
      return Each.IsDoubling;
    }
  });
}

/// Whether a branch just before the call jumps over it, as one does over the
/// slow path of a division or a sine.
static bool isRareCall(ArrayRef<Instruction> Code, size_t Call) {
  constexpr size_t Reach = 12, LongestSlowPath = 400;
  if (none_of(Code.drop_front(Code[Call].Target).take_front(LongestSlowPath),
              [](auto &Each) { return Each.Kind == Instruction::Return; }))
    return false;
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

/// Misses is the share of local memory that the L1 cache cannot hold, and Lines
/// the number of its lines that one access touches.
static Price priceOf(const Instruction &Each, Arch Target, double Misses,
                     double Lines) {
  const bool HasFastDoubles = Target % 10 == 0 && Target <= 100;
  switch (Each.Kind) {
  case Instruction::GlobalLoad:
    return {300, 1.5 * Each.Words};
  case Instruction::GlobalStore:
    return {0, 3.0 * Each.Words};
  case Instruction::LocalLoad:
    return {40 + 260 * Misses, (1 + 2 * Misses) * Lines * Each.Words};
  case Instruction::LocalStore:
    return {0, 4 * Lines * Each.Words};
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

  // The threads of a warp spill in step, but index their arrays each its own
  // way.
  const double Lines = Build.StackBytes > Build.SpillStoreBytes
                           ? 5 - 4.0 * Build.SpillStoreBytes / Build.StackBytes
                           : 1;

  // One warp is followed through the code, stalling as ptxas says it must.
  Effort Result;
  double Clock = 0, ReadyAt[Scoreboards] = {};
  double Alone = 0, Memory = 0, Arithmetic = 0;
  for (auto [Each, Count] : zip(Code, frequencies(Code))) {
    if (Count == 0)
      continue;
    const Price Cost = priceOf(Each, Target, Misses, Lines);
    const double Start = Clock;
    for (unsigned Board = 0; Board < Scoreboards; ++Board)
      if (Each.Awaits >> Board & 1)
        Clock = std::max(Clock, ReadyAt[Board]);
    if (Each.Signals)
      ReadyAt[*Each.Signals] =
          std::max(ReadyAt[*Each.Signals], Clock + Cost.Latency);
    Clock += std::max(Each.Stall, 1U);

    Alone += Count * (Clock - Start);
    Result.Issued += Count;
    Memory += Count * Cost.Memory;
    Arithmetic += Count * Cost.Arithmetic;
    Result.HasLoops |= Count >= AssumedTrips;
    if (Each.Kind == Instruction::Float || Each.Kind == Instruction::Double)
      Result.Floating += Count;
    if (Each.Kind == Instruction::Other)
      Result.Other += Count;
    if (Each.Kind == Instruction::GlobalLoad)
      Result.Loads += Count * Each.Words;
  }

  // The other warps hide its stalls until some unit is full. Near that point
  // both limits are felt.
  const double Busiest =
      std::max({Result.Issued / IssueSlots, Memory, Arithmetic});
  Result.Cycles = std::hypot(Busiest, Alone / std::max(Warps, 1U));
  return Result;
}

/// Every build does the same job. Where one seems to do far more or far less of
/// all of it, its loops are unrolled otherwise, and so run less or more often.
static double unrolling(const Effort &Build, const Effort &Original) {
  std::vector<double> Ratios;
  for (double Effort::*Kind : {&Effort::Floating, &Effort::Loads})
    if (Original.*Kind * 50 > Original.Issued && Build.*Kind > 0)
      Ratios.push_back(Build.*Kind / Original.*Kind);
  if (!Build.HasLoops && !Original.HasLoops)
    return 1;
  if (Ratios.empty())
    Ratios.push_back(Build.Other / std::max(Original.Other, 1.0));
  // A boundary can double the loads by itself, but leaves the arithmetic.
  const auto [Least, Most] = std::ranges::minmax(Ratios);
  return Least > 1.45 || (Most < 0.7 && Least > 0) ? Least : 1;
}

double relativeTime(const Effort &Build, const Effort &Original) {
  if (Original.Cycles <= 0 || Build.Cycles <= 0)
    return 1;
  return Build.Cycles / Original.Cycles / unrolling(Build, Original);
}

Error Estimator::judge(ArrayRef<Trial *> Trials, Care) {
  // The estimate overlooks spills outside the inner loops, and what they push
  // out of the caches.
  constexpr double BiasPerByte = 1.0 / 2000, ArrayBias = 1.25,
                   SharedSpillBias = 1.03;
  for (Trial *Each : Trials) {
    const Binary &Code = Each->Code;
    Each->Status = Outcome::Ok;
    Each->Cost = Code.Estimate;
    if (Code.spills())
      Each->Cost *= SpillBias + Code.SpillStoreBytes * BiasPerByte;
    if (Code.StackBytes > Code.SpillStoreBytes + 8)
      Each->Cost *= ArrayBias;
    if (Each->Plan.Limit.SpillShared)
      Each->Cost *= SharedSpillBias;
  }
  return Error::success();
}

} // namespace regopt::search
