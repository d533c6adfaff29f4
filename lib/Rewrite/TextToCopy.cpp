#include "Rewrite/TextToCopy.h"

#include "Frontend/RawText.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace regopt {

Expected<TextToCopy> TextToCopy::read(const CopiedText &Where,
                                      vfs::FileSystem &Files) {
  auto Buffer = Files.getBufferForFile(Where.Span.Begin.File);
  if (!Buffer)
    return errorCodeToError(Buffer.getError());
  TextToCopy Read(Where);
  Read.Text =
      (*Buffer)->getBuffer().substr(Where.Span.Begin.Offset, Where.Span.Length);
  Expected<std::vector<StringRef>> Macros = macrosChangedIn(Read.Text);
  if (!Macros)
    return Macros.takeError();
  Read.Macros = {Macros->begin(), Macros->end()};
  return Read;
}

/// Labels belong to the whole function, and macros to all that follows.
std::string TextToCopy::copy(const std::string &Tag,
                             Replacements Changes) const {
  for (unsigned End : Where->Labels)
    Changes[End] = {0, "_regopt_" + std::to_string(Text.size()) + "_" + Tag};
  std::string Copy = Text;
  for (const auto &[Offset, Change] : reverse(Changes))
    Copy.replace(Offset, Change.first, Change.second);
  if (!StringRef(Copy).contains('\n'))
    std::ranges::replace(Copy, '\r', '\n');
  std::erase(Copy, '\r');
  Copy = "#line " + std::to_string(Where->Line) + "\n" +
         std::string(Where->Span.Begin.Column - 1, ' ') + Copy + "\n";
  for (const std::string &Name : Macros)
    Copy = "#pragma push_macro(\"" + Name + "\")\n" + Copy +
           "#pragma pop_macro(\"" + Name + "\")\n";
  return Copy;
}

} // namespace regopt
