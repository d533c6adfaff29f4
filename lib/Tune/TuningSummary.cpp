#include "Tune/TuningSummary.h"

#include "Search/Summary.h"
#include "Support/JsonText.h"
#include "Support/Table.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace regopt::search;

namespace regopt::tune {

static Summary summaryOf(const TuningSummary &All, const KernelOutcome &Each) {
  const Finding Found = Each.Tuner->finding();
  return {Found.Kernel, Found.Result, Each.Tuner->firstLaunch().GpuName,
          Each.isInPatch() ? Patch(Found).diff() : "", All.Seconds};
}

/// The input's GPU time over what replay expects of it with the patch.
static double speedInReplay(const Tuning &Done, StringRef Command) {
  double Saved = 0;
  for (const KernelOutcome &Each : Done.kernels())
    if (Each.isInPatch()) {
      const Verdict &Result = Each.Tuner->finding().Result;
      Saved += savingOn(Command, Each.Tuner->launches(), Result.Original,
                        *Result.Winner)
                   .Median;
    }
  return 1 / (1 - Saved);
}

static void printLaunches(raw_ostream &OS, const KernelTuner &Tuner) {
  const Verdict &Result = Tuner.finding().Result;
  if (Tuner.launches().size() < 2 || !Result.changesSource())
    return;
  std::vector<Row> Rows = {{"size", "launch", "GPU time", "original ms",
                            "winner ms", "speed", "input"}};
  for (auto [Launch, Old, New] :
       zip(Tuner.launches(), Result.Original.Launches, Result.Winner->Launches))
    if (Launch.Share)
      Rows.push_back(
          {Launch.Size.describe(), utostr(Launch.Number),
           formatv("{0:P0}", Launch.Share), formatv("{0:F4}", Old.Median),
           formatv("{0:F4}", New.Median),
           formatv("{0:F2}x", Old.Median / New.Median), Launch.Command});
  if (Rows.size() < 3)
    return;
  OS << "The speeds above are weighted over these launches:\n\n";
  printColumns(OS, Rows);
  OS << '\n';
}

static Row rowFor(const KernelOutcome &Each) {
  constexpr size_t Longest = 60;
  const std::string &Label = Each.Task.Label;
  Row Cells = {Label.size() > Longest ? Label.substr(0, Longest - 3) + "..."
                                      : Label,
               formatv("{0:P0}", Each.Task.Seen.Share),
               "-",
               "-",
               utostr(Each.Task.Seen.Registers),
               Each.WhyNot == NoSource ? "no source" : "not tuned"};
  if (!Each.hasVerdict())
    return Cells;
  const Verdict &Result = Each.Tuner->finding().Result;
  Cells[2] = utostr(Result.Candidates.size() - 1);
  Cells[5] = !Result.Winner ? "nothing meets the budget" : "as written";
  if (!Result.changesSource())
    return Cells;
  Cells[3] = formatv("{0:F2}x", Result.Original.Cost / Result.Winner->Cost);
  Cells[4] += " -> " + utostr(Result.Winner->Code.Registers);
  Cells[5] =
      Result.Winner->Plan.describe() + (Each.isInPatch() ? "" : " (dropped)");
  return Cells;
}

static void printKernels(raw_ostream &OS, const TuningSummary &All) {
  const ArrayRef<KernelOutcome> Kernels = All.Done.kernels();
  const profile::Profile &Input = All.Done.inputs().front();
  OS << formatv("Tuned on {0}, {1}, in {2:F0} s{3}\n\n", Input.GpuName,
                archName(Input.Card), All.Seconds,
                All.Done.wasCutShort() ? ", stopped early" : "");
  std::vector<Row> Rows = {
      {"kernel", "GPU time", "candidates", "speed", "registers", "directives"}};
  double Rest = 1;
  for (const KernelOutcome &Each : Kernels) {
    Rows.push_back(rowFor(Each));
    Rest -= Each.Task.Seen.Share;
  }
  if (Rest >= 0.005)
    Rows.push_back({"all others", formatv("{0:P0}", Rest), "-", "-", "-",
                    "too little time each"});
  printColumns(OS, Rows);
  OS << '\n';

  for (const KernelOutcome &Each : Kernels)
    if (Each.hasVerdict())
      summaryOf(All, Each).printHints(OS);
    else if (Each.WhyNot != NoSource)
      OS << "Did not tune '" << Each.Task.Label << "': " << Each.WhyNot << '\n';
}

void TuningSummary::printText(raw_ostream &OS) const {
  if (IsOneKernel) {
    summaryOf(*this, Done.kernels()[0]).printText(OS);
    printLaunches(OS, *Done.kernels()[0].Tuner);
  } else {
    printKernels(OS, *this);
  }
  unsigned Recalled = 0;
  double CompileSeconds = 0;
  bool HasJudged = false;
  for (const KernelOutcome &Each : Done.kernels()) {
    if (!Each.WhyDropped.empty())
      OS << "Dropped the directives for '" << Each.Task.Label
         << "': " << Each.WhyDropped << '\n';
    if (!Each.hasVerdict())
      continue;
    Recalled += Each.Tuner->journal().recalled();
    CompileSeconds =
        std::max(CompileSeconds, Each.Tuner->compiler().wholeSeconds());
    HasJudged |= any_of(drop_begin(Each.Tuner->finding().Result.Candidates),
                        [](const Trial &Tried) { return Tried.Cost > 0; });
  }
  // The finalists, the build and the search itself take about four compiles.
  if (!HasJudged && Done.wasCutShort() && !Done.wasInterrupted())
    OS << formatv("The time limit left no time for a candidate. Try "
                  "'--time-limit {0:F0}' or more.\n",
                  std::max(Seconds + 4 * CompileSeconds, 3 * Seconds));
  if (Recalled)
    OS << "Resumed with " << Recalled << " measurements of an earlier run.\n";
  if (Done.wasCutShort())
    OS << "Run the same command again to go on from here.\n";

  if (Done.proof() && !Patch.empty()) {
    OS << '\n';
    Done.proof()->printText(OS);
  } else if (!Patch.empty()) {
    for (const profile::Profile &Input : Done.inputs())
      OS << formatv(
          "By replay, the GPU's work for '{0}' gets {1:F2}x as fast.\n",
          Input.Command, speedInReplay(Done, Input.Command));
    OS << "These figures come from replay; --build measures the rebuilt "
          "program.\n";
  } else if (!IsOneKernel) {
    OS << "Nothing changes.\n";
  }
}

static json::Value launchesOf(const KernelTuner &Tuner) {
  const Verdict &Result = Tuner.finding().Result;
  const Trial &Winner = Result.Winner ? *Result.Winner : Result.Original;
  json::Array All;
  for (auto [Launch, Old, New] :
       zip(Tuner.launches(), Result.Original.Launches, Winner.Launches))
    All.push_back(
        json::Object{{"input", jsonText(Launch.Command)},
                     {"number", Launch.Number},
                     {"blocks", Launch.Size.blocks()},
                     {"threads", Launch.Size.threads()},
                     {"dynamic_shared_bytes", Launch.Size.SharedBytes},
                     {"gpu_share", Launch.Share},
                     {"original_ms", Old.Median},
                     {"winner_ms", New.Median}});
  return All;
}

static json::Value textOrNull(StringRef Text) {
  return Text.empty() ? json::Value(nullptr) : jsonText(Text);
}

static void writeKernel(json::OStream &Out, const TuningSummary &All,
                        const KernelOutcome &Each) {
  if (Each.hasVerdict()) {
    summaryOf(All, Each).writeJson(Out);
    Out.attribute("launches", launchesOf(*Each.Tuner));
  } else {
    Out.attribute("label", jsonText(Each.Task.Label));
  }
  Out.attribute("gpu_share", All.Done.inputs().empty() ? json::Value(nullptr)
                                                       : Each.Task.Seen.Share);
  Out.attribute("not_tuned", textOrNull(Each.WhyNot));
  Out.attribute("dropped", textOrNull(Each.WhyDropped));
}

void TuningSummary::printJson(raw_ostream &OS) const {
  json::OStream Out(OS, 2);
  Out.object([&] {
    if (IsOneKernel) {
      writeKernel(Out, *this, Done.kernels()[0]);
    } else {
      Out.attribute("version", 1);
      Out.attribute("gpu", jsonText(Done.inputs()[0].GpuName));
      Out.attribute("arch", archName(Done.inputs()[0].Card));
      Out.attribute("improved", !Patch.empty());
      Out.attribute("stopped_early", Done.wasCutShort());
      Out.attribute("seconds", Seconds);
      Out.attribute("patch", jsonText(Patch));
      Out.attributeArray("kernels", [&] {
        for (const KernelOutcome &Each : Done.kernels())
          Out.object([&] { writeKernel(Out, *this, Each); });
      });
    }
    Out.attributeArray("inputs", [&] {
      for (const profile::Profile &Input : Done.inputs())
        Out.value(json::Object{
            {"command", jsonText(Input.Command)},
            {"gpu_ms", Input.milliseconds()},
            {"speed_in_replay", speedInReplay(Done, Input.Command)}});
    });
    Out.attribute("rebuilt",
                  Done.proof() ? Done.proof()->json() : json::Value(nullptr));
  });
  OS << '\n';
}

} // namespace regopt::tune
