#include "Toolchain/NvccCommand.h"

#include "Support/Process.h"
#include "Support/Scratch.h"
#include "Support/Shell.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt {
namespace {

/// nvcc's own limit.
constexpr unsigned MaxOptionsFileDepth = 15;

/// The phases that make one file from each input, with its suffix.
constexpr std::pair<StringLiteral, StringLiteral> PerInputPhases[] = {
    {"compile", ".o"},   {"device-c", ".o"},       {"device-w", ".o"},
    {"cubin", ".cubin"}, {"ptx", ".ptx"},          {"fatbin", ".fatbin"},
    {"ltoir", ".ltoir"}, {"optix-ir", ".optixir"}, {"cuda", ".cu.cpp.ii"}};

StringRef environment(const char *Name) {
  const char *Value = getenv(Name);
  return Value ? Value : "";
}

Words fieldsOf(StringRef Text, StringRef Separators) {
  SmallVector<StringRef> Parts;
  SplitString(Text, Parts, Separators);
  return {Parts.begin(), Parts.end()};
}

} // namespace

bool namesNvcc(StringRef Word) {
  StringRef Name = sys::path::filename(Word);
  if (Word.starts_with("-") || !Name.consume_front("nvcc"))
    return false;
  return Name.empty() || Name.ltrim("-_.0123456789").empty() ||
         (Word.contains('/') && sys::fs::can_execute(Word) &&
          sys::path::extension(Name) != ".cu");
}

bool isCompilerCache(StringRef Program) {
  const std::string Path = findProgram(Program);
  return !Path.empty() && sys::path::filename(realPath(Path)).contains("cache");
}

Expected<std::string> findNvcc() {
  if (StringRef Chosen = environment("REGOPT_NVCC"); !Chosen.empty()) {
    if (std::string Path = findProgram(Chosen); !Path.empty())
      return Path;
    return createStringError("cannot find nvcc: REGOPT_NVCC is '" + Chosen +
                             "', and there is no such program");
  }
  if (std::string Path = findProgram("nvcc"); !Path.empty())
    return Path;
  for (StringRef Root : {environment("CUDA_HOME"), environment("CUDA_PATH")})
    if (!Root.empty())
      if (std::string Path = findProgram("bin/nvcc", Root); !Path.empty())
        return Path;
  return createStringError(
      "cannot find nvcc: put the CUDA toolkit's bin folder on PATH, or set "
      "CUDA_HOME or REGOPT_NVCC");
}

Expected<NvccCommand> NvccCommand::parse(ArrayRef<std::string> Argv,
                                         StringRef Directory) {
  NvccCommand Result;
  Result.Directory = absolutePath(".", Directory);
  const auto *Name = find_if(Argv, [](StringRef Word) {
    return namesNvcc(Word) || Word.starts_with("-");
  });
  const bool IsNamed = Name != Argv.end() && namesNvcc(*Name);
  if (IsNamed) {
    Result.Launchers.assign(Argv.begin(), Name);
    Argv = {Name + 1, Argv.end()};
  }
  if (IsNamed && *Name != "nvcc") {
    Result.Nvcc = findProgram(*Name, Result.Directory);
    if (Result.Nvcc.empty())
      return createStringError("cannot find nvcc: there is no program '" +
                               *Name + "'");
  } else if (Error E = findNvcc().moveInto(Result.Nvcc)) {
    return E;
  }

  Result.Args = Argv;
  // nvcc splits these at spaces and knows no quotes there.
  Words Line = fieldsOf(environment("NVCC_PREPEND_FLAGS"), " \t\n");
  append_range(Line, Argv);
  append_range(Line, fieldsOf(environment("NVCC_APPEND_FLAGS"), " \t\n"));
  Result.read(Line, 0);
  return Result;
}

void NvccCommand::read(ArrayRef<std::string> Line, unsigned Depth) {
  while (!Line.empty()) {
    const std::string &Word = Line.consume_front();
    if (Word.empty())
      continue;
    const FlagMatch Match = matchFlag(Word);
    Argument Arg{Match.Spec, Match.Value.value_or("").str(), {Word}};
    Arg.IsInput = Word == "-" || Word.front() != '-';
    if (Match.Spec && Match.Spec->Form != FlagForm::Switch && !Match.Value &&
        !Line.empty()) {
      Arg.Value = Line.consume_front();
      Arg.Spelling.push_back(Arg.Value);
    }
    if (!Match.Spec || Match.Spec->Long != "options-file" ||
        !readOptionsFiles(Arg.Value, Depth))
      Parsed.push_back(std::move(Arg));
  }
}

