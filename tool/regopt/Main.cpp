#include "Command.h"
#include "Launcher/Launcher.h"
#include "Support/Interrupt.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Format.h"

using namespace llvm;
using namespace regopt;

namespace {

constexpr const char *Examples = R"(
Examples:
  # Compile as nvcc does, with the directives in force
  regopt nvcc -O3 -arch=sm_90 -c step.cu
  # The same for a whole CMake project
  cmake -B build -DCMAKE_CUDA_COMPILER_LAUNCHER=regopt
  # See what the directives gain
  regopt report step.cu --compare -- -O3 -arch=sm_90
  # Have directives found for you
  regopt suggest step.cu --kernel step --maxregs 64 -- -O3 -arch=sm_90

'regopt COMMAND --help' has each command's options and more examples.
)";

void printHelp(raw_ostream &OS) {
  OS << "usage: regopt COMMAND ...\n"
        "       regopt --help | --version\n\n"
        "Confines CUDA register optimisation to the regions that you mark "
        "with\n"
        "'#pragma regopt'.\n\nCommands:\n";
  for (const Command *C : Command::all())
    OS << "  " << left_justify(C->Help.Name, 11) << C->Help.Summary << '\n';
  OS << Examples;
}

Command *findCommand(StringRef Name) {
  for (Command *C : Command::all())
    if (Name == C->Help.Name)
      return C;
  return nullptr;
}

int unknownCommand(StringRef Name) {
  std::string Message = "unknown command '" + Name.str() + "'";
  const std::vector<Command *> All = Command::all();
  const auto Near = find_if(All, [&](const Command *C) {
    return Name.edit_distance(C->Help.Name) <= 2;
  });
  if (Near != All.end())
    Message += "; did you mean '" + std::string((*Near)->Help.Name) + "'?";
  else if (matchFlag(Name).Spec || Name.ends_with(".cu"))
    Message += "; to compile, start with 'regopt nvcc'";
  fail(Message);
  errs() << "See 'regopt --help' for the commands.\n";
  return ExitUsage;
}

/// A mistyped command must not start a program of that name.
bool mayBeCompiler(StringRef Word) {
  return !findProgram(Word).empty() &&
         any_of(
             ArrayRef<StringRef>({"/", "++", "cc", "cxx", "clang", "compiler"}),
             [&](StringRef Part) { return Word.contains_insensitive(Part); });
}

int dispatch(ArrayRef<std::string> Args) {
  if (Args.empty()) {
    printHelp(errs());
    return ExitUsage;
  }
  const StringRef First = Args.front();
  if (First == "--version" || First == "-V") {
    outs() << "regopt " REGOPT_VERSION " (Clang " LLVM_VERSION_STRING ")\n";
    return ExitSuccess;
  }
  if (First == "--help" || First == "-h" || First == "help") {
    if (Args.size() == 1)
      printHelp(outs());
    else if (const Command *C = findCommand(Args[1]))
      C->printHelp(outs());
    else
      return unknownCommand(Args[1]);
    return ExitSuccess;
  }
  if (Command *C = findCommand(First))
    return C->run(Args.drop_front());

  // As a build's launcher: `regopt [ccache] /path/to/nvcc ARGS...`.
  if (any_of(programsOf(Args), namesNvcc))
    return findCommand("nvcc")->run(Args);
  if (mayBeCompiler(First))
    return launchCompiler(Args);
  return unknownCommand(First);
}

} // namespace

int main(int Argc, char **Argv) {
  installInterruptHandlers();
  const char *NoColour = std::getenv("NO_COLOR");
  for (raw_ostream *OS : {&outs(), &errs()})
    OS->enable_colors(OS->has_colors() && !(NoColour && *NoColour));
  int Status = dispatch(std::vector<std::string>(Argv + 1, Argv + Argc));
  outs().flush();
  if (const std::error_code Fault = outs().error()) {
    outs().clear_error();
    Status = fail("cannot write to standard output: " + Fault.message());
  }
  deliverInterrupt();
  errs().clear_error();
  return Status;
}
