// What sets one instantiation of a kernel template apart from the others, in
// terms that the kernel's own launch bounds can test.
#ifndef REGOPT_MODEL_INSTANCE_H
#define REGOPT_MODEL_INSTANCE_H

#include "Model/Spot.h"

#include <optional>
#include <vector>

namespace regopt {

/// A lambda has no name, and C++ shows no way from a nested class to the
/// arguments of the template around it. A tag at the definition supplies both.
struct TypeTag {
  /// Follows from the definition's place alone.
  unsigned Id = 0;
  /// Before a lambda, or just inside a class's opening brace.
  Spot At;
  /// The class's name, or empty for a lambda.
  std::string Class;
  /// The template parameters around the definition, each written as a type.
  std::vector<std::string> Parameters;
  /// The file whose top can take declarations that the tag needs.
  std::string Home;
};

/// A template argument. Equal types share one tree.
struct ArgumentTree {
  using Ref = std::shared_ptr<const ArgumentTree>;

  enum { Opaque, Value, Builtin, Named } Kind = Opaque;
  /// The number, the spelling of the type, or the end of its qualified name.
  std::string Text;
  /// The arguments of a class template, or what a pointer or `const` is of.
  std::vector<Ref> Parts;
  /// The class template's parameters, as `class`, `int` or `auto...`. Empty
  /// when all are types.
  std::vector<std::string> Shape;
  std::optional<TypeTag> Tag;
  /// The values of Tag's parameters.
  std::vector<Ref> Origin;
};

/// A kernel template, as far as bounds for some of its instantiations need it.
struct KernelHead {
  /// Unique to the kernel and Before.
  unsigned Id = 0;
  /// The template is declared again at Before, and its own file is left alone.
  bool IsRepeated = false;
  /// Where helper declarations go. Invalid when there is no such place.
  Spot Before;
  /// Unless it is repeated: where an attribute goes, just inside its body, and
  /// just past it.
  SourcePos AttributeAt;
  Spot Entry, After;
  /// The file whose top can take declarations that those at Before need.
  std::string Home;
  /// Those that are to be opened at Before. An anonymous one has no name.
  std::vector<std::string> Namespaces;
  /// Each template parameter as it is declared, and its name. The name is empty
  /// where an attribute cannot use it: nvcc takes a pack there for empty.
  std::vector<std::string> Declarations, Names;
  /// Both again, for a friend declaration of one instantiation. Empty when none
  /// can be written.
  std::string FriendParameters, FriendArguments;
  std::string Constraint, ReturnType, Name;
  /// From the opening parenthesis to the end of the declarator.
  std::string Signature;

  /// Lists those of Declarations or of Names that have a name.
  std::string usable(const std::vector<std::string> &Each) const {
    std::string List;
    for (size_t At = 0; At < Names.size(); ++At)
      if (!Names[At].empty())
        List += (List.empty() ? "" : ", ") + Each[At];
    return List;
  }
};

struct InstanceFacts {
  std::shared_ptr<const KernelHead> Head;
  /// One for each template parameter.
  std::vector<ArgumentTree::Ref> Arguments;
  /// The types that make it the kernel of a directive. They are tested even
  /// where no known sibling differs in them.
  std::vector<ArgumentTree::Ref> Defining;
  /// So are their own arguments, on which the directive depends.
  bool DefinedByParts = false;
};

} // namespace regopt

#endif
