#include "Search/Flow.h"

#include "Target/Gpu.h"
#include "llvm/ADT/STLExtras.h"

#include <cmath>
#include <map>

using namespace llvm;

namespace regopt::search {

/// From the first instruction of each loop to one past its last.
using LoopEnds = std::map<size_t, size_t>;

/// A counter that starts from no constant mostly starts from a thread's index.
static int startOf(unsigned Counter, ArrayRef<Instruction> Before) {
  for (const Instruction &Each : reverse(Before))
    if (Each.Result == Counter)
      return Each.Kind == Instruction::Move ? Each.Constant.value_or(0) : 0;
  return 0;
}

/// Known for a loop that steps a counter to a constant.
static std::optional<double> tripsOf(ArrayRef<Instruction> Code, size_t Begin,
                                     const LoopEnds &Loops) {
  std::vector<const Instruction *> Own;
  for (size_t I = Begin; I < Loops.at(Begin); ++I)
    if (auto Inner = Loops.find(I); I != Begin && Inner != Loops.end())
      I = Inner->second - 1;
    else if (!Code[I].IsConditional)
      Own.push_back(&Code[I]);

  for (const Instruction *Test : reverse(Own)) {
    if (Test->Kind != Instruction::Compare || !Test->Constant)
      continue;
    auto Changes = [&](auto *Each) { return Each->Result == Test->Source; };
    const auto Last = find_if(reverse(Own), Changes);
    if (Last == Own.rend() || (*Last)->Kind != Instruction::Add)
      continue;
    const Instruction &Step = **Last;
    if (Step.Source != Step.Result || !Step.Constant.value_or(0) ||
        count_if(Own, Changes) > 1)
      continue;
    const double Trips = (double(*Test->Constant) -
                          startOf(Test->Source, Code.take_front(Begin))) /
                         *Step.Constant;
    if (Trips > 1)
      return std::ceil(Trips);
    // The threads of a block share a short range, and the loop is unrolled.
    if (*Step.Constant >= int(WarpSize))
      return 1;
  }
  return std::nullopt;
}

/// How far from a call the branch over it starts and ends, at most.
constexpr size_t Reach = 12;

static bool jumpsOver(const Instruction &Each, size_t Call) {
  return Each.Kind == Instruction::Branch && Each.Target > Call &&
         Each.Target <= Call + Reach;
}

void alwaysCall(MutableArrayRef<Instruction> Code, size_t Entry) {
  for (auto [Call, Each] : enumerate(Code))
    if (Each.Kind == Instruction::Call && Each.Target == Entry)
      for (size_t I = Call - std::min(Call, Reach); I < Call; ++I)
        if (Code[I].IsConditional && jumpsOver(Code[I], Call))
          Code[I].Kind = Instruction::Other;
}

/// Whether a branch just before the call jumps over it, as one does over the
/// slow path of a division or a sine.
static bool isRareCall(ArrayRef<Instruction> Code, size_t Call) {
  constexpr size_t LongestSlowPath = 400;
  if (none_of(Code.drop_front(Code[Call].Target).take_front(LongestSlowPath),
              [](auto &Each) { return Each.Kind == Instruction::Return; }))
    return false;
  for (size_t I = Call - std::min(Call, Reach); I < Call; ++I)
    if (jumpsOver(Code[I], Call))
      return true;
  return false;
}

static bool fallsThrough(const Instruction &Each) {
  return Each.IsConditional ||
         !is_contained(
             {Instruction::Branch, Instruction::Exit, Instruction::Return},
             Each.Kind);
}

/// Whether a branch goes back to where it can be reached from. One that ends a
/// rare path, which ptxas puts after the rest, does not.
static bool closesLoop(ArrayRef<Instruction> Code, size_t Last) {
  const size_t Begin = Code[Last].Target;
  if (Code[Last].Kind != Instruction::Branch || Begin >= Last)
    return false;
  std::vector<bool> Reached(Last + 1);
  Reached[Begin] = true;
  for (size_t I = Begin; I < Last; ++I) {
    if (!Reached[I])
      continue;
    if (fallsThrough(Code[I]))
      Reached[I + 1] = true;
    if (Code[I].Kind == Instruction::Branch && Code[I].Target <= Last)
      Reached[Code[I].Target] = true;
  }
  return Reached[Last];
}

/// Whether the code at Begin is the other side of a choice: nothing falls into
/// it, and it is no rare path.
static bool isElse(ArrayRef<Instruction> Code, size_t Begin) {
  if (fallsThrough(Code[Begin - 1]) || closesLoop(Code, Begin - 1) ||
      Code[Begin].Kind == Instruction::Trap)
    return false;
  const size_t Last =
      find_if_not(Code.drop_front(Begin), fallsThrough) - Code.begin();
  return Last < Code.size() &&
         (Code[Last].Kind != Instruction::Branch || Code[Last].Target > Last ||
          closesLoop(Code, Last));
}

/// Whether the code from Begin on runs straight into the loop of a barrier,
/// which is an event and a count.
static bool leadsIntoBarrier(ArrayRef<Instruction> Code, size_t Begin) {
  constexpr size_t LongestLoop = 8;
  std::optional<size_t> Event;
  for (size_t I = Begin; I < Code.size(); ++I) {
    if (Code[I].Kind == Instruction::Event)
      Event = I;
    if (Code[I].Kind == Instruction::Branch || !fallsThrough(Code[I]))
      return Event && closesLoop(Code, I) && Code[I].Target >= Begin &&
             Code[I].Target <= *Event && I - Code[I].Target <= LongestLoop;
  }
  return false;
}

/// The code with each branch decided that leads into a barrier or past it.
static std::vector<Instruction> skippingBarriers(ArrayRef<Instruction> Code) {
  std::vector<Instruction> Decided = Code;
  for (auto [Index, Each] : enumerate(Decided))
    if (Each.Kind == Instruction::Branch && Each.IsConditional) {
      if (leadsIntoBarrier(Code, Each.Target))
        Each.Kind = Instruction::Other;
      else if (leadsIntoBarrier(Code, Index + 1))
        Each.IsConditional = false;
    }
  return Decided;
}

Flow followFlow(ArrayRef<Instruction> AsCompiled) {
  const std::vector<Instruction> Code = skippingBarriers(AsCompiled);
  LoopEnds Loops;
  for (auto [Index, Each] : enumerate(Code))
    if (closesLoop(Code, Index))
      Loops[Each.Target] = Index + 1;

  Flow Result{std::vector<double>(Code.size(), 1)};
  for (auto [Begin, End] : Loops) {
    const std::optional<double> Trips = tripsOf(Code, Begin, Loops);
    Result.IsGuessed |= !Trips;
    for (size_t I = Begin; I < End; ++I)
      Result.Counts[I] *= Trips.value_or(AssumedTrips);
  }

  // The body of an `if` is taken to run, and each side of an `else` half of the
  // time. ptxas puts each subroutine after its callers.
  std::vector<double> Arrivals(Code.size());
  double Share = 1;
  for (auto [Index, Each] : enumerate(Code)) {
    Share += Arrivals[Index];
    Result.Counts[Index] *= Each.Kind == Instruction::Padding ? 0 : Share;
    const bool GoesAhead = Each.Target > Index && Each.Target < Code.size();
    if (GoesAhead && Each.Kind == Instruction::Call && !isRareCall(Code, Index))
      Arrivals[Each.Target] += Result.Counts[Index];
    if (GoesAhead && Each.Kind == Instruction::Branch) {
      if (!Each.IsConditional)
        Arrivals[Each.Target] += Share;
      else if (isElse(Code, Each.Target))
        Arrivals[Each.Target] += Share /= 2;
    }
    if (!fallsThrough(Each) && !closesLoop(Code, Index))
      Share = 0;
  }
  return Result;
}

} // namespace regopt::search
