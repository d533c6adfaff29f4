#include "Search/FileCompiler.h"

#include "Build/BudgetCheck.h"
#include "Build/GrowthTrial.h"
#include "Rewrite/Rewriter.h"
#include "Support/Deadline.h"
#include "Toolchain/Overlay.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt::search {

FileCompiler::FileCompiler(Job Build, CodeTarget Target, CompileContext Context,
                           std::shared_ptr<SharedWork> Work)
    : J(std::move(Build)), Target(std::move(Target)),
      Context(std::move(Context)), Work(std::move(Work)),
      Caching(this->Context.Rewriting) {
  // A link may depend on any of the other files.
  if (!this->Context.IsAlone && J.Source.Codegen.Relocatable)
    Caching.Cache = {};
  RewriteOptions Ignoring = this->Context.Rewriting;
  Ignoring.IgnoreDirectives = true;
  Plain = std::make_unique<Builder>(std::vector{J}, std::move(Ignoring), 1);
}

Diagnostics FileCompiler::withheldIn(const RewriteResult &Rewritten,
                                     const Build *Made,
                                     const BuildOptions &Options) const {
  auto Directed = [&]() -> Expected<Build> {
    if (Made && Made->unlinked())
      return *Made;
    CodeTarget Separate = Target;
    Separate.IsLto = false;
    return Build::compile(J, Separate, Rewritten.Files, Options);
  };
  Growth Found;
  findGrowthOfExports(Rewritten.Exports, J, Target, Directed, *Plain, Found);
  return std::move(Found.Diags);
}

static std::vector<Pragma> pragmasBlamed(const Diagnostics &Diags,
                                         const PatchedSource &Patched,
                                         std::string &FirstWhy) {
  std::vector<Pragma> Blamed;
  auto Blame = [&](const SourcePos &At) {
    const auto Owners =
        make_range(Patched.Lines.equal_range({At.File, At.Line}));
    append_range(Blamed, make_second_range(Owners));
    return !Owners.empty();
  };
  // A pragma that draws a warning would draw it in each of the user's builds.
  for (const Diagnostic &Each : Diags.distinct()) {
    if (!Blame(Each.Where))
      for (const Note &Aside : Each.Notes)
        Blame(Aside.Where);
    if (!Blamed.empty() && FirstWhy.empty())
      FirstWhy = Each.Message;
  }
  return Blamed;
}

Expected<CompiledFile> FileCompiler::asWritten(const RewriteResult &Parsed,
                                               double TimeoutSeconds) const {
  if (Error E = firstErrorOf(Parsed.Diags))
    return E;
  Expected<CompiledFile> Built = Work->asWritten(Parsed.Files, Caching, [&] {
    return Context.Program.build(J, Target, Parsed.Files,
                                 {.TimeoutSeconds = TimeoutSeconds});
  });
  if (!Built || Parsed.Files.empty())
    return Built;
  Built->addWarnings(Parsed.Diags);
  Built->addWarnings(
      withheldIn(Parsed, nullptr, {.TimeoutSeconds = TimeoutSeconds}));
  Built->addWarnings(
      checkBudgets(J.onEachTarget(Parsed.Kernels), Built->Log, J.Source.Codegen,
                   [&](Arch) -> Expected<std::string> {
                     Expected<DeviceCode> Code =
                         compileDeviceCode(J, Target, Parsed.Files,
                                           {.LineInfo = true, .PtxOnly = true});
                     return Code ? readFile(Code->Ptx) : Code.takeError();
                   }));
  return Built;
}

/// Returns an entry of the cache.
Expected<std::string> FileCompiler::build(const PatchedSource &Patched,
                                          const CompileRequest &Request) const {
  const Deadline Watch;
  RewriteOptions Options = Context.Rewriting;
  Options.DescribeAllKernels = true;
  Options.Overrides = Patched.Files;
  Options.Overrides.insert(Context.Sources.begin(), Context.Sources.end());
  RewriteResult Rewritten = rewrite(unitFor(J, Target), Options);
  std::string Why;
  const std::vector<Pragma> Refused =
      pragmasBlamed(Rewritten.Diags, Patched, Why);
  if (Request.Refused)
    *Request.Refused = Refused;
  if (Error E = firstErrorOf(Rewritten.Diags))
    return E;
  if (!Refused.empty())
    return createStringError("a directive draws a warning: " + Why);

  const double Limit = Request.TimeoutSeconds;
  if (Limit && Watch.elapsed() >= Limit)
    return createStringError("there was no time to compile it");
  Rewritten.Files.insert(Options.Overrides.begin(), Options.Overrides.end());
  const BuildOptions How{
      .ExtraFlags = Request.Flags,
      .TimeoutSeconds = Limit ? std::max(Limit - Watch.elapsed(), 1e-3) : 0,
      .Ptx = Request.Ptx};
  Expected<Build> Made = Context.Program.build(J, Target, Rewritten.Files, How);
  if (!Made)
    return Made.takeError();
  Rewritten.Diags.append(
      Made->checkBudgets(Rewritten.Kernels, /*WithAdvice=*/false));
  Rewritten.Diags.append(withheldIn(Rewritten, &*Made, How));
  if (!Patched.Files.empty())
    if (Error E = firstErrorOf(Rewritten.Diags))
      return E;
  Expected<std::string> Ptx = Request.KeepsPtx ? Made->ownPtx() : "";
  if (!Ptx)
    return Ptx;
  return CompiledFile::entryOf(*Made, *Ptx, Rewritten.Diags, Watch.elapsed());
}

Expected<CompiledFile>
FileCompiler::compile(const PatchedSource &Patched,
                      const CompileRequest &Request) const {
  const Words Question = {digestOf(Patched.Files), join(Request.Flags, "\n"),
                          utostr(Request.KeepsPtx), Request.Ptx};
  auto Make = [&] { return build(Patched, Request); };
  Expected<std::string> Entry =
      Request.IsShared ? Work->askOnce(Question, Caching.Cache, Make)
                       : Work->ask(Question, Caching.Cache, Make);
  return Entry ? CompiledFile::read(*Entry) : Entry.takeError();
}

} // namespace regopt::search
