#!/usr/bin/env bash
# usage: follow.sh FILE [OPTION...] -- NVCC_FLAG...
# Applies each piece of advice for FILE by itself, each kernel's together, and
# then all kernels' as a patch. Fails unless each builds in silence and has the
# effect shown. FILE is changed meanwhile. Prints each summary.
set -euo pipefail
file=$1
shift
options=()
while [[ $1 != -- ]]; do
  options+=("$1")
  shift
done
shift
flags=("$@")

figures='{registers, stack_bytes, spill_store_bytes, spill_load_bytes, shared_bytes, occupancy}'
regopt explain "$file" --all --format json "${options[@]}" -- "${flags[@]}" >advice.json
cp "$file" original.txt

# has_effect FIX... checks the file as it is now against each of the fixes.
has_effect() {
  local fix flag
  flag=$(jq -r '.flag // empty' <<<"$1")
  regopt nvcc -c -Werror all-warnings "${flags[@]}" ${flag:+"$flag"} "$file" -o advised.o
  regopt report "$file" --format json "${options[@]}" -- "${flags[@]}" ${flag:+"$flag"} \
    >report.json 2>/dev/null
  for fix; do
    diff <(jq ".after | $figures" <<<"$fix") <(jq --argjson fix "$fix" \
      ".kernels[] | select([.label, .arch] == \$fix.kernel) | $figures" report.json)
  done
  cp original.txt "$file"
}

# The last edit goes first, so that the offsets of the others hold.
apply() {
  local edit offset length
  while read -r edit; do
    [[ $(jq -r .file <<<"$edit") -ef $file ]]
    read -r offset length < <(jq -r '"\(.offset) \(.length)"' <<<"$edit")
    {
      head -c "$offset" "$file"
      jq -j .text <<<"$edit"
      tail -c "+$((offset + length + 1))" "$file"
    } >edited.txt
    cp edited.txt "$file"
  done < <(jq -c '.edits | reverse[]' <<<"$1")
}

# fixes FILTER lists those that it selects from each kernel.
fixes() { jq -c ".kernels[] | {kernel: [.label, .arch]} + ($1)" advice.json; }

mapfile -t singles < <(fixes '.fixes[], (select(.fixes | length > 1) | .all_fixes)')
for fix in "${singles[@]}"; do
  jq -r '"\(.kernel[0]): \(.summary)"' <<<"$fix"
  apply "$fix"
  has_effect "$fix"
done

mapfile -t wholes < <(fixes '.all_fixes // empty | select(.flag == null)')
if ((${#wholes[@]} > 1)); then
  regopt explain "$file" --all --format patch "${options[@]}" -- "${flags[@]}" >advice.patch
  patch --quiet --binary -p1 <advice.patch
  has_effect "${wholes[@]}"
fi
echo "followed ${#singles[@]}"
