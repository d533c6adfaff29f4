#include "Tune/Assignments.h"

#include "Binary/Symbols.h"
#include "Replay/SourceBuild.h"
#include "Support/Parallel.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;
using regopt::search::KernelFile;

namespace regopt::tune {

constexpr size_t MostKernels = 12;
constexpr double LeastShare = 0.01;

/// For each of Kernels, whether the job may make it. An object has the symbols
/// of its kernels in plain text; without one, only a parse can tell.
static std::vector<std::optional<bool>>
searchObjects(const Job &Build, ArrayRef<HotKernel> Kernels) {
  std::vector<std::optional<bool>> Found(Kernels.size());
  for (const std::string &File : Build.Objects)
    if (auto Object = MemoryBuffer::getFile(File, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false);
        Object && !StringRef(File).ends_with("fatbin"))
      for (auto [Kernel, Has] : zip(Kernels, Found))
        Has = Has.value_or(false) ||
              (*Object)->getBuffer().contains(Kernel.Symbol);
  return Found;
}

/// Tells namesakes apart, at the cost of a compile.
static bool hasRegisters(const KernelFile &File, const HotKernel &Kernel) {
  const std::optional<replay::SourceBuild> Built = expectedToOptional(
      replay::SourceBuild::compile(File.Build, File.Target, File.Parsed.Files));
  return Built && Built->registersOf(Kernel.Symbol) == Kernel.Registers;
}

static Assignment assign(const HotKernel &Kernel, const KernelFile &File,
                         size_t Index) {
  Assignment Result{File.Names[Index].Label, Kernel, File};
  Result.File->Named = {Index};
  return Result;
}

static Assignment chooseHome(const HotKernel &Kernel, ArrayRef<HotKernel> All,
                             ArrayRef<const KernelFile *> Files) {
  struct Home {
    const KernelFile *File;
    size_t Index;
  };
  std::vector<Home> Homes;
  std::string WhyNot = NoSource.str();
  for (const KernelFile *File : Files)
    if (Error E = firstErrorOf(*File))
      WhyNot = "'" + displayPath(File->Build.realFile()) +
               "' may have it, and cannot be read: " + toString(std::move(E));
    else if (const std::optional<size_t> Index = File->kernelOf(Kernel.Symbol))
      Homes.push_back({File, *Index});
  if (Homes.empty())
    return {labelOf(Kernel.Symbol), Kernel, std::nullopt, WhyNot};

  const bool HasNamesakes = any_of(Homes, [&](const Home &Each) {
    return Each.File->Names[Each.Index].Where !=
           Homes[0].File->Names[Homes[0].Index].Where;
  });
  // Of copies that compile alike, the program most likely runs the one beside
  // its other hot kernels.
  const Home &Best =
      *std::ranges::max_element(Homes, {}, [&](const Home &Each) {
        const auto &[File, Index] = Each;
        return std::tuple(
            demangledSignature(File->Parsed.Kernels[Index].Mangled) ==
                demangledSignature(Kernel.Symbol),
            HasNamesakes && hasRegisters(*File, Kernel),
            count_if(All, [&](const HotKernel &Other) {
              return File->kernelOf(Other.Symbol).has_value();
            }));
      });
  return assign(Kernel, *Best.File, Best.Index);
}

std::vector<Assignment> assignHotKernels(ArrayRef<HotKernel> Ranked,
                                         ArrayRef<Job> Jobs, Arch Card,
                                         const search::ProjectInput &Project) {
  Ranked = Ranked.take_while(
      [](const HotKernel &Each) { return Each.Share >= LeastShare; });
  std::vector<std::vector<std::optional<bool>>> InObjects(Jobs.size());
  forEachInParallel(Jobs.size(), Project.Jobs, [&](size_t J) {
    InObjects[J] = searchObjects(Jobs[J], Ranked);
  });
  auto MayHave = [&](size_t J, size_t K) {
    return InObjects[J][K].value_or(
        none_of(InObjects, [&](const auto &Each) { return Each[K] == true; }));
  };

  std::vector<std::optional<KernelFile>> Files(Jobs.size());
  forEachInParallel(Jobs.size(), Project.Jobs, [&](size_t J) {
    if (any_of(seq(Ranked.size()), [&](size_t K) { return MayHave(J, K); }))
      Files[J].emplace(Project.parse(Jobs[J], Card));
  });

  std::vector<Assignment> All;
  size_t Found = 0;
  for (size_t K = 0; K < Ranked.size() && Found < MostKernels; ++K) {
    std::vector<const KernelFile *> Likely;
    for (auto [J, File] : enumerate(Files))
      if (File && MayHave(J, K))
        Likely.push_back(&*File);
    All.push_back(chooseHome(Ranked[K], Ranked, Likely));
    Found += All.back().File.has_value();
  }
  return All;
}

std::optional<Assignment> assignNamedKernel(ArrayRef<HotKernel> Ranked,
                                            const KernelFile &File) {
  std::vector<std::pair<const HotKernel *, size_t>> Launched;
  for (const HotKernel &Each : Ranked)
    if (const std::optional<size_t> Index = File.kernelOf(Each.Symbol);
        Index && is_contained(File.Named, *Index))
      Launched.emplace_back(&Each, *Index);
  if (Launched.empty())
    return std::nullopt;
  // Another file's namesake or instantiation may take more time than ours.
  auto Own = Launched.size() == 1 ? Launched.end()
                                  : find_if(Launched, [&](const auto &Each) {
                                      return hasRegisters(File, *Each.first);
                                    });
  const auto &[Kernel, Index] = Own == Launched.end() ? Launched[0] : *Own;
  return assign(*Kernel, File, Index);
}

} // namespace regopt::tune
