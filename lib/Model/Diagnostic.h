// Errors and warnings as values, and their rendering in Clang's form.
#ifndef REGOPT_MODEL_DIAGNOSTIC_H
#define REGOPT_MODEL_DIAGNOSTIC_H

#include "Model/Source.h"
#include "llvm/ADT/Twine.h"

#include <optional>
#include <vector>

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace regopt {

enum class Severity { Error, Warning };

struct Note {
  SourcePos Where;
  std::string Message;
  bool operator==(const Note &) const = default;
};

/// Replaces Length bytes at the diagnostic's own position.
struct FixIt {
  unsigned Length = 0;
  std::string Text;
  bool operator==(const FixIt &) const = default;
};

struct Diagnostic {
  Severity Level = Severity::Error;
  SourcePos Where;
  std::string Message;
  std::vector<Note> Notes;
  std::optional<FixIt> Fix;
  /// It tells what a directive costs, which may be worth paying.
  bool IsCost = false;

  /// A note with no place is printed as a bare line of advice.
  Diagnostic &note(const SourcePos &At, const llvm::Twine &Text) {
    Notes.push_back({At, Text.str()});
    return *this;
  }
  Diagnostic &advise(const llvm::Twine &Text) { return note({}, Text); }
  bool operator==(const Diagnostic &) const = default;
};

class Diagnostics {
public:
  /// The reference holds until the next diagnostic is added.
  Diagnostic &error(const SourcePos &At, const llvm::Twine &Message);
  Diagnostic &warning(const SourcePos &At, const llvm::Twine &Message);
  /// A warning that builds leave out.
  Diagnostic &cost(const SourcePos &At, const llvm::Twine &Message);
  void append(const Diagnostics &Other);
  void dropCosts();

  bool hasErrors() const;
  /// In the order added, with the repeats that several targets and template
  /// instantiations cause left out.
  std::vector<Diagnostic> distinct() const;
  /// Prints `file:line:col: error: ...` with the source line and a caret.
  /// Lines are read from disk. Colour follows the stream.
  void print(llvm::raw_ostream &OS) const;

private:
  std::vector<Diagnostic> All;
};

} // namespace regopt

#endif
