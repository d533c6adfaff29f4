#!/bin/bash
# Measures plain nvcc, nvcc's best knob and `regopt tune` on the GPU.
set -euo pipefail
here=$(dirname "$(realpath "$0")")

usage() {
  cat <<END
usage: $0 [OPTION]... [PROGRAM.cu | FOLDER]...

Tunes each program (default: $here/kernels) with no budget and
with a register budget, then prints a table and draws a chart.

  --out DIR          where results go (default: build/bench)
  --regopt PATH      the tool (default: build/bin/regopt)
  --arch SM          the target (default: native)
  --budget N         the register budget (default: 80)
  --time-limit S     seconds for each search (default: 120)
  --tolerance REL    compare outputs within REL (default: bit for bit)
  --parallel N       programs at a time; they take turns on the GPU (default: 1)
  --jobs N           compiles at a time for each program (default: all cores)

A program is one .cu file with a main. It runs in a copy of its folder, and
describes itself in comments:

  // bench-kernel: NAME     the kernel to tune
  // bench-flags: FLAGS     nvcc flags, if any
  // bench-args: ARGS       the program's arguments, if any

If it prints "checksum VALUE", each patch is also applied, built and run, and
the values are compared. Without --tolerance, a difference is an error.
END
}

fail() {
  echo "$0: error: $2" >&2
  exit "$1"
}

declare -A option=(
  [out]=$here/../../build/bench [regopt]=$here/../../build/bin/regopt
  [arch]=native [budget]=80 [time-limit]=120 [tolerance]='' [parallel]=1
  [jobs]=$(nproc)
)
programs=()

addPrograms() {
  if [[ -d $1 ]]; then
    for file in "$1"/*.cu; do addPrograms "$file"; done
  elif [[ -f $1 && -n $(setting kernel "$1") ]]; then
    programs+=("$(realpath "$1")")
  else
    fail 1 "$1 is not a file with a '// bench-kernel: NAME' line"
  fi
}

setting() { sed -n "s|^// bench-$1: *||p" "$2" | tr -d '\r'; }

# Builds $source with the compiler in "$@" and prints the checksum of a run.
# The lock is tune's: it keeps the run from disturbing another program's timing.
checksumOf() {
  "$@" "${flags[@]}" "$source" -o "$binary" >&2 || return
  flock "${TMPDIR:-/tmp}/regopt-gpu-$UID.lock" bash -c "$command" |
    tee -a "$log" | sed -n 's/.*checksum //p'
}

# search LABEL [TUNE OPTION]... writes the result of one search.
search() {
  local result=$stem.$1.json patched=$expected
  shift
  cp "$program" "$source"
  cp -f plain-program "$binary"
  # Levels 1 to 3 give the code of 0, and 6 to 9 that of 10.
  "${option[regopt]}" tune "$source" --kernel "$(setting kernel "$source")" \
    --run "$command" -i --format json --with-suggest "$@" \
    --rival-flags='-Xptxas --register-usage-level=0' \
    --rival-flags='-Xptxas --register-usage-level=10' \
    --time-limit "${option[time-limit]}" -j "${option[jobs]}" \
    ${option[tolerance]:+--tolerance "${option[tolerance]}"} \
    -- "${flags[@]}" >tune.json || return
  if ! cmp -s "$program" "$source"; then
    patched=$(checksumOf "${option[regopt]}" nvcc) || return
  fi
  jq --arg group "$group" --arg name "$name" --arg expected "$expected" \
    --arg patched "$patched" --arg tolerance "${option[tolerance]}" \
    '{$group, $name, $tolerance, checksums: [$expected, $patched]} + .' \
    tune.json >"$result"
}

measure() {
  program=$1
  source=$(basename "$program")
  name=${source%.cu}
  group=$(basename "$(dirname "$program")")
  stem=${option[out]}/$group.$name
  log=$stem.log
  binary=./bench-program
  command="$binary $(setting args "$program")"
  read -ra flags <<<"-arch=${option[arch]} $(setting flags "$program")"

  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cp -rL "$(dirname "$program")/." "$scratch"
  cd "$scratch"
  rm -f "$stem".{free,budget}.json "$log"
  if expected=$(checksumOf nvcc 2>>"$log"); then
    cp "$binary" plain-program
    search free 2>>"$log" || true
    search budget --maxregs "${option[budget]}" 2>>"$log" || true
  fi
  for label in free budget; do
    [[ -s $stem.$label.json ]] || fail 1 "$name gave no $label result; see $log"
  done
  echo "measured $name" >&2
}

while (($#)); do
  case $1 in
  -h | --help) usage && exit ;;
  -*)
    [[ -v option[${1#--}] && $# -gt 1 ]] || fail 2 "bad option $1; try --help"
    option[${1#--}]=$2
    shift
    ;;
  *) addPrograms "$1" ;;
  esac
  shift
done
((${#programs[@]})) || addPrograms "$here/kernels"
for tool in nvcc jq "${option[regopt]}"; do
  command -v "$tool" >/dev/null || fail 1 "cannot find $tool"
done
mkdir -p "${option[out]}"
option[out]=$(realpath "${option[out]}")
option[regopt]=$(realpath "$(command -v "${option[regopt]}")")

status=0 running=0
for program in "${programs[@]}"; do
  if ((++running > option[parallel])); then
    wait -n || status=1
    ((running--))
  fi
  measure "$program" &
done
while ((running--)); do wait -n || status=1; done

"$here/summarise.sh" "${option[out]}"
exit $status
