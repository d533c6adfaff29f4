// The copies of the user's program that stand at launches. Several are kept, as
// long as they fit, and only one ever runs at a time.
#ifndef REGOPT_REPLAY_PROGRAMPOOL_H
#define REGOPT_REPLAY_PROGRAMPOOL_H

#include "Replay/Program.h"

#include <mutex>

namespace regopt::replay {

class ProgramPool {
public:
  /// The pool empties it to make room, so use it only during a turn.
  using Slot = std::unique_ptr<Program>;

  std::recursive_mutex &turn() { return Turn; }
  /// A turn in which other searches keep off the GPU too.
  void reserve();
  void release();

  llvm::Error start(const ProgramSpec &Spec, Slot &Where);
  /// The one that has been idle longest is the first to make room.
  void noteUse(Slot &Which);
  void end(Slot &Which);

private:
  bool isFull() const;

  std::recursive_mutex Turn;
  GpuLock Lock;
  /// The least recently used first.
  std::vector<Slot *> Alive;
  /// How many the GPU is taken to hold.
  size_t Room = 16;
};

} // namespace regopt::replay

#endif
