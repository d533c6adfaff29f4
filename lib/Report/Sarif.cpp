// Clang's SARIF writer takes its places from a SourceManager, which nothing
// here has.
#include "Report/Changes.h"
#include "Report/Formats.h"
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

constexpr Rule FindingRules[] = {
    {"local_memory", "A variable is in local memory."},
    {"stack", "Something other than a variable takes stack."},
    {"spill", "A kernel spills registers."},
    {"call", "A call costs registers."},
    {"grid", "A grid is too small to fill the GPU."},
    {"occupancy", "A kernel cannot launch, or could have more occupancy."},
    {"cap", "A register cap does not do what it seems to."}};

json::Object fixOf(const Advice &Change, const std::string &Description) {
  std::map<std::string, json::Array> ByFile;
  for (const SourceEdit &Each : Change.Edits)
    ByFile[Each.Begin.File].push_back(json::Object{
        {"deletedRegion", json::Object{{"startLine", Each.Begin.Line},
                                       {"startColumn", Each.BeginUnit},
                                       {"endLine", Each.End.Line},
                                       {"endColumn", Each.EndUnit}}},
        {"insertedContent", json::Object{{"text", json::fixUTF8(Each.Text)}}}});
  json::Array Changes;
  for (auto &[File, Replacements] : ByFile)
    Changes.push_back(
        json::Object{{"artifactLocation", json::Object{{"uri", uriOf(File)}}},
                     {"replacements", std::move(Replacements)}});
  return json::Object{{"description", messageOf(Description)},
                      {"artifactChanges", std::move(Changes)}};
}

/// A piece of advice goes with the first finding that it answers.
void addResults(const KernelReport &K, json::Array &Results) {
  std::set<size_t> Given;
  for (const Finding &F : K.Findings) {
    const Rule *Kind =
        find_if(FindingRules, [&](const Rule &R) { return R.Id == F.Kind; });
    if (Kind == std::end(FindingRules) || (!F.IsProblem && !F.Remedy))
      continue;
    std::string Text =
        "In '" + K.label() + "' on " + K.TargetName + ": " + F.Message;
    json::Object Result{
        {"ruleId", Kind->Id},
        {"ruleIndex", Kind - FindingRules},
        {"level", F.IsProblem ? "warning" : "note"},
        {"locations",
         json::Array{locationOf(
             {F.Where.Line ? F.Where.File : K.UnitFile, 0, F.Where.Line})}}};
    if (F.Remedy && Given.insert(*F.Remedy).second) {
      const Advice &Change = (*K.Advised)[*F.Remedy];
      const std::string Description =
          Change.Summary + " Effect: " + effectInWords(K, Change) + ".";
      Text += " " + Description;
      if (!Change.Edits.empty())
        Result["fixes"] = json::Array{fixOf(Change, Description)};
    }
    Result["message"] = messageOf(Text);
    Results.push_back(std::move(Result));
  }
}

void printLog(raw_ostream &OS, ArrayRef<Rule> All, StringRef Help,
              json::Array Results, StringRef ToolVersion) {
  json::Array Descriptions;
  for (const Rule &R : All)
    Descriptions.push_back(json::Object{
        {"id", R.Id},
        {"shortDescription", json::Object{{"text", R.Description}}},
        {"fullDescription", json::Object{{"text", R.Description}}},
        {"help", json::Object{{"text", Help}}}});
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

} // namespace

void printSarif(raw_ostream &OS, const Comparison &C,
                const std::string &BaselineFile, StringRef ToolVersion) {
  json::Array Results;
  for (const Change &Each : C.Changes)
    Results.push_back(resultOf(Each, BaselineFile));
  printLog(OS, Rules,
           "'regopt explain' shows where a kernel's registers and local memory "
           "go, and 'regopt check --update' accepts the change.",
           std::move(Results), ToolVersion);
}

void printSarif(raw_ostream &OS, const Report &R, StringRef ToolVersion) {
  json::Array Results;
  for (size_t Index : kernelsToExplain(R, /*IsNamed=*/false))
    addResults(R.Kernels[Index], Results);
  printLog(OS, FindingRules,
           "'regopt explain' shows the cost of each line, and 'regopt tune' "
           "measures directives on a GPU.",
           std::move(Results), ToolVersion);
}

} // namespace regopt
