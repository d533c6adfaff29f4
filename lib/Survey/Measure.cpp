#include "Survey/Measure.h"

#include "Binary/Disassembler.h"
#include "Binary/KernelFilter.h"
#include "Binary/Symbols.h"
#include "Explain/Findings.h"
#include "Explain/Listing.h"
#include "Report/Wording.h"
#include "Survey/Objects.h"
#include "Survey/Timings.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace regopt {
namespace {

constexpr StringLiteral WithoutNvdisasm =
    "nvdisasm was not found, so there are no figures for regions and lines. It "
    "is in the CUDA toolkit and in conda-forge's cuda-nvdisasm; put it on PATH "
    "or name it in REGOPT_NVDISASM.";

constexpr StringLiteral WithoutCallers =
    "Clang does not record where code was inlined, so that code counts for its "
    "own lines and not for the line or region that calls it.";

Figures figuresOf(const KernelResources &Made, unsigned Threads,
                  unsigned DynamicSharedBytes) {
  Figures F{Made.Registers, Made.StackBytes, Made.SpillStoreBytes,
            Made.SpillLoadBytes, Made.SharedBytes};
  F.Launched = {Made.Registers, Threads,
                SaturatingAdd(Made.SharedBytes, DynamicSharedBytes),
                Made.Barriers};
  if (const Gpu *G = findGpu(Made.Target))
    F.Fit = computeOccupancy(*G, F.Launched);
  return F;
}

class FileSurvey {
public:
  FileSurvey(const Job &J, const CodeTarget &Target,
             const RewriteResult &Source, Builds &From,
             const MeasureOptions &Options, Measurement &Result)
      : J(J), Target(Target), Source(Source), From(From), Options(Options),
        Result(Result), Summaries(J.onEachTarget(Source.Kernels)) {
    for (const FunctionOutline &Outline : Source.Outlines)
      if (Outline.IsKernel)
        OutlineOf.try_emplace(Outline.Mangled, &Outline);
  }

  Error run() {
    Expected<Build> Shipped = From.Shipped.build(J, Target, selection());
    if (!Shipped) {
      const std::string Output = toString(Shipped.takeError());
      Result.Diags = From.Shipped.explainFailure(J, Target, Source, Output);
      return createStringError(StringRef(withoutPtxasInfo(Output)).trim());
    }
    Result.Diags = Shipped->checkBudgets(Source.Kernels);
    findGrowthOfExports(
        Source.Exports, J, Target,
        [&] { return From.Shipped.unlinked(J, Target); }, From.Plain,
        Result.Grown);
    Result.Grown.findInKernels(
        Summaries, Shipped->figures(), Target.PassTarget,
        [&] { return From.Plain.figures(J, Target, selection()); });
    if (Options.ChecksObjects && Options.Filters.empty() &&
        !Source.Files.empty())
      findUnrewrittenObjects(J, Target, Source.Files, *Shipped, From.Plain,
                             Result);
    describe(*Shipped);
    // A kernel that the filters leave out must still take its own launches.
    if (Options.Runs)
      keepLaunched();
    else
      Result.keepSelected(Options.Filters);
    if (Result.Kernels.empty())
      return Error::success();
    if (!Result.Kernels.front().Built.Fit)
      Result.Notes.push_back("The limits of " + Target.Real +
                             " are not known, so neither is its occupancy.");
    if (Options.Compare)
      if (Error E = compare(*Shipped))
        return E;
    return addLines(*Shipped);
  }

private:
  BuildOptions selection(bool LineInfo = false) const {
    const bool MeasuresRegions =
        Options.Detail == Depth::Regions && Options.Filters.empty() &&
        any_of(Summaries,
               [](const KernelSummary &K) { return !K.Regions.empty(); });
    BuildOptions Chosen{.LineInfo = LineInfo,
                        .Kernels = Summaries,
                        .LinesFollow =
                            Options.Detail == Depth::Lines || MeasuresRegions};
    if (Options.Runs)
      Chosen.Admits = std::bind_front(&Timings::mayHaveRun, Options.Runs);
    else
      Chosen.Filters = Options.Filters;
    return Chosen;
  }

