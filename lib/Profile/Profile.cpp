#include "Profile/Profile.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt::profile {

uint64_t KernelTime::launches() const {
  return sum_of(map_range(Groups, std::mem_fn(&LaunchGroup::Launches)));
}

double KernelTime::milliseconds() const {
  return sum_of(map_range(Groups, std::mem_fn(&LaunchGroup::Milliseconds)));
}

double Profile::milliseconds() const {
  return sum_of(map_range(Kernels, std::mem_fn(&KernelTime::milliseconds)));
}

} // namespace regopt::profile
