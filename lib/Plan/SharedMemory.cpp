// Plans `place` and `park`, and keeps count of the shared memory they take.
#include "Plan/Planning.h"
#include "Target/Occupancy.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace regopt {
namespace {

/// For one thread. Only `shared_copies` in Emit/Prelude/Shared.cuh can do this
/// for each instantiation, and a test holds the two together.
unsigned paddedBytes(const PlacementFacts &V) {
  unsigned Unit = std::max(WordBytes, V.Alignment);
  unsigned Cell = (divideCeil(V.ElementBytes, Unit) | 1) * Unit;
  unsigned PerCell = V.ElementBytes <= 2 ? WordBytes / V.ElementBytes : 1;
  return divideCeil(V.Bytes / V.ElementBytes, PerCell) * Cell;
}

std::string hidesSharedSize(const PlannedKernel &Kernel) {
  return "the source does not show how much dynamic shared memory '" +
         Kernel.Facts->shownName() + "' is launched with";
}

class SharedMemoryPlanner {
public:
  explicit SharedMemoryPlanner(Planning &P) : P(P), Diags(P.Result.Diags) {
    for (PlannedKernel &Kernel : P.Kernels)
      for (const ReachedMark &Mark : Kernel.Facts->Reached)
        if (std::vector<Reach> &All = Reaches[Mark.Where];
            All.empty() || All.back().Kernel != &Kernel)
          All.push_back({&Kernel, Mark.InKernel});
  }

  void plan() {
    for (const auto &[Where, Mark] : P.Active)
      if (!Mark->Variables.empty() && isCompiled(*Mark))
        place(*Mark);
    for (const auto &[Where, Mark] : P.Active)
      if (Mark->Parsed.parks() && isCompiled(*Mark))
        park(*Mark);
    for (auto &[Entry, Lot] : Lots)
      P.Result.Lots.push_back(Lot);
  }

private:
  struct Reach {
    PlannedKernel *Kernel;
    bool InKernel;
  };
  struct BlockSize {
    unsigned Largest = 0;
    std::string Text;
    bool MayOverflow = false;
  };

  bool isCompiled(const MarkFacts &Mark) {
    if (Mark.FromPattern && Mark.InMainFile)
      Diags.warning(Mark.where(), "this directive has no effect: nothing "
                                  "instantiates the code around it");
    return !Mark.FromPattern;
  }

  /// Warns if the kernel's dynamic shared memory may need all the room.
  bool mayNeedAllRoom(const PlannedKernel &Kernel, const MarkFacts &Mark,
                      StringRef What) {
    const LaunchLimits &Launches = Kernel.Summary.Launches;
    const std::optional<SourcePos> &OptIn = Launches.InFile.Seen.UnreadOptIn;
    if (OptIn)
      Diags
          .warning(Mark.where(), What +
                                     " has no effect: 'cudaFuncSetAttribute' "
                                     "may ask for all the shared memory of '" +
                                     Kernel.Facts->shownName() + "'")
          .note(*OptIn, "give this call a kernel's name and a constant size");
    else if (Launches.HasUnreadSharedSize)
      Diags
          .warning(Mark.where(),
                   What + " has no effect: " + hidesSharedSize(Kernel))
          .advise("state the most with '#pragma regopt kernel "
                  "dynamic_shared(BYTES)'");
    return OptIn || Launches.HasUnreadSharedSize;
  }

  std::optional<BlockSize> blockSize(const MarkFacts &Mark, StringRef What) {
    const std::vector<Reach> &All = Reaches[Mark.where()];
    if (All.empty() && (Mark.InMainFile || P.Codegen.Relocatable))
      Diags.warning(Mark.where(), What +
                                      " has no effect: no kernel in this "
                                      "file reaches it and gives it the size "
                                      "of a block");
    BlockSize Size{.MayOverflow = Mark.MayMeetLargerBlock};
    for (auto [Kernel, InKernel] : All) {
      if (!Kernel->Summary.Threads) {
        Diags.error(Mark.where(), What + " needs the size of a block")
            .note(Kernel->Facts->Where,
                  "give this kernel '#pragma regopt kernel threads(N)' or "
                  "'__launch_bounds__(N)'");
        return std::nullopt;
      }
      if (mayNeedAllRoom(*Kernel, Mark, What))
        return std::nullopt;
      Size.Largest = std::max(Size.Largest, *Kernel->Summary.Threads);
      Size.Text = InKernel ? Kernel->ThreadsInBody : "";
      Size.MayOverflow |= Kernel->Facts->BlockSize == KernelFacts::Unknown ||
                          (Kernel->SharesItsEntry &&
                           Kernel->Facts->BlockSize != KernelFacts::Settled);
    }
    if (!Size.Largest)
      return std::nullopt;
    return Size;
  }

