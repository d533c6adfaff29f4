#!/bin/sh
# Runs the commands of a page's `console` blocks in the current folder. Each line
# shown under a command has to be in its output. Figures may differ, as they do
# from one toolkit to the next. `...` stands for lines left out.
#
# Usage: follow.sh PAGE yes|no, where `no` skips the commands that need a GPU.
set -eu

shape() { sed 's/[0-9][0-9.]*/N/g; s/##*/#/g; s/  */ /g; s/^ //'; }

fence='```'
sed -n "/^${fence}console/,/^$fence\$/p" "$1" | while IFS= read -r line; do
  case $line in
  "$fence"* | '...' | '') ;;
  '$ '*)
    command=${line#??}
    case $2:$command in no:*'&& ./'*) command=${command%%'&& ./'*} ;; esac
    echo "running: $command"
    sh -c "$command" >output 2>&1 </dev/null || { cat output; exit 1; }
    shape <output >shapes
    ;;
  *)
    grep -qxF -e "$(printf '%s\n' "$line" | shape)" shapes ||
      { echo "the output lacks: $line"; cat output; exit 1; }
    ;;
  esac
done
