#include "Binary/NameText.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace regopt {

constexpr StringLiteral Anonymous = "(anonymous namespace)::";

static bool isWordPart(char C) { return isAlnum(C) || C == '_' || !isASCII(C); }

/// The length of the bracketed text that Text starts with.
static size_t lengthOfList(StringRef Text) {
  std::string Open;
  for (auto [Index, C] : enumerate(Text)) {
    // Within parentheses, an angle may be an operator.
    if (C == '(' || C == '[' || (C == '<' && !StringRef(Open).ends_with("(")))
      Open += C;
    else if (C == ')' || C == ']' || (C == '>' && Open.back() == '<'))
      Open.pop_back();
    if (Open.empty())
      return Index + 1;
  }
  return Text.size();
}

std::vector<StringRef> splitAtLists(StringRef Name) {
  std::vector<StringRef> Parts;
  size_t Begin = 0;
  for (size_t At = 0; At < Name.size();) {
    const StringRef Rest = Name.substr(At);
    if (Rest.starts_with(Anonymous) || Rest.starts_with("[") ||
        (Rest.starts_with("()") && Name.take_front(At).ends_with("operator"))) {
      At += lengthOfList(Rest);
    } else if (Rest.starts_with("<") || Rest.starts_with("(")) {
      Parts.push_back(Name.slice(Begin, At));
      Parts.push_back(Rest.take_front(lengthOfList(Rest)));
      Begin = At += Parts.back().size();
    } else {
      ++At;
    }
  }
  Parts.push_back(Name.substr(Begin));
  return Parts;
}

std::string withoutLists(StringRef Name) {
  std::string Result;
  for (auto [Index, Part] : enumerate(splitAtLists(Name)))
    if (Index % 2 == 0)
      Result += Part;
  return Result;
}

std::string withoutParameters(StringRef Signature) {
  if (!Signature.ends_with(")"))
    return Signature.str();
  int Depth = 0;
  do {
    Depth += (Signature.back() == ')') - (Signature.back() == '(');
    Signature = Signature.drop_back();
  } while (Depth > 0 && !Signature.empty());
  return Signature.str();
}

std::string withoutScopes(StringRef Name) {
  std::string Result;
  while (!Name.empty()) {
    if (Name.consume_front(Anonymous))
      continue;
    const StringRef Word = Name.take_while(isWordPart);
    Name = Name.drop_front(Word.size());
    auto IsLambda = [](StringRef Text) {
      return Text.starts_with("::lambda#") || Text.starts_with("::lambda(") ||
             Text.starts_with("::'lambda");
    };
    auto AfterScope = [](StringRef Text) {
      Text = Text.substr(2).drop_while(isWordPart);
      while (Text.starts_with("<") || Text.starts_with("("))
        Text = Text.drop_front(lengthOfList(Text));
      Text.consume_front(" const");
      return Text;
    };
    const bool Follows =
        !Result.empty() && is_contained({':', '#'}, Result.back());
    if (!Word.empty() && Name.starts_with("::") && !Follows &&
        !IsLambda(Name) && !IsLambda(AfterScope(Name))) {
      Name = Name.drop_front(2);
      continue;
    }
    Result += Word;
    if (!Name.starts_with(Anonymous)) {
      Result += Name.take_front();
      Name = Name.substr(1);
    }
  }
  return Result;
}

/// A shortened list does not keep its nesting, so all that parts two arguments
/// becomes one comma.
static std::string flattened(StringRef Name) {
  std::string Result;
  for (char C : Name)
    if (!StringRef("<>(), ").contains(C))
      Result += C;
    else if (!StringRef(Result).ends_with(","))
      Result += ',';
  return Result;
}

std::string checksumOf(StringRef Name) {
  return "@" + utohexstr(uint16_t(xxh3_64bits(Name)), /*LowerCase=*/true, 4);
}

bool abbreviates(StringRef Short, StringRef Name) {
  const std::string Pattern = flattened(Short), Text = flattened(Name);
  SmallVector<StringRef> Kept;
  StringRef(Pattern).split(Kept, Ellipsis);
  StringRef Rest = Text;
  if (Kept.size() < 2 || !Rest.consume_front(Kept.front()) ||
      !Rest.consume_back(Kept.back()))
    return false;
  for (StringRef Part : ArrayRef(Kept).drop_front().drop_back()) {
    const size_t At = Rest.find(Part);
    if (At == Rest.npos)
      return false;
    Rest = Rest.drop_front(At + Part.size());
  }
  return true;
}

} // namespace regopt
