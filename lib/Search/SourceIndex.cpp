#include "Search/SourceIndex.h"

#include "Binary/Symbols.h"
#include "Support/Process.h"
#include "Support/Scratch.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt::search {

static bool isWordCharacter(char C) { return isAlnum(C) || C == '_'; }

/// Words, strings, `<<<` and single characters, without the comments.
static std::vector<StringRef> tokensOf(StringRef Text) {
  std::vector<StringRef> Tokens;
  while (!(Text = Text.ltrim()).empty()) {
    if (Text.starts_with("//") || Text.starts_with("/*")) {
      Text = Text.drop_front(2).split(Text[1] == '/' ? "\n" : "*/").second;
      continue;
    }
    size_t Length =
        Text.starts_with("<<<")
            ? 3
            : std::max<size_t>(Text.find_if_not(isWordCharacter), 1);
    if (Text[0] == '"')
      for (char Last = 0; Length < Text.size() && Last != '"' && Last != '\n';)
        if ((Last = Text[Length++]) == '\\')
          ++Length;
    Tokens.push_back(Text.take_front(Length));
    Text = Text.substr(Length);
  }
  return Tokens;
}

/// The words in the head of a declaration that a parenthesis follows.
static void addDeclared(ArrayRef<StringRef> Head, std::set<StringRef> &Names) {
  for (auto [Name, Next] : zip(Head, Head.drop_front()))
    if (Next == "(")
      Names.insert(Name);
}

/// The word before `<<<` and before any template arguments, at Before's end.
static StringRef launchedName(ArrayRef<StringRef> Before) {
  int Depth = 0;
  for (StringRef Token : reverse(Before)) {
    if ((!Depth && isWordCharacter(Token[0])) || Token == ";")
      return Token;
    Depth += (Token == ">") - (Token == "<");
  }
  return "";
}

SourceIndex::SourceIndex(const Words &Files, Words IncludeDirs)
    : IncludeDirs(std::move(IncludeDirs)) {
  for (const std::string &File : Files)
    read(File);
}

void SourceIndex::read(const std::string &File) {
  if (!Seen.insert(File).second)
    return;
  const std::string Text = expectedToOptional(readFile(File)).value_or("");
  const std::vector<StringRef> Tokens = tokensOf(Text);
  const bool CallsRuntime = StringRef(Text).contains("cudaLaunch"),
             CallsDriver = StringRef(Text).contains("cuModuleGet") ||
                           StringRef(Text).contains("cuLibraryGet");
  std::set<StringRef> Launched, Defined;
  size_t First = 0;
  for (auto [At, Token] : enumerate(Tokens)) {
    const ArrayRef<StringRef> Before = ArrayRef(Tokens).take_front(At),
                              Head = Before.drop_front(First);
    const StringRef Last = At ? Before.back() : "";
    if (Last == "include" && At > 1 && Tokens[At - 2] == "#")
      follow(
          StringRef(Token.data() + 1, std::strcspn(Token.data() + 1, "\">\n")),
          File);
    else if (Token == "<<<")
      Launched.insert(launchedName(Head));
    else if (Token[0] == '"' && CallsDriver)
      Launched.insert(Token.trim('"'));
    else if (CallsRuntime && is_contained({"(", ")", "&", ","}, Last))
      Launched.insert(Token);
    if (!is_contained({";", "{", "}"}, Token))
      continue;
    if (is_contained(Head, "__global__"))
      addDeclared(Head, Token == "{" ? Defined : Launched);
    else if (Token == ";" && !Head.empty() &&
             (Head[0] == "extern" || (CallsRuntime && Head[0] == "void")))
      addDeclared(Head, Launched);
    First = At + 1;
  }
  for (StringRef Name : Launched)
    if (!Defined.contains(Name))
      Launchers[Name.str()].insert(File);
}

void SourceIndex::follow(StringRef Name, const std::string &Includer) {
  Words Found;
  auto LookIn = [&](StringRef Dir) {
    const std::string Path = absolutePath(Name, Dir);
    if (sys::fs::is_regular_file(Path))
      Found.push_back(realPath(Path));
  };
  LookIn(sys::path::parent_path(Includer));
  if (Found.empty())
    for_each(IncludeDirs, LookIn);
  if (Found.empty())
    Includers[sys::path::filename(Name).str()].insert(Includer);
  for (const std::string &File : Found) {
    Includers[File].insert(Includer);
    read(File);
  }
}

std::set<std::string> SourceIndex::includersOf(const std::string &File) const {
  std::set<std::string> All;
  for (Words Open = {File}; !Open.empty();) {
    const std::string Next = std::move(Open.back());
    Open.pop_back();
    for (StringRef Key : {StringRef(Next), sys::path::filename(Next)})
      if (auto Found = Includers.find(Key); Found != Includers.end())
        for (const std::string &Includer : Found->second)
          if (All.insert(Includer).second)
            Open.push_back(Includer);
  }
  return All;
}

bool SourceIndex::isIncluded(const std::string &File) const {
  return Includers.contains(File);
}

std::set<std::string>
SourceIndex::launchersOf(const KernelSummary &Kernel) const {
  std::set<std::string> All;
  const std::string Qualified = templateName(Kernel.Name);
  for (StringRef Name : {StringRef(Qualified).substr(Qualified.rfind(':') + 1),
                         StringRef(Kernel.Mangled)})
    if (auto Found = Launchers.find(Name); Found != Launchers.end())
      All.insert(Found->second.begin(), Found->second.end());
  All.erase(Kernel.Where.File);
  return All;
}

Words sourcesUnder(StringRef Folder) {
  constexpr int Levels = 2;
  Words Files;
  std::error_code Fault;
  for (sys::fs::recursive_directory_iterator Entry(Folder, Fault), End;
       Entry != End; Entry.increment(Fault)) {
    const StringRef Path = Entry->path();
    if (Entry.level() == Levels || sys::path::filename(Path).starts_with("."))
      Entry.no_push();
    if (is_contained({".cu", ".cuh", ".c", ".cc", ".cpp", ".cxx", ".h", ".hh",
                      ".hpp", ".hxx", ".inl", ".inc"},
                     sys::path::extension(Path)) &&
        sys::fs::is_regular_file(Path))
      Files.push_back(realPath(Path));
  }
  return Files;
}

} // namespace regopt::search
