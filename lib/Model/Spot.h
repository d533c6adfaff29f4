// A place to edit.
#ifndef REGOPT_MODEL_SPOT_H
#define REGOPT_MODEL_SPOT_H

#include "Model/Source.h"

#include <memory>

namespace regopt {

/// A use of a macro, with the text that it stands for.
struct MacroUse {
  SourceSpan Span;
  std::string Expansion;
  /// Host code runs it too, and may see other definitions.
  bool OnHostToo = false;
  /// Expanding it would change every later `__COUNTER__`.
  bool Counts = false;
};

/// Text that a rewrite may edit. Text inside a macro cannot be edited until the
/// macro is expanded in place.
struct Spot {
  SourceSpan Span;
  std::shared_ptr<const MacroUse> Macro;
};

} // namespace regopt

#endif
