// What a reference, a capture, a structured binding or `this` stands for once
// calls are inlined, where that is a variable which lives in registers.
#ifndef REGOPT_ANALYSIS_REFERENTS_H
#define REGOPT_ANALYSIS_REFERENTS_H

#include "Analysis/ParsedUnit.h"

namespace regopt {

/// What holds for the variables of all the callers that can be seen.
struct Referent {
  /// No caller has a say, so it is surely the thread's own.
  bool IsCertain = true;
  bool IsComputed = true;
  bool HoldsPointers = true;
};

class Referents {
public:
  explicit Referents(const FunctionModel &Model) : Model(Model) {}

  std::optional<Referent> of(const Local &Name) { return trace(Model, &Name); }
  std::optional<Referent> ofThis() { return trace(Model, nullptr); }

private:
  /// A null Name is `this`.
  std::optional<Referent> trace(const FunctionModel &In, const Local *Name);
  std::optional<Referent> traceName(const FunctionModel &In, const Local &Name);
  std::optional<Referent> traceCapture(const FunctionModel &In,
                                       const Local &Name);
  std::optional<Referent> traceCallers(const FunctionModel &In,
                                       const Local *Parameter);
  std::optional<Referent> traceObject(const FunctionModel &In,
                                      const clang::Expr *Object);

  const FunctionModel &Model;
  std::map<std::pair<const FunctionModel *, const Local *>,
           std::optional<Referent>>
      Known;
};

/// Whether nothing forces a function's own variable into local memory.
bool fitsRegisters(const FunctionModel &In, const Local &L);

} // namespace regopt

#endif
