// A loop whose rounds run at once.
#ifndef REGOPT_SUPPORT_PARALLEL_H
#define REGOPT_SUPPORT_PARALLEL_H

#include "llvm/Support/ThreadPool.h"

namespace regopt {

/// Calls Body(0) to Body(Count - 1) on up to Threads threads, and waits.
inline void forEachInParallel(size_t Count, unsigned Threads,
                              llvm::function_ref<void(size_t)> Body) {
  llvm::DefaultThreadPool Pool(llvm::hardware_concurrency(Threads));
  for (size_t I = 0; I < Count; ++I)
    Pool.async(Body, I);
  Pool.wait();
}

} // namespace regopt

#endif
