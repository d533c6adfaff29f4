// Clang's SARIF writer takes its places from a SourceManager, which nothing
// here has.
#include "Report/Changes.h"
#include "Report/Wording.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace regopt {
namespace {

struct Rule {
  StringLiteral Id;
  StringLiteral Description;
};

/// In the order of ChangeKind.
constexpr Rule Rules[] = {
    {"lost-regopt",
     "An object was built without regopt, and lacks its directives."},
    {"cannot-launch", "A kernel cannot launch with its block size."},
    {"spills", "A kernel spills more than in the baseline."},
    {"local-memory", "A kernel uses more local memory than in the baseline."},
    {"occupancy", "A kernel has lower occupancy than in the baseline."},
    {"registers", "A kernel's registers grew past the tolerance."},
    {"new-kernel-spills", "A kernel that is not in the baseline spills."},
    {"nothing-compared", "No kernel of the build is in the baseline."},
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

json::Object locationOf(const SourcePos &At) {
  return json::Object{
      {"physicalLocation",
       json::Object{{"artifactLocation", json::Object{{"uri", uriOf(At.File)}}},
                    {"region",
                     json::Object{{"startLine", std::max(At.Line, 1U)},
                                  {"startColumn", std::max(At.Column, 1U)}}}}}};
}

json::Object messageOf(StringRef Plain) {
  // Brackets would start a link in a message, and braces a placeholder.
  std::string Text;
  for (char Character : printable(Plain)) {
    if (Character == '[' || Character == ']')
      Text += '\\';
    else if (Character == '{' || Character == '}')
      Text += Character;
    Text += Character;
  }
  return json::Object{{"text", Text}};
}

json::Object resultOf(const Change &C, const std::string &BaselineFile) {
  const int Index = static_cast<int>(C.Kind);
  std::string Text = C.Kind == ChangeKind::Added     ? "New kernel "
                     : C.Kind == ChangeKind::Removed ? "Removed kernel "
                                                     : "";
  Text += C.Message;
  SourcePos At = C.Where.isValid() ? C.Where : SourcePos{BaselineFile};
  json::Array Related;
  if (!C.Causes.empty()) {
    std::vector<Note> Others(C.Causes.begin() + 1, C.Causes.end());
    Others.push_back({At, "The kernel is defined here."});
    for (const Note &Other : Others) {
      json::Object Location = locationOf(Other.Where);
      Location["id"] = Related.size() + 1;
      Location["message"] = messageOf(Other.Message);
      Related.push_back(std::move(Location));
    }
    At = C.Causes.front().Where;
    Text += ". " + C.Causes.front().Message;
  }
  // GitHub tells alerts apart by the line hash alone. The one that it would
  // compute is the same for all instantiations and targets of a line.
  const std::string Hash =
      utohexstr(xxh3_64bits((Rules[Index].Id + ":" + C.Identity).str()),
                /*LowerCase=*/true);
  return json::Object{{"ruleId", Rules[Index].Id},
                      {"ruleIndex", Index},
                      {"level", C.isRegression() ? "error" : "note"},
                      {"message", messageOf(Text)},
                      {"locations", json::Array{locationOf(At)}},
                      {"relatedLocations", std::move(Related)},
                      {"partialFingerprints",
                       json::Object{{"kernel/v1", C.Identity},
                                    {"primaryLocationLineHash", Hash + ":1"}}}};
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
