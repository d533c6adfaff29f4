#!/bin/sh
# configure-consumer.sh SOURCE FOLDER commits regopt's sources as they are now
# to a new repository, and configures this project against its URL.
set -eu
rm -rf "$2"
mkdir -p "$2/origin"
cd "$2/origin"
for entry in CMakeLists.txt LICENSE README.md docs lib test tool; do
  cp -R "$1/$entry" .
done
git init --quiet --initial-branch=main
git add .
git -c user.name=test -c user.email=test@invalid -c commit.gpgsign=false \
  commit --quiet --message=Sources
cmake -S "$(dirname "$0")" -B "$2/build" -G Ninja -DREGOPT_URL="file://$2/origin"
