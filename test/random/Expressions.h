// Random expressions, free of undefined behaviour and of side effects.
#ifndef REGOPT_TEST_RANDOM_EXPRESSIONS_H
#define REGOPT_TEST_RANDOM_EXPRESSIONS_H

#include "Random.h"
#include "Scope.h"

#include <string_view>

namespace regopt {

/// An lvalue of scalar type.
struct Place {
  std::string Text;
  const Type *Scalar;
  bool IsBitField = false;
  /// Reached through a pointer made from `out`.
  bool IsInOutput = false;
};

class Expressions {
public:
  Expressions(Random &Dice, Scope &Names) : Dice(Dice), Names(Names) {}

  /// Replaces, from left to right: $u by an unsigned, $f by a float, $c by a
  /// condition, $r by one that seldom holds, $k by a constant, $p by a factor,
  /// and $0 to $9 by the arguments.
  std::string expand(std::string_view Pattern,
                     const std::vector<std::string> &Arguments = {});

  /// The variable with all its subscripts. Stepping lets the first of them
  /// increment `step`, which no other expression reads.
  std::string element(const Variable &Of, bool Stepping = false);
  Place place(const Variable &In, bool Stepping = false);

private:
  std::string subscript(unsigned Length);
  Place anyPlace();
  std::string integer();
  std::string floating();

  Random &Dice;
  Scope &Names;
  unsigned Depth = 0;
};

} // namespace regopt

#endif
