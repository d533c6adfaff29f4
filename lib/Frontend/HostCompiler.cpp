#include "Frontend/HostCompiler.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <cstdio>

using namespace llvm;

namespace regopt {

static bool holdsToolkit(const Unit &Source, StringRef Folder) {
  SmallString<256> Path(Folder);
  sys::path::make_absolute(Source.Directory, Path);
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

static std::string forShell(StringRef Word) {
  std::string Quoted = "'";
  for (char C : Word)
    Quoted += C == '\'' ? "'\\''" : std::string(1, C);
  return Quoted + "'";
}

Expected<HostCompiler> HostCompiler::ask(const Unit &Source,
                                         const PassFlags &Flags) {
  // A pipe leaves no file behind, whenever the process is killed.
  std::string Command = "exec 2>&1; cd " + forShell(Source.Directory) +
                        " && LC_ALL=C " + forShell(Source.HostCompiler) +
                        " -E -dM -v -x c++ " +
                        forShell("-std=" + Flags.Standard);
  for (const std::string &Arg : Flags.Other)
    Command += " " + forShell(Arg);
  // NOLINTNEXTLINE(bugprone-command-processor): every word is quoted.
  FILE *Pipe = popen((Command + " /dev/null").c_str(), "re");
  if (!Pipe)
    return errorCodeToError(errnoAsErrorCode());
  SmallString<0> Output;
  Error Read = sys::fs::readNativeFileToEOF(fileno(Pipe), Output);
  bool Succeeded = pclose(Pipe) == 0;
  if (Read)
    return std::move(Read);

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
  if (!Succeeded || Host.Macros.empty())
    return createStringError("cannot ask the host compiler '" +
                             Source.HostCompiler +
                             "' for its macros: " + Complaint);
  return Host;
}

} // namespace regopt
