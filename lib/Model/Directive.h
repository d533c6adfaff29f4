// A directive as it was written, before any name or number in it is resolved.
#ifndef REGOPT_MODEL_DIRECTIVE_H
#define REGOPT_MODEL_DIRECTIVE_H

#include "Model/Kernel.h"

#include <algorithm>
#include <map>

namespace regopt {

enum class DirectiveKind {
  Begin,
  End,
  Cut,
  Kernel,
  Place,
  Unroll,
  Inline,
  Launch,
  /// The clauses of a `kernel` directive that act inside the function.
  Entry
};

enum class Inlining { Always, Never };

/// The clauses that take a constant expression.
enum class Quantity {
  Threads,
  Blocks,
  Occupancy,
  MaxRegs,
  DynamicShared,
  Unroll
};

/// A piece of the directive's text.
struct Word {
  std::string Text;
  unsigned Offset = 0;
};

/// One `x = VALUE` of `specialize`.
struct Binding {
  Word Name, Value;
};

struct Directive {
  DirectiveKind Kind = DirectiveKind::Cut;
  std::string Name;
  Boundary Edge = Boundary::Barrier;
  /// `unroll(full)` has none.
  std::map<Quantity, Word> Numbers;
  /// Sorted. Empty means every target.
  std::vector<Arch> Targets;
  /// Which live values the boundary holds.
  enum { AllValues, IntegerValues, NamedValues } Holds = AllValues;
  std::vector<Word> Values;
  std::vector<Word> Parked;
  bool ParkAuto = false;
  std::optional<Spill> SpillTo;
  Placement Place = Placement::Registers;
  /// The variables of the declaration that are placed. Empty means all.
  std::vector<Word> Only;
  /// The instantiations that it applies to. An empty text means all.
  Word When;
  Inlining Inline = Inlining::Always;
  std::vector<Binding> Constants;
  std::vector<Word> GridConstants;

  /// The numbers, each constant's name and value, and then the condition.
  std::vector<Word> expressions() const {
    std::vector<Word> All;
    for (const auto &[What, Number] : Numbers)
      All.push_back(Number);
    for (const auto &[Name, Value] : Constants)
      All.insert(All.end(), {Name, Value});
    if (!When.Text.empty())
      All.push_back(When);
    return All;
  }
  bool appliesTo(Arch Target) const {
    return Targets.empty() ||
           std::binary_search(Targets.begin(), Targets.end(), Target);
  }
  /// A macro can stand for a keyword, so one text may not.
  bool meansTheSameAs(const Directive &Other) const {
    return std::tie(Kind, Edge, Targets, Holds, ParkAuto, SpillTo, Place,
                    Inline) ==
           std::tie(Other.Kind, Other.Edge, Other.Targets, Other.Holds,
                    Other.ParkAuto, Other.SpillTo, Other.Place, Other.Inline);
  }
  bool isBoundary() const { return Kind <= DirectiveKind::Cut; }
  /// It is written before a function, and read as its first statement.
  bool startsBody() const {
    return Kind == DirectiveKind::Inline || Kind == DirectiveKind::Entry;
  }
  /// It is about the next statement, which may be the body of another.
  bool governsStatement() const {
    return Kind == DirectiveKind::Unroll || Kind == DirectiveKind::Launch;
  }
  bool parks() const { return ParkAuto || !Parked.empty(); }
};

inline std::string clauseName(Quantity What) {
  switch (What) {
  case Quantity::Threads:
    return "threads";
  case Quantity::Blocks:
    return "blocks";
  case Quantity::Occupancy:
    return "occupancy";
  case Quantity::DynamicShared:
    return "dynamic_shared";
  case Quantity::Unroll:
    return "unroll";
  case Quantity::MaxRegs:
    break;
  }
  return "maxregs";
}

} // namespace regopt

#endif
