// The plain CUDA that spares a struct parameter its copy:
//
//   __global__ void k(Table t)    ->  k(const __grid_constant__ Table t)
//   __device__ float f(Table t)   ->  f(const Table &t)
#ifndef REGOPT_ANALYSIS_PARAMETERCOPIES_H
#define REGOPT_ANALYSIS_PARAMETERCOPIES_H

#include "Analysis/Legality.h"

namespace regopt {

/// Each is an insertion. Empty where the change is not allowed.
TextEdits editsToSpareCopy(const FunctionModel &Model, const Legality &Legal,
                           const Local &Parameter);

} // namespace regopt

#endif
