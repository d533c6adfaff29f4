#include "Report/Terminal.h"

#include "Binary/NameText.h"
#include "Report/Wording.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/Unicode.h"

using namespace llvm;

namespace regopt {

void paint(raw_ostream &OS, Tone Colour, StringRef Text) {
  // In the order of Tone.
  constexpr StringLiteral Codes[] = {"", "1", "2", "32", "33", "1;31"};
  if (Colour == Tone::Plain || Text.empty() || !OS.colors_enabled())
    OS << Text;
  else
    OS << "\x1b[" << Codes[static_cast<int>(Colour)] << 'm' << Text
       << "\x1b[0m";
}

size_t widthOf(StringRef Text) {
  int Width = sys::unicode::columnWidthUTF8(Text);
  return Width < 0 ? Text.size() : Width;
}

/// The longest start of Text that fits.
static StringRef headOf(StringRef Text, size_t Width) {
  size_t End = 0;
  for (size_t Used = 0; End < Text.size();) {
    StringRef Character = Text.substr(End, getNumBytesForUTF8(Text[End]));
    if ((Used += widthOf(Character)) > Width)
      break;
    End += Character.size();
  }
  return Text.take_front(End);
}

std::string cutEnd(StringRef Text, size_t Width) {
  if (widthOf(Text) <= Width)
    return Text.str();
  return (headOf(Text, Width - Ellipsis.size()) + Ellipsis).str();
}

std::string cutMiddle(StringRef Text, size_t Width) {
  size_t Whole = widthOf(Text);
  if (Whole <= Width)
    return Text.str();
  size_t TailWidth = Width / 3;
  // One column is spare, for a wide character at the cut.
  StringRef Tail = Text.drop_front(headOf(Text, Whole - TailWidth + 1).size());
  return (headOf(Text, Width - TailWidth - Ellipsis.size()) + Ellipsis + Tail)
      .str();
}

void printWrapped(raw_ostream &OS, StringRef Lead, StringRef Text,
                  Tone Colour) {
  std::string Clean = printable(Text);
  size_t Room = TerminalColumns - Lead.size();
  OS << Lead;
  for (StringRef Rest = Clean;;) {
    StringRef Line = headOf(Rest, Room);
    if (Line.size() < Rest.size() && Rest[Line.size()] != ' ')
      Line = Line.take_front(Line.rfind(' '));
    paint(OS, Colour, Line);
    OS << '\n';
    Rest = Rest.drop_front(Line.size()).ltrim();
    if (Rest.empty())
      return;
    OS.indent(Lead.size());
  }
}

} // namespace regopt
