#include "Report/Formats.h"
#include "View.h"

using namespace llvm;

namespace regopt {
namespace {

int run();

Command Self({"report", "Show registers, spills and occupancy for each kernel",
              "INPUT [--run 'COMMAND'] [--compare] [--format FORMAT]",
              R"(
Compiles the device code as your build does, with the directives in force, and
lists each kernel on each target, worst first. Regions get their peak of live
registers and their spill instructions, for which nvdisasm is needed. No GPU is.

A FILE may also be what was built: an executable, a library, an object, a cubin,
a fatbin or PTX.

With --run it runs your program as it is, on a GPU, and ranks the kernels that
it launches by their time, with their real grids and blocks. INPUT may then be
left out.
)",
              R"(
regopt report step.cu -- -O3 -arch=sm_90
# What the directives gain
regopt report step.cu --compare -- -O3 -arch=sm_90
# Where the time goes
regopt report -p build --run './build/app big.in'
# What ships
regopt report build/app build/libkernels.so
# A whole project, as a page and for a pull request
regopt report -p build --format html -o registers.html
regopt report -p build --format markdown
)"},
             run);

InputOptions Inputs(Self);
ViewOptions View(Self, {Format::Json, Format::Markdown, Format::Html});
cl::opt<bool> Compare("compare", cl::sub(Self),
                      cl::desc("Show the build without directives too"));

int run() { return View.show(Inputs, Depth::Regions, Compare, printTable); }

} // namespace
} // namespace regopt
