// A proof as text and as JSON.
#include "Support/Table.h"
#include "Tune/Rebuild.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using regopt::search::Timing;

namespace regopt::tune {

static bool areKnown(const Timing &Before, const Timing &After) {
  return Before.Median > 0 && After.Median > 0;
}

static Row cellsOf(const Timing &Before, const Timing &After) {
  if (!areKnown(Before, After))
    return Row(5, "-");
  Row Cells;
  for (const Timing &Each : {Before, After}) {
    Cells.push_back(
        formatv(Before.Median < 100 ? "{0:F3}" : "{0:F1}", Each.Median));
    Cells.push_back(formatv("{0:P1}", Each.Noise / Each.Median));
  }
  Cells.push_back(formatv("{0:F2}x", Before.Median / After.Median));
  return Cells;
}

void Proof::printText(raw_ostream &OS) const {
  if (Inputs.empty())
    return;
  OS << formatv("The rebuilt program against the original, {0} runs of each{1}:"
                "\n\n",
                Inputs.front().Turns, IsInTurns ? " in turns" : "");
  std::vector<Row> Rows = {{"", "GPU ms", "noise", "patched", "noise", "speed",
                            "wall s", "noise", "patched", "noise", "speed",
                            "input"}};
  for (const auto &[Index, Each] : enumerate(Inputs)) {
    Row &Cells = Rows.emplace_back(Row{std::to_string(Index + 1)});
    append_range(Cells, cellsOf(Each.GpuBefore, Each.GpuAfter));
    append_range(Cells, cellsOf(Each.WallBefore, Each.WallAfter));
    Cells.push_back(Each.Command);
  }
  printColumns(OS, Rows);
  OS << '\n';

  for (const auto &[Index, Each] : enumerate(Inputs))
    if (Each.CutSeconds > 0)
      OS << formatv("Input {0} was stopped after {1:F0} s to keep to the time "
                    "limit, and its GPU time is scaled up.\n",
                    Index + 1, Each.CutSeconds);
    else if (Each.IsScaled)
      OS << formatv("Input {0} does not always make the same launches, so its "
                    "GPU time is scaled to those of its first run.\n",
                    Index + 1);
  if (any_of(Inputs, std::mem_fn(&InputProof::IsWallProfiled)))
    OS << "Time was short, so the wall time is that under the profiler.\n";
  if (!IsInTurns)
    OS << "The two programs could not be swapped, so one ran after the other. "
          "The noise leaves out any drift between them.\n";
}

static json::Value recordOf(const Timing &Before, const Timing &After) {
  if (!areKnown(Before, After))
    return nullptr;
  return json::Object{{"before", Before.Median},
                      {"before_noise", Before.Noise},
                      {"after", After.Median},
                      {"after_noise", After.Noise},
                      {"speed", Before.Median / After.Median}};
}

json::Value Proof::json() const {
  json::Array All;
  for (const InputProof &Each : Inputs)
    All.push_back(json::Object{
        {"command", json::isUTF8(Each.Command) ? Each.Command
                                               : json::fixUTF8(Each.Command)},
        {"turns", Each.Turns},
        {"gpu_ms", recordOf(Each.GpuBefore, Each.GpuAfter)},
        {"wall_s", recordOf(Each.WallBefore, Each.WallAfter)},
        {"scaled", Each.IsScaled},
        {"wall_under_profiler", Each.IsWallProfiled}});
  return json::Object{{"inputs", std::move(All)},
                      {"in_turns", IsInTurns},
                      {"lacks_tuned_code", LacksTunedCode}};
}

} // namespace regopt::tune
