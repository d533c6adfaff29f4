#include "Command.h"

#include "Toolchain/Flags.h"
#include "llvm/ADT/StringExtras.h"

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

bool takesValue(const cl::Option &Option) {
  return Option.getValueExpectedFlag() == cl::ValueRequired;
}

void printOption(raw_ostream &OS, const cl::Option &Option) {
  std::string Line = "  " + flagOf(Option);
  if (takesValue(Option))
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
  Expected<std::vector<std::string>> Known = normalise(Own);
  if (!Known)
    return usageError(toString(Known.takeError()));
  std::vector<const char *> Argv = {"regopt", Help.Name};
  for (const std::string &Word : *Known)
    Argv.push_back(Word.c_str());
  // An option whose value is wrong says so itself.
  return cl::ParseCommandLineOptions(Argv.size(), Argv.data(), "", &errs())
             ? Run()
             : usageError("");
}

std::vector<const cl::Option *> Command::options() const {
  std::vector<const cl::Option *> Options;
  for (const auto &Entry : OptionsMap)
    if (Entry.second->Subs.contains(this))
      Options.push_back(Entry.second);
  sort(Options, [](const cl::Option *A, const cl::Option *B) {
    return A->ArgStr < B->ArgStr;
  });
  return Options;
}

Expected<std::vector<std::string>> Command::normalise(Words Args) const {
  const std::vector<const cl::Option *> Options = options();
  std::vector<std::string> Result;
  while (!Args.empty()) {
    const StringRef Word = Args.consume_front();
    if (!Word.starts_with("-") || Word == "-") {
      if (PositionalOpts.empty())
        return createStringError("unexpected word '" + Word + "'");
      Result.emplace_back(Word);
      continue;
    }
    StringRef Name = Word.ltrim('-').split('=').first;
    auto Named = [&](const cl::Option *O) { return O->ArgStr == Name; };
    auto Found = find_if(Options, Named);
    // `-j8` and `-pbuild`, but not nvcc's `-ptx`.
    if (Found == Options.end() && !matchFlag(Word).Spec &&
        (Word.starts_with("-j") || Word.starts_with("-p"))) {
      Name = Word.substr(1, 1);
      Found = find_if(Options, Named);
    }
    if (Found == Options.end())
      return unknownOption(Word);

    const std::string Flag = flagOf(**Found);
    StringRef Value = Word.ltrim('-').drop_front(Name.size());
    if (!takesValue(**Found)) {
      Result.push_back(Flag + Value.str());
      continue;
    }
    if (Value.empty() && !Args.empty())
      Value = Args.consume_front();
    else
      Value.consume_front("=");
    if (Value.empty())
      return createStringError("'" + Flag + "' needs a value");
    Result.push_back(Flag + "=" + Value.str());
  }
  return Result;
}

Error Command::unknownOption(StringRef Word) const {
  const std::string Message = "unknown option '" + Word.str() + "'";
  const StringRef Name = Word.ltrim('-').split('=').first;
  if (!TakesInput || !matchFlag(Word).Spec)
    for (const cl::Option *Option : options())
      if (Name.size() > 2 && (Name.edit_distance(Option->ArgStr) <= 2 ||
                              Option->ArgStr.starts_with(Name)))
        return createStringError(Message + "; did you mean '" +
                                 flagOf(*Option) + "'?");
  return createStringError(
      Message + (TakesInput ? "; flags for nvcc go after '--'" : ""));
}

void Command::printHelp(raw_ostream &OS) const {
  OS << "usage: regopt " << Help.Name << ' ' << Help.Usage << "\n\n"
     << Help.Summary << ".\n";
  if (StringRef Details = StringRef(Help.Details).trim(); !Details.empty())
    OS << '\n' << Details << '\n';
  if (TakesInput)
    OS << '\n' << InputHelp;

  std::vector<const cl::Option *> Options = options();
  erase_if(Options, [](const cl::Option *Option) {
    return Option->getOptionHiddenFlag() != cl::NotHidden;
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
  if (!Message.str().empty())
    fail(Message);
  errs() << "usage: regopt " << Help.Name << ' ' << Help.Usage
         << "\nSee 'regopt " << Help.Name
         << " --help' for options and examples.\n";
  return ExitUsage;
}

std::string flagOf(const cl::Option &Option) {
  return (Option.ArgStr.size() == 1 ? "-" : "--") + Option.ArgStr.str();
}

} // namespace regopt