  void keepLaunched() {
    Result.Skipped.clear();
    for (KernelReport &K : Result.Kernels)
      Options.Runs->guess(K, Result.Object);
    erase_if(Result.Kernels, [](const KernelReport &K) { return !K.Ran; });
  }

  void describe(const Build &Shipped) {
    std::vector<KernelResources> All = Shipped.figures();
    const size_t Assembled = All.size();
    for (const std::string &Symbol : Shipped.skipped())
      All.push_back({Symbol, Target.Target});
    const std::string File = J.realFile();
    for (auto [Index, Made, Summary, Name] : enumerate(
             All, matchKernels(All, Summaries), nameKernels(All, Summaries))) {
      if (Index >= Assembled) {
        Result.Skipped.push_back(Name.Label);
        continue;
      }
      SummaryOf[Made.Mangled] = Summary;
      KernelReport &K = Result.Kernels.emplace_back(describeKernel(
          Made, Name, Shipped.image(), Summary, Options.Launches));
      K.UnitFile = File;
      K.TargetName = Target.Real;
      K.NotFinal = Shipped.whyNotFinal();
    }
  }

  Error compare(const Build &Shipped) {
    // A callee in another file may have directives.
    Expected<Build> Plain =
        Source.Files.empty() && !J.Source.Codegen.Relocatable
            ? Shipped
            : From.Plain.build(J, Target, selection());
    if (!Plain) {
      const std::string Output = toString(Plain.takeError());
      if (!StringRef(Output).contains("with max regcount"))
        return createStringError(Output);
      Result.Notes.push_back(displayPath(J.realFile()) +
                             " does not build without its directives.");
      return Error::success();
    }
    for (KernelReport &K : Result.Kernels)
      if (const KernelResources *Made = Plain->find(K.Mangled))
        K.Plain = figuresOf(*Made, K.Built.Launched.Threads,
                            K.Built.Launched.SharedBytes - K.Built.SharedBytes);
    return Error::success();
  }

  Error addLines(const Build &Shipped) {
    bool Explains = Options.Detail == Depth::Lines;
    std::vector<KernelReport *> Wanted;
    for (auto [K, IsSelected] :
         zip(Result.Kernels,
             selectKernels(Options.Filters, namesOf(Result.Kernels))))
      if (IsSelected && (Explains || (Options.Detail == Depth::Regions &&
                                      !K.Regions.empty())))
        Wanted.push_back(&K);
    if (Wanted.empty())
      return Error::success();
    std::string Nvdisasm = findNvdisasm(J.Tools.BinDir);
    if (Nvdisasm.empty()) {
      Result.Notes.push_back(WithoutNvdisasm.str());
      if (!Explains)
        return Error::success();
    }

    // Totals always come from the build that is shipped. Lines have to come
    // from one with -lineinfo, which as a rule has the same code.
    std::optional<Build> Own;
    const Cubin &Binary = Shipped.image().Binary;
    if (!Binary.HasLineInfo) {
      Expected<Build> Again =
          Shipped.hasLinedPtx()
              ? Shipped.withLines()
              : From.Shipped.build(J, Target, selection(/*LineInfo=*/true));
      if (Error E = std::move(Again).moveInto(Own))
        return E;
    }
    const Build &Lined = Own ? *Own : Shipped;
    std::optional<PtxModule> Ptx;
    std::optional<Build> Bare;
    if (Explains) {
      Expected<std::string> Text = Lined.ptx();
      if (!Text)
        return Text.takeError();
      Ptx.emplace(*Text);
      Bare = withoutRuntime(Lined, *Text, *Ptx, Wanted);
    }
    Words Symbols;
    for (KernelReport *K : Wanted) {
      const KernelResources *Twin = Lined.find(K->Mangled);
      if (!Twin)
        return createStringError("-lineinfo drops the kernel '" + K->label() +
                                 "'");
      Symbols.push_back(Twin->Mangled);
      K->LinesAreInexact =
          Binary.Functions.at(K->Mangled).Code !=
          Lined.image().Binary.Functions.at(Twin->Mangled).Code;
    }
    std::optional<SassModule> Sass = readSass(Nvdisasm, Lined, Symbols);
    if (Sass && J.isBuiltByClang())
      Result.Notes.push_back(WithoutCallers.str());

    const Words Folders = libraryFolders();
    for (auto [K, Symbol] : zip(Wanted, Symbols)) {
      const LibraryFiles Library(Folders, outlinesOf(SummaryOf[K->Mangled]));
      std::optional<KernelProfile> Profile;
      if (Sass)
        Profile = withoutLibraryLines(
            profileKernel(*Sass, Lined.image().Binary, Symbol,
                          Lined.find(Symbol)->spills()),
            *K, Library, Sources);
      if (Profile)
        measureRegions(*K, *Profile);
      if (Explains)
        explain(*K, Shipped, *Ptx, Library, Profile,
                Bare ? Bare->find(Symbol) : nullptr);
    }
    return Error::success();
  }

