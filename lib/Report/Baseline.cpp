#include "Report/Baseline.h"

#include "Report/Wording.h"
#include "Support/JsonText.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <filesystem>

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
    Worst.Occupancy = std::min(Worst.Occupancy, E.Occupancy);
  }
  Entries = std::move(Distinct);
}

Baseline baselineOf(const Report &R, StringRef Folder) {
  Baseline Result{R.Toolkit};
  for (const KernelReport &K : R.Kernels) {
    const Figures &F = K.Built;
    BaselineEntry &E = Result.Entries.emplace_back(
        BaselineEntry{printable(std::filesystem::path(K.UnitFile)
                                    .lexically_relative(Folder.str())
                                    .string()),
                      printable(K.Signature), K.TargetName, F.Registers,
                      F.SpillStoreBytes, F.SpillLoadBytes, F.StackBytes});
    if (F.Fit)
      E.Occupancy = F.Fit->Warps * 100 / F.Fit->MaxWarps;
    E.Where = K.Where.Line ? SourcePos{K.Where.File, 0, K.Where.Line, K.Column}
                           : SourcePos{K.UnitFile};
  }
  Result.normalise();
  return Result;
}

std::string formatBaseline(const Baseline &B) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << "{\n  \"version\": " << FormatVersion
     << ",\n  \"toolkit\": " << json::Value(B.Toolkit) << ",\n  \"kernels\": [";
  StringRef Separator = "\n";
  for (const BaselineEntry &E : B.Entries)
    OS << std::exchange(Separator, ",\n")
       << "    {\"file\": " << json::Value(E.File)
       << ", \"kernel\": " << json::Value(E.Kernel)
       << ", \"arch\": " << json::Value(E.Target)
       << ", \"registers\": " << E.Registers
       << ", \"spill_stores\": " << E.SpillStores
       << ", \"spill_loads\": " << E.SpillLoads << ", \"stack\": " << E.Stack
       << ", \"occupancy\": " << json::Value(E.Occupancy) << "}";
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

namespace {

/// The signature less its parameter list.
std::string nameOf(const BaselineEntry &E) {
  StringRef Text = E.Kernel;
  if (!Text.ends_with(")"))
    return E.Kernel;
  int Depth = 0;
  do {
    Depth += (Text.back() == ')') - (Text.back() == '(');
    Text = Text.drop_back();
  } while (Depth > 0 && !Text.empty());
  return Text.str();
}

/// For each of New, its entry in Old or null.
std::vector<const BaselineEntry *> pairEntries(const Baseline &Old,
                                               const Baseline &New) {
  using Key = std::array<std::string, 3>;
  using KeyOf = Key (*)(const BaselineEntry &);
  constexpr KeyOf Keys[] = {
      [](const BaselineEntry &E) { return Key{E.Target, E.Kernel, E.File}; },
      [](const BaselineEntry &E) { return Key{E.Target, nameOf(E), E.File}; },
      [](const BaselineEntry &E) { return Key{E.Target, E.Kernel}; }};
  std::vector<const BaselineEntry *> Pairs(New.Entries.size());
  for (KeyOf Of : Keys) {
    std::set<const BaselineEntry *> Taken(Pairs.begin(), Pairs.end());
    std::map<Key, std::vector<const BaselineEntry *>> Before;
    std::map<Key, std::vector<size_t>> After;
    for (const BaselineEntry &E : Old.Entries)
      if (!Taken.count(&E))
        Before[Of(E)].push_back(&E);
    for (auto [Index, E] : enumerate(New.Entries))
      if (!Pairs[Index])
        After[Of(E)].push_back(Index);
    for (const auto &[Shared, Indices] : After)
      if (Indices.size() == 1 && Before[Shared].size() == 1)
        Pairs[Indices.front()] = Before[Shared].front();
  }
  return Pairs;
}

std::string figuresOf(const BaselineEntry &E) {
  std::string Text = counted(E.Registers, "register");
  if (E.SpillStores || E.SpillLoads)
    Text += formatv(", {}/{} bytes of spills", E.SpillStores, E.SpillLoads);
  if (E.Stack)
    Text += formatv(", {} bytes of stack", E.Stack);
  if (E.Occupancy)
    Text += formatv(", {}% occupancy", *E.Occupancy);
  return Text;
}

Change changeOf(ChangeKind Kind, const BaselineEntry &E, const Twine &What) {
  return {Kind, formatv("'{}' on {} {}", nameOf(E), E.Target, What.str()),
          E.Where, E.File + ":" + E.Kernel + ":" + E.Target};
}

void compareEntry(const BaselineEntry &Old, const BaselineEntry &New,
                  unsigned Tolerance, std::vector<Change> &Changes) {
  size_t Before = Changes.size();
  auto Add = [&](ChangeKind Kind, const Twine &What) {
    Changes.push_back(changeOf(Kind, New, What));
  };
  if (New.SpillStores > Old.SpillStores || New.SpillLoads > Old.SpillLoads)
    Add(ChangeKind::Spills,
        formatv("spills more: {}/{} -> {}/{} bytes of stores/loads",
                Old.SpillStores, Old.SpillLoads, New.SpillStores,
                New.SpillLoads));
  if (New.Stack > Old.Stack)
    Add(ChangeKind::LocalMemory,
        formatv("uses more local memory: {} -> {} bytes of stack", Old.Stack,
                New.Stack));
  if (Old.Occupancy && New.Occupancy && New.Occupancy < Old.Occupancy)
    Add(ChangeKind::Occupancy,
        formatv("lost occupancy: {}% -> {}%", *Old.Occupancy, *New.Occupancy));
  if (New.Registers > uint64_t{Old.Registers} + Tolerance)
    Add(ChangeKind::Registers,
        formatv("uses more registers: {} -> {}, past the tolerance of {}",
                Old.Registers, New.Registers, Tolerance));
  if (Changes.size() == Before &&
      (New.Registers < Old.Registers || New.SpillStores < Old.SpillStores ||
       New.SpillLoads < Old.SpillLoads || New.Stack < Old.Stack ||
       New.Occupancy > Old.Occupancy))
    Add(ChangeKind::Improved,
        "has " + figuresOf(New) + "; it had " + figuresOf(Old));
}

} // namespace

Comparison compareBaselines(const Baseline &Old, const Baseline &New,
                            unsigned Tolerance) {
  Comparison Result;
  std::vector<const BaselineEntry *> Pairs = pairEntries(Old, New);
  for (auto [Now, Before] : zip(New.Entries, Pairs)) {
    Result.Compared += Before != nullptr;
    if (Before)
      compareEntry(*Before, Now, Tolerance, Result.Changes);
    else
      Result.Changes.push_back(changeOf(
          ChangeKind::Added, Now, "in " + Now.File + ": " + figuresOf(Now)));
  }
  std::set<const BaselineEntry *> Taken(Pairs.begin(), Pairs.end());
  for (const BaselineEntry &E : Old.Entries)
    if (!Taken.count(&E))
      Result.Changes.push_back(
          changeOf(ChangeKind::Removed, E, "in " + E.File));
  if (Old.Toolkit != New.Toolkit)
    Result.Changes.push_back(
        {ChangeKind::Toolkit,
         formatv("the baseline was made with {} and this build with {}, which "
                 "alone may change the figures",
                 Old.Toolkit, New.Toolkit),
         {},
         "toolkit"});
  sort(Result.Changes, [](const Change &A, const Change &B) {
    return std::tie(A.Kind, A.Identity) < std::tie(B.Kind, B.Identity);
  });
  return Result;
}

} // namespace regopt
