#include "RunOptions.h"

#include "Profile/Machine.h"
#include "Support/Interrupt.h"
#include "Support/Progress.h"

using namespace llvm;

namespace regopt {

RunOptions::RunOptions(Command &Owner)
    : Owner(Owner),
      Programs("run", cl::sub(Owner), cl::value_desc("'COMMAND'"),
               cl::desc("Run this shell command, and rank the kernels by their "
                        "time on the GPU. May be repeated")),
      TimeLimit("time-limit", cl::sub(Owner), cl::value_desc("SECONDS"),
                cl::desc("Stop each --run after this long, and show what it "
                         "has done")) {}

bool RunOptions::check() const {
  StringRef Fault;
  if (any_of(Programs, [](StringRef Text) { return Text.trim().empty(); }))
    Fault = "'--run' needs a command";
  else if (TimeLimit.getNumOccurrences() && Programs.empty())
    Fault = "'--time-limit' is for '--run'";
  else if (TimeLimit.getNumOccurrences() && !(TimeLimit > 0))
    Fault = "'--time-limit' has to be more than 0";
  if (!Fault.empty())
    Owner.usageError(Fault);
  return Fault.empty();
}

/// With no source, that of the nvcc at hand. A program may also bring its own.
static std::string cuptiFor(ArrayRef<Job> Jobs) {
  if (!Jobs.empty())
    return findCupti(Jobs.front().Tools.BinDir);
  std::optional<std::vector<Job>> Plans;
  if (const auto Nvcc = expectedToOptional(NvccCommand::parse({})))
    Plans = expectedToOptional(planJobs(*Nvcc, {"any.cu"}));
  return findCupti(Plans ? Plans->front().Tools.BinDir : "/usr/local/cuda/bin");
}

std::vector<profile::Profile> RunOptions::record(ArrayRef<Job> Jobs,
                                                 int &Status) const {
  const std::string Cupti = cuptiFor(Jobs);
  std::vector<profile::Profile> Profiles;
  bool HasKernels = false;
  for (const std::string &Program : Programs) {
    const Deadline Clock;
    std::optional<Progress> Shown;
    if (errs().is_displayed())
      Shown.emplace(Clock).step("running " + Program);
    Expected<profile::Profile> Run = profile::record(Program, Cupti, TimeLimit);
    Shown.reset();
    if (!Run) {
      Status = fail(Run.takeError());
      if (pendingInterrupt())
        return {};
      continue;
    }
    if (!Run->Failure.empty()) {
      Status = fail(Run->Failure);
    } else if (Run->Kernels.empty()) {
      std::string Text = "'" + Program + "' launched no kernel" +
                         (Run->WasCutShort ? " that ended in time" : "");
      for (const std::string &Gap : Run->Gaps)
        Text += "\nnote: " + Gap;
      Status = fail(Text);
    }
    HasKernels |= !Run->Kernels.empty();
    Profiles.push_back(std::move(*Run));
  }
  if (!HasKernels)
    Profiles.clear();
  return Profiles;
}

} // namespace regopt
