#include "Replay/ProgramPool.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::replay {

void ProgramPool::reserve() {
  Turn.lock();
  Lock.holdAlone();
}

void ProgramPool::release() {
  Lock.release();
  Turn.unlock();
}

void ProgramPool::noteUse(Slot &Which) {
  erase(Alive, &Which);
  Alive.push_back(&Which);
}

void ProgramPool::end(Slot &Which) {
  const std::scoped_lock Held(Turn);
  erase(Alive, &Which);
  Which.reset();
}

/// With one more, they could take over half of the host's memory.
bool ProgramPool::isFull() const {
  uint64_t Sum = 0, Largest = 0;
  for (const Slot *Each : Alive) {
    Sum += (*Each)->residentBytes();
    Largest = std::max(Largest, (*Each)->residentBytes());
  }
  const uint64_t Host = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return Alive.size() >= Room || Sum + Largest > Host / 2;
}

Error ProgramPool::start(const ProgramSpec &Spec, Slot &Where) {
  const std::scoped_lock Held(Turn);
  end(Where);
  while (isFull())
    end(*Alive.front());
  Error Fault = Program::start(Spec, Lock).moveInto(Where);
  // The others may hold what it needs: GPU memory, a port or a lock.
  if (const size_t Others = Alive.size();
      Fault && Others && (!Spec.Time || Spec.Time->secondsLeft() > 0)) {
    consumeError(std::move(Fault));
    while (!Alive.empty())
      end(*Alive.front());
    Fault = Program::start(Spec, Lock).moveInto(Where);
    if (!Fault)
      Room = Others;
  }
  if (!Fault)
    noteUse(Where);
  return Fault;
}

} // namespace regopt::replay
