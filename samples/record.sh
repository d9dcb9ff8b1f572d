#!/bin/bash
# Record the samples again. Usage: record.sh LLVM_DIR      (made by tests/oracle/build.sh 21)
set -euo pipefail
samples=$(dirname "$(realpath "$0")")
llvm=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$samples"/*.c "$samples"/*.ll "$work"
cd "$work"

record() { "$samples/../tests/oracle/record.py" "$llvm" "$samples/$1" -- "${@:2}"; }
emit_ir() { clang-19 -O2 -S -emit-llvm -fno-discard-value-names "$@"; }
unoptimised=(-Xclang -disable-llvm-passes)

emit_ir spills.c
record x86-spills llc -debug spills.ll -o /dev/null
record x86-spills-again llc -debug spills.ll -o /dev/null
record x86-spills-changed llc -debug -enable-misched=false spills.ll -o /dev/null
record x86-markers llc -debug -debug-pass=Executions spills.ll -o /dev/null
emit_ir spills.c -DWITH_MIDPOINT
record x86-spills-added llc -debug spills.ll -o /dev/null

emit_ir constants.c --target=aarch64-linux-gnu -fno-vectorize
record aarch64-gisel llc -debug -global-isel constants.ll -o /dev/null

emit_ir specialize.c "${unoptimised[@]}"
record opt-specialize opt -O3 -debug -funcspec-min-function-size=10 specialize.ll -disable-output

emit_ir loops.c "${unoptimised[@]}" -fno-unroll-loops
record opt-loops opt -O2 -debug -debug-pass-manager loops.ll -disable-output
record opt-loops-changed opt -O2 -debug -debug-pass-manager -inline-threshold=500 loops.ll -disable-output

clang-19 -O2 frames.c -no-pie -fuse-ld=lld -Wl,-q -o frames
record bolt-frame-opt llvm-bolt frames -o frames.bolt --no-threads --lite=0 --frame-opt=all --frame-opt-rm-stores -debug

# A symbolised stack dump would name the folder that the tools are in.
LLVM_DISABLE_SYMBOLIZATION=1 record crash llc -debug crash.ll -o /dev/null