  Seats reserve(const MarkFacts &Mark, const BlockSize &Size) {
    if (!Size.Text.empty())
      P.Result.BlockSizes.push_back({Mark.FunctionEntry, Size.Text});
    // The limit would change the code of instantiations that `when` leaves out.
    if (Size.MayOverflow && Mark.Parsed.When.Text.empty())
      for (const Reach &R : Reaches[Mark.where()]) {
        stateLimit(*R.Kernel);
        if (boundsItself(Mark, *R.Kernel->Facts))
          P.Result.BlockChecks.push_back(
              {Mark.FunctionEntry, std::to_string(Size.Largest)});
      }
    return {Size.Text.empty() ? std::to_string(Size.Largest)
                              : BlockSizePlan::Name,
            Size.MayOverflow};
  }

  /// The mark's own lambda or functor says that a larger block is to fail.
  bool boundsItself(const MarkFacts &Mark, const KernelFacts &Kernel) const {
    return any_of(Kernel.Hints, [&](const KernelHint &Hint) {
      return Hint.IsSealed && !Hint.When && P.applies(Hint.Parsed) &&
             Hint.Numbers.contains(Quantity::Threads) &&
             Hint.BodyEntry->Span == Mark.FunctionEntry.Span;
    });
  }

  /// The limit must hold for all instantiations, since they share the text.
  void stateLimit(const PlannedKernel &Kernel) {
    const KernelFacts &Facts = *Kernel.Facts;
    if (Facts.InSystemHeader || Kernel.SharesItsEntry || Facts.Entry.Macro ||
        Facts.BlockSize == KernelFacts::Unknown ||
        !Limited.insert(Facts.Where).second)
      return;
    std::string Limit = Kernel.ThreadsInBody;
    const bool IsOneNumber = none_of(Facts.Hints, [](const KernelHint &Hint) {
      auto Threads = Hint.Numbers.find(Quantity::Threads);
      return Threads != Hint.Numbers.end() && Threads->second.Dependent;
    });
    if (Limit.empty() && IsOneNumber)
      Limit = std::to_string(*Kernel.Summary.Threads);
    if (!Limit.empty())
      P.Result.BlockLimits.push_back({Facts.Entry, Limit});
  }

  static unsigned threadsFor(const PlannedKernel &Kernel,
                             const BlockSize &Size) {
    return Size.Text.empty() ? Size.Largest : *Kernel.Summary.Threads;
  }

  /// ptxas would refuse too much as well, but NVVM can take minutes before it.
  void charge(const MarkFacts &Mark, const BlockSize &Size,
              unsigned PerThread) {
    P.Sharing.insert(Mark.where());
    unsigned Limit = MaxStaticSharedBytes;
    if (P.Codegen.HasSpecificTarget)
      for (const Gpu &G : knownGpus())
        Limit = std::max(Limit, maxSharedBytesPerBlock(G));
    for (const Reach &R : Reaches[Mark.where()]) {
      unsigned &Total = R.Kernel->Summary.AddedSharedBytes;
      const unsigned Before = Total, Threads = threadsFor(*R.Kernel, Size);
      Total = SaturatingMultiplyAdd(PerThread, Threads, Total);
      if (Before > Limit || Total <= Limit)
        continue;
      Diagnostic &D = Diags.error(
          Mark.where(),
          formatv("this needs {} bytes of shared memory for each of the {} "
                  "threads of '{}', and a block may have {} in all",
                  PerThread, Threads, R.Kernel->Facts->shownName(), Limit));
      if (Before)
        D.advise("earlier directives have taken " + Twine(Before));
      D.advise("keep less in shared memory, or lower 'threads'");
    }
  }

