#!/usr/bin/env bash
# Run a command with the headers, libraries, Bats and golden files of gpu-pack/, or with this
# system's own if there is no such folder.
#
# Usage:   tools/gpu/with-pack.sh <command>...
# Example: tools/gpu/with-pack.sh build/gpu/bin/hearken doctor
set -euo pipefail
users_path=$PATH
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"

case ${1:---help} in --help | -h) show_help && exit 0 ;; esac
archive=$HEARKEN_ROOT/gpu-pack/files.tar.gz pack=$HEARKEN_ROOT/build/gpu/pack

if [[ ! -f $archive ]]; then
  "$HEARKEN_ROOT/tools/dependencies.sh" build gpu ||
    die "or run make gpu-pack on a machine that has them, and copy its folder gpu-pack here"
  PATH=$users_path exec "$@"
fi

checksum=$(cksum <"$archive")
if [[ ! -f $pack/checksum || $(<"$pack/checksum") != "$checksum" ]]; then
  rm -rf "$pack"
  mkdir -p "$pack"
  tar -xzf "$archive" --no-same-owner -C "$pack" ||
    die "$archive is damaged; copy it here again, or run make gpu-pack"
  echo "$checksum" >"$pack/checksum"
fi
export CPLUS_INCLUDE_PATH=$pack/include${CPLUS_INCLUDE_PATH:+:$CPLUS_INCLUDE_PATH}
export LIBRARY_PATH=$pack/lib${LIBRARY_PATH:+:$LIBRARY_PATH}
export LD_LIBRARY_PATH=$pack/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
# OpenBLAS is too large for the pack, which has only its headers.
export HEARKEN_GEMM=builtin
if [[ -d $pack/reference ]]; then export HEARKEN_REFERENCE=$pack/reference; fi
PATH=$pack/bats/bin:$users_path exec "$@"
