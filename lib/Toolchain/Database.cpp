// Clang's JSONCompilationDatabase is not used: one malformed entry makes it
// give up on the whole file.
#include "Toolchain/Database.h"

#include "Support/JsonText.h"
#include "Support/Scratch.h"
#include "Support/Shell.h"
#include "Toolchain/ClangCommand.h"
#include "Toolchain/Wrapper.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <mutex>

using namespace llvm;

namespace regopt {
namespace {

Words commandOf(const json::Object &Object) {
  Words Argv;
  if (const json::Array *Arguments = Object.getArray("arguments")) {
    for (const json::Value &Word : *Arguments) {
      if (!Word.getAsString())
        return {};
      Argv.emplace_back(*Word.getAsString());
    }
  } else {
    std::string Line = Object.getString("command").value_or("").str();
    // CMake leaves in the second dollar sign that Make and Ninja need.
    for (size_t At = 0; (At = Line.find("\\$$", At)) != Line.npos; At += 2)
      Line.erase(At + 2, 1);
    Argv = splitShellCommand(Line);
    // For old toolkits CMake adds a second nvcc run, for the depfile.
    Argv.erase(find(Argv, "&&"), Argv.end());
  }
  if (!Argv.empty() && sys::path::filename(Argv.front()) == "regopt")
    Argv.erase(Argv.begin());
  return Argv;
}

DatabaseEntry readEntry(const json::Value &Value, StringRef Folder) {
  DatabaseEntry Entry;
  const json::Object *Object = Value.getAsObject();
  if (!Object) {
    Entry.Fault = "is not an object";
    return Entry;
  }
  Entry.Directory =
      absolutePath(Object->getString("directory").value_or("."), Folder);
  Entry.File = Object->getString("file").value_or("");
  Entry.Output = Object->getString("output").value_or("");
  Entry.Argv = withKokkosLauncher(commandOf(*Object), Entry.Directory);
  if (Entry.File.empty())
    Entry.Fault = "has no \"file\"";
  else if (Entry.Argv.empty())
    Entry.Fault = "has no \"command\" or \"arguments\"";
  return Entry;
}

bool compilesWithNvcc(const DatabaseEntry &Entry) {
  auto Command = nvccBehind(Entry.Argv, Entry.Directory);
  // planJob tells of an nvcc that is not there.
  if (errorToBool(Command.takeError()))
    return true;
  if (!*Command)
    return false;
  const std::optional<std::string> Language = (*Command)->last("x");
  return Language ? *Language == "cu" : Entry.File.ends_with(".cu");
}

/// The entry's file as its command spells it, for the sake of `__FILE__`.
std::string spelledInput(const DatabaseEntry &Entry) {
  const std::string Real = realPath(Entry.path());
  for (const std::string &Word : Entry.Argv)
    if (sys::path::filename(Word) == sys::path::filename(Entry.File) &&
        realPath(Word, Entry.Directory) == Real)
      return Word;
  return Entry.File;
}

Expected<std::vector<Job>> planEntry(const DatabaseEntry &Entry) {
  const Words Files = {spelledInput(Entry)};
  if (Entry.kind() == EntryKind::Clang)
    return planClangJobs(Entry.Argv, Entry.Directory, Files);
  auto Command = nvccBehind(Entry.Argv, Entry.Directory);
  if (!Command)
    return Command.takeError();
  if (!*Command)
    return createStringError("its command does not run nvcc");
  return planJobs(**Command, Files);
}

} // namespace

EntryKind DatabaseEntry::kind() const {
  const bool NamesNvcc = any_of(programsOf(Argv), namesNvcc);
  if (!NamesNvcc && isClangCuda(Argv, File))
    return EntryKind::Clang;
  if (!NamesNvcc && sourcesOf(File).empty())
    return EntryKind::Host;

  // A wrapper has to be run, so the files that share their flags ask once.
  Words Key = {Directory, sys::path::extension(File).str()};
  copy_if(Argv, std::back_inserter(Key), [&](StringRef Word) {
    return !Word.contains(sys::path::filename(File));
  });
  static std::mutex Mutex;
  static std::map<Words, bool> Known;
  const std::scoped_lock Lock(Mutex);
  auto [Answer, IsNew] = Known.try_emplace(Key);
  if (IsNew)
    Answer->second = compilesWithNvcc(*this);
  return Answer->second ? EntryKind::Nvcc : EntryKind::Host;
}

Words DatabaseEntry::outputs() const {
  if (kind() != EntryKind::Nvcc)
    return clangOutputs(Argv, Directory, File);
  auto Nvcc = expectedToOptional(NvccCommand::parse(Argv, Directory));
  return Nvcc ? Nvcc->outputs() : Words();
}

std::string databasePath(StringRef Where) {
  if (sys::fs::is_regular_file(Where) || Where.ends_with(".json"))
    return Where.str();
  return (Where.rtrim('/') + "/compile_commands.json").str();
}

Expected<std::vector<DatabaseEntry>> readDatabase(StringRef Where) {
  const std::string Path = databasePath(Where);
  if (!sys::fs::exists(Path))
    return createStringError(
        "there is no '" + Path +
        "'; CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and "
        "'bear -- make' does for other builds");
  Expected<std::string> Text = readFile(Path);
  if (!Text)
    return Text.takeError();
  Expected<json::Value> Root = parseJson(*Text);
  if (!Root)
    return createStringError("'" + Path +
                             "' is not JSON: " + toString(Root.takeError()));
  if (!Root->getAsArray())
    return createStringError("'" + Path + "' is not a list of entries");

  const std::string Absolute = absolutePath(Path);
  std::vector<DatabaseEntry> Entries;
  for (const json::Value &Value : *Root->getAsArray()) {
    DatabaseEntry &Entry = Entries.emplace_back(
        readEntry(Value, sys::path::parent_path(Absolute)));
    if (!Entry.Fault.empty())
      Entry.Fault = ("entry " + Twine(Entries.size()) + " of '" + Path + "' " +
                     Entry.Fault)
                        .str();
  }
  return Entries;
}

std::string formatDatabase(ArrayRef<DatabaseEntry> Entries) {
  std::string Text;
  raw_string_ostream OS(Text);
  json::OStream Json(OS, /*IndentSize=*/2);
  Json.array([&] {
    for (const DatabaseEntry &Entry : Entries)
      Json.object([&] {
        Json.attribute("directory", Entry.Directory);
        Json.attribute("file", Entry.File);
        if (!Entry.Output.empty())
          Json.attribute("output", Entry.Output);
        Json.attribute("arguments", json::Array(Entry.Argv));
      });
  });
  OS << '\n';
  return Text;
}

Expected<Job> planJob(const DatabaseEntry &Entry) {
  if (!sys::fs::is_directory(Entry.Directory))
    return createStringError("its folder '" + Entry.Directory +
                             "' does not exist");
  if (!sys::fs::exists(Entry.path()))
    return createStringError("there is no such file");
  auto Jobs = planEntry(Entry);
  if (!Jobs)
    return Jobs.takeError();
  return std::move(Jobs->front());
}

} // namespace regopt
