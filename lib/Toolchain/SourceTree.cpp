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

} // namespace

void SourceTree::cover(StringRef Folder) {
  if (!Root)
    Root = Folder;
  while (!below(Folder, *Root))
    Root = sys::path::parent_path(*Root).str();
}

void SourceTree::add(const Job &J, const Words &Headers) {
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
    if (!Originals.count(File))
      return createStringError(
          "'" + displayPath(File) +
          "' has directives and is not copied, because it lies in one of the "
          "compiler's own folders; name its folder with -I");

  FileContents Result;
  for (const std::string &File : Files) {
    const std::optional<std::string> Copy = copyOf(File);
    if (!Copy)
      continue;
    if (Originals.count(realPath(*Copy)))
      return createStringError("the copy would overwrite '" +
                               displayPath(realPath(*Copy)) +
                               "'; choose another folder, or use -i");
    auto Found = Rewritten.find(realPath(File));
    Expected<std::string> Text =
        Found == Rewritten.end() ? readFile(File) : Found->second;
    if (!Text)
      return Text.takeError();
    Result[*Copy] = std::move(*Text);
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
