#!/bin/bash
# Make the built-in catalogs of one release again, or add a release.
# Usage: catalog/rebuild.sh RELEASE [TREE [PROJECT...]]
# Without TREE, the source is fetched from Debian. Without PROJECT, it makes those that the release
# has here, or all for a new release. PASSTRACE names the binary to use.
set -euo pipefail
shopt -s nullglob
catalog=$(dirname "$(realpath "$0")")
release=${1:?usage: rebuild.sh RELEASE [TREE [PROJECT...]]}
tree=${2:-}
projects=("${@:3}")

if [[ -z $tree ]]; then
  tree=$(mktemp -d)
  trap 'rm -rf "$tree"' EXIT
  "$catalog/../tests/oracle/get-source.sh" "$release" "$tree"
fi
if ((${#projects[@]} == 0)); then
  for file in "$catalog"/*-"$release".catalog; do
    projects+=("$(basename "$file" "-$release.catalog")")
  done
fi
((${#projects[@]} > 0)) || projects=(llvm mlir clang flang lld polly)

for project in "${projects[@]}"; do
  folders=(--folder "$project")
  [[ $project != llvm || ! -d $tree/bolt ]] || folders+=(--folder bolt)
  "${PASSTRACE:-passtrace}" catalog build "$tree" "${folders[@]}" --project "$project" \
    -o "$catalog/$project-$release.catalog"
done
