#include "Report/Report.h"

#include "Report/Names.h"
#include "Report/Wording.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt {

std::string UnrewrittenObject::inWords() const {
  return formatv("'{}' was built without regopt, so the directives of '{}' "
                 "have no effect in it",
                 displayPath(Object), displayPath(Source));
}

std::string Advice::directives() const {
  std::vector<StringRef> Lines;
  for (const SourceEdit &Each : Edits)
    for (StringRef Line : split(Each.Text, '\n'))
      if (Line.ltrim().starts_with("#pragma"))
        Lines.push_back(Line.trim());
  return join(Lines, "\n");
}

bool KernelReport::takesNoTime() const {
  constexpr double LeastShare = 0.01;
  return Ran && Ran->Share < LeastShare;
}

bool KernelReport::hasNothingToGain() const {
  const Gpu *G = findGpu(Target);
  return G && Built.Fit && !cannotLaunch() && !wholeAdvice() &&
         !nextOccupancyStep(*G, Built.Launched) &&
         all_of(Findings, [](const Finding &F) {
           return !F.IsProblem &&
                  is_contained({"peak", "occupancy", "cap"}, StringRef(F.Kind));
         });
}

const Advice *KernelReport::wholeAdvice() const {
  return Together                       ? &*Together
         : Advised && !Advised->empty() ? &Advised->front()
                                        : nullptr;
}

std::vector<size_t> kernelsToExplain(const Report &R, bool IsNamed) {
  std::vector<size_t> Indices;
  for (auto [Index, K] : enumerate(R.Kernels))
    if (K.isInInput() && (IsNamed || !K.takesNoTime()))
      Indices.push_back(Index);
  return Indices;
}

void sortWorstFirst(std::vector<KernelReport> &Kernels) {
  auto Badness = [](const Figures &F) {
    return std::tuple(F.cannotLaunch(), F.spillBytes(), F.StackBytes,
                      F.Fit ? -F.Fit->fraction() : 0, F.Registers);
  };
  sort(Kernels, [&](const KernelReport &A, const KernelReport &B) {
    if (A.Ran && B.Ran && A.Ran->Milliseconds != B.Ran->Milliseconds)
      return A.Ran->Milliseconds > B.Ran->Milliseconds;
    if (Badness(A.Built) != Badness(B.Built))
      return Badness(A.Built) > Badness(B.Built);
    return std::tie(A.Signature, A.Target, A.UnitFile) <
           std::tie(B.Signature, B.Target, B.UnitFile);
  });
}

std::vector<KernelName> namesOf(ArrayRef<KernelReport> Kernels) {
  std::vector<KernelName> Names;
  for (const KernelReport &K : Kernels)
    Names.push_back(K.Called);
  return Names;
}

std::vector<std::string> displayNames(const Report &R) {
  std::map<StringRef, std::set<StringRef>> Overloads;
  for (const KernelReport &K : R.Kernels)
    Overloads[K.Name].insert(K.Signature);
  std::vector<std::string> Names;
  for (const KernelReport &K : R.Kernels)
    Names.push_back(!K.Called.hasBody() && Overloads[K.Name].size() > 1
                        ? K.Signature
                        : K.label());
  return Names;
}

std::string summaryOf(const Report &R) {
  // A kernel has a row for each target, or else for each build that ran.
  using Identity = std::tuple<StringRef, StringRef, const Timing *>;
  std::set<Identity> All, Spilling, WithStack, Failing, Foreign;
  std::set<StringRef> Targets;
  for (const KernelReport &K : R.Kernels) {
    Identity Kernel(K.UnitFile, K.Signature, K.Ran ? &*K.Ran : nullptr);
    All.insert(Kernel);
    Targets.insert(K.TargetName);
    if (K.Built.spillBytes())
      Spilling.insert(Kernel);
    if (K.Built.StackBytes)
      WithStack.insert(Kernel);
    if (K.cannotLaunch())
      Failing.insert(Kernel);
    if (!K.isInInput())
      Foreign.insert(Kernel);
  }
  if (All.empty())
    return "No kernels; a template counts only where it is instantiated";
  std::string Text = counted(All.size(), "kernel");
  if (!R.Runs.empty())
    Text += " ran";
  else if (Targets.size() > 1)
    Text += " on " + counted(Targets.size(), "target");
  if (Foreign.size() == All.size())
    return Text + ", with no source here";
  Text += formatv(": {} with spills, {} with local memory", Spilling.size(),
                  WithStack.size());
  if (!Foreign.empty())
    Text += formatv(", {} with no source here", Foreign.size());
  if (!Failing.empty())
    Text += formatv(", {} that cannot launch", Failing.size());
  return Text;
}

