#include "Search/Summary.h"

#include "Search/RelatedFiles.h"
#include "Support/JsonText.h"
#include "Support/Table.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace regopt::search {

static StringRef nameOf(Outcome Status) {
  constexpr StringLiteral Names[] = {"untimed", "ok",
                                     "failed",  "over budget",
                                     "unsafe",  "changes a sibling",
                                     "differs", "faulted",
                                     "hung",    "slows an input"};
  return Names[static_cast<int>(Status)];
}

static StringRef firstLine(StringRef Text) { return Text.split('\n').first; }

static Row rowFor(const Summary &All, StringRef Label, const Trial &Each,
                  const std::string &Description) {
  const Binary &Code = Each.Code;
  Row Cells = {Label.str()};
  if (All.GpuName.empty())
    Cells.push_back(formatv("{0:F2}x", Code.Estimate));
  else if (Each.isOk())
    append_range(Cells,
                 Row{formatv("{0:F4}", Each.Cost),
                     formatv("{0:P1}", Each.Noise / Each.Cost),
                     formatv("{0:F2}x", All.Result.Original.Cost / Each.Cost)});
  else
    Cells.resize(4, "-");
  // Nothing is known of a cubin that was made elsewhere.
  for (unsigned Figure : {Code.Registers, Code.SpillStoreBytes, Code.StackBytes,
                          Code.SharedBytes})
    Cells.push_back(Code.Registers ? std::to_string(Figure) : "-");
  Cells.push_back(Code.Registers && All.Kernel.isLaunchKnown()
                      ? formatv("{0:P0}", Code.Occupancy).str()
                      : "-");
  const std::string Launch =
      Code.OtherLaunch ? " (launched as " + Code.OtherLaunch->describe() + ")"
                       : "";
  Cells.push_back(Each.isOk() ? Description + Launch
                              : (Description + " (" + nameOf(Each.Status) +
                                 ": " + firstLine(Each.Reason) + ")")
                                    .str());
  return Cells;
}

static void printDropped(raw_ostream &OS, ArrayRef<Trial> Candidates) {
  constexpr size_t MostShown = 5;
  size_t Dropped = 0;
  bool MayBeRounding = false;
  for (const Trial &Each : Candidates) {
    if (Each.Status < Outcome::Differs)
      continue;
    MayBeRounding |= Each.Status == Outcome::Differs && !Each.Code.OtherLaunch;
    if (++Dropped <= MostShown)
      OS << "Dropped " << Each.Plan.describe() << " (" << nameOf(Each.Status)
         << ": " << Each.Reason << ")\n";
  }
  if (Dropped > MostShown)
    OS << "Dropped " << Dropped - MostShown
       << " more; --format json lists all.\n";
  if (MayBeRounding)
    OS << "--tolerance admits results that differ by rounding alone.\n";
}

static void printOthers(raw_ostream &OS, const Summary &All) {
  if (!All.Result.changesSource() || All.Result.Winner->Others.empty())
    return;
  std::vector<Row> Rows = {
      {"", "registers", "spill B", "stack B", "shared B", "file"}};
  for (const KernelChange &Other : All.Result.Winner->Others) {
    Row &Cells = Rows.emplace_back(Row{Other.Label});
    for (auto Figure :
         {&KernelFigures::Registers, &KernelFigures::SpillStoreBytes,
          &KernelFigures::StackBytes, &KernelFigures::SharedBytes})
      Cells.push_back(
          formatv("{0} -> {1}", Other.Before.*Figure, Other.After.*Figure));
    Cells.push_back(displayPath(Other.File));
  }
  OS << "The patch also changes these kernels:\n\n";
  printColumns(OS, Rows);
  OS << '\n';
}

/// The best candidate that lacks only the user's word, if it beats the winner.
static const Trial *bestWithheld(const Summary &All) {
  constexpr double ClearGain = 1.02;
  const Verdict &Result = All.Result;
  const Trial *Best = nullptr;
  // The winner's own cost is from a later race.
  double ToBeat = HUGE_VAL;
  for (const Trial &Each : Result.Candidates)
    if (Result.Winner && Each.Plan == Result.Winner->Plan)
      ToBeat = Each.Cost / ClearGain;
  for (const Trial &Each : Result.Candidates)
    if (Each.isOk() && Each.isWithheld() && Each.Cost < ToBeat) {
      Best = &Each;
      ToBeat = Each.Cost;
    }
  return Best;
}

