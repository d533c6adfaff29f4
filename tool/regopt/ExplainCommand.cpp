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
force, each with a directive to try. The listing needs nvdisasm. No GPU and no
directive is needed.

With --run it runs your program as it is, on a GPU, and explains the kernels
that take its time, for their real launches.
)",
              R"(
regopt explain step.cu --kernel step -- -O3 -arch=sm_90
# For launches of 512 threads
regopt explain step.cu --threads 512 -- -O3 -arch=sm_90
# The kernels that take the time
regopt explain -p build --run './build/app big.in'
regopt explain -p build --kernel 'gemm*' --format html -o gemm.html
)"},
             run);

InputOptions Inputs(Self);
ViewOptions View(Self, {Format::Json, Format::Html});
cl::opt<bool> All("all", cl::sub(Self),
                  cl::desc("Print every kernel as text, not the first five"));

void print(raw_ostream &OS, const Report &R) {
  constexpr size_t MostKernels = 5;
  printExplanation(OS, R, All ? R.Kernels.size() : MostKernels);
}

int run() { return View.show(Inputs, Depth::Lines, /*Compare=*/false, print); }

} // namespace
} // namespace regopt