/// "'a', 'b', 'c' and 5 more".
static std::string someOf(const std::set<std::string> &Names) {
  constexpr size_t MostNames = 3, NameWidth = 60;
  const std::vector<std::string> Short =
      shortenNames(to_vector(Names), NameWidth);
  std::string Text =
      "'" + join(ArrayRef(Short).take_front(MostNames), "', '") + "'";
  if (Names.size() > MostNames)
    Text += formatv(" and {} more", Names.size() - MostNames);
  return Text;
}

static void addNotesOnRuns(ArrayRef<KernelReport> Kernels,
                           std::vector<std::string> &Notes) {
  constexpr size_t MostInDetail = 3;
  std::vector<const KernelReport *> Differing;
  for (const KernelReport &K : Kernels) {
    if (K.ranOtherCode())
      Differing.push_back(&K);
    if (K.Ran && !K.Ran->Rivals.empty())
      Notes.push_back(formatv(
          "The launches of {} at {} cannot be told from those of its namesake "
          "at {}, which has the same symbol and figures; they all count here.",
          someOf({K.label()}), placeOf(K), join(K.Ran->Rivals, " and at ")));
  }
  if (Differing.empty())
    return;
  std::vector<std::string> Parts;
  for (const KernelReport *K : ArrayRef(Differing).take_front(MostInDetail))
    Parts.push_back(formatv("{} has {} and not {}", someOf({K->label()}),
                            counted(K->Ran->Registers, "register"),
                            K->Built.Registers));
  if (Differing.size() > MostInDetail)
    Parts.push_back(formatv("and {} more", Differing.size() - MostInDetail));
  Notes.push_back(
      "! The program runs other code than this input gives: in it, " +
      join(Parts, ", ") +
      ". Give the flags of its build, rebuild it if the source has "
      "changed, and build through regopt if there are directives.");
}

std::vector<std::string> notesOnKernels(ArrayRef<KernelReport> Kernels) {
  std::map<unsigned, std::set<std::string>> ByRefusedSize;
  std::set<std::string> Inexact;
  for (const KernelReport &K : Kernels) {
    if (K.RefusedThreads)
      ByRefusedSize[*K.RefusedThreads].insert(K.label());
    if (K.LinesAreInexact)
      Inexact.insert(K.label());
  }
  std::vector<std::string> Notes;
  for (const auto &[Threads, Refusing] : ByRefusedSize)
    Notes.push_back(
        formatv("A launch with {} threads will fail for {}: launch "
                "bounds allow fewer, and the figures are for those.",
                Threads, someOf(Refusing)));
  if (!Inexact.empty())
    Notes.push_back(formatv("-lineinfo changes the code of {}, so the figures "
                            "for regions and lines are close but not exact.",
                            someOf(Inexact)));
  addNotesOnRuns(Kernels, Notes);
  return Notes;
}

std::vector<std::string> footnotesOf(const Report &R) {
  std::vector<std::string> Notes = R.Notes;
  if (any_of(R.Kernels, [](const KernelReport &K) { return K.ThreadsAssumed; }))
    Notes.push_back(
        formatv("~ The source fixes no block size, so {} threads are "
                "assumed; --threads gives the real size.",
                AssumedThreads));
  for (const KernelReport &K : R.Kernels)
    if (std::string Note = "* Not final: " + K.NotFinal + ".";
        !K.NotFinal.empty() && !is_contained(Notes, Note))
      Notes.push_back(Note);
  return Notes;
}

} // namespace regopt
