// The jobs of a compile database that a command works on.
#ifndef REGOPT_TOOLCHAIN_JOBSELECTION_H
#define REGOPT_TOOLCHAIN_JOBSELECTION_H

#include "Toolchain/Database.h"

namespace regopt {

struct JobSelection {
  /// One for each distinct way that a file is built.
  std::vector<Job> Jobs;
  /// Why an entry or a file was left out. There is one when Jobs is empty.
  Words Faults;
};

/// Plans the CUDA entries that compile or include one of Files, or all of them
/// if there is none.
JobSelection selectJobs(llvm::ArrayRef<DatabaseEntry> Entries,
                        const Words &Files, unsigned Threads);

/// The folder that holds the objects of the job's program or library: that of
/// its CMake target, or else the object's own. Empty without a database.
std::string programOf(const Job &J);

/// Whether the two give the same device code.
bool isSameBuild(const Job &A, const Job &B);

} // namespace regopt

#endif
