// The driver's functions as the driver of CUDA 12.4 has them, whichever toolkit
// the headers are from.
#ifndef REGOPT_TOOL_REPLAY_DRIVER_H
#define REGOPT_TOOL_REPLAY_DRIVER_H

#include <cupti.h>

// CUDA 13 maps this name to a function that came with 12.8.
#ifdef cuEventElapsedTime
#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float *, CUevent, CUevent);
#endif

// This came with 12.5, so it may be null.
extern "C" CUresult cuKernelGetLibrary(CUlibrary *, CUkernel);

// A driver from CUDA 11.0 on must be able to load the library, so that it can
// be told that it is too old. These came later.
#pragma weak cuCtxFromGreenCtx
#pragma weak cuFuncGetName
#pragma weak cuFuncGetParamInfo
#pragma weak cuFuncLoad
#pragma weak cuGraphAddEventRecordNode
#pragma weak cuGraphAddEventWaitNode
#pragma weak cuGraphAddKernelNode_v2
#pragma weak cuGraphEventRecordNodeGetEvent
#pragma weak cuGraphEventWaitNodeGetEvent
#pragma weak cuGraphInstantiateWithFlags
#pragma weak cuGraphKernelNodeGetParams_v2
#pragma weak cuGraphMemAllocNodeGetParams
#pragma weak cuGraphMemFreeNodeGetParams
#pragma weak cuGraphNodeGetDependencies_v2
#pragma weak cuGraphUpload
#pragma weak cuKernelGetFunction
#pragma weak cuKernelGetLibrary
#pragma weak cuKernelGetName
#pragma weak cuKernelGetParamInfo
#pragma weak cuLaunchKernelEx
#pragma weak cuLibraryGetManaged
#pragma weak cuLibraryGetModule
#pragma weak cuLibraryLoadData
#pragma weak cuLibraryUnload
#pragma weak cuOccupancyMaxActiveClusters
#pragma weak cuOccupancyMaxPotentialClusterSize
#pragma weak cuStreamGetGreenCtx

/// A case of a switch over CUPTI's callbacks, for one driver call whose
/// arguments are at `Arguments`. In the statement, `Args` names them.
#define ON_CALL(Name, ...)                                                     \
  case CUPTI_DRIVER_TRACE_CBID_##Name: {                                       \
    const auto &Args = *static_cast<const Name##_params *>(Arguments);         \
    __VA_ARGS__;                                                               \
    break;                                                                     \
  }

#endif
