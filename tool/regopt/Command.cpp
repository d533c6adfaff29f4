#include "Command.h"

#include "Nvcc/Interrupt.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace regopt {
namespace {

constexpr unsigned HelpWidth = 80;
constexpr unsigned HelpIndent = 24;

constexpr StringLiteral HelpOrder[] = {"nvcc",   "rewrite", "compile",
                                       "report", "explain", "occupancy",
                                       "check",  "suggest", "tune"};

constexpr const char *InputHelp =
    R"(INPUT is one of:
  FILE... -- NVCC_FLAGS   the files, and the flags that nvcc compiles them with
  [FILE...] -p BUILD_DIR  flags from compile_commands.json; with no FILE, all of
                          its CUDA entries
)";

std::vector<Command *> &registry() {
  static std::vector<Command *> Commands;
  return Commands;
}

void printOption(raw_ostream &OS, const cl::Option &Option) {
  std::string Line = Option.ArgStr.size() == 1 ? "  -" : "  --";
  Line += Option.ArgStr;
  if (Option.getValueExpectedFlag() == cl::ValueRequired)
    Line += " " + (Option.ValueStr.empty() ? "VALUE" : Option.ValueStr.str());
  if (Line.size() + 2 > HelpIndent)
    OS << std::exchange(Line, "") << '\n';
  Line.resize(HelpIndent - 1, ' ');
  SmallVector<StringRef> Words;
  SplitString(Option.HelpStr, Words);
  for (StringRef Word : Words) {
    if (Line.size() + 1 + Word.size() > HelpWidth)
      OS << std::exchange(Line, std::string(HelpIndent - 1, ' ')) << '\n';
    Line += " " + Word.str();
  }
  OS << Line << '\n';
}

bool asksForHelp(StringRef Word) {
  return Word == "--help" || Word == "-help" || Word == "-h";
}

/// llvm::cl's complaint less the program's name and its advice on `--help`.
std::string plainComplaint(StringRef Text) {
  SmallVector<StringRef> Lines;
  for (StringRef Line : split(Text.trim(), '\n')) {
    Line.consume_front("regopt: ");
    Lines.push_back(Line.split("  Try:").first.split(" See: ").first);
  }
  std::string Result = join(Lines, " ");
  if (!Result.empty())
    Result.front() = toLower(Result.front());
  return Result;
}

} // namespace

Command::Command(const CommandHelp &Help, int (*Run)())
    : SubCommand(Help.Name, Help.Summary), Help(Help), Run(Run) {
  registry().push_back(this);
}

Command::Command(const CommandHelp &Help, int (*RunRaw)(Words))
    : SubCommand(Help.Name, Help.Summary), Help(Help), RunRaw(RunRaw) {
  registry().push_back(this);
}

std::vector<Command *> Command::all() {
  std::vector<Command *> Commands = registry();
  sort(Commands, [](const Command *A, const Command *B) {
    return find(HelpOrder, A->Help.Name) < find(HelpOrder, B->Help.Name);
  });
  return Commands;
}

int Command::run(Words Args) {
  const Words Own =
      RunRaw ? Args
             : Args.take_until([](StringRef Word) { return Word == "--"; });
  if (RunRaw ? Own.size() == 1 && asksForHelp(Own.front())
             : any_of(Own, asksForHelp)) {
    printHelp(outs());
    return ExitSuccess;
  }
  if (RunRaw)
    return RunRaw(Args);

  if (Own.size() < Args.size()) {
    if (!TakesInput)
      return usageError("this command takes nothing after '--'");
    NvccFlags = Args.drop_front(Own.size() + 1);
  }
  std::vector<const char *> Argv = {"regopt", Help.Name};
  for (const std::string &Word : Own)
    Argv.push_back(Word.c_str());
  std::string Complaint;
  raw_string_ostream OS(Complaint);
  if (cl::ParseCommandLineOptions(Argv.size(), Argv.data(), "", &OS))
    return Run();
  if (TakesInput && !NvccFlags &&
      StringRef(Complaint).contains("Unknown command line argument"))
    Complaint += "Flags for nvcc go after '--'.";
  return usageError(plainComplaint(Complaint));
}

void Command::printHelp(raw_ostream &OS) const {
  OS << "usage: regopt " << Help.Name << ' ' << Help.Usage << "\n\n"
     << Help.Summary << ".\n";
  if (StringRef Details = StringRef(Help.Details).trim(); !Details.empty())
    OS << '\n' << Details << '\n';
  if (TakesInput)
    OS << '\n' << InputHelp;

  std::vector<const cl::Option *> Options;
  for (const auto &Entry : OptionsMap)
    if (Entry.second->Subs.contains(this) &&
        Entry.second->getOptionHiddenFlag() == cl::NotHidden)
      Options.push_back(Entry.second);
  sort(Options, [](const cl::Option *A, const cl::Option *B) {
    return A->ArgStr < B->ArgStr;
  });
  if (!Options.empty())
    OS << "\nOptions:\n";
  for (const cl::Option *Option : Options)
    printOption(OS, *Option);

  OS << "\nExamples:\n";
  for (StringRef Line : split(StringRef(Help.Examples).trim(), '\n'))
    OS << (Line.empty() ? "" : "  ") << Line << '\n';
}

int Command::usageError(const Twine &Message) const {
  // llvm::cl prints some complaints itself.
  if (!Message.str().empty())
    fail(Message);
  errs() << "usage: regopt " << Help.Name << ' ' << Help.Usage
         << "\nSee 'regopt " << Help.Name
         << " --help' for options and examples.\n";
  return ExitUsage;
}

int fail(const Twine &Message, raw_ostream &OS) {
  if (!pendingInterrupt())
    WithColor::error(OS, "regopt") << Message << '\n';
  return ExitFailure;
}

int fail(Error Fault, raw_ostream &OS) {
  return fail(toString(std::move(Fault)), OS);
}

} // namespace regopt
