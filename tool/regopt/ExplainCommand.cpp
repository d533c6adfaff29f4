#include "Advice/Advice.h"
#include "Report/Formats.h"
#include "View.h"

using namespace llvm;

namespace regopt {
namespace {

int run();

Command Self({"explain", "Show why a kernel needs its registers, line by line",
              "INPUT [--kernel NAME] [--run 'COMMAND'] [--format FORMAT]",
              R"(
Lists the source with the live registers, spills and local memory accesses of
each line, through inlined calls. Then it names the variables in local memory
and why they are there, the peak, the next step in occupancy and the cap in
force. It compiles a few changes, and advises those that help, with their
effect. The listing needs nvdisasm. No GPU and no directive is needed.

With --run it runs your program as it is, on a GPU, and explains the kernels
that take its time, for their real launches.
)",
              R"(
regopt explain step.cu --kernel step -- -O3 -arch=sm_90
# For launches of 512 threads
regopt explain step.cu --threads 512 -- -O3 -arch=sm_90
# Follow the advice
regopt explain step.cu --format patch -- -O3 -arch=sm_90 | patch -p1
# The kernels that take the time
regopt explain -p build --run './build/app big.in'
regopt explain -p build --kernel 'gemm*' --format html -o gemm.html
)"},
             run);

InputOptions Inputs(Self);
ViewOptions View(Self,
                 {Format::Json, Format::Html, Format::Sarif, Format::Patch});
cl::opt<bool>
    All("all", cl::sub(Self),
        cl::desc("Print and advise every kernel, not the first five"));

cl::opt<bool> NoAdvice("no-advice", cl::sub(Self),
                       cl::desc("Compile no changes, and only explain"));

size_t mostKernels() { return All ? SIZE_MAX : 5; }

void print(raw_ostream &OS, const Report &R) {
  printExplanation(OS, R, mostKernels(), View.namesKernels());
}

void addAdvice(SurveyRun &Run, const LaunchLimits &Given) {
  if (NoAdvice)
    return;
  Report &Found = Run.Result.Found;
  const std::vector<size_t> Chosen =
      kernelsToExplain(Found, View.namesKernels());
  advise(Found, ArrayRef(Chosen).take_front(mostKernels()), Run.Input.Jobs,
         Run.Result.Rewrites,
         {{Run.Database, Run.Named, Run.Input.Rewriting, Run.Input.Threads},
          Run.Input.Linkable,
          {Given.Threads, Given.DynamicSharedBytes}});
}

int run() {
  return View.show(Inputs, Depth::Lines, /*Compare=*/false, print, addAdvice);
}

} // namespace
} // namespace regopt
