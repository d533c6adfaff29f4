// Asks regopt about the program's launches, and stops at the one that it wants.
#ifndef REGOPT_TOOL_REPLAY_WATCHER_H
#define REGOPT_TOOL_REPLAY_WATCHER_H

#include "Executables.h"
#include "LoadedKernel.h"
#include "Queries.h"

#include <unordered_set>

namespace regopt::replay {

/// Any thread may call any member.
class Watcher {
public:
  explicit Watcher(std::string Socket) : Socket(std::move(Socket)) {}

  /// Never returns once the program is stopped.
  void beforeCall(CUpti_CallbackId Call, const void *Arguments);
  /// The call has returned with success.
  void afterCall(CUpti_CallbackId Call, const CUpti_CallbackData &Data);
  void onModule(std::string_view Cubin);

private:
  enum class Answer { Ignore, Pass, Stop };

  /// With Asking held, and in the context of the launch.
  Answer ask(void *Handle);
  void onLaunch(const Launch &Call);
  void onGraph(const Executable &Whole, CUstream Stream);
  [[noreturn]] void stopInGraph(const Executable &Whole, size_t Index,
                                CUstream Stream, CUcontext Context);
  void onQuery(const Query &Question);

  const std::string Socket;
  Ledger History;
  Executables Graphs;
  std::atomic<bool> IsStopped = false;

  /// It guards the rest.
  std::mutex Asking;
  /// To regopt, about the last launch.
  Channel Link;
  std::set<std::string, std::less<>> IgnoredSymbols;
  /// These two go by handle, and last until code is unloaded.
  std::unordered_set<void *> Ignored;
  std::map<std::pair<void *, CUcontext>, Message> Identities;
  /// By the context that it is loaded in.
  std::map<CUcontext, CUfunction> StandIns;
};

} // namespace regopt::replay

#endif
