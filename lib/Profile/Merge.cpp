#include "Profile/Merge.h"

#include "Profile/Records.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt::profile {
namespace {

struct Bin {
  Geometry Size;
  uint64_t Gpu = 0, Launches = 0, Nanoseconds = 0, First = 0;
};

struct KernelRecord {
  uint64_t Launches = 0;
  std::vector<Bin> Bins;
};

struct Process {
  uint64_t Started = 0, Written = 0, HasEnded = 0, Lost = 0;
  std::string Trouble;
  Words Binaries;
  std::map<uint64_t, GpuRecord> Gpus;
  std::map<KernelKey, KernelRecord> Kernels;
  std::map<std::string, SteadyArguments> Arguments;
};

/// The bins of one kernel and one size, by their time.
using Histogram = std::map<int, Bin>;

} // namespace

/// Takes the numbers from the front of Text.
template <typename... Number>
static bool take(StringRef &Text, Number &...Numbers) {
  return ((!Text.consumeInteger(10, Numbers) && Text.consume_front(" ")) &&
          ...);
}

static std::optional<Process> parse(StringRef Text) {
  Process Read;
  if (!Text.consume_front("process ") ||
      !take(Text, Read.Started, Read.Written, Read.HasEnded, Read.Lost))
    return std::nullopt;
  KernelRecord *Kernel = nullptr;
  for (StringRef Line : split(Text, '\n')) {
    auto [Word, Rest] = Line.split(' ');
    uint64_t Number = 0;
    if (Word == "trouble") {
      Read.Trouble = Rest;
    } else if (Word == "binary") {
      Read.Binaries.push_back(Rest.str());
    } else if (Word == "arguments") {
      Read.Arguments[Rest.split(' ').second.str()] =
          SteadyArguments(Rest.split(' ').first.str());
    } else if (GpuRecord Gpu; Word == "gpu" && take(Rest, Number, Gpu.Card,
                                                    Gpu.Multiprocessors)) {
      Gpu.Name = Rest;
      Read.Gpus[Number] = Gpu;
    } else if (KernelKey Key;
               Word == "kernel" &&
               take(Rest, Key.Registers, Key.StaticSharedBytes, Number)) {
      Key.Symbol = Rest;
      Kernel = &(Read.Kernels[Key] = {Number});
    } else if (Bin Each; Word == "bin" && Kernel &&
                         take(Rest, Each.Gpu, Each.Launches, Each.Nanoseconds,
                              Each.First)) {
      const std::optional<Geometry> Size = Geometry::decode(Rest.str());
      if (!Size || !Each.Launches)
        return std::nullopt;
      Each.Size = *Size;
      Kernel->Bins.push_back(Each);
    } else if (!Line.empty()) {
      return std::nullopt;
    }
  }
  return Read;
}

/// Makes each launch's number count those of the processes that had ended when
/// its own began. Between processes that run at once there is no fixed order.
static void numberAcross(std::vector<Process> &All) {
  auto ByEnd = to_vector(make_pointer_range(All));
  sort(ByEnd, [](auto *A, auto *B) { return A->Written < B->Written; });
  std::map<KernelKey, uint64_t> Before;
  const auto *Ended = ByEnd.begin();
  for (Process &Each : All) {
    for (; Ended != ByEnd.end() && (*Ended)->Written < Each.Started; ++Ended)
      for (const auto &[Key, Kernel] : (*Ended)->Kernels)
        Before[Key] += Kernel.Launches;
    for (auto &[Key, Kernel] : Each.Kernels)
      for (Bin &One : Kernel.Bins)
        One.First += Before[Key];
  }
}

/// Takes out the bin with the most time, and those around it.
static LaunchGroup takeGroup(Histogram &Bins) {
  const int Peak = max_element(Bins, [](const auto &A, const auto &B) {
                     return A.second.Nanoseconds < B.second.Nanoseconds;
                   })->first;
  const auto Near = make_range(Bins.lower_bound(Peak - BinsPerOctave / 2),
                               Bins.upper_bound(Peak + BinsPerOctave / 2));
  LaunchGroup Group;
  for (const Bin &Each : make_second_range(Near)) {
    Group.Launches += Each.Launches;
    Group.Milliseconds += Each.Nanoseconds / 1e6;
  }
  uint64_t Faster = 0;
  for (const Bin &Each : make_second_range(Near)) {
    Group.Size = Each.Size;
    Group.Typical = Each.First;
    Faster += Each.Launches;
    if (2 * Faster >= Group.Launches)
      break;
  }
  Bins.erase(Near.begin(), Near.end());
  return Group;
}

