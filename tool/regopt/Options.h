// Kinds of option that several commands have.
#ifndef REGOPT_TOOL_OPTIONS_H
#define REGOPT_TOOL_OPTIONS_H

#include "Command.h"

namespace regopt {

enum class NumberKind {
  Count,
  /// Also a block's shape: "16x16", "8,8,4".
  Threads,
  /// Also in KiB: "48K".
  Bytes
};

/// Reads a decimal number. True when it has printed an error, as llvm::cl has
/// it.
bool parseNumberOption(NumberKind Kind, const llvm::cl::Option &Option,
                       llvm::StringRef Text, unsigned &Value);

template <NumberKind Kind> struct NumberParser : llvm::cl::parser<unsigned> {
  using parser::parser;
  bool parse(llvm::cl::Option &Option, llvm::StringRef, llvm::StringRef Text,
             unsigned &Value) {
    return parseNumberOption(Kind, Option, Text, Value);
  }
};

template <NumberKind Kind = NumberKind::Count>
using NumberOption = llvm::cl::opt<unsigned, false, NumberParser<Kind>>;

enum class Format { Text, Json, Markdown, Html, Sarif, Patch };

/// `--format`. Text is the default.
class FormatOption {
public:
  FormatOption(Command &Owner, std::vector<Format> Others);

  /// Without the option, the suffix of OutputFile chooses. None when it has
  /// printed a usage error.
  std::optional<Format> choose(llvm::StringRef OutputFile = "") const;

private:
  /// ", json or html".
  std::string othersInWords() const;

  Command &Owner;
  std::vector<Format> Others;
  std::string Help;
  llvm::cl::opt<std::string> Name;
};

} // namespace regopt

#endif
