// Runs a program with the profile library in each of its processes.
#include "Profile/GpuLock.h"
#include "Profile/Machine.h"
#include "Profile/Merge.h"
#include "Profile/Records.h"
#include "Support/Process.h"
#include "Support/Scratch.h"
#include "Toolchain/Installation.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <future>

using namespace llvm;

namespace regopt::profile {

std::string endOfOutput(const ProcessResult &End) {
  constexpr size_t LinesShown = 10;
  const std::string Output = End.Out + End.Err;
  SmallVector<StringRef> Lines;
  StringRef(Output).split(Lines, '\n', -1, /*KeepEmpty=*/false);
  if (Lines.empty())
    return "";
  return "\nnote: its output ends with:\n  " +
         join(ArrayRef(Lines).take_back(LinesShown), "\n  ");
}

static Expected<Words> readRecords(const ScratchDir &Folder) {
  Words Texts;
  std::error_code Fault;
  for (sys::fs::directory_iterator File(Folder.path(), Fault), End;
       !Fault && File != End; File.increment(Fault))
    if (StringRef(File->path()).ends_with(RecordSuffix))
      if (Error E = readFile(File->path()).moveInto(Texts.emplace_back()))
        return E;
  if (Fault)
    return createFileError(Folder.path(), Fault);
  return Texts;
}

/// At the time limit, the processes get a moment to write what they have.
static Expected<ProcessResult> run(ProcessSpec Shell, const ScratchDir &Folder,
                                   double TimeoutSeconds) {
  constexpr std::chrono::milliseconds Grace(300);
  std::atomic<bool> Cancel = false;
  Shell.Cancel = &Cancel;
  std::future<Expected<ProcessResult>> Ending =
      std::async(std::launch::async, [&] { return runProcess(Shell); });
  if (TimeoutSeconds <= 0 || std::isinf(TimeoutSeconds) ||
      Ending.wait_for(std::chrono::duration<double>(TimeoutSeconds)) ==
          std::future_status::ready)
    return Ending.get();

  // Without the file, the last regular records serve.
  consumeError(writeFile(Folder.file(StopFile), ""));
  Ending.wait_for(Grace);
  Cancel = true;
  Expected<ProcessResult> End = Ending.get();
  if (End)
    End->Stopped = true;
  return End;
}

Expected<Profile> record(const std::string &Command, const std::string &Cupti,
                         double TimeoutSeconds) {
  std::shared_ptr<ScratchDir> Folder;
  if (Error E = ScratchDir::create().moveInto(Folder))
    return E;
  const std::string Library = installedLibrary("libRegOptProfile.so");
  const ProcessSpec Shell{.Argv = {"/bin/sh", "-c", Command},
                          .Environment = {{"CUDA_INJECTION64_PATH", Library},
                                          {FolderVariable, Folder->path()},
                                          {CuptiVariable, Cupti}}};

  GpuLock Lock;
  Lock.holdAlone();
  const auto Start = std::chrono::steady_clock::now();
  Expected<ProcessResult> End = run(Shell, *Folder, TimeoutSeconds);
  const std::chrono::duration<double> Spent =
      std::chrono::steady_clock::now() - Start;
  Lock.release();
  if (!End)
    return End.takeError();
  if (pendingInterrupt())
    return createStringError("interrupted");

  Profile Result{.Command = Command,
                 .WallSeconds = Spent.count(),
                 .WasCutShort = End->Stopped};
  const std::string Name = "'" + Command + "'";
  Expected<Words> Texts = readRecords(*Folder);
  if (Error E = Texts ? mergeRecords(*Texts, Result) : Texts.takeError())
    return createStringError("cannot profile " + Name + ": " +
                             toString(std::move(E)));
  if (End->Stopped)
    return Result;

  constexpr int NoSuchCommand = 127;
  const std::string NoGpu =
      Texts->empty() && End->Status != NoSuchCommand ? whyNoGpu() : "";
  if (End->Status) {
    Result.Failure = Name + " failed with status " + itostr(End->Status) +
                     (NoGpu.empty() ? "" : "\nnote: --run needs a GPU, and ") +
                     NoGpu + endOfOutput(*End);
    return Result;
  }
  if (!Texts->empty())
    return Result;
  if (!sys::fs::exists(Library))
    return createStringError("this regopt was built without CUPTI, which --run "
                             "needs ('" +
                             Library + "' is missing)");
  return createStringError(
      Name + " launched no kernel\nnote: " +
      (NoGpu.empty()
           ? "it did not start CUDA, or ran it under another profiler, or "
             "where this environment does not reach, as in a container"
           : "--run needs a GPU, and " + NoGpu) +
      endOfOutput(*End));
}

} // namespace regopt::profile
