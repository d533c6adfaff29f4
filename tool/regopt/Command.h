// What every command shares. A command is one file that defines a static
// Command and hangs its llvm::cl options on it with `cl::sub`.
#ifndef REGOPT_TOOL_COMMAND_H
#define REGOPT_TOOL_COMMAND_H

#include "Support/Failure.h"
#include "llvm/Support/CommandLine.h"

namespace regopt {

struct CommandHelp {
  const char *Name;
  /// One short line for `regopt --help`, with no full stop.
  const char *Summary;
  /// What follows "regopt NAME".
  const char *Usage;
  /// Paragraphs, wrapped at 80 columns. May be empty.
  const char *Details;
  /// Whole command lines, and `# comments`, one a line.
  const char *Examples;
};

class Command : public llvm::cl::SubCommand {
public:
  using Words = llvm::ArrayRef<std::string>;

  /// Run is called once the options are parsed, and returns the exit status.
  Command(const CommandHelp &Help, int (*Run)());
  /// For a command whose words are another program's.
  Command(const CommandHelp &Help, int (*RunRaw)(Words));

  /// In the order of the help.
  static std::vector<Command *> all();

  /// Args are the words after the command's name.
  int run(Words Args);
  void printHelp(llvm::raw_ostream &OS) const;
  /// Prints the message, if any, and the usage line. Returns ExitUsage.
  int usageError(const llvm::Twine &Message) const;

  const CommandHelp Help;
  /// Set by InputOptions: the command takes `-- NVCC_FLAGS`.
  bool TakesInput = false;
  /// The words after `--`.
  std::optional<std::vector<std::string>> NvccFlags;

private:
  /// The command's own, by name.
  std::vector<const llvm::cl::Option *> options() const;
  /// Args with each option as one word that llvm::cl is sure to know, since its
  /// own complaints are hard to follow and it has options that are not ours.
  llvm::Expected<std::vector<std::string>> normalise(Words Args) const;
  llvm::Error unknownOption(llvm::StringRef Word) const;

  int (*Run)() = nullptr;
  int (*RunRaw)(Words) = nullptr;
};

/// "-o" or "--kernel".
std::string flagOf(const llvm::cl::Option &Option);

} // namespace regopt

#endif
