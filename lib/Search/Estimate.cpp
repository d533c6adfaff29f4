// One warp is followed through the code, stalling as ptxas says it must. The
// other warps hide those stalls until some part of the SM is full.
#include "Search/Estimate.h"

#include "Search/Flow.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>

using namespace llvm;

namespace regopt::search {

// These seven are fitted to times measured on an H200; see docs/tuning.md.
/// The cycles that a load waits longer when it misses L1.
constexpr double MissLatency = 300;
/// The cycles for which one word of each thread of a warp occupies the path to
/// L1, to shared memory, and from L1 to L2.
constexpr double CacheCycles = 2.8, SharedCycles = 0.53, MissCycles = 3.5;
/// The size of all local memory, over that of L1, at which half of it misses.
constexpr double HalfMissSize = 1.17;
/// In an L1 this small, the program's own data would miss twice as often.
constexpr double CrampedBytes = 10 * 1024;
/// The cycles that a block's place is idle between one block and the next.
constexpr double Changeover = 5900;

/// The threads of a warp spill in step, but may index an array each its own
/// way, and then touch more of the cache.
static double scatterOf(const Instruction &Each) {
  constexpr unsigned StackPointer = 1, None = 255;
  const bool IsLocal = Each.Kind == Instruction::LocalLoad ||
                       Each.Kind == Instruction::LocalStore;
  return IsLocal && Each.Source != StackPointer && Each.Source != None ? 2 : 1;
}

namespace {

/// What one thread does.
struct Workload {
  explicit Workload(ArrayRef<Instruction> Code) : Path(followFlow(Code)) {
    for (auto [Each, Count] : zip(Code, Path.Counts)) {
      Issued += Count;
      Runs[Each.Kind] += Count;
      Words[Each.Kind] += Count * Each.Words * scatterOf(Each);
    }
  }

  double floating() const {
    return Runs[Instruction::Float] + Runs[Instruction::Double];
  }
  double loaded() const { return Words[Instruction::GlobalLoad]; }