/// The words that would let it win.
static std::vector<std::string> optionsFor(const Subject &Kernel,
                                           const Trial &Each) {
  std::vector<std::string> Options;
  if (Each.NeedsThreads)
    Options.push_back(formatv("--threads {0}", Kernel.largestBlock()));
  if (Each.NeedsShared)
    Options.push_back(
        formatv("--shared {0}", MaxStaticSharedBytes - Each.Code.SharedBytes));
  return Options;
}

/// What was kept out of the patch for the sake of a launch.
static void printRestraints(raw_ostream &OS, const Summary &All) {
  const Subject &Kernel = All.Kernel;
  const std::vector<Trial> &Candidates = All.Result.Candidates;
  auto PrintLeftOut = [&](Outcome Status, StringRef Fault) {
    auto Those = make_filter_range(
        Candidates, [&](const Trial &Each) { return Each.Status == Status; });
    if (const size_t Count = range_size(Those))
      OS << formatv("Left out {0} candidate{1} that {2}. {3}: {4}.\n", Count,
                    Count == 1 ? "" : "s", Fault,
                    Count == 1 ? "Why" : "The first",
                    firstLine(Those.begin()->Reason));
  };
  PrintLeftOut(Outcome::Unsafe, "could break a launch");
  PrintLeftOut(Outcome::ChangesSibling, "would not keep to this kernel");
  std::map<std::string, std::vector<std::string>> ByReason;
  for (const auto &[Name, Why] : Kernel.LeftAlone)
    ByReason[Why].push_back("'" + Name + "'");
  for (const auto &[Why, Names] : ByReason)
    OS << "Left " << Names.front()
       << (Names.size() > 1 ? formatv(" and {0} more", Names.size() - 1).str()
                            : "")
       << " alone: " << Why << ".\n";

  const Trial *Best = bestWithheld(All);
  if (!Best)
    return;
  const std::string Stranger = Kernel.Related->strangerOf(Kernel.Kernel);
  OS << (Stranger.empty() ? "The source does not show every launch"
                          : "'" + displayPath(Stranger) + "' may launch it too")
     << ". If none is larger, say so:\n'"
     << join(optionsFor(Kernel, *Best), " ") << "' allows a build that ";
  if (All.GpuName.empty())
    OS << formatv("takes an estimated {0:F2}x the original's time.\n",
                  Best->Code.Estimate);
  else
    OS << formatv("is {0:F2}x as fast as the original.\n",
                  Candidates.front().Cost / Best->Cost);
}

void Summary::printHints(raw_ostream &OS) const {
  const std::vector<Trial> &All = Result.Candidates;
  if (const Trial *Best = bestWithheld(*this))
    OS << formatv("The source does not show every launch of '{0}'. If none is "
                  "larger, '{1}' allows {2:F2}x.\n",
                  Kernel.Label, join(optionsFor(Kernel, *Best), " "),
                  All.front().Cost / Best->Cost);
  const Trial *Fastest = Result.Winner ? &*Result.Winner : &All.front();
  for (const Trial &Each : All)
    if (Each.IsVetted && !Each.isOk() && Each.Cost && Each.Cost < Fastest->Cost)
      Fastest = &Each;
  if (!Fastest->Reason.empty())
    OS << formatv("Dropped a finalist of '{0}' that had {1:F2}x: {2}\n",
                  Kernel.Label, All.front().Cost / Fastest->Cost,
                  Fastest->Reason);
  const size_t Differing = count_if(
      All, [](const Trial &Each) { return Each.Status == Outcome::Differs; });
  if (Differing * 4 > All.size())
    OS << formatv("Dropped {0} candidates of '{1}' for their results; "
                  "--tolerance admits those that only round otherwise.\n",
                  Differing, Kernel.Label);
}

