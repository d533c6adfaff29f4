// Changes to the text, for one target.
#ifndef REGOPT_EMIT_EDIT_H
#define REGOPT_EMIT_EDIT_H

#include "Model/Plan.h"

namespace regopt {

/// The parts of the prelude, in an order in which each follows those it needs.
enum class Support {
  Base,
  Bounds,
  Choice,
  Boundary,
  Call,
  Array,
  Registers,
  Shared,
  Unroll,
  Launch
};

/// Orders the edits that share an offset.
enum class Rank {
  Captures,
  FunctionEntry,
  AfterDeclaration,
  Declaration,
  CloseCall,
  EndBoundary,
  Unpark,
  Park,
  BeginBoundary,
  OpenCall,
  Unroll,
  Replace
};

struct Edit {
  Spot At;
  /// May have several lines if DeviceOnly.
  std::string Text;
  Rank Order = Rank::Replace;
  /// Host code must not see it.
  bool DeviceOnly = false;
  /// A line after such a text, which the host sees too.
  std::string ThenForAll;
  /// It is the user's code, and has the number of the line that it replaces.
  bool KeepsLine = false;
};

struct Edits {
  std::vector<Edit> Changes;
  /// Each is turned into a comment.
  std::vector<SourceSpan> Directives;
  /// By the file that gets them at its top.
  std::map<std::string, std::set<Support>> Prelude;
  /// The files that get the tag of a lambda or a class.
  std::set<std::string> Tagged;

  void need(const std::string &File, std::initializer_list<Support> Parts) {
    Prelude[File].insert(Parts);
  }
};

/// The empty span where a directive starts.
inline Spot before(const Site &Directive) { return {{Directive.where(), 0}}; }

/// The same constant. In an array's bound, it makes nvcc capture none of the
/// local constants that it names.
inline std::string capturingNothing(const std::string &Condition) {
  return "sizeof(char[1 + !(" + Condition + ")]) == 1";
}

enum class Dialect { Nvcc, Clang };

Edits emit(const Plan &Planned, Dialect For);

void emitBounds(const BoundsPlan &Bounds, Dialect For, Edits &Out);
void emitCall(const CallPlan &Call, Edits &Out);
void emitPlacement(const PlacementPlan &Place, Edits &Out);
void emitShapes(const Plan &Planned, Dialect For, Edits &Out);
void emitParks(const Plan &Planned, Edits &Out);

} // namespace regopt

#endif
