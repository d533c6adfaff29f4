#include "Toolchain/Wrapper.h"

#include "Support/Scratch.h"
#include "Support/Shell.h"
#include "Toolchain/Overlay.h"
#include "Toolchain/Overlay/Protocol.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt {
namespace {

constexpr StringLiteral DryRun = "--dryrun";

bool isScript(const std::string &Program) {
  file_magic Kind;
  return !identify_magic(Program, Kind) && Kind == file_magic::unknown;
}

bool isHostCompiler(const std::string &Program) {
  const std::string Real = realPath(Program);
  const StringRef Name = sys::path::filename(Real);
  return (Name.contains("gcc") || Name.contains("g++") ||
          Name.contains("clang")) &&
         !isScript(Real);
}

/// "nvcc-12.4" takes nvcc's flags, and "nvcc_wrapper" need not.
bool isPlainlyNvcc(StringRef Program) {
  return sys::path::filename(Program).rtrim("-_.0123456789") == "nvcc";
}

/// Nothing in the command can add to nvcc's flags unseen. A script named nvcc
/// shows what it adds in its steps, but for the language of other sources.
bool isDirect(const NvccCommand &Command) {
  return isPlainlyNvcc(Command.Nvcc) &&
         withoutCaches(Command.Line).front() == Command.Nvcc &&
         (!isScript(Command.Nvcc) ||
          all_of(sourcesOf(Command.inputs()), [&](const std::string &File) {
            return is_contained(Command.cudaInputs(), File);
          }));
}

/// Takes out the flag that we added, also where a wrapper took it for one of
/// the host compiler's.
void removeDryRun(Words &Args) {
  for (auto Word = Args.begin(); Word != Args.end(); ++Word) {
    if (*Word == DryRun) {
      const FlagMatch Before =
          Word == Args.begin() ? FlagMatch() : matchFlag(Word[-1]);
      const bool IsValue =
          Before.Spec && !Before.Value && Before.Spec->Form != FlagForm::Switch;
      Args.erase(Word - IsValue, Word + 1);
      return;
    }
    if (StringRef Text = *Word; Text.consume_back(("," + DryRun).str())) {
      Word->resize(Text.size());
      return;
    }
  }
}

std::optional<NvccCommand> readTrace(const std::string &File,
                                     const Words &Line) {
  const std::string Text = expectedToOptional(readFile(File)).value_or("");
  SmallVector<StringRef> Fields;
  StringRef(Text).split(Fields, '\0');
  size_t Count = 0;
  if (Fields.size() < 3 || !to_integer(Fields[2], Count) ||
      Count > Fields.size() - 3)
    return std::nullopt;
  const ArrayRef<StringRef> Rest = ArrayRef(Fields).drop_front(3);
  Words Args(Rest.begin(), Rest.begin() + Count);
  removeDryRun(Args);
  Variables Changed;
  for (StringRef Setting : Rest.drop_front(Count)) {
    const auto [Name, Value] = Setting.split('=');
    const char *Own = getenv(Name.str().c_str());
    if (!Name.empty() && (!Own || Value != Own) &&
        !Name.starts_with("REGOPT_") &&
        !is_contained({"LD_PRELOAD", "LD_AUDIT", "TMPDIR"}, Name))
      Changed[Name.str()] = Value;
  }
  return NvccCommand(Line, absolutePath(Fields[1], Fields[0]), Args, Fields[0],
                     Changed);
}

/// The words "SCRIPT WRAPPER COMPILER" from the rules that CMake generated.
Words kokkosRule(const Words &Argv, StringRef Directory) {
  Words Files = {"CMakeFiles/rules.ninja"};
  for (StringRef Word : Argv)
    if (const size_t End = Word.find(".dir/"); End != StringRef::npos)
      Files.push_back(Word.take_front(End).str() + ".dir/build.make");
  for (const std::string &File : Files) {
    const std::string Rules =
        expectedToOptional(readFile(absolutePath(File, Directory)))
            .value_or("");
    constexpr StringLiteral Script = "kokkos_launch_compiler";
    const size_t At = Rules.find(Script);
    if (At == std::string::npos)
      continue;
    const Words Line = splitShellCommand(StringRef(Rules).slice(
        Rules.rfind('\n', At) + 1, Rules.find('\n', At)));
    const ArrayRef<std::string> Rule = ArrayRef(Line).drop_until(
        [&](StringRef Word) { return Word.ends_with(Script); });
    if (Rule.size() > 3)
      return Rule.take_front(3);
  }
  return {};
}

} // namespace

