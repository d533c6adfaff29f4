#include "Input.h"

#include "Binary/BuiltFile.h"
#include "Toolchain/JobSelection.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Threading.h"

using namespace llvm;

namespace regopt {

std::vector<Job> Input::linkable(unsigned Threads) const {
  if (Database.empty() || Named.empty() ||
      none_of(Jobs, [](const Job &J) { return J.Source.Codegen.Relocatable; }))
    return Jobs;
  return selectJobs(Database, {}, Threads).Jobs;
}

ThreadsOption::ThreadsOption(Command &Owner)
    : Count("j", cl::sub(Owner), cl::value_desc("N"),
            cl::desc("Work on N things at once (default: one for each core)")) {
}

unsigned ThreadsOption::count() const {
  return Count ? Count : hardware_concurrency().compute_thread_count();
}

InputOptions::InputOptions(Command &Owner)
    : Owner(Owner), Files(cl::Positional, cl::sub(Owner), cl::desc("FILE...")),
      BuildDir("p", cl::sub(Owner), cl::value_desc("BUILD_DIR"),
               cl::desc("The folder that holds compile_commands.json")),
      Threads(Owner) {
  Owner.TakesInput = true;
}

Input InputOptions::load(bool TakesBuilt) const {
  if (usesDatabase() && Owner.NvccFlags)
    return {.Status =
                Owner.usageError("give '-p' or '-- NVCC_FLAGS', not both")};
  if (!usesDatabase() && Files.empty())
    return {.Status = Owner.usageError("no input: name a FILE before '--', or "
                                       "a build folder with '-p'")};
  Words Sources, Built;
  for (const std::string &File : Files) {
    sys::fs::file_status Info;
    if (std::error_code Fault = sys::fs::status(File, Info))
      return {.Status = fail("cannot read '" + File + "': " + Fault.message())};
    if (!is_regular_file(Info))
      return {.Status = fail("'" + File + "' is not a regular file")};
    const FileKind Kind = kindOfFile(File);
    if (Kind == FileKind::OtherBinary)
      return {.Status = fail(
                  "'" + File +
                  "' is neither source nor a file that a CUDA build makes")};
    if (Kind == FileKind::Built && !TakesBuilt)
      return {.Status =
                  fail("'" + File +
                       "' is a built file, and this command needs the source")};
    if (Kind == FileKind::Source)
      Sources.push_back(File);
    else if (!is_contained(Built, realPath(File)))
      Built.push_back(realPath(File));
  }
  Input Result = Sources.empty() && !Built.empty() ? Input()
                 : usesDatabase()                  ? loadFromDatabase(Sources)
                                                   : loadFromFlags(Sources);
  Result.Built = std::move(Built);
  Result.Flags = Owner.NvccFlags.value_or(Words());
  return Result;
}

Input InputOptions::loadFromFlags(const Words &Sources) const {
  Input Result;
  Words Distinct;
  for (const std::string &File : Sources)
    if (!is_contained(Result.Named, realPath(File))) {
      Result.Named.push_back(realPath(File));
      Distinct.push_back(File);
    }
  auto Nvcc = NvccCommand::parse(Owner.NvccFlags.value_or(Words()));
  if (!Nvcc)
    return {.Status = fail(Nvcc.takeError())};
  // A pasted command may well name the file again, but no other.
  for (const std::string &File : Nvcc->cudaInputs())
    if (!is_contained(Result.Named, realPath(File)))
      return {.Status =
                  Owner.usageError("'" + File + "' has to stand before '--'")};
  if (Error E = planJobs(*Nvcc, Distinct).moveInto(Result.Jobs))
    Result.Status = fail(std::move(E));
  return Result;
}

Input InputOptions::loadFromDatabase(const Words &Sources) const {
  std::vector<DatabaseEntry> Entries;
  const int Status = loadDatabase(BuildDir, Entries);
  if (Entries.empty() && Status != ExitSuccess)
    return {.Status = Status};
  JobSelection Selected = selectJobs(Entries, Sources, threads());
  Input Result{std::move(Selected.Jobs), {}, std::move(Entries), Status};
  for (const std::string &File : Sources)
    Result.Named.push_back(realPath(File));
  for (const std::string &Fault : Selected.Faults)
    Result.Status = fail(Fault);
  return Result;
}

int loadDatabase(StringRef Where, std::vector<DatabaseEntry> &Entries) {
  if (Error E = readDatabase(Where).moveInto(Entries))
    return fail(std::move(E));
  int Status = ExitSuccess;
  erase_if(Entries, [&](const DatabaseEntry &Entry) {
    if (!Entry.Fault.empty())
      Status = fail(Entry.Fault);
    return !Entry.Fault.empty();
  });
  return Status;
}

} // namespace regopt
