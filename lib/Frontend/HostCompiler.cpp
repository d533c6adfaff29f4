#include "Frontend/HostCompiler.h"

#include "Support/Process.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt {

static bool holdsToolkit(const Unit &Source, StringRef Folder) {
  const std::string Path = absolutePath(Folder, Source.Directory);
  return sys::fs::exists(Path + "/cuda_runtime.h") ||
         (sys::path::filename(Path) == "cccl" &&
          sys::fs::exists(Path + "/../cuda_runtime.h"));
}

PassFlags::PassFlags(const Unit &Source, const Pass &Which) {
  std::vector<std::string> Args;
  for (StringRef Arg : Which.Args) {
    if (Arg.consume_front("-Wp,"))
      for (StringRef Each : split(Arg, ','))
        Args.push_back(Each.str());
    else
      Args.push_back(Arg.str());
  }
  for (size_t Index = 0; Index < Args.size(); ++Index) {
    StringRef Value = Args[Index];
    auto Is = [&](StringRef Flag) {
      if (!Value.consume_front(Flag))
        return false;
      if (Value.empty() && Index + 1 < Args.size())
        Value = Args[++Index];
      return true;
    };
    auto AddDir = [&](std::vector<std::string> &Dirs) {
      (holdsToolkit(Source, Value) ? ToolkitDirs : Dirs).push_back(Value.str());
    };
    if (Is("-D"))
      Macros.push_back("-D" + Value.str());
    else if (Is("-U"))
      Macros.push_back("-U" + Value.str());
    else if (Is("-I"))
      AddDir(UserDirs);
    else if (Is("-isystem"))
      AddDir(SystemDirs);
    else if (Is("-iquote"))
      AddDir(QuoteDirs);
    else if (Is("-idirafter"))
      AddDir(AfterDirs);
    else if (Is("-include") || Is("-imacros"))
      Includes.push_back(Value.str());
    else if (Is("-std="))
      Standard = Value;
    else if (!Is("-MF") && !Is("-MT") && !Is("-MQ") &&
             !Value.starts_with("-M") && !Value.starts_with("-W") &&
             !Value.starts_with("-save-temps"))
      Other.push_back(Value.str());
  }
}

Expected<HostCompiler> HostCompiler::ask(const Unit &Source,
                                         const PassFlags &Flags) {
  ProcessSpec Spec{{Source.HostCompiler, "-E", "-dM", "-v", "-x", "c++",
                    "-std=" + Flags.Standard},
                   Source.Directory,
                   {{"LC_ALL", "C"}}};
  append_range(Spec.Argv, Flags.Other);
  Spec.Argv.emplace_back("/dev/null");
  Expected<ProcessResult> Run = runProcess(Spec);
  if (!Run)
    return Run.takeError();
  const std::string Output = Run->Err + Run->Out;

  HostCompiler Host;
  bool InSearchList = false;
  StringRef Complaint = "it failed";
  for (StringRef Line : split(Output, '\n')) {
    if (Line.consume_front("#define "))
      Host.Macros.push_back(Line.str());
    else if (InSearchList && Line.starts_with(" "))
      Host.SearchDirs.push_back(Line.trim().str());
    else
      InSearchList = Line.starts_with("#include <...>");
    if (Line.contains("error: ") || Line.ends_with("not found"))
      Complaint = Line;
  }
  if (!Run->succeeded() || Host.Macros.empty())
    return createStringError("cannot ask the host compiler '" +
                             Source.HostCompiler +
                             "' for its macros: " + Complaint);
  return Host;
}

} // namespace regopt
