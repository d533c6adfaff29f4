#include "Options.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt {
namespace {

struct FormatSpelling {
  StringLiteral Name;
  StringLiteral Suffix;
};

const FormatSpelling &spellingOf(Format Kind) {
  // In the order of Format.
  static constexpr FormatSpelling All[] = {
      {"text", ".txt"},  {"json", ".json"},   {"markdown", ".md"},
      {"html", ".html"}, {"sarif", ".sarif"}, {"patch", ".patch"}};
  return All[static_cast<int>(Kind)];
}

/// The product of the numbers in Text, or none.
std::optional<unsigned> readNumber(NumberKind Kind, StringRef Text) {
  unsigned Product = 1;
  if (Kind == NumberKind::Bytes && (Text.consume_back_insensitive("K") ||
                                    Text.consume_back_insensitive("KB") ||
                                    Text.consume_back_insensitive("KiB")))
    Product = 1024;
  do {
    unsigned Factor = 0;
    bool Overflows = false;
    if (Text.consumeInteger(10, Factor))
      return std::nullopt;
    Product = SaturatingMultiply(Product, Factor, &Overflows);
    if (Overflows)
      return std::nullopt;
  } while (Kind == NumberKind::Threads && Product &&
           (Text.consume_front("x") || Text.consume_front(",")));
  return Text.empty() ? std::optional(Product) : std::nullopt;
}

} // namespace

bool parseNumberOption(NumberKind Kind, const cl::Option &Option,
                       StringRef Text, unsigned &Value) {
  if (std::optional<unsigned> Number = readNumber(Kind, Text)) {
    Value = *Number;
    return false;
  }
  // In the order of NumberKind.
  constexpr StringLiteral Wanted[] = {"a whole number",
                                      "a block size such as 256 or 16x16",
                                      "a size such as 49152 or 48K"};
  fail("'" + flagOf(Option) + "' takes " + Wanted[static_cast<int>(Kind)] +
       ", not '" + Text + "'");
  return true;
}

FormatOption::FormatOption(Command &Owner, std::vector<Format> Others)
    : Owner(Owner), Others(std::move(Others)),
      Help("text (the default)" + othersInWords()),
      Name("format", cl::sub(Owner), cl::value_desc("FORMAT"), cl::desc(Help)) {
}

std::string FormatOption::othersInWords() const {
  std::string Text;
  for (const Format &Kind : Others)
    Text +=
        (&Kind == &Others.back() ? " or " : ", ") + spellingOf(Kind).Name.str();
  return Text;
}

std::optional<Format> FormatOption::choose(StringRef OutputFile) const {
  const bool IsGiven = Name.getNumOccurrences();
  for (Format Kind : Others)
    if (IsGiven ? Name == spellingOf(Kind).Name
                : sys::path::extension(OutputFile) == spellingOf(Kind).Suffix)
      return Kind;
  if (!IsGiven || Name == spellingOf(Format::Text).Name)
    return Format::Text;
  Owner.usageError("'--format' takes text" + othersInWords() + ", not '" +
                   Name + "'");
  return std::nullopt;
}

} // namespace regopt
