# shellcheck shell=bash
# Runs checks of tune's output side by side. Source it in the folder to work in.
export REGOPT_CACHE_DIR=$PWD/cache
: > results
checks=0

# check NAME PATTERN ARG...: what `regopt tune ARG...` prints must have the
# pattern. No time matters, so each run has a GPU lock of its own.
check() {
  local log=$((++checks)).log
  while (($(jobs -pr | wc -l) >= $(nproc))); do wait -n || true; done
  (
    TMPDIR=$(mktemp -d)
    export TMPDIR
    trap 'rm -rf "$TMPDIR"' EXIT
    regopt tune "${@:3}" 2>&1 | grep -v '^\[' > "$log" || true
    if grep -Eqz "$2" "$log"; then
      echo "ok: $1"
    else
      echo "FAILED: $1" && cat "$log"
    fi >> results
  ) &
}

conclude() {
  wait
  cat results
  grep -q ^ok results && ! grep -q ^FAILED results
}
