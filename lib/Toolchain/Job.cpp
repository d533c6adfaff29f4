#include "Toolchain/Job.h"

#include "Support/Scratch.h"
#include "Support/Shell.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace llvm;

namespace regopt {
namespace {

constexpr StringLiteral EndOfSearchList = "End of search list.";

/// The folders in a preprocessor's `-v` printout that no flag of the pass
/// names. `-MM` would not do: it also hides a project's own `-isystem` folders.
Words builtinFolders(StringRef Printout, const Pass &P, StringRef Directory) {
  std::set<std::string> Named;
  for (StringRef Word : P.Args) {
    for (StringRef Flag : {"-I", "-isystem", "-idirafter"})
      Word.consume_front(Flag);
    Named.insert(realPath(Word, Directory));
  }
  const StringRef List = Printout.split("<...> search starts here:")
                             .second.split(EndOfSearchList)
                             .first;
  Words Folders;
  for (StringRef Line : split(List.trim(), '\n'))
    if (std::string Folder = realPath(Line.trim(), Directory);
        !Named.count(Folder))
      Folders.push_back(std::move(Folder));
  return Folders;
}

} // namespace

bool Job::isRun(const CodeTarget &Target) const {
  return Target.IsAssembled || none_of(Targets, [&](const CodeTarget &Other) {
           return Other.IsAssembled && Other.Target == Target.Target;
         });
}

std::string Job::realFile() const {
  return realPath(Source.File, Source.Directory);
}

std::vector<KernelSummary>
Job::onEachTarget(ArrayRef<KernelSummary> Kernels) const {
  std::set<std::pair<Arch, Arch>> Seen;
  std::vector<KernelSummary> Result;
  for (const CodeTarget &T : Targets)
    if (Seen.emplace(T.PassTarget, T.Target).second)
      for (const KernelSummary &K : Kernels)
        if (K.Target == T.PassTarget)
          Result.emplace_back(K).Target = T.Target;
  return Result;
}

std::vector<Unit> unitsOf(ArrayRef<Job> Jobs) {
  std::vector<Unit> Units;
  for (const Job &J : Jobs)
    Units.push_back(J.Source);
  return Units;
}

ProcessSpec Job::nvccWithSettings() const {
  ProcessSpec Spec{{Tools.Nvcc}, Source.Directory, Tools.Environment};
  append_range(Spec.Argv, Settings);
  // Settings has what these two hold.
  Spec.Environment["NVCC_PREPEND_FLAGS"] = "";
  Spec.Environment["NVCC_APPEND_FLAGS"] = "";
  return Spec;
}

Expected<std::vector<Job>> planJobs(const NvccCommand &Command,
                                    ArrayRef<std::string> Files) {
  // The passes are the same for every file, so one plainly named file stands
  // for all, and no name has to survive nvcc's quoting.
  Job Pattern;
  Pattern.Source = {"regopt-input.cu", Command.Directory};
  Pattern.Tools.Nvcc = Command.Nvcc;
  Pattern.Tools.Environment = Command.Environment;
  Pattern.Settings = Command.flags(FlagRole::Setting);
  // It chooses the targets, and is a setting too.
  if ((Command.has("dlink-time-opt") || Command.has("lto")) &&
      !Command.has("relocatable-device-code") && !Command.has("device-c"))
    Pattern.Settings.emplace_back("-rdc=true");
  if (Command.last("x") != "cu")
    append_range(Pattern.Settings, Words{"-x", "cu"});

  auto Scratch = ScratchDir::create();
  if (!Scratch)
    return Scratch.takeError();
  ProcessSpec Spec = Pattern.nvccWithSettings();
  // A cache that poses as nvcc may start a server, which would keep our TMPDIR.
  const bool IsCache = isCompilerCache(Command.Nvcc);
  if (!IsCache)
    Spec.Environment["TMPDIR"] = (*Scratch)->path();
  append_range(Spec.Argv, Command.flags(FlagRole::Target));
  append_range(Spec.Argv, Words{"--dryrun", "-c", Pattern.Source.File});
  Expected<ProcessResult> Run = runProcess(Spec);
  if (!Run)
    return Run.takeError();
  if (!Run->succeeded())
    return createStringError("nvcc does not accept the flags:\n" +
                             StringRef(Run->Out + Run->Err).trim());
  if (Error E = readDryRun(Run->Err, Pattern))
    return E;
  if (IsCache)
    Pattern.Tools.Nvcc = Pattern.Tools.BinDir + "/nvcc";

  std::vector<Job> Jobs(Files.size(), Pattern);
  for (auto [J, File] : zip(Jobs, Files))
    J.Source.File = File;
  return Jobs;
}

Expected<Words> listHeaders(const Job &J) {
  std::set<std::string> Headers;
  const std::string Main = absolutePath(J.Source.File, J.Source.Directory);
  for (const Pass &P :
       concat<const Pass>(ArrayRef(J.Source.Host), J.Source.Devices)) {
    ProcessSpec Spec{{J.Source.HostCompiler}, J.Source.Directory};
    append_range(Spec.Argv, P.Args);
    append_range(Spec.Argv,
                 Words{"-M", "-v", "-MT", "unit", "-x", "c++", J.Source.File});
    Expected<ProcessResult> Run = runProcess(Spec);
    if (!Run)
      return Run.takeError();
    if (!Run->succeeded())
      return createStringError(
          "cannot list the headers of '" + J.Source.File + "':\n" +
          StringRef(Run->Err).rsplit(EndOfSearchList).second.trim());
    const Words Foreign = builtinFolders(Run->Err, P, J.Source.Directory);
    for (const std::string &Name : prerequisitesOf(Run->Out)) {
      std::string Path = absolutePath(Name, J.Source.Directory);
      const std::string Real = realPath(Path);
      if (Path != Main && none_of(Foreign, [&](const std::string &Folder) {
            return Real.starts_with(Folder + "/");
          }))
        Headers.insert(std::move(Path));
    }
  }
  return Words(Headers.begin(), Headers.end());
}

} // namespace regopt
