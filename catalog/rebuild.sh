#!/bin/bash
# Make the built-in catalog of one release again, or add one.
# Usage: catalog/rebuild.sh RELEASE [TREE]
# Without TREE, the source is fetched from Debian. PASSTRACE names the binary to use.
set -euo pipefail
catalog=$(dirname "$(realpath "$0")")
release=$1
tree=${2:-}
if [[ -z $tree ]]; then
  tree=$(mktemp -d)
  trap 'rm -rf "$tree"' EXIT
  "$catalog/../tests/oracle/get-source.sh" "$release" "$tree"
fi
folders=(--folder llvm)
[[ ! -d $tree/bolt ]] || folders+=(--folder bolt)
"${PASSTRACE:-passtrace}" catalog build "$tree" "${folders[@]}" -o "$catalog/llvm-$release.catalog"
