#include "Report/Measure.h"

#include "Binary/Symbols.h"
#include "Build/BudgetCheck.h"
#include "Report/Build.h"
#include "Report/Disassembler.h"
#include "Report/Findings.h"
#include "Report/Listing.h"
#include "Report/Wording.h"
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

class Measurer {
public:
  Measurer(const Job &J, const CodeTarget &Target, const RewriteResult &Source,
           const MeasureOptions &Options, Measurement &Result)
      : J(J), Target(Target), Source(Source), Options(Options), Result(Result),
        Summaries(J.onEachTarget(Source.Kernels)) {}

  Error run(const FileContents *Plain) {
    Expected<Build> Shipped = Build::compile(J, Target, Source.Files, false);
    if (!Shipped)
      return explained(Shipped.takeError());
    check(Shipped->PrintedLog);
    for (auto [Made, Summary] :
         zip(Shipped->Log.Kernels,
             matchKernels(Shipped->Log.Kernels, Summaries))) {
      SummaryOf[Made.Mangled] = Summary;
      Result.Kernels.push_back(describe(Made, Summary, Shipped->Binary));
    }
    keepSelected(Result, Options.Filters);
    if (Result.Kernels.empty())
      return Error::success();
    if (!Result.Kernels.front().Built.Fit)
      Result.Notes.push_back("The limits of " + Target.Real +
                             " are not known, so neither is its occupancy.");
    if (Plain)
      if (Error E = compare(*Shipped, *Plain))
        return E;
    return addLines(*Shipped);
  }

private:
  void check(const PtxasLog &Log) {
    auto CompileToPtx = [&](Arch) -> Expected<std::string> {
      Expected<DeviceCode> Code = compileDeviceCode(
          J, Target, Source.Files, {.LineInfo = true, .PtxOnly = true});
      return Code ? readFile(Code->Ptx) : Code.takeError();
    };
    Result.Diags.append(
        checkBudgets(Summaries, Log, J.Source.Codegen, CompileToPtx));
  }

  /// Adds what the directives have to do with a failed compile.
  Error explained(Error Failure) {
    std::string Output = toString(std::move(Failure));
    if (std::optional<PtxasLog> Log =
            expectedToOptional(parsePtxasLog(Output, J.Source.Codegen));
        Log && !Log->Errors.empty())
      check(*Log);
    return createStringError(StringRef(withoutPtxasInfo(Output)).trim());
  }

  Figures figuresOf(const KernelResources &Made, unsigned Threads) const {
    Figures F{Made.Registers, Made.StackBytes, Made.SpillStoreBytes,
              Made.SpillLoadBytes, Made.SharedBytes};
    F.Launched = {Made.Registers, Threads,
                  SaturatingAdd(Made.SharedBytes, Options.DynamicSharedBytes),
                  Made.Barriers};
    if (const Gpu *G = findGpu(Made.Target))
      F.Fit = computeOccupancy(*G, F.Launched);
    return F;
  }

  KernelReport describe(const KernelResources &Made,
                        const KernelSummary *Summary,
                        const Cubin &Binary) const {
    KernelReport K{demangledName(Made.Mangled),
                   demangledSignature(Made.Mangled), Made.Mangled};
    K.UnitFile = J.realFile();
    K.Target = Made.Target;
    K.TargetName = Target.Real;
    if (!Target.IsAssembled)
      K.NotFinal = "the build ships no machine code for this target, and the "
                   "driver or the linker will make its own";
    else if (J.Source.Codegen.Relocatable)
      K.NotFinal = "under -rdc the device link raises a kernel's registers and "
                   "stack to those of the functions it calls";

    std::optional<unsigned> Threads = Binary.Functions.at(Made.Mangled).Threads;
    if (Options.Threads && (!Threads || Options.Threads <= Threads))
      Threads = Options.Threads;
    else
      K.RefusedThreads = Options.Threads;
    K.ThreadsAssumed = !Threads;
    K.Built = figuresOf(Made, Threads.value_or(AssumedThreads));
    if (Summary) {
      K.Where = lineOf(Summary->Where);
      K.Column = Summary->Where.Column;
      for (const RegionSummary &Region : Summary->Regions)
        K.Regions.push_back({Region});
    }
    return K;
  }

  Error compare(const Build &Shipped, const FileContents &Files) {
    std::optional<Build> Own;
    if (!Source.Files.empty())
      if (Error E = Build::compile(J, Target, Files, false).moveInto(Own))
        return E;
    const Build &Plain = Own ? *Own : Shipped;
    for (KernelReport &K : Result.Kernels)
      if (const KernelResources *Made = Plain.find(K.Mangled))
        K.Plain = figuresOf(*Made, K.Built.Launched.Threads);
    return Error::success();
  }