/// False leaves the flag in place, for nvcc to complain about.
bool NvccCommand::readOptionsFiles(StringRef Names, unsigned Depth) {
  if (Depth == MaxOptionsFileDepth)
    return false;
  Words Line;
  for (const std::string &Name : fieldsOf(Names, ",")) {
    std::optional<std::string> Text =
        expectedToOptional(readFile(absolutePath(Name, Directory)));
    if (!Text)
      return false;
    append_range(Line, splitShellCommand(*Text, Quoting::DoubleQuotes));
  }
  read(Line, Depth + 1);
  return true;
}

std::optional<std::string> NvccCommand::last(StringRef Long) const {
  for (const Argument &Arg : reverse(Parsed))
    if (Arg.Spec && Arg.Spec->Long == Long)
      return Arg.Value;
  return std::nullopt;
}

Words NvccCommand::forwarded(StringRef Long) const {
  Words Result;
  for (const Argument &Arg : Parsed)
    if (Arg.Spec && Arg.Spec->Long == Long)
      append_range(Result, fieldsOf(Arg.Value, ", \t\""));
  return Result;
}

bool NvccCommand::hasRole(FlagRole Role) const {
  return any_of(Parsed, [&](const Argument &Arg) {
    return Arg.Spec && Arg.Spec->Role == Role;
  });
}

Words NvccCommand::expanded() const {
  Words Result;
  for (const Argument &Arg : Parsed)
    append_range(Result, Arg.Spelling);
  return Result;
}

Words NvccCommand::inputs() const {
  Words Result;
  for (const Argument &Arg : Parsed)
    if (Arg.IsInput)
      Result.push_back(Arg.Spelling.front());
  return Result;
}

Words NvccCommand::cudaInputs() const {
  // Unlike gcc's, nvcc's -x holds for every input wherever it stands.
  const std::optional<std::string> Language = last("x");
  Words Result = inputs();
  erase_if(Result, [&](StringRef Input) {
    return Language ? *Language != "cu" : !Input.ends_with(".cu");
  });
  return Result;
}

bool NvccCommand::compilesCuda() const {
  return !cudaInputs().empty() && !hasRole(FlagRole::Query) &&
         !has("generate-dependencies") &&
         !has("generate-nonsystem-dependencies");
}

Words NvccCommand::outputs() const {
  if (hasRole(FlagRole::Query))
    return {};
  const std::string Folder =
      absolutePath(last("output-directory").value_or("."), Directory);
  const auto *PerInput = find_if(
      PerInputPhases, [&](const auto &Phase) { return has(Phase.first); });
  auto NamedAfterInputs = [&](StringRef Suffix, Words &Files) {
    for (const std::string &Input : inputs())
      Files.push_back(
          absolutePath((sys::path::stem(Input) + Suffix).str(), Folder));
  };

  Words Result;
  const std::optional<std::string> Named = last("output-file");
  if (Named)
    Result.push_back(absolutePath(*Named, Directory));
  else if (PerInput != std::end(PerInputPhases))
    NamedAfterInputs(PerInput->second, Result);
  else if (has("device-link"))
    Result.push_back(absolutePath("a_dlink.o", Folder));
  else if (has("lib"))
    Result.push_back(absolutePath("a.a", Folder));
  else if (!hasRole(FlagRole::Phase) || has("link") || has("run") ||
           has("relocatable-link"))
    Result.push_back(absolutePath("a.out", Folder));

  if (std::optional<std::string> Depfile = last("dependency-output")) {
    Result.push_back(absolutePath(*Depfile, Directory));
  } else if (has("generate-dependencies-with-compile") ||
             has("generate-nonsystem-dependencies-with-compile")) {
    if (Named) {
      SmallString<128> Path(Result.front());
      sys::path::replace_extension(Path, "d");
      Result.emplace_back(Path);
    }
    NamedAfterInputs(".d", Result);
  }
  return Result;
}

Words NvccCommand::flags(FlagRole Role) const {
  Words Result;
  for (const Argument &Arg : Parsed)
    if (!Arg.IsInput && (Arg.Spec ? Arg.Spec->Role : FlagRole::Setting) == Role)
      append_range(Result, Arg.Spelling);
  if (Role == FlagRole::Setting && has("device-c") &&
      !has("relocatable-device-code"))
    Result.emplace_back("-rdc=true");
  return Result;
}

} // namespace regopt
