#include "Toolchain/Flags.h"

using namespace llvm;

namespace regopt {
namespace {

using enum FlagForm;
using enum FlagRole;

constexpr Flag Table[] = {
    {"cuda", "cuda", Switch, Phase},
    {"cubin", "cubin", Switch, Phase},
    {"fatbin", "fatbin", Switch, Phase},
    {"ptx", "ptx", Switch, Phase},
    {"optix-ir", "optix-ir", Switch, Phase},
    {"ltoir", "ltoir", Switch, Phase},
    {"preprocess", "E", Switch, Phase},
    {"generate-dependencies", "M", Switch, Phase},
    {"generate-nonsystem-dependencies", "MM", Switch, Phase},
    {"compile", "c", Switch, Phase},
    {"device-c", "dc", Switch, Phase},
    {"device-w", "dw", Switch, Phase},
    {"device-link", "dlink", Switch, Phase},
    {"link", "link", Switch, Phase},
    {"lib", "lib", Switch, Phase},
    {"run", "run", Switch, Phase},
    {"relocatable-link", "r", Switch, Phase},

    {"generate-dependencies-with-compile", "MD", Switch, Product},
    {"generate-nonsystem-dependencies-with-compile", "MMD", Switch, Product},
    {"dependency-output", "MF", Value, Product},
    {"generate-dependency-targets", "MP", Switch, Product},
    {"output-file", "o", Value, Product},
    {"objdir-as-tempdir", "objtemp", Switch, Product},
    {"output-directory", "odir", Value, Product},
    {"verbose", "v", Switch, Product},
    {"fdevice-syntax-only", "fdevice-syntax-only", Switch, Product},
    {"fdevice-time-trace", "fdevice-time-trace", Value, Product},
    {"keep", "keep", Switch, Product},
    {"keep-dir", "keep-dir", Value, Product},
    {"save-temps", "save-temps", Switch, Product},
    {"time", "time", Value, Product},
    {"run-args", "run-args", Value, Product},
    {"dependency-target-name", "MT", Value, Product},
    {"resource-usage", "res-usage", Switch, Product},
    {"host-linker-script", "hls", Value, Product},
    {"augment-host-linker-script", "aug-hls", Switch, Product},
    // Some toolkits fail on it beside --dryrun.
    {"threads", "t", Prefix, Product},

    {"dlink-time-opt", "dlto", Switch, Target},
    {"lto", "lto", Switch, Target},
    {"gen-opt-lto", "gen-opt-lto", Switch, Target},
    {"gpu-architecture", "arch", Value, Target},
    {"gpu-code", "code", Value, Target},
    {"generate-code", "gencode", Value, Target},

    {"dryrun", "dryrun", Switch, Query},
    {"clean-targets", "clean", Switch, Query},
    {"list-gpu-code", "code-ls", Switch, Query},
    {"list-gpu-arch", "arch-ls", Switch, Query},
    {"help", "h", Switch, Query},
    {"version", "V", Switch, Query},

    {"disable-warnings", "w", Switch, Setting},
    {"pre-include", "include", Value, Setting},
    {"library", "l", Prefix, Setting},
    {"define-macro", "D", Prefix, Setting},
    {"undefine-macro", "U", Prefix, Setting},
    {"include-path", "I", Prefix, Setting},
    {"system-include", "isystem", Value, Setting},
    {"library-path", "L", Prefix, Setting},
    {"compiler-bindir", "ccbin", Value, Setting},
    {"archiver-binary", "arbin", Value, Setting},
    {"cudart", "cudart", Value, Setting},
    {"cudadevrt", "cudadevrt", Value, Setting},
    {"libdevice-directory", "ldir", Value, Setting},
    {"target-directory", "target-dir", Value, Setting},
    {"optimization-info", "opt-info", Value, Setting},
    {"optimize", "O", Prefix, Setting},
    {"Ofast-compile", "Ofc", Value, Setting},
    {"dopt", "dopt", Value, Setting},
    {"ftemplate-backtrace-limit", "ftemplate-backtrace-limit", Value, Setting},
    {"ftemplate-depth", "ftemplate-depth", Value, Setting},
    {"x", "x", Value, Setting},
    {"std", "std", Value, Setting},
    {"machine", "m", Prefix, Setting},
    {"compiler-options", "Xcompiler", Value, Setting},
    {"linker-options", "Xlinker", Value, Setting},
    {"archive-options", "Xarchive", Value, Setting},
    {"ptxas-options", "Xptxas", Value, Setting},
    {"nvlink-options", "Xnvlink", Value, Setting},
    {"static-global-template-stub", "static-global-template-stub", Value,
     Setting},
    {"device-entity-has-hidden-visibility",
     "device-entity-has-hidden-visibility", Value, Setting},
    {"split-compile", "split-compile", Value, Setting},
    {"split-compile-extended", "split-compile-extended", Value, Setting},
    {"input-drive-prefix", "idp", Value, Setting},
    {"dependency-drive-prefix", "ddp", Value, Setting},
    {"drive-prefix", "dp", Value, Setting},
    {"relocatable-device-code", "rdc", Value, Setting},
    {"entries", "e", Value, Setting},
    {"maxrregcount", "maxrregcount", Value, Setting},
    {"ftz", "ftz", Value, Setting},
    {"prec-div", "prec-div", Value, Setting},
    {"prec-sqrt", "prec-sqrt", Value, Setting},
    {"fmad", "fmad", Value, Setting},
    {"default-stream", "default-stream", Value, Setting},
    {"Werror", "Werror", Value, Setting},
    {"qpp-config", "qpp-config", Value, Setting},
    {"diag-error", "diag-error", Value, Setting},
    {"diag-suppress", "diag-suppress", Value, Setting},
    {"diag-warn", "diag-warn", Value, Setting},
    {"brief-diagnostics", "brief-diag", Value, Setting},
    {"jump-table-density", "jtd", Value, Setting},
    {"device-stack-protector", "device-stack-protector", Value, Setting},
    {"compress-mode", "compress-mode", Value, Setting},
    {"frandom-seed", "frandom-seed", Value, Setting},
    {"sanitize", "sanitize", Value, Setting},
    {"fdevice-sanitize", "fdevice-sanitize", Value, Setting},
    {"options-file", "optf", Value, Setting},

    // nvcc takes these and leaves them out of its help.
    {"cicc-options", "Xcicc", Value, Setting},
    {"cudafe-options", "Xcudafe", Value, Setting},
    {"fatbin-options", "Xfatbin", Value, Setting},
    {"nvasm-options", "Xnvasm", Value, Setting},
    {"nvdisasm-options", "Xnvdisasm", Value, Setting},
};

} // namespace

ArrayRef<Flag> nvccFlags() { return Table; }

FlagMatch matchFlag(StringRef Word) {
  const bool IsLong = Word.consume_front("--");
  if (!IsLong && !Word.consume_front("-"))
    return {};
  auto [Name, Attached] = Word.split('=');
  for (const Flag &F : Table) {
    if (Name != (IsLong ? F.Long : F.Short))
      continue;
    if (Name.size() == Word.size())
      return {&F};
    return {&F, Attached};
  }
  // "-lineinfo" reads as "-l ineinfo" here, which does no harm: both are
  // settings of one word.
  for (const Flag &F : Table)
    if (!IsLong && F.Form == Prefix && Word.starts_with(F.Short))
      return {&F, Word.drop_front(F.Short.size())};
  return {};
}

} // namespace regopt
