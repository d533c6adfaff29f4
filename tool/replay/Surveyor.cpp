// The first run finds how much room the notes take, and the second takes them.
#include "Surveyor.h"

#include "Failure.h"

#include <algorithm>

namespace regopt::replay {
namespace {

/// Past this many words, queues are not read: it is 3 GiB of notes.
constexpr uint64_t LongestLog = 1 << 27;

struct Watched {
  Watch Seen;
  /// What to add to its addresses to have the program's.
  uint64_t Shift = 0;
};

/// Fills in Low and High of each, and returns the count of ticket stores.
uint64_t watchRun(Device &Gpu, CUmodule Probe, std::vector<Watched> &All,
                  ProbeState State, const std::function<void()> &RunProbe) {
  std::vector<Watch> Table;
  for (const Watched &Each : All)
    Table.push_back(Each.Seen);
  const size_t Bytes = Table.size() * sizeof(Watch);
  State.Watches = Gpu.allocate(Bytes);
  State.WatchCount = Table.size();
  CUdeviceptr Variable = 0;
  require(cuModuleGetGlobal(&Variable, nullptr, Probe, ProbeVariable),
          "find its notes");
  Gpu.upload(State.Watches, Table.data(), Bytes);
  Gpu.upload(Variable, &State, sizeof(State));
  RunProbe();
  Gpu.download(Table.data(), State.Watches, Bytes);
  Gpu.download(&State, Variable, sizeof(State));
  for (size_t I = 0; I < All.size(); ++I)
    All[I].Seen = Table[I];
  return State.Logged;
}

template <typename T> T *pointerTo(uint64_t Address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): only the GPU follows it.
  return reinterpret_cast<T *>(Address);
}

/// Adds a window for what was stored to Whole, and narrows its watches to that.
void openWindow(Device &Gpu, Snapshot &Memory, Span Whole,
                std::vector<Watched> &All, std::vector<Window> &Windows) {
  std::vector<Watched *> Inside;
  uint64_t Low = ~0ULL, High = 0;
  for (Watched &Each : All) {
    if (Each.Seen.Begin + Each.Shift - Whole.Address >= Whole.Bytes ||
        !Each.Seen.High)
      continue;
    Inside.push_back(&Each);
    Low = std::min(Low, Each.Seen.Low + Each.Shift);
    High = std::max(High, Each.Seen.High + Each.Shift);
  }
  if (Inside.empty())
    return;

  const uint64_t Start = Low / 4 * 4, Words = (High - Start + 3) / 4;
  const CUdeviceptr Expected = Gpu.allocate(4 * Words);
  // A twin may lie otherwise in its words, and so touch one more.
  const CUdeviceptr Marks = Gpu.allocate((Words + 1) * sizeof(Mark));
  Memory.copyResult(Expected + Low - Start, {Low, High - Low});
  Windows.push_back({pointerTo<uint32_t>(Expected), pointerTo<uint32_t>(Start),
                     pointerTo<Mark>(Marks), Words});
  for (Watched *Each : Inside) {
    const uint64_t Word = (Each->Seen.Low + Each->Shift - Start) / 4;
    Each->Seen = {.Begin = Each->Seen.Low,
                  .End = Each->Seen.High,
                  .Marks = Marks + Word * sizeof(Mark)};
  }
}

} // namespace

Survey surveyStores(Device &Gpu, Snapshot &Memory, CUmodule Probe,
                    const std::vector<Comparison> &Twins,
                    const std::function<void()> &RunProbe) {
  auto Begin = [](const Watched &Each) { return Each.Seen.Begin; };
  std::vector<Watched> All;
  for (const Span &Each : Memory.spans())
    All.push_back({{Each.Address, Each.Address + Each.Bytes}});
  for (const Comparison &Each : Twins)
    All.push_back(
        {{Each.Actual, Each.Actual + Each.Bytes}, Each.Expected - Each.Actual});
  std::ranges::sort(All, {}, Begin);
  Survey Found;
  if (All.empty())
    return Found;

  const uint64_t Tickets = watchRun(Gpu, Probe, All, {}, RunProbe);
  for (const Span &Each : Memory.spans())
    openWindow(Gpu, Memory, Each, All, Found.Windows);
  std::erase_if(All, [](const Watched &Each) { return !Each.Seen.Marks; });
  if (All.empty())
    return Found;

  ProbeState State;
  State.LogCapacity = Tickets <= LongestLog ? Tickets + Tickets / 8 : 0;
  State.Log = Gpu.allocate(State.LogCapacity * sizeof(TicketStore));
  if (const uint64_t Logged = watchRun(Gpu, Probe, All, State, RunProbe);
      Logged <= State.LogCapacity)
    Found.Log.resize(Logged);
  Gpu.download(Found.Log.data(), State.Log,
               Found.Log.size() * sizeof(TicketStore));
  cuMemFree(State.Log);
  for (TicketStore &Each : Found.Log)
    Each.Address +=
        std::prev(std::ranges::upper_bound(All, Each.Address, {}, Begin))
            ->Shift;
  return Found;
}

} // namespace regopt::replay
