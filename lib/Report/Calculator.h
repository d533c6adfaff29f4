// The occupancy of one launch, in words and as JSON.
#ifndef REGOPT_REPORT_CALCULATOR_H
#define REGOPT_REPORT_CALCULATOR_H

#include "Target/Occupancy.h"
#include "llvm/Support/raw_ostream.h"

namespace regopt {

/// Fit is computeOccupancy(G, L).
void printOccupancy(llvm::raw_ostream &OS, const Gpu &G, const Launch &L,
                    const Occupancy &Fit);
void printOccupancyJson(llvm::raw_ostream &OS, const Gpu &G, const Launch &L,
                        const Occupancy &Fit);

} // namespace regopt

#endif
