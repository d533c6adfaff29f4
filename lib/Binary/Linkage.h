// What one file's device code gives to a device link, and takes from it.
#ifndef REGOPT_BINARY_LINKAGE_H
#define REGOPT_BINARY_LINKAGE_H

#include <set>
#include <string>

namespace regopt {

struct Linkage {
  /// A link takes one definition of a strong symbol, and any number of a weak.
  std::set<std::string> Strong, Weak, Undefined;
  /// So any function of the program may be among its callees.
  bool CallsThroughPointer = false;
};

} // namespace regopt

#endif
