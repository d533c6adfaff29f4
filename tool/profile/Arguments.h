// Notes which bytes of each kernel's arguments stay the same.
#ifndef REGOPT_PROFILER_ARGUMENTS_H
#define REGOPT_PROFILER_ARGUMENTS_H

#include "Libraries.h"

#include <mutex>

namespace regopt::profile {

/// Thread-safe.
class ArgumentLog {
public:
  /// For a driver's call that has launched a kernel, or put one in a graph.
  void add(CUpti_CallbackId Call, const CUpti_CallbackData &Data);
  /// By symbol.
  std::map<std::string, SteadyArguments> steady();

private:
  struct Kernel {
    /// The arguments of the latest launch, which the next is likely to repeat.
    std::string Last;
    SteadyArguments Steady;
  };

  std::mutex Lock;
  std::map<std::string, Kernel> Kernels;
};

} // namespace regopt::profile

#endif
