// What the probe records of a launch. The probe is the kernel with a note added
// to each store: the PTX says what a store holds, and the run says where.
// Probe.cpp writes the PTX that fills these structs.
#ifndef REGOPT_REPLAY_MARKS_H
#define REGOPT_REPLAY_MARKS_H

#include <cstdint>

namespace regopt::replay {

/// What a 4-byte word is proven to hold.
enum Content : unsigned { Opaque, WholeFloat, DoubleLow, DoubleHigh };

/// One for each word: the site that stored it last, above its Content. A site
/// is one word of one store instruction. Zero where nothing was stored.
using Mark = uint16_t;
constexpr unsigned ContentBits = 2, ContentMask = (1 << ContentBits) - 1;
constexpr unsigned Sites = 1 << (16 - ContentBits);

/// Memory that the probe watches.
struct Watch {
  uint64_t Begin = 0, End = 0;
  /// The probe widens these to all that it stores there.
  uint64_t Low = ~0ULL, High = 0;
  /// The address of the marks, from the word that holds Begin. May be zero.
  uint64_t Marks = 0;
};

/// Up to a word that was stored where a ticket said. A ticket is the result of
/// an atomic addition, which is how threads take their places in a queue.
struct TicketStore {
  uint64_t Address = 0;
  /// Stands for the counter that gave the ticket.
  uint32_t Counter = 0;
  /// The index that was made of the ticket, and the bytes from one to the next.
  uint32_t Slot = 0, Stride = 0;
  uint16_t Site = 0, Bytes = 0;
};

/// The value of the probe's variable ProbeVariable.
struct ProbeState {
  /// In ascending order, with no overlap.
  uint64_t Watches = 0, WatchCount = 0;
  /// Logged counts on past the capacity.
  uint64_t Log = 0, LogCapacity = 0, Logged = 0;
};

constexpr const char *ProbeVariable = "__regopt_probe";

} // namespace regopt::replay

#endif