  Error addLines(Build &Shipped) {
    bool Explains = Options.Detail == Depth::Lines;
    std::vector<KernelReport *> Wanted;
    for (KernelReport &K : Result.Kernels)
      if (Explains || (Options.Detail == Depth::Regions && !K.Regions.empty()))
        Wanted.push_back(&K);
    if (Wanted.empty())
      return Error::success();
    std::string Nvdisasm = findNvdisasm(J.Tools);
    if (Nvdisasm.empty()) {
      Result.Notes.push_back(WithoutNvdisasm.str());
      if (!Explains)
        return Error::success();
    }

    // Totals always come from the build that is shipped. Lines have to come
    // from one with -lineinfo, which as a rule has the same code.
    std::optional<Build> Own;
    if (!Shipped.Binary.HasLineInfo)
      if (Error E = Build::compile(J, Target, Source.Files, true).moveInto(Own))
        return E;
    Build &Lined = Own ? *Own : Shipped;
    Words Symbols;
    for (KernelReport *K : Wanted) {
      const KernelResources *Twin = Lined.find(K->Mangled);
      if (!Twin)
        return createStringError("-lineinfo drops the kernel '" + K->Name +
                                 "'");
      Symbols.push_back(Twin->Mangled);
      K->LinesAreInexact = Shipped.Binary.Functions.at(K->Mangled).Code !=
                           Lined.Binary.Functions.at(Twin->Mangled).Code;
    }
    std::optional<SassModule> Sass = readSass(Nvdisasm, Lined, Symbols);
    if (Sass && J.isBuiltByClang())
      Result.Notes.push_back(WithoutCallers.str());

    for (auto [K, Symbol] : zip(Wanted, Symbols)) {
      std::optional<KernelProfile> Profile;
      if (Sass)
        Profile =
            withoutLibraryLines(profileKernel(*Sass, Lined.Binary, Symbol,
                                              Lined.find(Symbol)->spills()),
                                libraryFolders(), Sources);
      if (Profile)
        measureRegions(*K, *Profile);
      if (Explains)
        if (Error E = explain(*K, Shipped, Lined, Profile))
          return E;
    }
    return Error::success();
  }

  std::optional<SassModule> readSass(const std::string &Nvdisasm,
                                     const Build &Lined, const Words &Symbols) {
    if (Nvdisasm.empty())
      return std::nullopt;
    // Callees that were compiled by themselves have sections of their own.
    Expected<SassModule> Sass = disassemble(
        Nvdisasm, Lined.Binary, Lined.Log.Functions.empty() ? Symbols : Words(),
        Lined.folder());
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
                                      R.Name, Region.Cost->Live, K.Name,
                                      K.TargetName, *R.MaxRegs))
            .advise("a kernel has one register count, so only the largest "
                    "budget binds it; 'regopt explain' shows the cap in force");
    }
  }

  std::vector<const FunctionOutline *>
  outlinesOf(const KernelSummary *Summary) const {
    for (const FunctionOutline &Outline : Source.Outlines) {
      if (!Summary || !Outline.IsKernel || Outline.Mangled != Summary->Mangled)
        continue;
      std::vector<const FunctionOutline *> All = {&Outline};
      for (unsigned Index : Outline.Reaches)
        All.push_back(&Source.Outlines[Index]);
      return All;
    }
    return {};
  }

  Error explain(KernelReport &K, const Build &Shipped, Build &Lined,
                const std::optional<KernelProfile> &Profile) {
    Expected<const PtxModule &> Ptx = Lined.ptx();
    if (!Ptx)
      return Ptx.takeError();
    if (!K.Where.Line)
      if (const PtxFunction *Entry = Ptx->find(K.Mangled))
        K.Where = Entry->Definition;
    const KernelSummary *Summary = SummaryOf[K.Mangled];
    if (Profile) {
      K.PeakLive = 0;
      for (const CodeCost &Cost : make_second_range(Profile->Chains))
        K.PeakLive = std::max(*K.PeakLive, Cost.Live);
      K.Listings = listSource(K, *Profile, outlinesOf(Summary), Sources);
    }

    K.Findings = explainKernel({K, *Shipped.find(K.Mangled), J.Source.Codegen,
                                *Ptx, Summary, Profile ? &*Profile : nullptr,
                                outlinesOf(Summary)});
    return Error::success();
  }

  const Job &J;
  const CodeTarget &Target;
  const RewriteResult &Source;
  const MeasureOptions &Options;
  Measurement &Result;
  std::vector<KernelSummary> Summaries;
  std::map<std::string, const KernelSummary *> SummaryOf;
  SourceFiles Sources;
};

} // namespace

Measurement measure(const Job &J, const CodeTarget &Target,
                    const RewriteResult &Source, const FileContents *Plain,
                    const MeasureOptions &Options) {
  Measurement Result;
  if (Error E = Measurer(J, Target, Source, Options, Result).run(Plain)) {
    Result.Fault = toString(std::move(E));
    Result.Kernels.clear();
  }
  return Result;
}

} // namespace regopt