Words sourcesOf(ArrayRef<std::string> Argv) {
  Words Sources;
  for (StringRef Word : Argv)
    if (!Word.starts_with("-") &&
        is_contained({".cu", ".cpp", ".cxx", ".cc", ".c++", ".c"},
                     sys::path::extension(Word).lower()))
      Sources.emplace_back(Word);
  return Sources;
}

Expected<std::optional<NvccCommand>> nvccBehind(ArrayRef<std::string> Argv,
                                                StringRef Directory) {
  std::optional<NvccCommand> Named;
  if (any_of(programsOf(Argv), namesNvcc)) {
    if (Error E = NvccCommand::parse(Argv, Directory).moveInto(Named))
      return E;
    if (isDirect(*Named) || Named->has("dryrun"))
      return Named;
  }
  const Words Line = Named ? Named->Line : Argv.vec();
  ProcessSpec Spec{withoutCaches(Line), Directory.str()};
  const std::string Program = findProgram(Spec.Argv.front(), Directory);
  if (Program.empty() || isHostCompiler(Program))
    return Named;

  auto Scratch = ScratchDir::create();
  if (Error E = Scratch ? preloadInto(Spec, **Scratch) : Scratch.takeError())
    return E;
  Spec.Environment[overlay::TraceVariable] = (*Scratch)->path();
  Spec.Argv.emplace_back(DryRun);
  Expected<ProcessResult> Run = runProcess(Spec);
  if (!Run)
    return Run.takeError();

  bool RanCompiler = false;
  std::error_code Fault;
  for (sys::fs::directory_iterator Entry((*Scratch)->path(), Fault), End;
       !Fault && Entry != End; Entry.increment(Fault)) {
    std::optional<NvccCommand> Traced = readTrace(Entry->path(), Line);
    if (!Traced || Traced->inputs().empty())
      continue;
    if (isPlainlyNvcc(sys::path::filename(Entry->path())) &&
        Traced->compilesCuda())
      return Traced;
    RanCompiler |= !sourcesOf(Traced->inputs()).empty();
  }

  // A wrapper that clears the environment hides what it runs. Its sources must
  // not pass for host code, so it stands for nvcc with its flags unknown.
  if (!StringRef(Run->Err).contains("cicc") &&
      (!Named || RanCompiler || Run->succeeded()))
    return Named && isPlainlyNvcc(Named->Nvcc) ? Named : std::nullopt;
  Words Args = Named ? Named->Args : withoutCaches(Line).drop_front().vec();
  if (!Named || Named->cudaInputs().empty())
    append_range(Args, Words{"-x", "cu"});
  return NvccCommand(Line, Named ? Named->Nvcc : Program, Args, Directory);
}

Words withKokkosLauncher(Words Argv, StringRef Directory) {
  auto NamesTarget = [](StringRef Word) {
    return Word.starts_with("-arch=sm_");
  };
  auto IsWrapped = [](StringRef Word) {
    return sys::path::filename(Word).starts_with("nvcc");
  };
  if (!is_contained(Argv, "-DKOKKOS_DEPENDENCE") ||
      any_of(programsOf(Argv), IsWrapped))
    return Argv;
  const auto Compiler = Argv.end() - withoutCaches(Argv).size();
  Words Rule = kokkosRule(Argv, Directory);
  // With no rules at hand, nvcc itself comes closest.
  if (Rule.empty() && any_of(Argv, NamesTarget) &&
      isHostCompiler(findProgram(*Compiler, Directory)))
    Rule = {"nvcc", "-x", "cu", "-forward-unknown-to-host-compiler", "-ccbin"};
  else if (none_of(Rule, IsWrapped))
    return Argv;
  Argv.insert(Compiler, Rule.begin(), Rule.end());
  return Argv;
}

} // namespace regopt
