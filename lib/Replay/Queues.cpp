#include "Replay/Queues.h"

#include <algorithm>
#include <numeric>
#include <unordered_map>

namespace regopt::replay {

std::vector<Queue> findQueues(std::vector<TicketStore> Log) {
  std::ranges::sort(Log, [](const TicketStore &A, const TicketStore &B) {
    return std::pair(A.Address, B.Bytes) < std::pair(B.Address, A.Bytes);
  });
  Log.erase(std::ranges::unique(Log, {}, &TicketStore::Address).begin(),
            Log.end());

  std::vector<unsigned> Leaders(Sites);
  std::iota(Leaders.begin(), Leaders.end(), 0);
  auto LeaderOf = [&](unsigned Site) {
    while (Leaders[Site] != Site)
      Site = Leaders[Site] = Leaders[Leaders[Site]];
    return Site;
  };
  std::unordered_map<uint32_t, unsigned> FirstSites;
  for (const TicketStore &Each : Log) {
    const unsigned First =
        FirstSites.try_emplace(Each.Counter, Each.Site).first->second;
    Leaders[LeaderOf(Each.Site)] = LeaderOf(First);
  }

  std::vector<Queue> Queues(Sites);
  for (const TicketStore &Each : Log)
    Queues[LeaderOf(Each.Site)].push_back(Each);
  std::erase_if(Queues, [](const Queue &Each) { return Each.empty(); });
  return Queues;
}

static Cell cellAt(const TicketStore &Store,
                   const std::vector<Window> &Windows) {
  auto Start = [](const Window &Each) {
    return reinterpret_cast<uint64_t>(Each.Actual);
  };
  const Window &Home =
      *std::prev(std::ranges::upper_bound(Windows, Store.Address, {}, Start));
  const uint64_t Offset = Store.Address - Start(Home);
  return {.Expected =
              reinterpret_cast<const unsigned char *>(Home.Expected) + Offset,
          .Actual = reinterpret_cast<unsigned char *>(Home.Actual) + Offset,
          .Bytes = Store.Bytes};
}

static std::vector<Cell> readByIndex(Queue Stores,
                                     const std::vector<Window> &Windows) {
  auto Index = [](const TicketStore &Each) {
    return uint64_t(Each.Counter) << 32 | Each.Slot;
  };
  std::ranges::sort(Stores, {}, [&](const TicketStore &Each) {
    return std::pair(Index(Each), Each.Address);
  });
  std::vector<Cell> Cells;
  for (size_t I = 0; I < Stores.size(); ++I) {
    Cell &New = Cells.emplace_back(cellAt(Stores[I], Windows));
    New.Group = Stores[I].Counter;
    New.StartsItem = !I || Index(Stores[I]) != Index(Stores[I - 1]);
  }
  return Cells;
}

std::vector<Cell> readQueue(const Queue &Stores, unsigned Reading,
                            const std::vector<Window> &Windows) {
  if (Reading == 0)
    return readByIndex(Stores, Windows);
  const bool ByElement = Reading <= 2, ByCounter = Reading % 2;

  // An array is a run of stores with one stride, and no element left out.
  std::vector<Cell> Cells;
  const TicketStore *Array = nullptr, *Last = nullptr;
  for (const TicketStore &Each : Stores) {
    const uint64_t Stride = std::max<uint32_t>(Each.Stride, Each.Bytes);
    if (!Last || Each.Stride != Last->Stride ||
        Each.Address - Last->Address > Stride)
      Array = &Each;
    auto Element = [&](const TicketStore &Store) {
      return (Store.Address - Array->Address) / Stride;
    };
    Cell &New = Cells.emplace_back(cellAt(Each, Windows));
    New.Group =
        scrambled(scrambled(Array->Address) + (ByCounter ? Each.Counter : 0));
    New.StartsItem =
        !ByElement || Array == &Each || Element(Each) != Element(*Last);
    Last = &Each;
  }
  return Cells;
}

} // namespace regopt::replay