  void place(const MarkFacts &Mark) {
    for (const PlacementFacts &V : Mark.Variables)
      if (auto [Earlier, IsNew] =
              Placed.try_emplace(V.Declarator.Span.Begin, &Mark);
          !IsNew && !V.Declarator.Macro) {
        Diags.error(Mark.where(), "'" + V.Name + "' is placed twice")
            .note(Earlier->second->where(), "the other directive is here");
        return;
      }
    if (Mark.Parsed.Place == Placement::Registers && P.Codegen.DeviceDebug)
      Diags.warning(Mark.where(), "'place(registers)' has no effect under -G, "
                                  "which keeps every array in memory");
    else if (Mark.Parsed.Place != Placement::Shared)
      for (const PlacementFacts &V : Mark.Variables)
        P.Result.Placements.push_back({&Mark, &V});
    else if (std::optional<BlockSize> Size = blockSize(Mark, "'place(shared)'"))
      for (const PlacementFacts &V : Mark.Variables) {
        P.Result.Placements.push_back({&Mark, &V, reserve(Mark, *Size)});
        charge(Mark, *Size, paddedBytes(V));
      }
  }

  /// Why some launch might fail if the directive took shared memory, or empty.
  std::string whyNoRoom(const MarkFacts &Mark) {
    if (Mark.HasUnseenCallers)
      return "kernels in other files may call this function, and need their "
             "shared memory";
    for (const Reach &R : Reaches[Mark.where()]) {
      const KernelFacts &Kernel = *R.Kernel->Facts;
      const std::optional<unsigned> Dynamic =
          R.Kernel->Summary.Launches.DynamicSharedBytes;
      if (!Dynamic)
        return hidesSharedSize(*R.Kernel);
      if (*Dynamic && Kernel.BlockSize != KernelFacts::Settled)
        return "a later compile of the output may give '" + Kernel.shownName() +
               "' larger blocks, or more dynamic shared memory";
      if (Kernel.Launches.InFile.Cooperative)
        return "a cooperative launch of '" + Kernel.shownName() +
               "' needs all its blocks to fit";
    }
    return "";
  }

  /// At most what the kernel's other `park` clauses are still to take.
  unsigned wordsParkedLater(const KernelFacts &Kernel, const MarkFacts &Now) {
    unsigned Words = 0;
    for (const ReachedMark &Reached : Kernel.Reached)
      if (auto Found = P.Active.find(Reached.Where);
          Found != P.Active.end() && Now.where() < Reached.Where &&
          !Found->second->Parsed.Parked.empty())
        for (const Crossing &Value : Found->second->Region->Parkable)
          Words += Value.Words;
    return Words;
  }

  /// The words that each thread can add before some kernel loses a block, or
  /// the room for its dynamic shared memory.
  unsigned spareWords(const MarkFacts &Mark, const BlockSize &Size) {
    // Dynamic shared memory may start at an address that is aligned this much.
    constexpr unsigned Padding = 1024;
    // Shared memory is handed out in pieces of at most this size.
    constexpr unsigned Granule = 256;
    unsigned Spare = ~0u;
    P.Result.LacksLimits |= P.Gpus.empty();
    for (const Reach &R : Reaches[Mark.where()]) {
      const KernelSummary &Summary = R.Kernel->Summary;
      unsigned Room = P.Gpus.empty() ? 0 : MaxStaticSharedBytes;
      for (const Gpu &G : P.Gpus) {
        unsigned Blocks =
            Summary.MinBlocks.value_or(maxResidentBlocks(G, *Summary.Threads));
        Room = std::min<unsigned>(
            Room, alignDown(G.SharedBytesPerSm / Blocks, Granule) -
                      G.ReservedSharedBytes);
      }
      const KernelFacts &Kernel = *R.Kernel->Facts;
      const unsigned Dynamic = *Summary.Launches.DynamicSharedBytes;
      const unsigned WordForAll = WordBytes * threadsFor(*R.Kernel, Size);
      Room -=
          std::min(Room, Kernel.StaticSharedBytes + Summary.AddedSharedBytes +
                             (Dynamic ? Dynamic + Padding : 0) +
                             wordsParkedLater(Kernel, Mark) * WordForAll);
      Spare = std::min(Spare, Room / WordForAll);
    }
    return Spare;
  }

