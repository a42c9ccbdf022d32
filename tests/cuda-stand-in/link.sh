#!/usr/bin/env bash
# Link the stand-in under the name of the driver, and of each CUDA library that a module needs.
#
# Usage:   tests/cuda-stand-in/link.sh <module> <runtime.o> <out-dir> <linker>...
# Example: tests/cuda-stand-in/link.sh build/lib/libhearken-cuda.so runtime.o lib g++
set -euo pipefail
module=$1 object=$2 out=$3 linker=("${@:4}")

names() { nm --format=posix "$@" | sed 's/[@ ].*//' | sort; }

mapfile -t aliases < <(comm -23 <(names --dynamic --undefined-only "$module") <(names "$object") |
  sed -nE 's/^(__)?cu.*/-Wl,--defsym=&=StandInSucceed/p')
rm -rf "$out"
mkdir -p "$out"
for name in libcuda.so.1 $(objdump -p "$module" | awk '$1 == "NEEDED" && $2 ~ /^libcu/ { print $2 }'); do
  "${linker[@]}" -shared "$object" "${aliases[@]}" -Wl,--default-symver,-soname="$name" -o "$out/$name"
done
