// The types of random kernels, and the variables that a statement can name.
#ifndef REGOPT_TEST_RANDOM_SCOPE_H
#define REGOPT_TEST_RANDOM_SCOPE_H

#include <deque>
#include <functional>
#include <string>
#include <vector>

namespace regopt {

/// Which operations are free of undefined behaviour on a scalar.
enum class Arithmetic {
  /// Unsigned, or narrower than int.
  Wrapping,
  /// Signed, so that a sum could overflow.
  Bitwise,
  Floating,
  /// By overloaded operators, which take references.
  Half,
  /// Assignment alone: bool, an enumeration, a template parameter.
  None
};

struct Type;

struct Field {
  std::string Path;
  const Type *Scalar;
  /// Not 0 for an array.
  unsigned Length = 0;
  bool IsBitField = false;
};

struct Type {
  std::string Name;
  unsigned Bytes;
  Arithmetic Operations = Arithmetic::None;
  /// A pattern for Expressions::expand that gives a value of this type.
  std::string Value;
  /// Empty for a scalar.
  std::vector<Field> Fields;
  /// A variable with no initialiser has a value.
  bool HasDefault = false;
};

/// Those of the language and of support.cuh.
const std::vector<Type> &scalarTypes();
const std::vector<Type> &structTypes();
const Type &typeNamed(const std::string &Name);
/// The parameter T of a template.
const Type &dependentType();

struct Variable {
  enum Form { Object, Pointer, Lambda };

  std::string Name;
  /// For a pointer, Element and Lengths describe what it points to.
  const Type *Element;
  std::vector<unsigned> Lengths;
  Form Kind = Object;
  bool Writable = true;
  /// Pointers, references and lambdas may refer to it.
  bool MayAlias = false;
  /// It may be passed by reference to a function that keeps no address.
  bool MayLend = false;
  /// An array of 16 bytes, which nvcc aligns for a vector.
  bool IsVector = false;
  /// A pointer made from `out`. Aiming it anew splits a call region, and a goto
  /// may not cross the split.
  bool IsFromOutput = false;
  /// A `place` directive names it.
  bool IsPlaced = false;
  /// A plain local that a `park` clause may name.
  bool MayPark = false;
  /// It still shadows, but no statement may name it.
  bool Hidden = false;
  /// Set by Scope::add.
  unsigned Depth = 0;
};

class Scope {
public:
  void enter() { ++Depth; }
  void leave();
  unsigned depth() const { return Depth; }

  /// The reference holds until the variable's block is left.
  Variable &add(Variable New);
  /// Those that can be named here and pass the test.
  std::vector<Variable *>
  visible(const std::function<bool(const Variable &)> &Test);

private:
  std::deque<Variable> Variables;
  unsigned Depth = 0;
};

} // namespace regopt

#endif
