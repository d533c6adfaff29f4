#include "Toolchain/ClangCommand.h"

#include "Toolchain/Installation.h"
#include "clang/Options/Options.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Option/ArgList.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace llvm;
using namespace clang::options;

namespace regopt {
namespace {

class ClangLine {
public:
  ClangLine(ArrayRef<std::string> Argv, StringRef Directory) {
    Argv = withoutCaches(Argv);
    Program = Argv.front();
    for (const std::string &Word : Argv.drop_front())
      Line.push_back(Word.c_str());
    // Clang reports a missing response file itself.
    consumeError(cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                     .setCurrentDir(Directory)
                     .expandResponseFiles(Line));
    unsigned MissingIndex = 0, MissingCount = 0;
    Args = clang::getDriverOptTable().ParseArgs(
        Line, MissingIndex, MissingCount, opt::Visibility(ClangOption));
  }

  bool isCuda(StringRef File) const {
    if (Args.hasArg(OPT_x))
      return is_contained(Args.getAllArgValues(OPT_x), "cuda");
    return File.ends_with(".cu") &&
           (sys::path::filename(Program).contains("clang") ||
            Args.hasArg(OPT_offload_arch_EQ));
  }
  Words nvccFlags() const;
  Words settings() const;

  std::string Program;
  opt::InputArgList Args;

private:
  Words targetFlags() const;

  BumpPtrAllocator Memory;
  SmallVector<const char *, 64> Line;
};

Words ClangLine::targetFlags() const {
  std::set<StringRef> Targets;
  for (const opt::Arg *A :
       Args.filtered(OPT_offload_arch_EQ, OPT_no_offload_arch_EQ))
    for (StringRef List : A->getValues())
      for (StringRef Name : split(List, ','))
        if (A->getOption().matches(OPT_offload_arch_EQ))
          Targets.insert(Name);
        else if (Name == "all")
          Targets.clear();
        else
          Targets.erase(Name);
  Words Result;
  for (StringRef Name : Targets)
    Result.push_back(Name.consume_front("sm_")
                         ? "-gencode=arch=compute_" + Name.str() + ",code=sm_" +
                               Name.str()
                         : "-arch=" + Name.str());
  return Result;
}

Words ClangLine::nvccFlags() const {
  constexpr std::pair<ID, StringLiteral> Shared[] = {
      {OPT_D, "-D"},
      {OPT_U, "-U"},
      {OPT_I, "-I"},
      {OPT_iquote, "-I"},
      {OPT_isystem, "-isystem"},
      {OPT_idirafter, "-isystem"},
      {OPT_include, "-include"}};
  Words Result = targetFlags();
  for (const opt::Arg *A : Args)
    for (auto [Option, Spelling] : Shared)
      if (A->getOption().matches(Option))
        append_range(Result,
                     Words{Spelling.str(), escapedForNvcc(A->getValue())});

  // nvcc stops at C++20.
  const StringRef Year = Args.getLastArgValue(OPT_std_EQ).split("++").second;
  if (!Year.empty())
    Result.push_back("-std=c++" + (Year.starts_with("2") ? "20"
                                   : Year == "1z"        ? "17"
                                                         : Year.str()));
  if (Args.hasFlag(OPT_fgpu_rdc, OPT_fno_gpu_rdc, false))
    Result.emplace_back("-rdc=true");
  append_range(Result, Words{"--extended-lambda", "--expt-relaxed-constexpr"});
  return Result;
}

Words ClangLine::settings() const {
  opt::ArgStringList Kept;
  for (const opt::Arg *A : Args)
    if (none_of(
            std::initializer_list<ID>{
                OPT_INPUT, OPT_o, OPT_x, OPT_Action_Group, OPT_M_Group,
                OPT_save_temps_EQ, OPT_offload_arch_EQ, OPT_no_offload_arch_EQ},
            [&](ID Option) { return A->getOption().matches(Option); }))
      A->render(Args, Kept);
  Words Result = {Program};
  Result.insert(Result.end(), Kept.begin(), Kept.end());
  return Result;
}

bool canLoadPlugin(const std::string &Clang) {
  std::optional<ProcessResult> Run =
      expectedToOptional(runProcess({{Clang, "-dumpversion"}}));
  return Run && sys::fs::exists(pluginPath()) &&
         StringRef(Run->Out).starts_with(utostr(LLVM_VERSION_MAJOR) + ".");
}

} // namespace

bool isClangCuda(ArrayRef<std::string> Argv, StringRef File) {
  return ClangLine(Argv, "").isCuda(File);
}

Words clangCudaInputs(ArrayRef<std::string> Argv, StringRef Directory) {
  const ClangLine Line(Argv, Directory);
  Words Files = Line.Args.getAllArgValues(OPT_INPUT);
  erase_if(Files, [&](StringRef File) {
    return !Line.isCuda(File) ||
           is_contained({".o", ".a", ".so"}, sys::path::extension(File));
  });
  return Files;
}

Expected<std::vector<Job>> planClangJobs(ArrayRef<std::string> Argv,
                                         StringRef Directory,
                                         const Words &Files) {
  const ClangLine Line(Argv, Directory);
  Words Equivalent = Line.nvccFlags();
  const std::string Nvcc = findProgram(
      Line.Args.getLastArgValue(OPT_cuda_path_EQ).str() + "/bin/nvcc",
      Directory);
  if (!Nvcc.empty())
    Equivalent.insert(Equivalent.begin(), Nvcc);
  Expected<NvccCommand> Command = NvccCommand::parse(Equivalent, Directory);
  if (!Command)
    return Command.takeError();
  auto Jobs = planJobs(*Command, Files);
  if (!Jobs)
    return Jobs;
  Words Settings = Line.settings();
  if (std::string Path = findProgram(Line.Program, Directory); !Path.empty())
    Settings.front() = Path;
  for (Job &J : *Jobs)
    J.Clang = Settings;
  return Jobs;
}

Words clangOutputs(ArrayRef<std::string> Argv, StringRef Directory,
                   StringRef File) {
  const ClangLine Line(Argv, Directory);
  const std::string Default = sys::path::stem(File).str() + ".o";
  Words Result = {
      absolutePath(Line.Args.getLastArgValue(OPT_o, Default), Directory)};
  if (Line.Args.hasArg(OPT_MF))
    Result.push_back(
        absolutePath(Line.Args.getLastArgValue(OPT_MF), Directory));
  return Result;
}

Words clangOverlayFlags(const Job &J, const FileContents &Files) {
  // The overlay knows the front end by its `-cc1`.
  Words Result = {"-fno-integrated-cc1"};
  // Only the plugin gives `__maxnreg__` and the rewrite's own annotation a
  // meaning in Clang. Without it, the budget check tells of the lost cap.
  if (any_of(make_second_range(Files),
             [](StringRef Text) { return Text.contains("maxnreg"); }) &&
      canLoadPlugin(J.Clang.front()))
    append_range(Result, Words{"-fplugin=" + pluginPath(),
                               "-Dmaxnreg(N)=annotate(\"regopt.maxnreg\",N)"});
  return Result;
}

} // namespace regopt
