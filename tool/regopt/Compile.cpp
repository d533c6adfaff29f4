// regopt compile
#include "Input.h"
#include "Launcher/Launcher.h"
#include "Support/Interrupt.h"
#include "Toolchain/JobSelection.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <mutex>

using namespace llvm;
using namespace regopt;

namespace {

int run();

Command Self(
    {"compile", "Run a compile database's commands on the rewritten sources",
     "[FILE...] -p BUILD_DIR [-j N]",
     R"(Runs each entry's own command, as 'regopt nvcc' would, and host-only entries as
they are. With FILE, only that file's entries. It does not link. An entry that
fails does not stop the others, and makes the exit status 1.)",
     R"(regopt compile -p build
regopt compile -p build -j 8 src/step.cu)"},
    run);

cl::list<std::string> Files(cl::Positional, cl::sub(Self), cl::desc("FILE..."));
cl::opt<std::string>
    BuildDir("p", cl::sub(Self), cl::value_desc("BUILD_DIR"),
             cl::desc("The folder that holds compile_commands.json"));
ThreadsOption Threads(Self);

/// Prints what each entry said in one piece, and on a terminal a line of
/// progress below that.
class Progress {
public:
  explicit Progress(size_t Total) : Total(Total) {}
  ~Progress() { clear(); }

  void started(StringRef Name) {
    const std::scoped_lock Lock(Mutex);
    Current = Name;
    draw();
  }

  void finished(StringRef Out, StringRef Err) {
    const std::scoped_lock Lock(Mutex);
    ++Done;
    clear();
    outs() << Out;
    outs().flush();
    errs() << Err;
    draw();
  }

private:
  void clear() const {
    if (errs().is_displayed())
      errs() << "\r\033[K";
  }

  void draw() const {
    constexpr size_t NameWidth = 64;
    clear();
    if (errs().is_displayed())
      errs() << '[' << Done << '/' << Total << "] "
             << StringRef(Current).take_back(NameWidth);
  }

  std::mutex Mutex;
  const size_t Total;
  size_t Done = 0;
  std::string Current;
};

/// Entries that write one file run one after the other, in the database's
/// order. A command that is listed twice runs once.
std::vector<std::vector<const DatabaseEntry *>>
groupByOutput(ArrayRef<DatabaseEntry> Entries) {
  std::vector<std::vector<const DatabaseEntry *>> Groups;
  std::map<std::string, size_t> GroupOf;
  for (const DatabaseEntry &Entry : Entries) {
    const Words Outputs = Entry.outputs();
    auto [Where, IsNew] = GroupOf.try_emplace(
        Outputs.empty() ? Entry.path() : Outputs.front(), Groups.size());
    auto &Group = IsNew ? Groups.emplace_back() : Groups[Where->second];
    if (none_of(Group, [&](const DatabaseEntry *Other) {
          return Other->Argv == Entry.Argv &&
                 Other->Directory == Entry.Directory;
        }))
      Group.push_back(&Entry);
  }
  return Groups;
}

bool compileEntry(const DatabaseEntry &Entry, Progress &Display) {
  const std::string Name = displayPath(realPath(Entry.path()));
  Display.started(Name);
  std::string OutText, ErrText;
  raw_string_ostream Out(OutText), Err(ErrText);
  Err.enable_colors(errs().colors_enabled());

  int Status = ExitSuccess;
  if (!sys::fs::is_directory(Entry.Directory)) {
    Status = fail("the folder '" + Entry.Directory + "' does not exist", Err);
  } else {
    // Ninja makes these only as it builds. If one cannot be made, the compiler
    // says so.
    for (const std::string &Output : Entry.outputs())
      std::ignore = sys::fs::create_directories(sys::path::parent_path(Output));
    Status = launch(describeCommand(Entry.Argv, Entry.Directory), Out, Err);
  }
  if (Status != ExitSuccess)
    fail("cannot compile '" + Name + "'", Err);
  Display.finished(OutText, ErrText);
  return Status == ExitSuccess;
}

/// Keeps the entries that FILE... names, or that include a header so named.
int keepNamed(std::vector<DatabaseEntry> &Entries) {
  auto Compiles = [](const DatabaseEntry &Entry, StringRef File) {
    return realPath(Entry.path()) == realPath(File);
  };
  Words Headers(Files.begin(), Files.end()), Wanted = Headers;
  erase_if(Headers, [&](StringRef File) {
    return any_of(Entries, [&](const auto &E) { return Compiles(E, File); });
  });
  int Status = ExitSuccess;
  if (!Headers.empty()) {
    const JobSelection Includers =
        selectJobs(Entries, Headers, Threads.count());
    for (const std::string &Fault : Includers.Faults)
      Status = fail(Fault);
    for (const Job &J : Includers.Jobs)
      Wanted.push_back(J.realFile());
  }
  erase_if(Entries, [&](const DatabaseEntry &Entry) {
    return none_of(Wanted,
                   [&](StringRef File) { return Compiles(Entry, File); });
  });
  return Status;
}

int run() {
  if (BuildDir.empty())
    return Self.usageError("name the build folder with '-p'");
  std::vector<DatabaseEntry> Entries;
  int Status = loadDatabase(BuildDir, Entries);
  if (Entries.empty())
    return Status ? Status : fail("'" + BuildDir + "' has no entries");
  if (!Files.empty() && keepNamed(Entries) != ExitSuccess)
    Status = ExitFailure;

  const auto Groups = groupByOutput(Entries);
  size_t Total = 0;
  for (const auto &Group : Groups)
    Total += Group.size();
  std::atomic<size_t> Failed = 0;
  {
    Progress Display(Total);
    forEachInParallel(Groups.size(), Threads.count(), [&](size_t I) {
      for (const DatabaseEntry *Entry : Groups[I])
        if (!pendingInterrupt() && !compileEntry(*Entry, Display))
          ++Failed;
    });
  }
  if (Failed)
    return fail(Twine(Failed.load()) + " of " + Twine(Total) +
                " entries failed");
  return Status;
}

} // namespace
