#include "Tune/RebuildVerdict.h"

#include "Binary/Symbols.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using regopt::search::Timing;

namespace regopt::tune {

KernelRuns kernelsOf(const profile::Profile &Run) {
  KernelRuns All;
  for (const profile::KernelTime &Kernel : Run.Kernels) {
    KernelRun &Sum = All[demangledSignature(Kernel.Symbol)];
    Sum.Milliseconds += Kernel.milliseconds();
    Sum.Launches += Kernel.launches();
    Sum.Figures.emplace(Kernel.Registers, Kernel.StaticSharedBytes);
    for (const profile::LaunchGroup &Group : Kernel.Groups) {
      Sum.BySize[Group.Size].Milliseconds += Group.Milliseconds;
      Sum.BySize[Group.Size].Launches += Group.Launches;
    }
  }
  return All;
}

namespace {

/// Shares of an input's GPU time.
constexpr double NegligibleLoss = 0.001, LargestLoss = 0.01;
/// In standard errors.
constexpr double ClearLoss = 3, ClearGain = 2;

Timing timingOf(const std::vector<double> &Samples) {
  if (Samples.empty())
    return {};
  Timing Result = search::summarise(Samples);
  // Two of a few samples agree by chance too often for their median deviation.
  constexpr size_t Few = 4;
  if (const auto [Least, Most] = std::ranges::minmax(Samples);
      Samples.size() <= Few)
    Result.Noise =
        std::max(Result.Noise, (Most - Least) / 2 / std::sqrt(Samples.size()));
  return Result;
}

uint64_t launchesIn(const KernelRuns &Run, const std::string &Signature) {
  const auto Found = Run.find(Signature);
  return Found == Run.end() ? 0 : Found->second.Launches;
}

bool hasSizesOf(const KernelRun &Usual, const KernelRun &Run) {
  return all_of(make_first_range(Run.BySize), [&](const Geometry &Size) {
    return Usual.BySize.contains(Size);
  });
}

double scaled(const Work &Done, uint64_t Launches) {
  return Done.Milliseconds *
         (Done.Launches ? double(Launches) / Done.Launches : 1);
}

/// What Run would take with the launches of Usual. Each size is scaled by
/// itself, since the faster program may get to sizes that the other does not.
double scaledTo(const KernelRun &Usual, const KernelRun &Run) {
  if (!hasSizesOf(Usual, Run))
    return scaled(Run, Usual.Launches);
  double Sum = 0;
  for (const auto &[Size, Whole] : Usual.BySize)
    Sum += Run.BySize.contains(Size)
               ? scaled(Run.BySize.at(Size), Whole.Launches)
               : Whole.Milliseconds;
  return Sum;
}

/// As shares of the input's GPU time.
struct Change {
  double Gain = 0, Noise = 0;

  bool isClearLoss() const {
    return -Gain > std::max(ClearLoss * Noise, NegligibleLoss);
  }
};

/// The times of one input. Runs that do not all make the same launches, since
/// they were cut short or run for a fixed time, are scaled to the reference's.
class Comparison {
public:
  using Filter = function_ref<bool(const std::string &Signature)>;

  Comparison(const InputRuns &Input, ArrayRef<TunedKernel> Tuned)
      : Input(Input), Tuned(Tuned), IsScaled(Input.CutSeconds > 0) {
    for (const Runs *Side : {&Input.Before, &Input.After})
      for (const KernelRuns &Run : Side->Profiled)
        IsScaled |= tunedLaunches(Run) != tunedLaunches(Input.Reference);
    Total = timeOf(Input.Before).Median;
  }

  bool isScaled() const { return IsScaled; }

  Timing timeOf(
      const Runs &Side,
      Filter Counts = [](const std::string &) { return true; }) const {
    std::vector<double> Samples;
    for (const KernelRuns &Run : Side.Profiled)
      Samples.push_back(millisecondsOf(Run, Counts));
    return timingOf(Samples);
  }

  Change changeOf(Filter Counts) const {
    const Timing Old = timeOf(Input.Before, Counts),
                 New = timeOf(Input.After, Counts);
    if (Total == 0)
      return {};
    return {(Old.Median - New.Median) / Total,
            std::hypot(Old.Noise, New.Noise) / Total};
  }

  Change changeOf(const TunedKernel &Kernel) const {
    return changeOf(
        [&](const std::string &Each) { return Each == Kernel.Signature; });
  }

private:
  uint64_t tunedLaunches(const KernelRuns &Run) const {
    uint64_t Count = 0;
    for (const TunedKernel &Kernel : Tuned)
      Count += launchesIn(Run, Kernel.Signature);
    return Count;
  }

  double millisecondsOf(const KernelRuns &Run, Filter Counts) const {
    double Sum = 0;
    for (const auto &[Signature, Kernel] : Run) {
      if (!Counts(Signature))
        continue;
      const auto Usual = Input.Reference.find(Signature);
      if (!IsScaled)
        Sum += Kernel.Milliseconds;
      else if (Usual != Input.Reference.end())
        Sum += scaledTo(Usual->second, Kernel);
      else // It is taken to keep pace with the tuned kernels.
        Sum += scaled({Kernel.Milliseconds, tunedLaunches(Run)},
                      tunedLaunches(Input.Reference));
    }
    if (Input.CutSeconds > 0)
      for (const auto &[Signature, Kernel] : Input.Reference)
        if (Counts(Signature) && !Run.contains(Signature))
          Sum += Kernel.Milliseconds;
    return Sum;
  }

