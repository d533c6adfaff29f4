// What a file and its headers declare, and which names each declaration
// mentions. It is what excerpts are made from, and holds nothing of Clang's.
#ifndef REGOPT_FRONTEND_INVENTORY_H
#define REGOPT_FRONTEND_INVENTORY_H

#include "Model/Rewrite.h"
#include "llvm/ADT/StringMap.h"

namespace regopt {

struct Inventory {
  /// Stands for an identifier, or for one definition of a macro. An
  /// identifier's number plus 1 stands for its use as a function or a template.
  using Name = unsigned;
  /// It counts as mentioned from the start.
  static constexpr Name Always = 0;
  /// A byte of one inclusion of a file. Inside a macro, that of its use.
  using Place = unsigned;

  /// One inclusion of a file that is not the toolkit's or the host compiler's.
  struct Inclusion {
    Place Start;
    /// As in FileContents, and as `__FILE__` gives it.
    std::string Path, Spelling;
    /// The branches of `#if` that are not taken.
    std::vector<std::pair<Place, Place>> Inactive;
  };

  struct Mention {
    Place At;
    Name What;
  };

  /// Who may need the body of a function, besides the linker.
  enum class Need { DeviceCode, Launches, Nobody };

  /// One that a semicolon can replace.
  struct Body {
    Place Function, Begin, End;
    Need For;
  };

  /// What an excerpt takes or leaves as a whole.
  struct Item {
    enum KindType {
      /// The text from Begin to End, at the level of a namespace.
      Declaration,
      /// The `#define` or `#undef` around Begin.
      Macro,
      /// Text, which includes a library's header that declares Names.
      Header,
      /// Text, which includes a library's header as the source does.
      Include,
      /// Text, which opens and closes a namespace.
      Namespace
    } Kind;
    /// Items are written out in this order.
    unsigned Order;
    /// It is wanted once one of Names and all of Guards are mentioned.
    std::vector<Name> Names, Guards;
    /// For a declaration, Text opens this many namespaces around it.
    std::string Text;
    unsigned Depth = 0;
    /// From Lead to Begin stand its pragmas, and macros that yield nothing.
    Place Lead = 0, Begin = 0, End = 0;
    std::vector<Body> Bodies;
    /// For a definition that may not be repeated as a declaration.
    Need For = Need::DeviceCode;
  };

  struct Kernel {
    /// As in KernelSummary.
    std::string Mangled;
    /// Its name, and that of any function whose lambda it runs.
    std::vector<Place> Functions;
    /// An expression that makes the compiler instantiate it, if it needs one.
    std::string Reference;
    /// It has no name, so the host code that launches it has to stay.
    bool NeedsLaunch = false;
  };

  /// Both in the order of their places.
  std::vector<Inclusion> Files;
  std::vector<Mention> Mentions;
  std::vector<Item> Items;
  std::vector<Kernel> Kernels;
  llvm::StringMap<Name> Identifiers;
  Name NameCount = Always + 2;
};

/// Parses one pass as nvcc reads it. The result is empty if that fails.
Inventory takeInventory(const Unit &Source, const Pass &Which,
                        const RewriteOptions &Options);

} // namespace regopt

#endif
