#include "Inventory.h"
#include "Report/Formats.h"

using namespace llvm;

namespace regopt {
namespace {

int run();

Command Self({"report", "Show registers, spills and occupancy for each kernel",
              "INPUT [--compare] [--format text|json|markdown|html]",
              R"(
Compiles the device code as your build does, with the directives in force, and
lists each kernel on each target, worst first. Regions get their peak of live
registers and their spill instructions, for which nvdisasm is needed. No GPU is.
)",
              R"(
regopt report step.cu -- -O3 -arch=sm_90
# What the directives gain
regopt report step.cu --compare -- -O3 -arch=sm_90
# A whole project, as a page and for a pull request
regopt report -p build --format html -o registers.html
regopt report -p build --format markdown
)"},
             run);

enum class Format { Text, Json, Markdown, Html };

InputOptions Inputs(Self);
ViewOptions View(Self);
cl::opt<bool> Compare("compare", cl::sub(Self),
                      cl::desc("Show the build without directives too"));
cl::opt<Format> As("format", cl::sub(Self), cl::value_desc("FORMAT"),
                   cl::desc("text (the default), json, markdown or html"),
                   cl::values(clEnumValN(Format::Text, "text", ""),
                              clEnumValN(Format::Json, "json", ""),
                              clEnumValN(Format::Markdown, "markdown", ""),
                              clEnumValN(Format::Html, "html", "")));

void print(raw_ostream &OS, const Report &R) {
  switch (As.getValue()) {
  case Format::Text:
    return printTable(OS, R);
  case Format::Json:
    return printJson(OS, R, /*Explained=*/false);
  case Format::Markdown:
    return printMarkdown(OS, R);
  case Format::Html:
    return printHtml(OS, R);
  }
}

int run() {
  return View.show(Inputs, As == Format::Html ? Depth::Lines : Depth::Regions,
                   Compare, print);
}

} // namespace
} // namespace regopt
