// Decides which passes to parse.
#include "Rewrite/Rewriter.h"

#include "Frontend/Parse.h"
#include "Plan/Planner.h"
#include "Rewrite/Pipeline.h"
#include "Support/Paths.h"
#include "Target/Gpu.h"
#include "clang/Frontend/CompilerInvocation.h"

using namespace llvm;

namespace regopt {

static bool holdsForAllTargets(const Facts &Parsed) {
  return !Parsed.DependsOnTarget && !restsOnCallees(Parsed);
}

/// A branch that the host pass takes, and none of the build's targets, may be
/// there for older or newer GPUs. Only one that no GPU takes is host code.
static void findIdle(const Unit &Source, const RewriteOptions &Options,
                     ArrayRef<std::shared_ptr<const Facts>> Devices,
                     Parses &Out) {
  const Facts OnHost = parseAsNvcc(Source, Source.Host, Options);
  std::vector<SourcePos> Left = OnHost.Directives;
  auto Excuse = [&](const Facts &Parsed) {
    const std::set Seen(Parsed.Directives.begin(), Parsed.Directives.end());
    erase_if(Left,
             [&](const SourcePos &Where) { return Seen.contains(Where); });
  };
  for (const std::shared_ptr<const Facts> &Parsed : Devices)
    Excuse(*Parsed);
  for (const Site &Directive :
       concat<const Site>(OnHost.Marks, OnHost.KernelSites))
    if (is_contained(Left, Directive.where()))
      Out.Idle.push_back(Directive.Text.Span);
  for (const char *Extreme : {"100", "99990"}) {
    if (Left.empty())
      return;
    Pass Other = Source.Devices.front();
    append_values(Other.Args, "-U__CUDA_ARCH__",
                  std::string("-D__CUDA_ARCH__=") + Extreme);
    Excuse(parseAsNvcc(Source, Other, Options));
  }
  for (const SourcePos &Where : Left)
    Out.Diags.error(Where, "this directive is outside device code")
        .advise("only the host pass compiles this branch of the '#if'");
}

static Parses parseUnits(ArrayRef<Unit> Units, const RewriteOptions &Options) {
  Parses All;
  for (const Unit &Source : Units) {
    if (!Options.DescribeAllKernels && !Options.WantOutlines &&
        !mayHaveDirectives(Source, Options))
      continue;
    std::vector<std::shared_ptr<const Facts>> Own;
    for (const Pass &Device : Source.Devices) {
      Own.push_back(
          !Own.empty() && holdsForAllTargets(*Own.front())
              ? Own.front()
              : std::make_shared<Facts>(parseAsNvcc(Source, Device, Options)));
      All.ByTarget[Device.Target].push_back(Own.back());
      if (!All.First)
        All.First = Own.back();
    }
    if (any_of(Own,
               [](const auto &Parsed) { return Parsed->SkippedDirective; }))
      findIdle(Source, Options, Own, All);
  }
  return All;
}

RewriteResult rewrite(ArrayRef<Unit> Units, const RewriteOptions &Options) {
  if (Units.empty())
    return {};
  RewriteJob What{Dialect::Nvcc, Units.front().Codegen};
  for (const Unit &Source : Units) {
    What.Spellings[realPath(Source.File, Source.Directory)] = Source.File;
    What.Codegen.RestrictParameters |= Source.Codegen.RestrictParameters;
    What.Codegen.Relocatable |= Source.Codegen.Relocatable;
    What.Codegen.LinkTimeOptimized |= Source.Codegen.LinkTimeOptimized;
    What.Codegen.Approximates |= Source.Codegen.Approximates;
    What.Codegen.HasSpecificTarget |= Source.Codegen.HasSpecificTarget;
    What.Codegen.Fuses &= Source.Codegen.Fuses;
    for (auto [Target, Own] : Source.Codegen.Gpus) {
      What.Codegen.Gpus[Target].Assembled.merge(Own.Assembled);
      What.Codegen.Gpus[Target].Others.merge(Own.Others);
      What.Codegen.Gpus[Target].ShipsPtx |= Own.ShipsPtx;
    }
  }
  return runPipeline(What, Options, [&](const RewriteOptions &Now) {
    return parseUnits(Units, Now);
  });
}

RewriteResult rewrite(const clang::CompilerInvocation &Invocation,
                      const CodegenOptions &Codegen,
                      const RewriteOptions &Options) {
  bool IsDevice = Invocation.getLangOpts().CUDAIsDevice;
  Arch Target =
      IsDevice
          ? parseArch(Invocation.getTargetOpts().CPU).value_or(FutureTarget)
          : FutureTarget;
  RewriteJob What{Dialect::Clang, Codegen};
  for (const clang::FrontendInputFile &Input :
       Invocation.getFrontendOpts().Inputs)
    if (Input.isFile())
      What.Spellings[realPath(Input.getFile(),
                              Invocation.getFileSystemOpts().WorkingDir)] =
          Input.getFile();
  RewriteResult Result =
      runPipeline(What, Options, [&](const RewriteOptions &Now) {
        Parses One{.First =
                       std::make_shared<Facts>(parseAsClang(Invocation, Now))};
        One.ByTarget[Target] = {One.First};
        return One;
      });
  // The device passes have given the warnings, but for those about launches.
  if (!IsDevice && !Result.Diags.hasErrors())
    for (const Diagnostic &D : std::exchange(Result.Diags, {}).distinct())
      if (StringRef(D.Message).starts_with("'launch'"))
        Result.Diags.warning(D.Where, D.Message);
  return Result;
}

} // namespace regopt
