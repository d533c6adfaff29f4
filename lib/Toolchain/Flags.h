// nvcc's flags, as far as regopt has to tell them apart.
#ifndef REGOPT_TOOLCHAIN_FLAGS_H
#define REGOPT_TOOLCHAIN_FLAGS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace regopt {

enum class FlagForm {
  /// Takes no value.
  Switch,
  /// `-flag value` or `-flag=value`.
  Value,
  /// A value that may also follow the short name directly: `-DX`, `-O3`.
  Prefix,
};

enum class FlagRole {
  /// Says how the source is read or compiled.
  Setting,
  /// Chooses the last step: `-c`, `-ptx`, `-run`.
  Phase,
  /// Says what files and printouts to make, or how fast. Leaves the code alone.
  Product,
  /// Chooses the GPUs.
  Target,
  /// Nothing is compiled: `--version`, `--dryrun`.
  Query,
};

struct Flag {
  /// Without dashes.
  llvm::StringLiteral Long;
  llvm::StringLiteral Short;
  FlagForm Form;
  FlagRole Role;
};

/// Every flag that takes a value, and each switch that regopt acts on. Any
/// other word that starts with a dash stands alone and is passed on.
llvm::ArrayRef<Flag> nvccFlags();

struct FlagMatch {
  const Flag *Spec = nullptr;
  /// Set when the word itself holds the value.
  std::optional<llvm::StringRef> Value;
};

FlagMatch matchFlag(llvm::StringRef Word);

} // namespace regopt

#endif