static void printConclusion(raw_ostream &OS, const Summary &All) {
  const Verdict &Result = All.Result;
  if (!Result.Winner)
    return;
  const Trial &Winner = *Result.Winner;
  if (Result.WasCutShort && !Result.changesSource()) {
    OS << "The search stopped before it found a gain, so nothing changes.\n";
    return;
  }
  if (!All.GpuName.empty()) {
    if (!Result.changesSource())
      OS << "Nothing beats the original beyond the noise, so nothing "
            "changes.\n";
    else if (Winner.Cost > Result.Original.Cost)
      OS << "The winner is slower than the original, which is over the "
            "budget.\n";
    return;
  }
  if (Result.changesSource())
    OS << "This ranking is an estimate from the machine code; 'regopt tune' "
          "measures.\n";
  else if (Winner.Code.usesLocalMemory() || All.Kernel.isLaunchKnown())
    OS << "By the estimate no directive clearly pays, so nothing changes.\n"
          "'regopt tune' measures.\n";
  else
    OS << "It has no spills and no local memory"
       << (All.Kernel.MaxRegisters ? " and meets the budget" : "")
       << ", so nothing changes.\n";

  if (All.Kernel.Kernel.Launches.InFile.Seen.UnreadOptIn &&
      Winner.Code.usesLocalMemory()) {
    OS << "The search cannot use shared memory until 'cudaFuncSetAttribute' "
          "gets the\nkernel's name and a constant size.\n";
    return;
  }
  if (All.Kernel.isLaunchKnown() || bestWithheld(All) ||
      (Result.changesSource() && !Winner.Code.usesLocalMemory() &&
       !Result.Original.Code.usesLocalMemory()))
    return;
  OS << "With " << (All.Kernel.Threads ? "" : "--threads N")
     << (All.Kernel.Threads || All.Kernel.DynamicSharedBytes ? "" : " and ")
     << (All.Kernel.DynamicSharedBytes ? "" : "--shared BYTES")
     << ", the search can weigh occupancy and use shared memory.\n";
}

void Summary::printText(raw_ostream &OS) const {
  const bool IsMeasured = !GpuName.empty();
  OS << Kernel.Label << " on " << (IsMeasured ? GpuName + ", " : "")
     << archName(Kernel.Card->Target);
  if (Kernel.Threads)
    OS << ", blocks of " << *Kernel.Threads << " threads";
  if (const size_t Tried = Result.Candidates.size() - 1)
    OS << formatv(": {0} candidate{1} in {2:F0} s", Tried,
                  Tried == 1 ? "" : "s", Seconds);
  OS << (Result.WasCutShort ? ", stopped early" : "") << "\n\n";

  std::vector<Row> Rows = {IsMeasured ? Row{"", "ms", "noise", "speed"}
                                      : Row{"", "est. time"}};
  append_range(Rows[0], Row{"registers", "spill B", "stack B", "shared B",
                            "occupancy", "directives"});
  auto Add = [&](StringRef Label, const std::optional<Trial> &Each) {
    if (Each)
      Rows.push_back(rowFor(*this, Label, *Each, Each->Plan.describe()));
  };
  Add("original", Result.Original);
  Add("best cap", Result.bestCap());
  for (const Rival &Each : Result.Rivals)
    Rows.push_back(rowFor(*this, "rival", Each.Entry, Each.Label));
  Add("suggested", Result.Suggested);
  if (Result.changesSource())
    Add(IsMeasured ? "winner" : "suggested", Result.Winner);
  printColumns(OS, Rows);
  OS << '\n';
  printOthers(OS, *this);
  printDropped(OS, Result.Candidates);
  printConclusion(OS, *this);
  printRestraints(OS, *this);
}

template <typename T> static json::Value onlyIf(bool IsKnown, T Value) {
  return IsKnown ? json::Value(std::move(Value)) : nullptr;
}

static json::Value recordOf(const KernelFigures &Figures) {
  return json::Object{{"registers", Figures.Registers},
                      {"spill_store_bytes", Figures.SpillStoreBytes},
                      {"spill_load_bytes", Figures.SpillLoadBytes},
                      {"stack_bytes", Figures.StackBytes},
                      {"shared_bytes", Figures.SharedBytes},
                      {"max_threads", Figures.MaxThreads}};
}

