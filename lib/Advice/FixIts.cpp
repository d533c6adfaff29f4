#include "Advice/FixIts.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {

static size_t startOfLine(StringRef Text, size_t Offset) {
  const size_t Start = Text.take_front(Offset).rfind('\n') + 1;
  return !Start && Text.starts_with("\xEF\xBB\xBF") ? 3 : Start;
}

static std::pair<SourcePos, unsigned> locate(const std::string &File,
                                             StringRef Text, unsigned Offset) {
  const StringRef Before = Text.slice(startOfLine(Text, Offset), Offset);
  unsigned Units = 1;
  // Continuation bytes add none, and the lead byte of four adds two.
  for (unsigned char Byte : Before)
    Units += ((Byte & 0xC0) != 0x80) + (Byte >= 0xF0);
  return {{File, Offset, unsigned(Text.take_front(Offset).count('\n') + 1),
           unsigned(Before.size() + 1)},
          Units};
}

/// The part of Text from From up to To, with the edits that lie in it.
static std::string applied(StringRef Text, size_t From, size_t To,
                           ArrayRef<SourceEdit> Edits) {
  std::string Result;
  for (const SourceEdit &Each : Edits) {
    Result += Text.slice(From, Each.Begin.Offset).str() + Each.Text;
    From = std::max<size_t>(From, Each.End.Offset);
  }
  return Result + Text.slice(From, To).str();
}

static EditedLine preview(StringRef Text, ArrayRef<SourceEdit> OnOneLine) {
  const SourcePos &First = OnOneLine.front().Begin;
  const size_t From = startOfLine(Text, First.Offset),
               To = Text.find_first_of("\r\n", First.Offset);
  const StringRef Old = Text.slice(From, To);
  const std::string New = applied(Text, From, To, OnOneLine);
  StringRef Added = New;
  const bool Stays = Added.consume_back(("\n" + Old).str());
  EditedLine Result{{First.File, First.Line}};
  if (!Stays)
    Result.Text.push_back(("- " + Old).str());
  for (StringRef Line : split(Added, '\n'))
    Result.Text.push_back(("+ " + Line.rtrim()).str());
  if (Stays)
    Result.Text.push_back(("  " + Old).str());
  return Result;
}

void setEdits(Advice &Change, const TextEdits &Edits,
              const FileContents &Sources) {
  for (const auto &[Span, Text] : Edits) {
    const std::string &File = Span.Begin.File, &Old = Sources.at(File);
    const auto [Begin, BeginUnit] = locate(File, Old, Span.Begin.Offset);
    const auto [End, EndUnit] = locate(File, Old, Span.endOffset());
    // Two edits at one place would leave their order to the reader.
    if (!Change.Edits.empty() && Change.Edits.back().End == Begin &&
        Begin == End)
      Change.Edits.back().Text += Text;
    else
      Change.Edits.push_back({Begin, End, Text, BeginUnit, EndUnit});
  }
  for (ArrayRef<SourceEdit> Rest = Change.Edits; !Rest.empty();) {
    const SourcePos &First = Rest.front().Begin;
    const ArrayRef<SourceEdit> Line = Rest.take_while([&](auto &Each) {
      return Each.Begin.Line == First.Line && Each.Begin.File == First.File;
    });
    Change.Preview.push_back(preview(Sources.at(First.File), Line));
    Rest = Rest.drop_front(Line.size());
  }
}

FileContents applyAdvice(ArrayRef<const Advice *> All,
                         const FileContents &Sources) {
  std::map<std::string, std::vector<SourceEdit>> ByFile;
  std::set<std::pair<SourcePos, std::string>> Seen;
  for (const Advice *Change : All)
    for (const SourceEdit &Each : Change->Edits)
      if (Seen.emplace(Each.Begin, Each.Text).second)
        ByFile[Each.Begin.File].push_back(Each);
  FileContents Files;
  for (auto &[File, Edits] : ByFile) {
    std::ranges::stable_sort(Edits, std::less(), &SourceEdit::Begin);
    Files[File] = applied(Sources.at(File), 0, StringRef::npos, Edits);
  }
  return Files;
}

} // namespace regopt
