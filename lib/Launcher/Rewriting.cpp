#include "Launcher/Rewriting.h"

#include "Support/Scratch.h"
#include "Toolchain/Installation.h"

using namespace llvm;

namespace regopt {

/// nvcc's verdict on the file as the user wrote it.
static Expected<ProcessResult> compileUntouched(const Job &J) {
  auto Scratch = ScratchDir::create();
  if (!Scratch)
    return Scratch.takeError();
  ProcessSpec Spec = J.nvccWithSettings();
  if (J.isBuiltByClang()) {
    Spec.Argv = J.Clang;
    append_range(Spec.Argv, Words{"-x", "cuda"});
  }
  for (const CodeTarget &T : J.Targets)
    Spec.Argv.push_back(J.isBuiltByClang() ? "--offload-arch=" + T.Real
                                           : "-gencode=arch=" + T.Virtual +
                                                 ",code=" + T.Virtual);
  append_range(Spec.Argv,
               Words{"-w", "-c", J.Source.File, "-o", (*Scratch)->file("k.o")});
  Spec.Environment["TMPDIR"] = (*Scratch)->path();
  Spec.KeepColour = true;
  return runProcess(Spec);
}

RewriteOptions defaultRewriteOptions() {
  return {.ResourceDir = resourceDir(), .Cache = DiskCache::ofUser()};
}

int reportRewrite(const RewriteResult &Result, ArrayRef<Job> Jobs,
                  raw_ostream &OS) {
  if (!Result.ParseFailed) {
    Result.Diags.print(OS);
    return Result.Diags.hasErrors() ? ExitFailure : ExitSuccess;
  }
  for (const Job &J : Jobs) {
    Expected<ProcessResult> Run = compileUntouched(J);
    if (!Run) {
      Result.Diags.print(OS);
      return fail(Run.takeError(), OS);
    }
    if (!Run->succeeded()) {
      OS << Run->Out << Run->Err;
      return Run->Stopped ? ExitFailure : Run->Status;
    }
  }
  Result.Diags.print(OS);
  return fail("nvcc accepts this code, but regopt cannot read a part that its "
              "directives depend on; reword the code shown above, or move the "
              "directives out of it",
              OS);
}

} // namespace regopt
