// Text that fits a terminal, in colour where the stream has it enabled.
#ifndef REGOPT_REPORT_TERMINAL_H
#define REGOPT_REPORT_TERMINAL_H

#include "llvm/Support/raw_ostream.h"

namespace regopt {

constexpr size_t TerminalColumns = 100;

enum class Tone { Plain, Strong, Faint, Good, Warn, Bad };

void paint(llvm::raw_ostream &OS, Tone Colour, llvm::StringRef Text);

/// These take valid UTF-8 and count the columns that it fills.
size_t widthOf(llvm::StringRef Text);
/// With "..." in place of the end, or of the middle, when it is too wide.
std::string cutEnd(llvm::StringRef Text, size_t Width);
std::string cutMiddle(llvm::StringRef Text, size_t Width);

/// Prints Lead, then Text broken at spaces and indented to Lead's width.
void printWrapped(llvm::raw_ostream &OS, llvm::StringRef Lead,
                  llvm::StringRef Text, Tone Colour = Tone::Plain);

} // namespace regopt

#endif
