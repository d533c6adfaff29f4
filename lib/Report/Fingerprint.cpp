#include "Report/Fingerprint.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace regopt {

constexpr size_t SampleSize = 8, WholeDigits = 8, RunDigits = 4;

/// Words, and single characters between them.
static std::vector<StringRef> tokensOf(StringRef Code) {
  std::vector<StringRef> Tokens;
  while (!(Code = Code.ltrim()).empty()) {
    if (Code.starts_with("//") || Code.starts_with("/*")) {
      Code = Code.substr(2).split(Code[1] == '/' ? "\n" : "*/").second;
      continue;
    }
    const StringRef Word =
        Code.take_while([](char C) { return isAlnum(C) || C == '_'; });
    Tokens.push_back(Word.empty() ? Code.take_front() : Word);
    Code = Code.drop_front(Tokens.back().size());
  }
  return Tokens;
}

Fingerprint Fingerprint::of(StringRef Code) {
  constexpr size_t RunLength = 3;
  const std::vector<StringRef> Tokens = tokensOf(Code);
  Fingerprint Result;
  Result.Whole = xxh3_64bits(join(Tokens, " "));
  for (ArrayRef Rest = Tokens; Rest.size() >= RunLength;
       Rest = Rest.drop_front())
    Result.Runs.push_back(xxh3_64bits(join(Rest.take_front(RunLength), " ")));
  sort(Result.Runs);
  Result.Runs.erase(unique(Result.Runs), Result.Runs.end());
  return Result;
}

std::optional<Fingerprint> Fingerprint::parse(StringRef Text) {
  Fingerprint Result;
  if (Text.size() < WholeDigits || Text.size() % RunDigits ||
      !to_integer(Text.take_front(WholeDigits), Result.Whole, 16))
    return std::nullopt;
  for (size_t At = WholeDigits; At < Text.size(); At += RunDigits)
    if (!to_integer(Text.substr(At, RunDigits), Result.Runs.emplace_back(), 16))
      return std::nullopt;
  return Result;
}

std::string Fingerprint::print() const {
  std::string Text = utohexstr(Whole, /*LowerCase=*/true, WholeDigits);
  for (uint16_t Run : ArrayRef(Runs).take_front(SampleSize))
    Text += utohexstr(Run, /*LowerCase=*/true, RunDigits);
  return Text;
}

double Fingerprint::shareIn(const Fingerprint &Later) const {
  const ArrayRef Sample = ArrayRef(Runs).take_front(SampleSize);
  const size_t Kept = count_if(
      Sample, [&](uint16_t Run) { return binary_search(Later.Runs, Run); });
  return Sample.empty() ? 0 : double(Kept) / Sample.size();
}

} // namespace regopt
