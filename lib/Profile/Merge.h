// Makes one profile of the records that a program's processes wrote.
#ifndef REGOPT_PROFILE_MERGE_H
#define REGOPT_PROFILE_MERGE_H

#include "Profile/Profile.h"
#include "llvm/ADT/ArrayRef.h"

namespace regopt::profile {

/// Texts are files as Records writes them. Fills in what they tell of Into. An
/// error means that a file is damaged, or that a process could not be followed
/// and no other launched anything.
llvm::Error mergeRecords(llvm::ArrayRef<std::string> Texts, Profile &Into);

} // namespace regopt::profile

#endif
