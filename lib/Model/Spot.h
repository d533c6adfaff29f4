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
  /// What expanding it would change, if anything.
  std::string SideEffect;
};

/// Text that a rewrite may edit. Text inside a macro cannot be edited until the
/// macro is expanded in place.
struct Spot {
  SourceSpan Span;
  std::shared_ptr<const MacroUse> Macro;
};

} // namespace regopt

#endif
