#include "Launcher/Launcher.h"

#include "Analysis/Recording.h"
#include "Build/Build.h"
#include "Build/GrowthTrial.h"
#include "Launcher/Rewriting.h"
#include "Rewrite/Rewriter.h"
#include "Support/Scratch.h"
#include "Target/Gpu.h"
#include "Toolchain/ClangCommand.h"
#include "Toolchain/Installation.h"
#include "Toolchain/OutputGuard.h"
#include "Toolchain/Overlay.h"
#include "llvm/Support/FileSystem.h"

#include <future>
#include <malloc.h>

using namespace llvm;

namespace regopt {
namespace {

bool plainlyHasDirective(const std::string &File) {
  return mentionsDirective(expectedToOptional(readFile(File)).value_or(""));
}

/// A cap travels in the PTX, but only ptxas can tell whether a kernel spills.
void warnOfUncheckedSpills(const Job &J, ArrayRef<KernelSummary> Kernels,
                           bool StopsAtPtx, Diagnostics &Diags) {
  for (const KernelSummary &K : Kernels)
    if (K.SpillTo == Spill::None &&
        (StopsAtPtx || none_of(J.Targets, [&](const CodeTarget &T) {
           return T.IsAssembled && T.PassTarget == K.Target;
         })))
      Diags.warning(K.SpillWhere, "'spill(none)' is not checked on " +
                                      archName(K.Target) +
                                      ": this command makes no machine code");
}

class Launcher {
public:
  Launcher(CompileCommand What, raw_ostream &Out, raw_ostream &Err)
      : What(std::move(What)), Outputs(this->What.Outputs), Out(Out), Err(Err) {
  }

  int run();

private:
  Error openScratch();
  int compile();
  int compileRewritten(ArrayRef<Job> Jobs);
  Expected<ProcessResult> runRewritten(ArrayRef<Job> Jobs,
                                       const FileContents &Files,
                                       StringRef Shown = "");
  std::future<Expected<ProcessResult>> speculate();
  Expected<ProcessResult> runPlain();
  int conclude(Expected<ProcessResult> Run);
  int concludePlain(Expected<ProcessResult> Run, ArrayRef<Job> Jobs);
  Diagnostics underWarningFlags(const Diagnostics &Diags) const;

