#include "Collector.h"

#include <span>
#include <utility>

namespace regopt::profile {

void Collector::count(std::vector<Launch> &Launches, size_t Count,
                      Records &Into) {
  std::ranges::sort(Launches, {}, &Launch::Order);
  for (const Launch &Each : std::span(Launches).first(Count))
    Into.add(*Each.Kernel, Each.Size, Each.Nanoseconds, Each.Gpu);
  Launches.erase(Launches.begin(), Launches.begin() + Count);
}

void Collector::add(const KernelRecord &Record) {
  constexpr size_t Window = 4096;
  KernelKey Key{Record.name ? Record.name : "(unnamed)",
                Record.registersPerThread, unsigned(Record.staticSharedMemory)};
  const Geometry Size{
      {unsigned(Record.gridX), unsigned(Record.gridY), unsigned(Record.gridZ)},
      {unsigned(Record.blockX), unsigned(Record.blockY),
       unsigned(Record.blockZ)},
      unsigned(Record.dynamicSharedMemory)};
  uint64_t Start = Record.start;
  const uint64_t End = Record.end;
  const uint32_t Call = Record.correlationId;
  const bool IsTimed = Start && End >= Start;

  const std::scoped_lock Guard(Lock);
  if (StreamEnds.size() > Window)
    StreamEnds.clear();
  // A dependent launch starts early, and then waits for the kernel before it.
  if (uint64_t &Before = StreamEnds[{+Record.contextId, +Record.streamId}];
      IsTimed && Before <= End)
    Start = std::max(Start, std::exchange(Before, End));
  Waiting.push_back({{Call, IsTimed ? Start : UINT64_MAX},
                     &*Kernels.insert(std::move(Key)).first,
                     Size,
                     IsTimed ? std::max<uint64_t>(End - Start, 1) : 0,
                     Record.deviceId});
  if (Waiting.size() == 2 * Window)
    count(Waiting, Window, Counted);
  LastCall = std::max(LastCall, Call);
  HasChanged = true;
}

void Collector::addLost(uint64_t Launches) {
  const std::scoped_lock Guard(Lock);
  Counted.Lost += Launches;
  HasChanged = true;
}

void Collector::setGpus(std::map<unsigned, GpuRecord> Gpus) {
  const std::scoped_lock Guard(Lock);
  Counted.Gpus = std::move(Gpus);
  HasChanged = true;
}

void Collector::setTrouble(const std::string &Why) {
  const std::scoped_lock Guard(Lock);
  if (Counted.Trouble.empty())
    Counted.Trouble = Why;
  HasChanged = true;
}

bool Collector::hasReached(uint32_t Call) {
  const std::scoped_lock Guard(Lock);
  return LastCall >= Call;
}

void Collector::write(bool HasEnded, ArgumentLog &Arguments) {
  std::unique_lock Guard(Lock);
  if (!std::exchange(HasChanged, false) && !HasEnded)
    return;
  Records Now = Counted;
  std::vector<Launch> Latest = Waiting;
  Guard.unlock();

  count(Latest, Latest.size(), Now);
  if (const uint64_t Count = countLoads(); std::exchange(Loads, Count) != Count)
    Binaries.merge(listBinaries());
  Now.Binaries = Binaries;
  Now.Arguments = Arguments.steady();
  Now.write(HasEnded);
}

} // namespace regopt::profile