  void park(const MarkFacts &Mark) {
    std::optional<BlockSize> Size =
        blockSize(Mark, Mark.Parsed.ParkAuto ? "'park(auto)'" : "'park'");
    if (!Size)
      return;
    if (const std::string Why = Mark.Parsed.ParkAuto ? whyNoRoom(Mark) : "";
        !Why.empty()) {
      Diags.warning(Mark.where(), "'park(auto)' has no effect: " + Why)
          .advise(Mark.HasUnseenCallers && P.Codegen.Relocatable
                      ? "make the function 'static'"
                      : "to park all the same, name the variables");
      return;
    }
    ParkPlan Park{&Mark, &P.endOf(Mark)};
    Park.HasExits = any_of(Mark.Region->Statements,
                           [](const auto &S) { return S.Leaves.any(); });
    // The guard that unparks on an exit would fire late, and overwrite newer
    // values. Without it the variables simply never left on that path.
    if (const std::optional<SourcePos> &Goto = Mark.Region->JumpsWithinBlock) {
      Park.HasExits = false;
      Diags
          .warning(Mark.where(), "'park' frees no register that is needed "
                                 "after an early exit from this region")
          .note(*Goto, "this 'goto' stays in the region's block")
          .advise("put braces around the region");
    }
    if (Park.HasExits && Mark.Region->LabelFollows) {
      Diags
          .error(Mark.where(), "cannot park here: the region has an early "
                               "exit, and a jump passes over it")
          .advise("put braces around the region");
      return;
    }
    // A nested region parks above those around it.
    std::set<std::string> Waiting;
    const SourcePos &Entry = Mark.FunctionEntry.Span.Begin;
    for (auto [Outer, Top] : zip(P.Result.Parks, Tops))
      if (Mark.where() < Outer.End->where() &&
          Outer.Begin->FunctionEntry.Span.Begin == Entry) {
        Park.Offset = std::max(Park.Offset, Top);
        Waiting.insert(Outer.Variables.begin(), Outer.Variables.end());
      }
    unsigned Before = Lots.contains(Entry) ? Lots[Entry].Words : 0;
    unsigned Limit =
        Mark.Parsed.ParkAuto ? Before + spareWords(Mark, *Size) : ~0u;

    std::vector<Crossing> Candidates = Mark.Region->Parkable;
    if (Mark.Parsed.ParkAuto)
      stable_sort(Candidates,
                  [](auto &A, auto &B) { return A.Words > B.Words; });
    unsigned Top = Park.Offset;
    const CallPlan *Around = callAround(P, Mark);
    for (const Crossing &Value : Candidates)
      if (!Waiting.contains(Value.Variable) && Top + Value.Words <= Limit &&
          (!Mark.Parsed.ParkAuto || isAtHand(Value, Around))) {
        Park.Variables.push_back(Value.Variable);
        Top += Value.Words;
      }
    if (Park.Variables.empty()) {
      if (Waiting.empty() && Mark.Parsed.ParkAuto)
        Diags.warning(Mark.where(),
                      Candidates.empty()
                          ? "'park(auto)' has no effect: no value is idle in "
                            "this region"
                          : "'park(auto)' has no effect: no idle value fits in "
                            "shared memory without lowering occupancy on " +
                                archName(*P.Serves.Assembled.begin()));
      return;
    }
    Lots[Entry] = {&Mark, std::max(Before, Top), reserve(Mark, *Size)};
    charge(Mark, *Size, (Lots[Entry].Words - Before) * WordBytes);
    P.Result.Parks.push_back(std::move(Park));
    Tops.push_back(Top);
  }

  Planning &P;
  Diagnostics &Diags;
  std::map<SourcePos, std::vector<Reach>> Reaches;
  std::map<SourcePos, const MarkFacts *> Placed;
  std::set<SourcePos> Limited;
  /// By the function's entry.
  std::map<SourcePos, ParkingLot> Lots;
  /// The first free word above each planned park.
  std::vector<unsigned> Tops;
};

} // namespace

void planSharedMemory(Planning &P) { SharedMemoryPlanner(P).plan(); }

} // namespace regopt
