# Turns the output of `regopt tune` into speeds, with plain nvcc as 1.

def geomean:
  map(values) | if length == 0 then null else map(log) | add / length | exp end;

def median:
  map(values) | sort
  | if length == 0 then null
    else (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2 end;

def ratio($a; $b): if $a and $b then $a / $b else null end;

def fixed:
  if . == null then "n/a"
  else (. * 100 | round) as $n
    | "\($n / 100 | floor).\($n % 100 + 100 | tostring | .[1:])"
  end;

def timed:
  (.max_registers // 255) as $budget
  | .candidates[]? | select(.status == "ok" and .ms and .registers <= $budget);

# How far the fastest candidate whose description lacks $other beats the best cap.
def gainWithout($other):
  ([timed | select(.description | test("cut|region| in |park") | not) | .ms]
   | min) as $cap
  | ratio($cap; [timed | select(.description | test($other) | not) | .ms] | min);

# The mean error of the estimate, over builds that `suggest` might choose.
def estimateError:
  .original.ms as $plain
  | [timed | select(.estimate and .ms < 3 * $plain)
     | select(.description | test("unroll|specialize|inlined|blocks of") | not)
     | .estimate * $plain / .ms | log | fabs]
  | if length == 0 then null else add / length | exp end;

# Doing nothing counts as a knob, and as a suggestion, where the budget allows.
def speeds:
  (.max_registers // 255) as $budget
  | def usable: select(. and .status == "ok" and .registers <= $budget);
    .original.ms as $plain
  | ([.original, .best_cap, .rivals[]] | map(usable) | min_by(.ms)) as $knob
  | {
      knob: ratio($plain; $knob.ms),
      tune: ratio($plain; .winner.ms),
      suggest: ratio($plain; (.suggested | usable | .ms) // null),
      tuneOverCap: ratio(.best_cap.ms; .winner.ms),
      calls: gainWithout("cut| in |park"),
      cuts: gainWithout("region| in |park"),
      estimateError: estimateError,
      rounded: (.checksums[0] != .checksums[1])
    };

def means: {
  knob: map(.knob) | geomean,
  tune: map(.tune) | geomean,
  suggest: map(.suggest) | geomean,
  tuneOverKnob: map(ratio(.tune; .knob)) | geomean,
  tuneOverCap: map(.tuneOverCap) | geomean,
  calls: map(.calls) | geomean,
  cuts: map(.cuts) | geomean,
  estimateError: map(.estimateError) | geomean,
  suggestOverTune: map(ratio(.suggest; .tune)) | geomean
};

def medians: {
  knob: map(.knob) | median,
  tune: map(.tune) | median,
  suggest: map(.suggest) | median
};

def program: {
  name: .[0].name,
  original: .[0].original,
  free: (map(select(.max_registers == null) | speeds) | first),
  budget: (map(select(.max_registers) | speeds) | first)
};

def summary: {
  gpu: map(.gpu) | unique | join(", "),
  budget: map(.max_registers | values) | unique | map(tostring) | join(" or "),
  groups: group_by(.group) | map(
    {name: .[0].group, programs: group_by(.name) | map(program)}
    | .medians = (.programs | [map(.free), map(.budget) | medians])
    | .free = (.programs | map(.free) | means)
    | .budget = (.programs | map(.budget) | means))
};
