#include "Emit/Prelude.h"

#include "Directive/Identifiers.h"

using namespace llvm;

namespace regopt {

struct Part {
  StringLiteral Guard, Text;
};

/// In the order of Support.
static constexpr Part AllParts[] = {
#include "Prelude.inc"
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
