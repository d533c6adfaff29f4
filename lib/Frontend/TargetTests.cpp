#include "Frontend/TargetTests.h"

#include "clang/Lex/Preprocessor.h"

using namespace clang;

namespace regopt {
namespace {

/// The macros of nvcc, and of the toolkit's headers, whose value or presence
/// differs between targets. A macro built on one of them expands it.
bool variesWithTarget(StringRef Name) {
  return Name.contains("CUDA_ARCH") || Name.contains("PTX_ARCH") ||
         (Name.starts_with("__CUDA_") && Name.contains("_ARCH")) ||
         (Name.contains("NV_") && Name.contains("_SM_")) ||
         Name.starts_with("_CG_HAS_");
}

class Watcher : public PPCallbacks {
public:
  Watcher(bool &Seen, std::function<bool(SourceLocation)> Counts)
      : Seen(Seen), Counts(std::move(Counts)) {}

  void MacroExpands(const Token &Name, const MacroDefinition &, SourceRange,
                    const MacroArgs *) override {
    note(Name);
  }
  void Defined(const Token &Name, const MacroDefinition &,
               SourceRange) override {
    notePresence(Name);
  }
  void Ifdef(SourceLocation, const Token &Name,
             const MacroDefinition &) override {
    notePresence(Name);
  }
  void Ifndef(SourceLocation, const Token &Name,
              const MacroDefinition &) override {
    notePresence(Name);
  }
  void Elifdef(SourceLocation, const Token &Name,
               const MacroDefinition &) override {
    notePresence(Name);
  }
  void Elifndef(SourceLocation, const Token &Name,
                const MacroDefinition &) override {
    notePresence(Name);
  }

private:
  /// Every target defines `__CUDA_ARCH__`.
  void notePresence(const Token &Name) {
    if (!Name.getIdentifierInfo()->isStr("__CUDA_ARCH__"))
      note(Name);
  }
  void note(const Token &Name) {
    Seen = Seen || (variesWithTarget(Name.getIdentifierInfo()->getName()) &&
                    Counts(Name.getLocation()));
  }

  bool &Seen;
  std::function<bool(SourceLocation)> Counts;
};

} // namespace

void watchTargetTests(Preprocessor &PP, bool &Seen,
                      std::function<bool(SourceLocation)> Counts) {
  PP.addPPCallbacks(std::make_unique<Watcher>(Seen, std::move(Counts)));
}

} // namespace regopt