  const InputRuns &Input;
  ArrayRef<TunedKernel> Tuned;
  bool IsScaled;
  double Total = 0;
};

/// A program that ignores a failed launch would only seem faster.
std::string lostLaunches(const InputRuns &Input, const TunedKernel &Kernel) {
  const uint64_t Usual = launchesIn(Input.Reference, Kernel.Signature);
  const bool IsSteady = all_of(Input.Before.Profiled, [&](const auto &Run) {
    return launchesIn(Run, Kernel.Signature) == Usual;
  });
  for (const KernelRuns &Run : Input.After.Profiled)
    if (const uint64_t Made = launchesIn(Run, Kernel.Signature);
        Made < Usual && (!Made || (IsSteady && Input.CutSeconds == 0)))
      return formatv("'{0}' launches its kernel {1} times with it, and {2} "
                     "times without",
                     Input.Command, Made, Usual);
  return "";
}

bool hasOtherSizes(const InputRuns &Input, const TunedKernel &Kernel) {
  const KernelRuns &Run = Input.After.Profiled.front();
  return Run.contains(Kernel.Signature) &&
         Input.Reference.contains(Kernel.Signature) &&
         !hasSizesOf(Input.Reference.at(Kernel.Signature),
                     Run.at(Kernel.Signature));
}

std::string slowdown(const InputRuns &Input, const TunedKernel &Kernel,
                     const Change &Loss) {
  return formatv("'{0}' takes {1:P1} more GPU time{2}", Input.Command,
                 -Loss.Gain,
                 hasOtherSizes(Input, Kernel)
                     ? ", and launches the kernel with other sizes than before"
                     : "");
}

/// What speaks against a part in the times of its own kernel.
std::string faultOf(ArrayRef<InputRuns> Inputs, ArrayRef<Comparison> Times,
                    const TunedKernel &Kernel) {
  for (const InputRuns &Input : Inputs)
    if (std::string Why = lostLaunches(Input, Kernel); !Why.empty())
      return Why;
  if (Kernel.IsDemanded)
    return "";
  Change Sum;
  for (const auto &[Input, Time] : zip(Inputs, Times)) {
    const Change Own = Time.changeOf(Kernel);
    if (Own.isClearLoss())
      return "with it, " + slowdown(Input, Kernel, Own);
    Sum = {Sum.Gain + Own.Gain, std::hypot(Sum.Noise, Own.Noise)};
  }
  if (Sum.Gain > ClearGain * Sum.Noise)
    return "";
  return "in the rebuilt program its kernel gains nothing beyond the noise";
}

} // namespace

std::vector<std::string> judge(ArrayRef<InputRuns> Inputs,
                               ArrayRef<TunedKernel> Tuned, bool BlameAll) {
  std::vector<Comparison> Times;
  for (const InputRuns &Input : Inputs)
    Times.emplace_back(Input, Tuned);
  std::vector<std::string> Why;
  for (const TunedKernel &Kernel : Tuned)
    Why.push_back(faultOf(Inputs, Times, Kernel));
  // The totals say nothing until those parts are gone.
  if (!all_of(Why, std::mem_fn(&std::string::empty)))
    return Why;

  for (const auto &[Input, Time] : zip(Inputs, Times)) {
    const Change All = Time.changeOf([&](const std::string &Signature) {
      return none_of(Tuned, [&](const TunedKernel &Each) {
        return Each.IsDemanded && Each.Signature == Signature;
      });
    });
    if (!All.isClearLoss() && -All.Gain <= LargestLoss)
      continue;
    std::vector<size_t> Suspects;
    for (const auto &[Index, Kernel] : enumerate(Tuned))
      if (!Kernel.IsDemanded && Input.Reference.contains(Kernel.Signature))
        Suspects.push_back(Index);
    // Other sizes are how one kernel gives another more work.
    std::ranges::sort(Suspects, {}, [&](size_t Index) {
      return std::pair(!hasOtherSizes(Input, Tuned[Index]),
                       Time.changeOf(Tuned[Index]).Gain);
    });
    for (size_t Index : ArrayRef(Suspects).take_front(BlameAll ? SIZE_MAX : 1))
      Why[Index] = "over all kernels, " + slowdown(Input, Tuned[Index], All);
    if (!Suspects.empty() && !BlameAll)
      break;
  }
  return Why;
}

InputProof proofOf(const InputRuns &Input, ArrayRef<TunedKernel> Tuned) {
  const Comparison Time(Input, Tuned);
  const bool IsPlain = !Input.After.PlainSeconds.empty();
  auto WallOf = [&](const Runs &Side) {
    return timingOf(IsPlain ? Side.PlainSeconds : Side.ProfiledSeconds);
  };
  const bool HasWall = Input.CutSeconds == 0;
  return {.Command = Input.Command,
          .Turns = static_cast<unsigned>(Input.After.Profiled.size()),
          .GpuBefore = Time.timeOf(Input.Before),
          .GpuAfter = Time.timeOf(Input.After),
          .WallBefore = HasWall ? WallOf(Input.Before) : Timing(),
          .WallAfter = HasWall ? WallOf(Input.After) : Timing(),
          .CutSeconds = Input.CutSeconds,
          .IsScaled = Time.isScaled(),
          .IsWallProfiled = HasWall && !IsPlain};
}

} // namespace regopt::tune
