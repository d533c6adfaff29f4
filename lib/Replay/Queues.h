// Makes queues, and their items, of the stores whose place a ticket gave.
#ifndef REGOPT_REPLAY_QUEUES_H
#define REGOPT_REPLAY_QUEUES_H

#include "Replay/Forgiving.h"

#include <vector>

namespace regopt::replay {

/// Stores in ascending order, one for each address.
using Queue = std::vector<TicketStore>;

/// Stores belong together when they share a site or a counter. So the bins of a
/// sort are one queue, and one that varies speaks for those that happen not to.
std::vector<Queue> findQueues(std::vector<TicketStore> Log);

/// There are this many ways to read a queue. Reading 0 takes all that is stored
/// under one index of one counter for an item, across arrays. Later ones ask
/// less: array elements, then words, each within a counter and then an array.
constexpr unsigned Readings = 5;

/// Windows are in ascending order, and hold all of the queue.
std::vector<Cell> readQueue(const Queue &Stores, unsigned Reading,
                            const std::vector<Window> &Windows);

} // namespace regopt::replay

#endif