static json::Value recordOf(const Geometry &Size) {
  return json::Object{{"blocks", Size.blocks()},
                      {"threads", Size.threads()},
                      {"dynamic_shared_bytes", Size.SharedBytes}};
}

static json::Value recordOf(const Summary &All, const Trial &Each,
                            StringRef Description) {
  const Binary &Code = Each.Code;
  const bool IsMeasured = !All.GpuName.empty(), IsKnown = Code.Registers;
  const bool IsTimed = IsMeasured && Each.isOk();
  return json::Object{
      {"description", jsonText(Description)},
      {"status", nameOf(Each.Status)},
      {"reason", onlyIf(!Each.Reason.empty(), jsonText(Each.Reason))},
      {"needs", optionsFor(All.Kernel, Each)},
      {"matches", onlyIf(IsTimed || Each.Status == Outcome::Differs, IsTimed)},
      {"ms", onlyIf(IsTimed, Each.Cost)},
      {"noise_ms", onlyIf(IsTimed, Each.Noise)},
      {"estimate", onlyIf(IsKnown, Code.Estimate)},
      {"registers", onlyIf(IsKnown, Code.Registers)},
      {"spill_store_bytes", onlyIf(IsKnown, Code.SpillStoreBytes)},
      {"spill_load_bytes", onlyIf(IsKnown, Code.SpillLoadBytes)},
      {"stack_bytes", onlyIf(IsKnown, Code.StackBytes)},
      {"shared_bytes", onlyIf(IsKnown, Code.SharedBytes)},
      {"occupancy",
       onlyIf(IsKnown && All.Kernel.isLaunchKnown(), Code.Occupancy)},
      {"other_launch",
       Code.OtherLaunch ? recordOf(*Code.OtherLaunch) : nullptr},
      {"code_hash", onlyIf(IsKnown, formatv("{0:x-16}", Code.CodeHash).str())}};
}

void Summary::writeJson(json::OStream &Out) const {
  auto Record = [&](const std::optional<Trial> &Each) {
    return Each ? recordOf(*this, *Each, Each->Plan.describe()) : nullptr;
  };
  Out.attribute("version", 1);
  Out.attribute("kernel", jsonText(Kernel.Kernel.Name));
  Out.attribute("label", jsonText(Kernel.Label));
  Out.attribute("gpu", onlyIf(!GpuName.empty(), jsonText(GpuName)));
  Out.attribute("arch", archName(Kernel.Card->Target));
  Out.attribute("threads", Kernel.Threads);
  Out.attribute("max_registers", Kernel.MaxRegisters);
  Out.attribute("improved", Result.changesSource());
  Out.attribute("stopped_early", Result.WasCutShort);
  Out.attribute("seconds", Seconds);
  Out.attribute("patch", jsonText(Patch));
  Out.attribute("original", Record(Result.Original));
  Out.attribute("best_cap", Record(Result.bestCap()));
  Out.attribute("best_cap_local", Record(Result.LocalCap));
  Out.attribute("best_cap_shared", Record(Result.SharedCap));
  Out.attribute("suggested", Record(Result.Suggested));
  Out.attribute("winner", Record(Result.Winner));
  const Trial *Withheld = bestWithheld(*this);
  Out.attribute("withheld", Withheld ? Record(*Withheld) : nullptr);
  Out.attributeArray("other_kernels", [&] {
    if (Result.changesSource())
      for (const KernelChange &Other : Result.Winner->Others)
        Out.value(json::Object{{"kernel", jsonText(Other.Name)},
                               {"label", jsonText(Other.Label)},
                               {"file", jsonText(Other.File)},
                               {"before", recordOf(Other.Before)},
                               {"after", recordOf(Other.After)}});
  });
  Out.attributeArray("rivals", [&] {
    for (const Rival &Each : Result.Rivals)
      Out.value(recordOf(*this, Each.Entry, Each.Label));
  });
  Out.attributeArray("candidates", [&] {
    for (const Trial &Each : Result.Candidates)
      Out.value(Record(Each));
  });
}

void Summary::printJson(raw_ostream &OS) const {
  json::OStream Out(OS, 2);
  Out.object([&] { writeJson(Out); });
  OS << '\n';
}

} // namespace regopt::search
