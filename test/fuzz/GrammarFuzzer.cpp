// Feeds any bytes to the directive grammar and holds it to its contract.
#include "Directive/Grammar.h"

#include <cstdio>

using namespace regopt;

static void require(bool Holds, const char *Contract) {
  if (Holds)
    return;
  std::fprintf(stderr, "broken: %s\n", Contract);
  std::abort();
}

/// Carets and fix-its are placed by a word's offset.
static void checkWord(const Word &Piece, llvm::StringRef Text) {
  require(Piece.Offset <= Text.size() &&
              Text.substr(Piece.Offset).starts_with(Piece.Text),
          "a word stands at its offset");
}

static void checkDirective(const Directive &Parsed, llvm::StringRef Text) {
  for (const auto &[Clause, Number] : Parsed.Numbers) {
    checkWord(Number, Text);
    require(!Number.Text.empty(), "a number has text");
  }
  for (const Word &Name : Parsed.Parked)
    checkWord(Name, Text);
  for (const Word &Name : Parsed.Values)
    checkWord(Name, Text);
  for (const auto &[Name, Value] : Parsed.Constants) {
    checkWord(Name, Text);
    checkWord(Value, Text);
  }
  require(std::is_sorted(Parsed.Targets.begin(), Parsed.Targets.end()),
          "targets are sorted");
  require(Parsed.Kind != DirectiveKind::Cut || Parsed.Edge != Boundary::Call,
          "a cut is no call");
  // A name is copied into generated code.
  require(Parsed.Name.find_first_of("\"\\\n\r*/(){};") == std::string::npos,
          "a name stays text");
}

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char *Data, size_t Size) {
  const llvm::StringRef Text(Data, Size);
  const auto Result = parseDirective(Text);
  if (const auto *Error = std::get_if<GrammarError>(&Result)) {
    checkWord(Error->At, Text);
    require(!Error->Message.empty(), "an error has a message");
  } else {
    checkDirective(std::get<Directive>(Result), Text);
  }
  const std::string Indented = " \t" + Text.str();
  require(parseDirective(Indented).index() == Result.index(),
          "leading blanks change nothing");
  return 0;
}
