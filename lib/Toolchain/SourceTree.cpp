#include "Toolchain/SourceTree.h"

#include "Support/Scratch.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace regopt {
namespace {

/// The flags of nvcc and Clang that name a header, or a folder of them.
constexpr StringLiteral IncludeFlags[] = {
    "--include-path", "--system-include", "--pre-include", "-include",
    "-isystem",       "-iquote",          "-idirafter",    "-I"};

std::string normalised(StringRef Path) {
  SmallString<256> Result(Path);
  sys::path::remove_dots(Result, /*remove_dot_dot=*/true);
  return Result.str().str();
}

/// What follows Folder in Path, with its leading slash.
std::optional<StringRef> below(StringRef Path, StringRef Folder) {
  if (!Path.consume_front(Folder.rtrim('/')) ||
      (!Path.empty() && Path.front() != '/'))
    return std::nullopt;
  return Path;
}

/// A header of the toolkit as `#include <...>` names it: "cub/cub.cuh".
std::optional<StringRef> nameInToolkit(StringRef Real, StringRef IncludeDir) {
  if (IncludeDir.empty() || !Real.consume_front(IncludeDir) ||
      !Real.consume_front("/"))
    return std::nullopt;
  // From CUDA 13 on, Thrust and CUB have a folder of their own.
  Real.consume_front("cccl/");
  return Real;
}

} // namespace

Words SourceTree::takeToolkitHeaders(const Job &J, Words Headers) {
  const std::string IncludeDir =
      J.Tools.IncludeDir.empty() ? "" : realPath(J.Tools.IncludeDir);
  std::set<StringRef> Libraries;
  for (const std::string &File : make_first_range(Rewritten))
    if (const auto Name = nameInToolkit(File, IncludeDir))
      Libraries.insert(Name->split('/').first);
  erase_if(Headers, [&](const std::string &Header) {
    const std::string Real = realPath(Header);
    const auto Name = nameInToolkit(Real, IncludeDir);
    if (Name && Libraries.contains(Name->split('/').first))
      FromToolkit[Real] = *Name;
    return Name.has_value();
  });
  return Headers;
}

std::optional<std::string> SourceTree::toolkitFolder() const {
  if (FromToolkit.empty())
    return std::nullopt;
  return absolutePath("regopt-toolkit", Destination);
}

void SourceTree::cover(StringRef Folder) {
  if (!Root)
    Root = Folder;
  while (!below(Folder, *Root))
    Root = sys::path::parent_path(*Root).str();
}

void SourceTree::add(const Job &J, const Words &Included) {
  const Words Headers = takeToolkitHeaders(J, Included);
  const std::string Main =
      normalised(absolutePath(J.Source.File, J.Source.Directory));
  Sources.insert(Main);
  Files.insert(Main);
  cover(sys::path::parent_path(Main));
  for (StringRef Header : Headers) {
    const std::string Plain = normalised(Header);
    Files.insert(Plain);
    if (Rewritten.count(realPath(Header)))
      cover(sys::path::parent_path(Plain));
  }
  // `#include "../x.h"` in a copy has to find a copy.
  auto IsCopiedFolder = [&](StringRef Folder) {
    const std::string Plain = normalised(Folder);
    return copyOf(Plain) && any_of(Files, [&](StringRef File) {
             return sys::path::parent_path(File) == Plain;
           });
  };
  for (std::string Before; Before != *Root;) {
    Before = *Root;
    for (StringRef Header : Headers)
      for (size_t Up = Header.find("/../"); Up != StringRef::npos;
           Up = Header.find("/../", Up + 1))
        if (IsCopiedFolder(Header.take_front(Up))) {
          cover(normalised(Header.take_front(Up + strlen("/.."))));
          cover(sys::path::parent_path(normalised(Header)));
        }
  }
}

std::optional<std::string> SourceTree::copyOf(StringRef Path) const {
  if (std::optional<StringRef> Rest = below(Path, *Root))
    return (StringRef(Destination).rtrim('/') + *Rest).str();
  return std::nullopt;
}

