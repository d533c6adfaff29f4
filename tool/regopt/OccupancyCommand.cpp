#include "Options.h"
#include "Report/Calculator.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace regopt {
namespace {

int run();

Command Self({"occupancy", "Work out how many blocks of a launch an SM holds",
              "--arch sm_NN --regs N --threads N [--shared BYTES] "
              "[--format text|json]",
              R"(
Prints the blocks and warps on an SM, what limits them and what has to go for
the next step. For a launch that will fail it says why, and gives the largest
block that works; that is an answer too, so the exit status is 0.
)",
              R"(
regopt occupancy --arch sm_90 --regs 72 --threads 256
regopt occupancy --arch sm_86 --regs 40 --threads 16x8 --shared 20K
)"},
             run);

cl::opt<std::string> Target("arch", cl::sub(Self), cl::value_desc("sm_NN"),
                            cl::desc("The GPU's compute capability"));
NumberOption<> Registers("regs", cl::sub(Self), cl::value_desc("N"),
                         cl::desc("Registers per thread"));
NumberOption<NumberKind::Threads> Threads("threads", cl::sub(Self),
                                          cl::value_desc("N"),
                                          cl::desc("Threads per block"));
NumberOption<NumberKind::Bytes>
    Shared("shared", cl::sub(Self), cl::value_desc("BYTES"),
           cl::desc("Static and dynamic shared memory per block (default: 0)"));
FormatOption Formats(Self, {Format::Json});

/// Takes "90" and "9.0" too, as CMake and nvidia-smi write it.
const Gpu *namedGpu(StringRef Name) {
  std::string Number = Name.str();
  erase(Number, '.');
  return findGpu(
      parseArch(Name).value_or(parseArch("sm_" + Number).value_or(0)));
}

int run() {
  const std::optional<Format> As = Formats.choose();
  if (!As)
    return ExitUsage;
  for (const cl::Option *Needed :
       std::initializer_list<cl::Option *>{&Target, &Registers, &Threads})
    if (!Needed->getNumOccurrences())
      return Self.usageError("'--" + Needed->ArgStr + "' is missing");
  if (!Registers || Registers > MaxRegistersPerThread)
    return Self.usageError("'--regs' has to be from 1 to " +
                           Twine(MaxRegistersPerThread));
  if (!Threads)
    return Self.usageError("'--threads' has to be at least 1");
  const Gpu *G = namedGpu(Target);
  if (!G) {
    const std::string Known = join(
        map_range(knownGpus(), [](const Gpu &K) { return utostr(K.Target); }),
        " ");
    return Self.usageError("unknown GPU '" + Target +
                           "'; these are known, with or without 'sm_':\n  " +
                           Known);
  }

  const Launch L{Registers, Threads, Shared};
  std::optional<Occupancy> Fit = computeOccupancy(*G, L);
  if (!Fit)
    return fail("regopt was built with a CUDA toolkit older than " + Target);
  (As == Format::Json ? printOccupancyJson : printOccupancy)(outs(), *G, L,
                                                             *Fit);
  return ExitSuccess;
}

} // namespace
} // namespace regopt