  Flow Path;
  double Issued = 0;
  /// By kind of instruction.
  double Runs[Instruction::Kinds] = {}, Words[Instruction::Kinds] = {};
};

/// The shares of accesses that miss L1.
struct Misses {
  double Global = 0, Local = 0;
};

} // namespace

/// How much of the job Build's counts amount to. Where trips are guessed, a
/// loop that is unrolled otherwise seems to do more or less of all of it.
static double shareOfJob(const Workload &Build, const Workload &Original) {
  if (!Build.Path.IsGuessed && !Original.Path.IsGuessed)
    return 1;
  std::vector<double> Ratios;
  for (auto Kind : {&Workload::floating, &Workload::loaded})
    if ((Original.*Kind)() * 50 > Original.Issued && (Build.*Kind)() > 0)
      Ratios.push_back((Build.*Kind)() / (Original.*Kind)());
  const double OfTheRest = std::max(Build.Runs[Instruction::Other], 1.0) /
                           std::max(Original.Runs[Instruction::Other], 1.0);
  // Selects multiply the arithmetic, which then says nothing of the job.
  if (Ratios.empty() || Ratios.front() > 3 * OfTheRest)
    Ratios = {OfTheRest};
  // A directive can add work by giving up reuse, but it takes none away. The
  // arithmetic tells that best.
  const double Least = std::ranges::min(Ratios);
  return Least > 1.45 ? Least : std::min(Ratios.front(), 1.0);
}

/// FirstLoads is the share of the loads that the original makes too. The others
/// read the same data again, and hit unless local memory has pushed it out.
static Misses missesOf(const ResidentCode &Build, const Gpu &Card,
                       double FirstLoads) {
  // L1 is what shared memory leaves of one store.
  constexpr double AlwaysCache = 28 * 1024;
  const double Shared =
      double(Build.Fit.Blocks) * (Build.SharedBytes + Card.ReservedSharedBytes);
  const double Cache =
      AlwaysCache + std::max(0.0, Card.SharedBytesPerSm - Shared);
  const double Locals = double(Build.StackBytes) * WarpSize * Build.Fit.Warps;
  const double Crowding = std::pow(Locals / Cache / HalfMissSize, 2);

  Misses Share{FirstLoads * (1 + CrampedBytes / Cache),
               Crowding / (1 + Crowding)};
  Share.Global += std::max(0.0, 1 - Share.Global) * Share.Local;
  return Share;
}

static double latencyOf(const Instruction &Each, const Misses &Share) {
  switch (Each.Kind) {
  case Instruction::GlobalLoad:
    return 40 + MissLatency * Share.Global;
  case Instruction::LocalLoad:
    return 40 + MissLatency * Share.Local;
  case Instruction::Double:
    return 40;
  case Instruction::SharedAccess:
    return 30;
  case Instruction::Special:
    return 20;
  default:
    return 12;
  }
}

/// Loads that are issued together wait together, so this rewards a build that
/// has the registers to keep many in flight.
static double cyclesAlone(ArrayRef<Instruction> Code, ArrayRef<double> Counts,
                          const Misses &Share) {
  double Total = 0, Clock = 0, ReadyAt[Scoreboards] = {};
  for (auto [Each, Count] : zip(Code, Counts)) {
    if (Count == 0)
      continue;
    const double Start = Clock;
    for (unsigned Board = 0; Board < Scoreboards; ++Board)
      if (Each.Awaits >> Board & 1)
        Clock = std::max(Clock, ReadyAt[Board]);
    if (Each.Signals)
      ReadyAt[*Each.Signals] =
          std::max(ReadyAt[*Each.Signals], Clock + latencyOf(Each, Share));
    Clock += std::max(Each.Stall, 1U);
    Total += Count * (Clock - Start);
  }
  return Total;
}

/// The cycles of the busier of the integer units and the slow floating ones.
static double arithmeticCycles(const Workload &Work, Arch Target) {
  const bool HasFastDoubles = Target % 10 == 0 && Target <= 100;
  const double PerDouble = !HasFastDoubles ? 16 : Target < 90 ? 1 : 0.5;
  double Integer = 0;
  for (auto Kind : {Instruction::Other, Instruction::Move, Instruction::Add,
                    Instruction::Compare, Instruction::Branch})
    Integer += Work.Runs[Kind] / 2;
  return std::max(Integer, PerDouble * Work.Runs[Instruction::Double] +
                               2 * Work.Runs[Instruction::Special]);
}

/// The cycles of an SM that one warp takes up. The job needs that many words
/// from global memory, whatever the counts say.
static double cyclesOf(const ResidentCode &Build, const Workload &Work,
                       const Gpu &Card, double NeededWords) {
  constexpr double IssueSlots = 4;
  const double Loaded = std::max(Work.loaded(), NeededWords),
               Stored = Work.Words[Instruction::GlobalStore],
               Local = Work.Words[Instruction::LocalLoad] +
                       Work.Words[Instruction::LocalStore];
  const Misses Share =
      missesOf(Build, Card, Loaded > 0 ? NeededWords / Loaded : 1);
  const double Alone = cyclesAlone(Build.Code, Work.Path.Counts, Share) +
                       Changeover / std::max(Build.Fit.Blocks, 1U);
  const double Limits[] = {
      Alone / std::max(Build.Fit.Warps, 1U), Work.Issued / IssueSlots,
      arithmeticCycles(Work, Card.Target),
      CacheCycles * (Loaded + Stored + Local) +
          SharedCycles * Work.Words[Instruction::SharedAccess],
      MissCycles * (Loaded * Share.Global + Stored + Local * Share.Local)};

  // The largest limit counts most, but those near it are felt too.
  double Cycles = 0;
  for (double Limit : Limits)
    Cycles = std::hypot(Cycles, Limit);
  return Cycles;
}

double relativeTime(const ResidentCode &Build, const ResidentCode &Original,
                    const Gpu &Card) {
  const Workload New(Build.Code), Old(Original.Code);
  const double Share = shareOfJob(New, Old);
  return cyclesOf(Build, New, Card, Old.loaded() * Share) / Share /
         cyclesOf(Original, Old, Card, Old.loaded());
}

} // namespace regopt::search
