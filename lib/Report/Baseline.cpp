#include "Report/Baseline.h"

#include "Support/JsonText.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace regopt {

constexpr int FormatVersion = 1;

void Baseline::normalise() {
  sort(Entries, [](const BaselineEntry &A, const BaselineEntry &B) {
    return A.key() < B.key();
  });
  std::vector<BaselineEntry> Distinct;
  for (BaselineEntry &E : Entries) {
    if (Distinct.empty() || Distinct.back().key() != E.key()) {
      Distinct.push_back(std::move(E));
      continue;
    }
    BaselineEntry &Worst = Distinct.back();
    for (auto Field : {&BaselineEntry::Registers, &BaselineEntry::SpillStores,
                       &BaselineEntry::SpillLoads, &BaselineEntry::Stack})
      Worst.*Field = std::max(Worst.*Field, E.*Field);
    if (E.Occupancy < Worst.Occupancy)
      std::tie(Worst.Occupancy, Worst.Threads, Worst.From) =
          std::tie(E.Occupancy, E.Threads, E.From);
  }
  Entries = std::move(Distinct);
}

std::string formatBaseline(const Baseline &B) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << "{\n  \"version\": " << FormatVersion
     << ",\n  \"toolkit\": " << json::Value(B.Toolkit) << ",\n  \"kernels\": [";
  StringRef Separator = "\n";
  for (const BaselineEntry &E : B.Entries) {
    OS << std::exchange(Separator, ",\n")
       << "    {\"file\": " << json::Value(E.File);
    if (!E.Label.empty())
      OS << ", \"label\": " << json::Value(E.Label);
    OS << ", \"kernel\": " << json::Value(E.Kernel)
       << ", \"arch\": " << json::Value(E.Target)
       << ", \"registers\": " << E.Registers
       << ", \"spill_stores\": " << E.SpillStores
       << ", \"spill_loads\": " << E.SpillLoads << ", \"stack\": " << E.Stack
       << ", \"occupancy\": " << json::Value(E.Occupancy);
    if (E.Threads)
      OS << ", \"threads\": " << *E.Threads;
    if (E.Text)
      OS << ", \"text\": " << json::Value(E.Text->print());
    OS << "}";
  }
  OS << "\n  ]\n}\n";
  return Text;
}

/// llvm::json finds this by its name.
static bool fromJSON(const json::Value &Value, BaselineEntry &E,
                     json::Path At) {
  json::ObjectMapper Fields(Value, At);
  auto MapCount = [&](StringLiteral Key, unsigned &Count) {
    int64_t Number = 0;
    if (!Fields.map(Key, Number))
      return false;
    Count = Number;
    if (Count != Number)
      At.field(Key).report("expected a count");
    return Count == Number;
  };
  if (!Fields || !Fields.map("file", E.File) ||
      !Fields.map("kernel", E.Kernel) || !Fields.map("arch", E.Target) ||
      !MapCount("registers", E.Registers) ||
      !MapCount("spill_stores", E.SpillStores) ||
      !MapCount("spill_loads", E.SpillLoads) || !MapCount("stack", E.Stack))
    return false;
  std::optional<std::string> Text;
  if (!Fields.mapOptional("label", E.Label) || !Fields.map("text", Text))
    return false;
  if (Text && !(E.Text = Fingerprint::parse(*Text))) {
    At.field("text").report("expected a fingerprint");
    return false;
  }
  if (Value.getAsObject()->get("threads") &&
      !MapCount("threads", E.Threads.emplace()))
    return false;
  return Value.getAsObject()->getNull("occupancy") ||
         MapCount("occupancy", E.Occupancy.emplace());
}

Expected<Baseline> parseBaseline(StringRef Text) {
  Expected<json::Value> Value = parseJson(Text);
  if (!Value)
    return Value.takeError();
  json::Path::Root Root("baseline");
  json::ObjectMapper Fields(*Value, Root);
  int64_t Version = 0;
  if (!Fields || !Fields.map("version", Version))
    return Root.getError();
  if (Version != FormatVersion)
    return createStringError(
        formatv("it has version {}, and this regopt reads version {}; use the "
                "regopt that made it",
                Version, FormatVersion));
  Baseline Result;
  if (!Fields.map("toolkit", Result.Toolkit) ||
      !Fields.map("kernels", Result.Entries))
    return Root.getError();
  // A merge that kept both sides must not loosen the check.
  std::set<decltype(BaselineEntry().key())> Seen;
  for (const BaselineEntry &E : Result.Entries)
    if (!Seen.insert(E.key()).second)
      return createStringError(formatv("it lists '{}' on {} in {} twice; keep "
                                       "one line",
                                       E.Kernel, E.Target, E.File));
  Result.normalise();
  return Result;
}

} // namespace regopt