  /// The kernels with no `printf` and the like, if one of them has any.
  std::optional<Build> withoutRuntime(const Build &Lined, StringRef Text,
                                      const PtxModule &Ptx,
                                      ArrayRef<KernelReport *> Wanted) const {
    auto CallsRuntime = [&](const KernelReport *K) {
      return any_of(Ptx.reachedFrom(K->Mangled), [](StringRef Callee) {
        return !runtimeFunctionOf(Callee).empty();
      });
    };
    if (J.isBuiltByClang() || J.Source.Codegen.Relocatable ||
        J.Source.Codegen.DeviceDebug || none_of(Wanted, CallsRuntime))
      return std::nullopt;
    return expectedToOptional(Lined.withPtx(withoutRuntimeCalls(Text)));
  }

  std::optional<SassModule> readSass(const std::string &Nvdisasm,
                                     const Build &Lined, const Words &Symbols) {
    if (Nvdisasm.empty())
      return std::nullopt;
    const Cubin &Binary = Lined.image().Binary;
    // Callees that were compiled by themselves have sections of their own.
    std::set<std::string> Sections(Symbols.begin(), Symbols.end());
    for (const std::string &Symbol : Symbols)
      for (const FunctionResources &Callee : Lined.find(Symbol)->Callees)
        Sections.insert(Callee.Mangled);
    Expected<SassModule> Sass =
        disassemble(Nvdisasm, Binary, to_vector(Sections));
    std::string Fault = Sass ? "" : toString(Sass.takeError());
    for (const std::string &Symbol : Symbols)
      if (Fault.empty() && !Sass->count(Symbol))
        Fault = "nvdisasm printed no code for '" + Symbol + "'";
    if (Fault.empty())
      return std::move(*Sass);
    Result.Diags.error({}, "no figures for the regions and lines of '" +
                               displayPath(J.realFile()) + "': " + Fault);
    return std::nullopt;
  }

  Words libraryFolders() const {
    Words Folders = {"/usr/include", "/usr/lib"};
    if (!J.Tools.IncludeDir.empty())
      Folders.push_back(resolvedPath(J.Tools.IncludeDir));
    const Words &Args = J.Source.Devices.front().Args;
    for (auto [Flag, Folder] : zip(Args, drop_begin(Args)))
      if (Flag == "-isystem")
        Folders.push_back(realPath(Folder, J.Source.Directory));
    return Folders;
  }

  void measureRegions(KernelReport &K, const KernelProfile &Profile) {
    for (RegionReport &Region : K.Regions) {
      const RegionSummary &R = Region.Source;
      if (Sources.isRenumbered(lineOf(R.End))) {
        Result.Notes.push_back("A '#line' renumbers " +
                               displayPath(R.End.File) +
                               ", so the regions after it are not measured.");
        continue;
      }
      Region.Cost = Profile.between(R.Begin, R.End).value_or(CodeCost());
      if (Region.isOverBudget())
        Result.Diags
            .warning(R.Begin, formatv("region '{}' has {} live registers in "
                                      "'{}' on {}, over its maxregs({})",
                                      R.Name, Region.Cost->Live, K.label(),
                                      K.TargetName, *R.MaxRegs))
            .advise("a kernel has one register count, so only the largest "
                    "budget binds it; 'regopt explain' shows the cap in force");
    }
  }