static std::vector<KernelTime> kernelsOf(ArrayRef<Process> All) {
  std::map<KernelKey, std::map<Geometry, Histogram>> Sizes;
  for (const Process &Each : All)
    for (const auto &[Key, Kernel] : Each.Kernels)
      for (const Bin &One : Kernel.Bins) {
        Bin &Sum =
            Sizes[Key][One.Size][binOf(double(One.Nanoseconds) / One.Launches)];
        Sum.Size = One.Size;
        Sum.First = Sum.Launches ? std::min(Sum.First, One.First) : One.First;
        Sum.Launches += One.Launches;
        Sum.Nanoseconds += One.Nanoseconds;
      }

  std::multimap<double, KernelTime, std::greater<>> Ranked;
  for (auto &[Key, Histograms] : Sizes) {
    KernelTime Kernel{Key.Symbol, Key.Registers, Key.StaticSharedBytes};
    for (Histogram &Bins : make_second_range(Histograms))
      while (!Bins.empty())
        Kernel.Groups.push_back(takeGroup(Bins));
    sort(Kernel.Groups, [](const LaunchGroup &A, const LaunchGroup &B) {
      return std::tie(B.Milliseconds, A.Typical) <
             std::tie(A.Milliseconds, B.Typical);
    });
    for (const Process &Each : All)
      if (Each.Arguments.contains(Key.Symbol))
        Kernel.Arguments.add(Each.Arguments.at(Key.Symbol));
    Ranked.emplace(Kernel.milliseconds(), Kernel);
  }
  const auto Kernels = make_second_range(Ranked);
  return {Kernels.begin(), Kernels.end()};
}

static void chooseGpu(ArrayRef<Process> All, Profile &Into) {
  std::map<std::string, uint64_t> Work;
  uint64_t Most = 0;
  for (const Process &Each : All)
    for (const KernelRecord &Kernel : make_second_range(Each.Kernels))
      for (const Bin &One : Kernel.Bins) {
        const auto Found = Each.Gpus.find(One.Gpu);
        if (Found == Each.Gpus.end())
          continue;
        const GpuRecord &Gpu = Found->second;
        if (const uint64_t Done = Work[Gpu.Name] += One.Nanoseconds;
            Done > Most) {
          Most = Done;
          Into.GpuName = Gpu.Name;
          Into.Card = Gpu.Card;
          Into.Multiprocessors = Gpu.Multiprocessors;
        }
      }
  if (Work.size() > 1)
    Into.Gaps.push_back("it used GPUs of " + utostr(Work.size()) +
                        " kinds, and all its launches count as on the " +
                        Into.GpuName);
}

Error mergeRecords(ArrayRef<std::string> Texts, Profile &Into) {
  std::vector<Process> All;
  for (const std::string &Text : Texts) {
    std::optional<Process> Read = parse(Text);
    if (!Read)
      return createStringError("its records are damaged, or the profile "
                               "library is not this regopt's");
    All.push_back(std::move(*Read));
  }
  sort(All, [](const Process &A, const Process &B) {
    return A.Started < B.Started;
  });
  numberAcross(All);
  Into.Kernels = kernelsOf(All);
  chooseGpu(All, Into);

  std::set<std::string> Binaries, Troubles;
  uint64_t Lost = 0;
  bool IsAbrupt = false;
  for (const Process &Each : All) {
    if (!Each.Kernels.empty())
      Binaries.insert(Each.Binaries.begin(), Each.Binaries.end());
    if (!Each.Trouble.empty())
      Troubles.insert(Each.Trouble);
    Lost += Each.Lost;
    IsAbrupt |= !Each.HasEnded && !Each.Gpus.empty();
  }
  Into.Binaries.assign(Binaries.begin(), Binaries.end());
  if (Into.Kernels.empty() && !Troubles.empty())
    return createStringError(*Troubles.begin());
  for (const std::string &Trouble : Troubles)
    Into.Gaps.push_back("one of its processes was not followed to its end: " +
                        Trouble);
  if (Into.WasCutShort)
    return Error::success();
  if (Lost)
    Into.Gaps.push_back("CUPTI gave no time for " + utostr(Lost) +
                        " of its launches, which are left out");
  if (IsAbrupt)
    Into.Gaps.emplace_back(
        "one of its processes ended without running its exit handlers, so its "
        "last launches may be missing");
  return Error::success();
}

} // namespace regopt::profile
