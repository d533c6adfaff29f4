# An SVG with a pair of bars for each program, with no budget and with one.
include "results";

def labelWidth: 150;
def panelWidth: 330;
def panelStep: panelWidth + 45;
def rowHeight: 26;
def top: 84;
def knobColour: "#9aa4b1";
def tuneColour: "#1f6fd0";

def text($x; $y; $style):
  "<text x='\($x | round)' y='\($y)' \($style)>\(@html)</text>";

def box($x; $y; $width; $height; $colour):
  "<rect x='\($x)' y='\($y)' width='\($width | round)' height='\($height)'"
  + " fill='\($colour)'/>";

def bar($x; $y; $scale; $colour):
  box($x; $y; (. // 0) * $scale; 10; $colour),
  ((. // 0) as $speed
   | fixed
   | text($x + $speed * $scale + 4; $y + 9; "font-size='10' class='value'"));

def rows: [.groups[]
  | {heading: .name}, .programs[],
    {name: "geometric mean", free, budget, style: "font-weight='bold'"}];

def panel($rows; $key; $x; $scale):
  text($x; top - 12; "font-weight='bold'"),
  box($x + $scale | round; top; 1; ($rows | length) * rowHeight; "#57606a"),
  ($rows | to_entries[] | select(.value.name)
   | (top + .key * rowHeight) as $y
   | .value[$key]
   | (.knob | bar($x; $y + 2; $scale; knobColour)),
     (.tune | bar($x; $y + 13; $scale; tuneColour)));

summary
| rows as $rows
| (panelWidth / ([1, ($rows[] | .free, .budget | .knob, .tune)] | max)) as $scale
| (labelWidth + 2 * panelStep) as $width
| (top + ($rows | length) * rowHeight + 12) as $height
| "<svg xmlns='http://www.w3.org/2000/svg' width='\($width)' height='\($height)'"
    + " viewBox='0 0 \($width) \($height)' font-family='sans-serif'"
    + " font-size='12' fill='#1f2328'>",
  "<style>.value { paint-order: stroke; stroke: #fff; stroke-width: 3 }</style>",
  box(0; 0; $width; $height; "#fff"),
  ("Kernel speed on \(.gpu); the line is plain nvcc, and longer is faster"
   | text(10; 22; "font-size='14' font-weight='bold'")),
  box(10; 35; 18; 10; knobColour), ("nvcc's best settings" | text(33; 44; "")),
  box(180; 35; 18; 10; tuneColour), ("regopt tune" | text(203; 44; "")),
  ($rows | to_entries[] | (top + .key * rowHeight + 17) as $y | .value
   | (.style // "") as $style
   | if .heading then .heading | text(10; $y; "font-style='italic'")
     else .name | text(labelWidth - 8; $y; "text-anchor='end' \($style)")
     end),
  ("No budget" | panel($rows; "free"; labelWidth; $scale)),
  ("At most \(.budget) registers"
   | panel($rows; "budget"; labelWidth + panelStep; $scale)),
  "</svg>"
