// Clang's SARIF writer takes its places from a SourceManager, which nothing
// here has.
#include "Report/Baseline.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace regopt {
namespace {

struct Rule {
  StringLiteral Id;
  StringLiteral Description;
};

/// In the order of ChangeKind.
constexpr Rule Rules[] = {
    {"spills", "A kernel spills more than in the baseline."},
    {"local-memory", "A kernel uses more local memory than in the baseline."},
    {"occupancy", "A kernel has lower occupancy than in the baseline."},
    {"registers", "A kernel's registers grew past the tolerance."},
    {"improved", "A kernel is better than in the baseline."},
    {"new-kernel", "A kernel is not in the baseline."},
    {"removed-kernel", "A kernel of the baseline is gone."},
    {"toolkit", "The baseline was made with another toolkit."}};

constexpr StringLiteral Help = "'regopt explain' shows where a kernel's "
                               "registers and local memory go, and "
                               "'regopt check --update' accepts the change.";

/// Relative to the working directory where the file lies below it, as code
/// review services expect.
std::string uriOf(const std::string &File) {
  std::string Path = displayPath(File);
  std::string Uri = StringRef(Path).starts_with("/") ? "file://" : "";
  for (char C : Path) {
    if (isAlnum(C) || StringRef("/-._~").contains(C))
      Uri += C;
    else
      Uri += "%" + toHex(StringRef(&C, 1));
  }
  return Uri;
}

json::Object resultOf(const Change &C, const std::string &BaselineFile) {
  const SourcePos &At = C.Where;
  json::Object Place{
      {"artifactLocation",
       json::Object{{"uri", uriOf(At.isValid() ? At.File : BaselineFile)}}},
      {"region", json::Object{{"startLine", std::max(At.Line, 1U)},
                              {"startColumn", std::max(At.Column, 1U)}}}};
  int Index = static_cast<int>(C.Kind);
  std::string Prefix = C.Kind == ChangeKind::Added     ? "New kernel "
                       : C.Kind == ChangeKind::Removed ? "Removed kernel "
                                                       : "";
  // Brackets would start a link in a message, and braces a placeholder.
  std::string Text;
  for (char Character : Prefix + C.Message) {
    if (Character == '[' || Character == ']')
      Text += '\\';
    else if (Character == '{' || Character == '}')
      Text += Character;
    Text += Character;
  }
  return json::Object{
      {"ruleId", Rules[Index].Id},
      {"ruleIndex", Index},
      {"level", C.isRegression() ? "error" : "note"},
      {"message", json::Object{{"text", Text}}},
      {"locations",
       json::Array{json::Object{{"physicalLocation", std::move(Place)}}}},
      {"partialFingerprints", json::Object{{"kernel/v1", C.Identity}}}};
}

} // namespace

void printSarif(raw_ostream &OS, const Comparison &C,
                const std::string &BaselineFile, StringRef ToolVersion) {
  json::Array Descriptions, Results;
  for (const Rule &R : Rules)
    Descriptions.push_back(json::Object{
        {"id", R.Id},
        {"shortDescription", json::Object{{"text", R.Description}}},
        {"fullDescription", json::Object{{"text", R.Description}}},
        {"help", json::Object{{"text", Help}}}});
  for (const Change &Each : C.Changes)
    Results.push_back(resultOf(Each, BaselineFile));
  json::Object Driver{{"name", "regopt"},
                      {"version", ToolVersion},
                      {"rules", std::move(Descriptions)}};
  json::Object Run{{"tool", json::Object{{"driver", std::move(Driver)}}},
                   {"results", std::move(Results)}};
  OS << formatv("{:2}\n",
                json::Value(json::Object{
                    {"$schema", "https://docs.oasis-open.org/sarif/sarif/"
                                "v2.1.0/errata01/os/schemas/"
                                "sarif-schema-2.1.0.json"},
                    {"version", "2.1.0"},
                    {"runs", json::Array{std::move(Run)}}}));
}

} // namespace regopt
