// What a program asks the driver about a kernel: its attributes and its
// occupancy. Libraries size their launches by the answers.
#ifndef REGOPT_TOOL_REPLAY_QUERIES_H
#define REGOPT_TOOL_REPLAY_QUERIES_H

#include "Driver.h"

#include <functional>
#include <optional>

namespace regopt::replay {

/// It points into the intercepted call's arguments, and lives no longer.
struct Query {
  /// A CUfunction or a CUkernel.
  void *Handle = nullptr;
  /// Overwrites the driver's answer with that for another kernel.
  std::function<CUresult(CUfunction)> AnswerFor;
};

/// None unless the call asks for something that a directive can change.
std::optional<Query> readQuery(CUpti_CallbackId Call, const void *Arguments);

} // namespace regopt::replay

#endif
