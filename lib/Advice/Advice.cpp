#include "Advice/Advice.h"

#include "Advice/FixIts.h"
#include "Advice/KernelAdvisor.h"
#include "Support/Files.h"
#include "Support/Parallel.h"

using namespace llvm;
using namespace regopt::search;

namespace regopt {

using Advisors = std::vector<std::unique_ptr<KernelAdvisor>>;

static Expected<Subject> subjectOf(const KernelReport &K, const Job &Build,
                                   const RewriteResult &Rewritten,
                                   Request Asked) {
  // The survey has outlined the first target.
  const CodeTarget *Target = targetFor(Build, K.Target);
  const KernelFile File(Target && Build.Source.Devices.size() == 1
                            ? ParsedFile{Build, *Target, Rewritten}
                            : Asked.Project.parse(Build, K.Target));
  const std::optional<size_t> Index = File.kernelOf(K.Mangled);
  if (!Index)
    return createStringError("the source of the kernel was not found");
  std::vector<Geometry> Seen;
  if (K.Ran)
    for (const SizeTime &Each : K.Ran->Sizes)
      Seen.push_back(Each.Size);
  // Unlike the search's, the survey's `--threads` is for all kernels at once.
  if (K.Bounds && Asked.Stated.Threads > K.Bounds)
    Asked.Stated.Threads.reset();
  return Asked.subject(File, *Index, Seen);
}

/// Kernels may share functions, so the advice for one could undo another's.
static void checkAsOnePatch(Advisors All, Report &Found) {
  erase_if(All, [](const auto &Each) {
    const Advice *Whole = Each ? Each->report().wholeAdvice() : nullptr;
    return !Whole || Whole->Edits.empty();
  });
  FileContents Written, Patched;
  for (const auto &Each : All)
    Written.insert(Each->sources().begin(), Each->sources().end());
  for (;;) {
    std::vector<const Advice *> Changes;
    for (const auto &Each : All)
      Changes.push_back(Each->report().wholeAdvice());
    Patched = applyAdvice(Changes, Written);
    const auto Failed = find_if(reverse(All), [&](const auto &Each) {
      return All.size() > 1 && !Each->holdsIn(Written, Patched);
    });
    if (Failed == All.rend())
      break;
    (*Failed)->withdraw("No advice: what helps this kernel does not go with "
                        "the advice for another. Follow that, and ask again.");
    All.erase(std::prev(Failed.base()));
  }
  Found.Patch = rootedDiff(Written, Patched);
}

void advise(Report &Found, ArrayRef<size_t> Chosen, ArrayRef<Job> Jobs,
            ArrayRef<RewriteResult> Rewrites, Request Asked) {
  std::vector<KernelReport *> Open;
  for (size_t Index : Chosen) {
    KernelReport &K = Found.Kernels[Index];
    K.Advised.emplace();
    if (!K.takesNoTime() && mayHaveProposals(K))
      Open.push_back(&K);
  }
  if (Open.empty())
    return;
  // A header that more files include is left alone: each costs two compiles.
  Asked.Project.MostOthers = 1;
  const unsigned Threads = Asked.Project.Jobs;
  Asked.Project.Jobs = divideCeil(Threads, Open.size());
  Advisors All(Open.size());
  forEachInParallel(Open.size(), Threads, [&](size_t I) {
    KernelReport &K = *Open[I];
    Expected<Subject> Kernel =
        subjectOf(K, Jobs[K.Compile], Rewrites[K.Compile], Asked);
    if (Kernel)
      All[I] = std::make_unique<KernelAdvisor>(
          K, std::move(*Kernel), Asked.Project.Rewriting, Asked.Project.Jobs);
    if (Error E = Kernel ? All[I]->run() : Kernel.takeError())
      K.AdviceNotes.push_back("No advice: " + toString(std::move(E)) + ".");
  });
  checkAsOnePatch(std::move(All), Found);
}

} // namespace regopt
