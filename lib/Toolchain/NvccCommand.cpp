#include "Toolchain/NvccCommand.h"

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

ArrayRef<std::string> withoutCaches(ArrayRef<std::string> Argv) {
  // A cache under a compiler's name is the compiler too.
  while (Argv.size() > 1 &&
         sys::path::filename(Argv.front()).ends_with("cache"))
    Argv.consume_front();
  return Argv;
}

ArrayRef<std::string> programsOf(ArrayRef<std::string> Argv) {
  return Argv.take_until([](StringRef Word) { return Word.starts_with("-"); });
}

std::string escapedForNvcc(StringRef Value) {
  std::string Result;
  for (char C : Value) {
    if (C == ',')
      Result += '\\';
    Result += C;
  }
  return Result;
}

Expected<NvccCommand> NvccCommand::parse(ArrayRef<std::string> Argv,
                                         StringRef Directory) {
  const ArrayRef<std::string> Programs = programsOf(Argv);
  const auto *Name = find_if(Programs, namesNvcc);
  const bool IsNamed = Name != Programs.end();
  Words Line;
  if (IsNamed) {
    Line.assign(Argv.begin(), Name);
    Argv = {Name + 1, Argv.end()};
  }
  std::string Nvcc;
  if (IsNamed && *Name != "nvcc") {
    Nvcc = findProgram(*Name, Directory);
    if (Nvcc.empty())
      return createStringError("cannot find nvcc: there is no program '" +
                               *Name + "'");
  } else if (Error E = findNvcc().moveInto(Nvcc)) {
    return E;
  }
  Line.push_back(Nvcc);
  append_range(Line, Argv);
  return NvccCommand(Line, Nvcc, Argv, Directory);
}

NvccCommand::NvccCommand(Words Line, std::string Nvcc, Words Args,
                         StringRef Directory, Variables Environment)
    : Line(std::move(Line)), Nvcc(std::move(Nvcc)), Args(std::move(Args)),
      Directory(absolutePath(".", Directory)),
      Environment(std::move(Environment)) {
  // nvcc splits these at spaces and knows no quotes there.
  auto FlagsIn = [this](const char *Name) {
    auto Set = this->Environment.find(Name);
    return fieldsOf(Set == this->Environment.end() ? environment(Name)
                                                   : Set->second,
                    " \t\n");
  };
  Words All = FlagsIn("NVCC_PREPEND_FLAGS");
  append_range(All, this->Args);
  append_range(All, FlagsIn("NVCC_APPEND_FLAGS"));
  read(All, 0);
}

void NvccCommand::read(ArrayRef<std::string> Rest, unsigned Depth) {
  while (!Rest.empty()) {
    const std::string &Word = Rest.consume_front();
    if (Word.empty())
      continue;
    const FlagMatch Match = matchFlag(Word);
    Argument Arg{Match.Spec, Match.Value.value_or("").str(), {Word}};
    Arg.IsInput = Word == "-" || Word.front() != '-';
    if (Match.Spec && Match.Spec->Form != FlagForm::Switch && !Match.Value &&
        !Rest.empty()) {
      Arg.Value = Rest.consume_front();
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
  Words Rest;
  for (const std::string &Name : fieldsOf(Names, ",")) {
    std::optional<std::string> Text =
        expectedToOptional(readFile(absolutePath(Name, Directory)));
    if (!Text)
      return false;
    append_range(Rest, splitShellCommand(*Text, Quoting::DoubleQuotes));
  }
  read(Rest, Depth + 1);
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