  std::vector<const FunctionOutline *>
  outlinesOf(const KernelSummary *Summary) const {
    const FunctionOutline *Own =
        Summary ? OutlineOf.lookup(Summary->Mangled) : nullptr;
    if (!Own)
      return {};
    std::vector<const FunctionOutline *> All = {Own};
    for (unsigned Index : Own->Reaches)
      All.push_back(&Source.Outlines[Index]);
    return All;
  }

  void explain(KernelReport &K, const Build &Shipped, const PtxModule &Ptx,
               const LibraryFiles &Library,
               const std::optional<KernelProfile> &Profile,
               const KernelResources *Bare) {
    if (!K.Where.Line)
      if (const PtxFunction *Entry = Ptx.find(K.Mangled))
        K.Where = Entry->Definition;
    const KernelSummary *Summary = SummaryOf[K.Mangled];
    const std::vector<const FunctionOutline *> Outlines = outlinesOf(Summary);
    if (Profile) {
      K.PeakLive = 0;
      for (const CodeCost &Cost : make_second_range(Profile->Chains))
        K.PeakLive = std::max(*K.PeakLive, Cost.Live);
      K.Listings = listSource(K, *Profile, Outlines, Sources);
    }
    K.Findings = explainKernel(
        {K, *Shipped.find(K.Mangled), J.Source.Codegen, Ptx, Library, Summary,
         Profile ? &*Profile : nullptr, Outlines,
         Bare ? std::optional(Bare->Registers) : std::nullopt});
  }

  const Job &J;
  const CodeTarget &Target;
  const RewriteResult &Source;
  Builds &From;
  const MeasureOptions &Options;
  Measurement &Result;
  std::vector<KernelSummary> Summaries;
  std::map<std::string, const KernelSummary *> SummaryOf;
  StringMap<const FunctionOutline *> OutlineOf;
  SourceFiles Sources;
};

} // namespace

void Measurement::keepSelected(ArrayRef<std::string> Filters) {
  const std::vector<KernelName> Names = namesOf(Kernels);
  std::vector<KernelReport> Kept;
  for (auto [K, IsSelected] : zip(Kernels, selectKernels(Filters, Names)))
    if (IsSelected)
      Kept.push_back(std::move(K));
    else
      Skipped.push_back(K.label());
  Kernels = std::move(Kept);
}

KernelReport describeKernel(const KernelResources &Made, const KernelName &Name,
                            const Image &Code, const KernelSummary *Summary,
                            const LaunchLimits &Given) {
  KernelReport K{Name.Name, demangledSignature(Made.Mangled), Made.Mangled,
                 Name};
  K.Target = Made.Target;
  K.TargetName = Made.TargetName;
  K.Bounds = Code.Binary.Functions.at(Made.Mangled).Threads;
  const LaunchLimits Seen = Summary ? Summary->Launches : LaunchLimits();
  for (const std::optional<unsigned> &Threads : {Given.Threads, Seen.Threads}) {
    if (!Threads || !*Threads || K.LaunchedThreads)
      continue;
    const bool Fits = *Threads <= K.Bounds.value_or(*Threads);
    K.LaunchedThreads = Fits ? Threads : std::nullopt;
    K.RefusedThreads = Fits ? std::nullopt : Threads;
  }
  K.ThreadsAssumed = !K.LaunchedThreads && !K.Bounds;
  K.Built = figuresOf(
      Made, K.LaunchedThreads.value_or(K.Bounds.value_or(AssumedThreads)),
      Given.DynamicSharedBytes.value_or(Seen.DynamicSharedBytes.value_or(0)));
  if (Summary) {
    K.Where = lineOf(Name.Where);
    K.Column = Name.Where.Column;
    for (const RegionSummary &Region : Summary->Regions)
      K.Regions.push_back({Region});
  }
  return K;
}

Measurement measure(const Job &J, const CodeTarget &Target,
                    const RewriteResult &Source, Builds &From,
                    const MeasureOptions &Options, const ObjectFacts &Object) {
  Measurement Result{.Object = Object};
  if (Error E = FileSurvey(J, Target, Source, From, Options, Result).run()) {
    Result.Fault = toString(std::move(E));
    Result.Kernels.clear();
  }
  return Result;
}

} // namespace regopt