Expected<FileContents> SourceTree::copies() const {
  std::set<std::string> Originals;
  for (const std::string &File : Files)
    Originals.insert(realPath(File));
  for (const std::string &File : make_first_range(Rewritten))
    if (!Originals.count(File) && !FromToolkit.count(File))
      return createStringError(
          "'" + displayPath(File) +
          "' changes and is not copied, because it lies in one of the "
          "compiler's own folders; name its folder with -I");

  std::map<std::string, std::string> Places;
  for (const std::string &File : Files)
    if (const std::optional<std::string> Copy = copyOf(File))
      Places[File] = *Copy;
  for (const auto &[File, Name] : FromToolkit)
    Places[File] = *toolkitFolder() + "/" + Name;

  FileContents Result;
  for (const auto &[File, Copy] : Places) {
    if (Originals.count(realPath(Copy)))
      return createStringError("the copy would overwrite '" +
                               displayPath(realPath(Copy)) +
                               "'; choose another folder, or use -i");
    auto Found = Rewritten.find(realPath(File));
    Expected<std::string> Text =
        Found == Rewritten.end() ? readFile(File) : Found->second;
    if (!Text)
      return Text.takeError();
    Result[Copy] = std::move(*Text);
  }
  return Result;
}

/// Points each of a comma list of paths at its copy, if anything there is
/// copied.
std::string SourceTree::redirectPaths(StringRef List,
                                      StringRef Directory) const {
  Words Result;
  for (StringRef Spelled : split(List, ',')) {
    const std::string Path = normalised(absolutePath(Spelled, Directory));
    const bool IsCopied = any_of(
        Files, [&](StringRef File) { return below(File, Path).has_value(); });
    Result.push_back(IsCopied ? copyOf(Path).value_or(Spelled.str())
                              : Spelled.str());
  }
  return join(Result, ",");
}

Words SourceTree::redirectArguments(const DatabaseEntry &Entry) const {
  Words Argv = Entry.Argv;
  // Options files hold include paths too.
  if (any_of(programsOf(Argv), namesNvcc))
    if (auto Nvcc =
            expectedToOptional(NvccCommand::parse(Argv, Entry.Directory))) {
      Argv.resize(Argv.size() - Nvcc->Args.size());
      append_range(Argv, Nvcc->expanded());
    }

  bool NamesPath = false;
  for (std::string &Word : drop_begin(Argv)) {
    const std::string Path = normalised(absolutePath(Word, Entry.Directory));
    const auto *Flag = find_if(IncludeFlags, [&](StringRef Name) {
      return StringRef(Word).starts_with(Name);
    });
    if (std::exchange(NamesPath, false)) {
      Word = redirectPaths(Word, Entry.Directory);
    } else if (Sources.count(Path)) {
      Word = *copyOf(Path);
    } else if (Flag != std::end(IncludeFlags)) {
      StringRef Value = StringRef(Word).drop_front(Flag->size());
      NamesPath = Value.empty();
      Value.consume_front("=");
      if (!NamesPath)
        Word = Word.substr(0, Word.size() - Value.size()) +
               redirectPaths(Value, Entry.Directory);
    }
  }
  // First, since a build may name the toolkit's folders itself.
  if (const std::optional<std::string> Folder = toolkitFolder())
    Argv.insert(
        find_if(Argv, [](StringRef Word) { return Word.starts_with("-"); }),
        "-I" + *Folder);
  return Argv;
}

std::vector<DatabaseEntry>
SourceTree::redirect(ArrayRef<DatabaseEntry> Entries) const {
  std::vector<DatabaseEntry> Result = Entries;
  for (DatabaseEntry &Entry : Result) {
    const std::string File = normalised(Entry.path());
    if (!Sources.count(File) || Entry.kind() == EntryKind::Host)
      continue;
    Entry.Argv = redirectArguments(Entry);
    Entry.File = *copyOf(File);
  }
  return Result;
}

} // namespace regopt
