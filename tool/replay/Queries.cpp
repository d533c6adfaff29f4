#include "Queries.h"

namespace regopt::replay {

static std::optional<Query>
attributeQuery(int *Answer, CUfunction_attribute Attribute, void *Handle) {
  switch (Attribute) {
  case CU_FUNC_ATTRIBUTE_NUM_REGS:
  case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
  case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
  case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
  case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
    return Query{Handle, [=](CUfunction Other) {
                   return cuFuncGetAttribute(Answer, Attribute, Other);
                 }};
  default:
    return std::nullopt;
  }
}

// A case for one occupancy call, which is made again with these arguments.
// `Args` names the program's, and `Other` the kernel.
#define ASK_AGAIN(Name, ...)                                                   \
  case CUPTI_DRIVER_TRACE_CBID_##Name: {                                       \
    const auto &Args = *static_cast<const Name##_params *>(Arguments);         \
    return Query{Args.func,                                                    \
                 [&Args](CUfunction Other) { return Name(__VA_ARGS__); }};     \
  }

std::optional<Query> readQuery(CUpti_CallbackId Call, const void *Arguments) {
  switch (Call) {
    ASK_AGAIN(cuOccupancyMaxActiveBlocksPerMultiprocessor, Args.numBlocks,
              Other, Args.blockSize, Args.dynamicSMemSize)
    ASK_AGAIN(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
              Args.numBlocks, Other, Args.blockSize, Args.dynamicSMemSize,
              Args.flags)
    ASK_AGAIN(cuOccupancyMaxPotentialBlockSize, Args.minGridSize,
              Args.blockSize, Other, Args.blockSizeToDynamicSMemSize,
              Args.dynamicSMemSize, Args.blockSizeLimit)
    ASK_AGAIN(cuOccupancyMaxPotentialBlockSizeWithFlags, Args.minGridSize,
              Args.blockSize, Other, Args.blockSizeToDynamicSMemSize,
              Args.dynamicSMemSize, Args.blockSizeLimit, Args.flags)
    ASK_AGAIN(cuOccupancyAvailableDynamicSMemPerBlock, Args.dynamicSmemSize,
              Other, Args.numBlocks, Args.blockSize)
    ASK_AGAIN(cuOccupancyMaxPotentialClusterSize, Args.clusterSize, Other,
              Args.config)
    ASK_AGAIN(cuOccupancyMaxActiveClusters, Args.numClusters, Other,
              Args.config)
  case CUPTI_DRIVER_TRACE_CBID_cuFuncGetAttribute: {
    const auto &Args =
        *static_cast<const cuFuncGetAttribute_params *>(Arguments);
    return attributeQuery(Args.pi, Args.attrib, Args.hfunc);
  }
  case CUPTI_DRIVER_TRACE_CBID_cuKernelGetAttribute: {
    const auto &Args =
        *static_cast<const cuKernelGetAttribute_params *>(Arguments);
    return attributeQuery(Args.pi, Args.attrib, Args.kernel);
  }
  default:
    return std::nullopt;
  }
}

} // namespace regopt::replay
