#include "Support/Shell.h"

#include "llvm/ADT/StringExtras.h"

#include <utility>

using namespace llvm;

namespace regopt {
namespace {

/// Text follows a dollar sign. Takes the variable's name off it.
std::string expandVariable(StringRef &Text) {
  StringRef Rest = Text;
  const bool Braced = Rest.consume_front("{");
  const StringRef Name =
      Rest.take_while([](char C) { return isAlnum(C) || C == '_'; });
  Rest = Rest.drop_front(Name.size());
  if (Name.empty() || (Braced && !Rest.consume_front("}")))
    return "$";
  Text = Rest;
  const char *Value = getenv(Name.str().c_str());
  return Value ? Value : "";
}

} // namespace

std::vector<std::string> splitShellCommand(StringRef Text, Quoting Rules) {
  const bool AsShell = Rules != Quoting::DoubleQuotes;
  std::vector<std::string> Result;
  bool InWord = false;
  char Quote = 0;
  while (!Text.empty()) {
    const char C = Text.front();
    Text = Text.drop_front();
    if (!Quote && isSpace(C)) {
      InWord = false;
      continue;
    }
    if (!std::exchange(InWord, true))
      Result.emplace_back();
    std::string &Word = Result.back();
    const bool Escapes =
        C == '\\' && Quote != '\'' && !Text.empty() &&
        (!AsShell || !Quote || StringRef("\"\\$`").contains(Text.front()));
    if (Escapes) {
      Word += Text.front();
      Text = Text.drop_front();
    } else if (Quote && C == Quote) {
      Quote = 0;
    } else if (!Quote && (C == '"' || (AsShell && C == '\''))) {
      Quote = C;
    } else if (Rules == Quoting::ShellWithVariables && C == '$' &&
               Quote != '\'') {
      Word += expandVariable(Text);
    } else {
      Word += C;
    }
  }
  return Result;
}

std::vector<std::string> prerequisitesOf(StringRef Rule) {
  std::vector<std::string> Files(1);
  for (Rule = Rule.split(':').second; !Rule.empty(); Rule = Rule.drop_front()) {
    if (Rule.starts_with("\\ ") || Rule.starts_with("\\#") ||
        Rule.starts_with("$$")) {
      Rule = Rule.drop_front();
      Files.back() += Rule.front();
    } else if (isSpace(Rule.front()) || Rule.starts_with("\\\n")) {
      Files.emplace_back();
    } else {
      Files.back() += Rule.front();
    }
  }
  std::erase(Files, "");
  return Files;
}

} // namespace regopt
