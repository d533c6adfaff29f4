#include "Emit/Prelude.h"

#include "Directive/Identifiers.h"

using namespace llvm;

namespace regopt {

struct Part {
  StringRef Guard, Text;
};

/// In the order of Support.
static constexpr Part AllParts[] = {
    {
        "REGOPT_BASE_V1",
#include "Base.cuh.inc"
    },
    {
        "REGOPT_BOUNDS_V1",
#include "Bounds.cuh.inc"
    },
    {
        "REGOPT_CHOICE_V1",
#include "Choice.cuh.inc"
    },
    {
        "REGOPT_BOUNDARY_V1",
#include "Boundary.cuh.inc"
    },
    {
        "REGOPT_CALL_V1",
#include "Call.cuh.inc"
    },
    {
        "REGOPT_ARRAY_V1",
#include "Array.cuh.inc"
    },
    {
        "REGOPT_REGISTERS_V1",
#include "Registers.cuh.inc"
    },
    {
        "REGOPT_SHARED_V1",
#include "Shared.cuh.inc"
    },
    {
        "REGOPT_UNROLL_V1",
#include "Unroll.cuh.inc"
    },
    {
        "REGOPT_LAUNCH_V1",
#include "Launch.cuh.inc"
    },
};

std::string prelude(const std::set<Support> &Parts, StringRef File,
                    const std::set<std::string> &MacroNames) {
  std::string Text;
  for (Support Wanted : Parts)
    if (const Part &P = AllParts[int(Wanted)];
        !File.contains(("#define " + P.Guard).str()))
      Text += ("#ifndef " + P.Guard + "\n#define " + P.Guard + "\n" + P.Text +
               "#endif\n")
                  .str();
  if (Text.empty())
    return "";
  std::set<std::string> Clashes;
  for (StringRef Name : identifiersIn(Text))
    if (MacroNames.contains(Name.str()) && !Name.starts_with("_") &&
        !Name.starts_with("REGOPT_"))
      Clashes.insert(Name.str());
  for (const std::string &Name : Clashes)
    Text = "#pragma push_macro(\"" + Name + "\")\n#undef " + Name + "\n" +
           Text + "#pragma pop_macro(\"" + Name + "\")\n";
  // Line information must not take this code for the user's first lines.
  return "// Added by regopt: what the rewritten code below needs.\n#line "
         "1000000\n" +
         Text;
}

} // namespace regopt
