# One Markdown table for each folder of programs.
include "results";

def row: "| \(map(. // "n/a" | tostring) | join(" | ")) |";
def columns:
  (.knob | fixed), (.tune | fixed) + (if .rounded then "†" else "" end),
  (.suggest | fixed);

summary
| .budget as $budget
| "Speed on \(.gpu), with plain nvcc as 1. † marks a changed checksum.",
  (.groups[]
   | "", "### \(.name)", "",
     (["program", "registers", "ms", "best nvcc", "tune", "suggest",
       "best nvcc at \($budget)", "tune at \($budget)", "suggest at \($budget)"]
      | row, (["---"] + (.[1:] | map("---:")) | row)),
     (.programs[]
      | [.name, .original.registers, (.original.ms | fixed),
         (.free, .budget | columns)]
      | row),
     (["**geometric mean**", "", "", (.free, .budget | columns)] | row),
     (["median", "", "", (.medians[] | columns)] | row),
     "",
     "tune over the best nvcc: \(.free.tuneOverKnob | fixed) with no budget, "
       + "\(.budget.tuneOverKnob | fixed) at \($budget) registers.",
     "Over the best cap at \($budget) registers: "
       + "calls \(.budget.calls | fixed), cuts \(.budget.cuts | fixed), "
       + "tune \(.budget.tuneOverCap | fixed).",
     "suggest over tune: \(.free.suggestOverTune | fixed) with no budget, "
       + "\(.budget.suggestOverTune | fixed) at \($budget) registers.",
     "The estimate is off by a factor of \(.free.estimateError | fixed) with no "
       + "budget, \(.budget.estimateError | fixed) at \($budget) registers.")