  CompileCommand What;
  OutputGuard Outputs;
  raw_ostream &Out, &Err;
  std::shared_ptr<ScratchDir> Scratch;
  std::atomic<bool> CancelSpeculation = false;
};

/// The folder also puts off interrupts until the outputs are dealt with.
Error Launcher::openScratch() {
  if (Error E = ScratchDir::create().moveInto(Scratch))
    return E;
  if (!What.IsCached && !What.RunsProgram)
    What.Plain.Environment["TMPDIR"] = Scratch->path();
  return Error::success();
}

int Launcher::run() {
  if (Error E = openScratch())
    return fail(std::move(E), Err);
  What.Plain.KeepColour = true;
  int Status = compile();
  if (Status == ExitSuccess)
    if (std::optional<std::string> File = Outputs.writtenOnFullDisk())
      Status = fail(
          "cannot write '" + displayPath(*File) + "': the disk is full", Err);
  if (Status != ExitSuccess && (!What.RunsProgram || pendingInterrupt()))
    Outputs.discard();
  return Status;
}

Expected<ProcessResult> Launcher::runPlain() {
  ProcessSpec Spec = What.Plain;
  Spec.OnErrorLine = [&](StringRef Line) { Err << Line; };
  return runProcess(Spec);
}

/// Most files have no directive, so the plain compile starts before we know.
/// Nothing that it prints is shown until we do.
std::future<Expected<ProcessResult>> Launcher::speculate() {
  if (What.IsCached || What.Plain.Foreground || !Outputs.canDiscard() ||
      any_of(What.Sources, plainlyHasDirective))
    return {};
  return std::async(std::launch::async, [this] {
    ProcessSpec Spec = What.Plain;
    Spec.Cancel = &CancelSpeculation;
    return runProcess(Spec);
  });
}

int Launcher::conclude(Expected<ProcessResult> Run) {
  if (!Run)
    return fail(Run.takeError(), Err);
  Out << Run->Out;
  if (Run->Stopped)
    return ExitFailure;
  if (Run->Signal)
    fail("'" + What.Plain.Argv.front() + "' was killed by signal " +
             Twine(Run->Signal),
         Err);
  return Run->Status;
}

int Launcher::concludePlain(Expected<ProcessResult> Run, ArrayRef<Job> Jobs) {
  if (Run && Run->Status)
    explainCaps(Jobs, Run->Err).print(Err);
  return conclude(std::move(Run));
}

int Launcher::compile() {
  if (What.Sources.empty() ||
      !all_of(What.Sources,
              [](const std::string &File) { return sys::fs::exists(File); }))
    return concludePlain(runPlain(), {});

  std::future<Expected<ProcessResult>> Speculation = speculate();
  Expected<std::vector<Job>> Jobs = What.Plan();
  const RewriteOptions Options = defaultRewriteOptions();
  if (Jobs && any_of(*Jobs, [&](const Job &J) {
        return mayHaveDirectives(J.Source, Options);
      })) {
    if (Speculation.valid()) {
      CancelSpeculation = true;
      consumeError(Speculation.get().takeError());
      Outputs.discard();
    }
    return compileRewritten(*Jobs);
  }

  const bool WasHeldBack = Speculation.valid();
  Expected<ProcessResult> Run = WasHeldBack ? Speculation.get() : runPlain();
  if (Run && WasHeldBack)
    Err << Run->Err;
  const int Status =
      concludePlain(std::move(Run), Jobs ? ArrayRef(*Jobs) : ArrayRef<Job>());
  // With no plan we cannot vouch for an object, but the compiler's own
  // complaint about its flags is the better one.
  if (!Jobs && Status == ExitSuccess)
    return fail(Jobs.takeError(), Err);
  consumeError(Jobs.takeError());
  return Status;
}

/// Shown is what an earlier run has printed already.
Expected<ProcessResult> Launcher::runRewritten(ArrayRef<Job> Jobs,
                                               const FileContents &Files,
                                               StringRef Shown) {
  // ccache and sccache leave `-D` out of some of their keys, and keep a flag
  // that they do not know. ccache cannot cache `-Xptxas -v` as two words.
  const Job &First = Jobs.front();
  const std::string Key = "REGOPT_REWRITE=0x" + digestOf(Files);
  ProcessSpec Spec = What.Plain;
  if (First.isBuiltByClang()) {
    append_range(Spec.Argv, clangOverlayFlags(First, Files));
    append_range(Spec.Argv,
                 Words{"-D" + Key, "--start-no-unused-arguments",
                       "-Xcuda-ptxas", "-v", "--end-no-unused-arguments"});
  } else {
    append_range(Spec.Argv, Words{"--define-macro=" + Key, "-Xptxas=-v"});
  }
  Spec.OnErrorLine = [&](StringRef Line) {
    if (What.ShowsPtxasInfo)
      Err << Line;
    else if (!Shown.contains(Line))
      Err << withoutPtxasInfo(Line);
  };
  return runWithOverlay(std::move(Spec), Files, Jobs, *Scratch, guardPath());
}

int Launcher::compileRewritten(ArrayRef<Job> Jobs) {
  RewriteOptions Options = defaultRewriteOptions();
  // ptxas does not say which file a kernel is from, so the check has to know of
  // namesakes.
  Options.DescribeAllKernels = Jobs.size() > 1;
  // Ctrl-C is not to wait for a long parse.
  Scratch.reset();
  if (pendingInterrupt())
    return ExitFailure;
  RewriteResult Rewritten = rewrite(unitsOf(Jobs), Options);
  // The compiler is not to run beside the memory that the parse has freed.
  malloc_trim(0);
  if (Error E = openScratch())
    return fail(std::move(E), Err);
  Rewritten.Diags = underWarningFlags(Rewritten.Diags);
  if (int Status = reportRewrite(Rewritten, Jobs, Err))
    return Status;
  if (Rewritten.Files.empty())
    return conclude(runPlain());

  // The compile's own figures mostly spare a trial, but come too late for a
  // command that runs the program.
  Growth Grown;
  if (What.RunsProgram)
    Grown = restrainGrowth(Jobs, Rewritten, Options);
  Expected<ProcessResult> Run = Grown.Diags.hasErrors()
                                    ? ProcessResult()
                                    : runRewritten(Jobs, Rewritten.Files);
  if (Run && Run->succeeded() && !What.RunsProgram && !What.OnlyPreprocesses) {
    const std::string Shown = Run->Err;
    Grown = restrainGrowth(Jobs, Rewritten, Options, Shown);
    if (!Grown.Held.empty() && !Grown.Diags.hasErrors())
      Run = runRewritten(Jobs, Rewritten.Files, Shown);
  }
  if (!Run || Run->Stopped || Run->Signal || What.OnlyPreprocesses)
    return conclude(std::move(Run));

  const std::string Log = Run->Err;
  const int Status = conclude(std::move(Run));
  Diagnostics Broken = Grown.Diags;
  Broken.append(checkCommand(Jobs, Rewritten, Log));
  if (Status == ExitSuccess)
    warnOfUncheckedSpills(Jobs.front(), Rewritten.Kernels, What.StopsAtPtx,
                          Broken);
  Broken = underWarningFlags(Broken);
  Broken.print(Err);
  if (!Broken.hasErrors() && !pendingInterrupt())
    return Status;
  Outputs.discard();
  return Status ? Status : ExitFailure;
}

Diagnostics Launcher::underWarningFlags(const Diagnostics &Diags) const {
  Diagnostics Result;
  for (Diagnostic D : Diags.distinct()) {
    if (D.Level == Severity::Warning && What.HidesWarnings)
      continue;
    if (What.WarningsAreErrors)
      D.Level = Severity::Error;
    Result.error({}, "") = D;
  }
  return Result;
}

} // namespace

int launch(Expected<CompileCommand> What, raw_ostream &Out, raw_ostream &Err) {
  return What ? Launcher(std::move(*What), Out, Err).run()
              : fail(What.takeError(), Err);
}

} // namespace regopt
