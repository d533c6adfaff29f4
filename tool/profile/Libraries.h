// CUPTI, the driver and the program's own files, as this process has them.
#ifndef REGOPT_PROFILER_LIBRARIES_H
#define REGOPT_PROFILER_LIBRARIES_H

#include "Profile/Records.h"

#include <vector>

#include <cupti.h>

namespace regopt::profile {

/// Every CUPTI from CUDA 12.4 on has these.
struct Cupti {
  decltype(&cuptiEnableCallback) EnableCallback;
  decltype(&cuptiActivitySetAttribute) SetAttribute;
  decltype(&cuptiActivityRegisterCallbacks) RegisterCallbacks;
  decltype(&cuptiActivityEnable) Enable;
  decltype(&cuptiActivityFlushAll) FlushAll;
  decltype(&cuptiActivityGetNextRecord) GetNextRecord;
  decltype(&cuptiActivityGetNumDroppedRecords) GetDropped;
  decltype(&cuptiGetResultString) GetResultString;
  CUpti_SubscriberHandle Subscriber;

  std::string describe(CUptiResult Status) const;
};

/// Subscribes OnEvent to the first CUPTI that works with the driver. Returns
/// why none does, or nothing.
std::string subscribe(Cupti &Into, CUpti_CallbackFunc OnEvent);

/// By their numbers. The driver has to be initialised.
std::map<unsigned, GpuRecord> listGpus();

/// Of a CUfunction or a CUkernel, in bytes.
std::vector<size_t> parameterSizes(void *Handle);

/// Changes whenever a library is loaded.
uint64_t countLoads();
/// The executable and the libraries that are loaded now, by absolute paths.
std::set<std::string> listBinaries();

} // namespace regopt::profile

#endif
