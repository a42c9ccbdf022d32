#!/usr/bin/env bash
# Gather from this Debian system, into gpu-pack/files.tar.gz, what make gpu-check and make gpu-bench
# need beyond g++, make, the CUDA toolkit and PyTorch. `make gpu-pack` calls this.
#
# Usage:   tools/gpu/pack.sh <modules> <linker-flags>
# Example: tools/gpu/pack.sh "base matrix io" "-lfmt -lz"
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"

parse_args 2 "$@"
read -ra modules <<<"${args[0]}"
read -ra flags <<<"${args[1]} -lgtest -lgtest_main"
read -ra compiler <<<"${CXX:-g++}"
cd "$HEARKEN_ROOT"
command -v dpkg >/dev/null || die "packing needs Debian or Ubuntu; install what INSTALL lists instead"
readonly MOST_BYTES=50000000 # With the checkout.
# What comes with g++, and must match the node's own.
readonly TOOLCHAIN='^(libc6-dev|linux-libc-dev|lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s|gomp)\.|ld-linux)'

stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage"/{include,lib,bats}

# copy_package PACKAGE FOLDER TARGET: the package's files below the folder.
copy_package() {
  local file
  while IFS= read -r file; do
    if [[ $file == "$2"/* && -f $file ]]; then install -D "$file" "$3/${file#"$2"/}"; fi
  done < <(dpkg -L "$1")
}

# All the headers of each package that the sources name one of. FFmpeg's need libavutil's too.
pack_headers() {
  local header folder path package
  while IFS= read -r header; do
    for folder in /usr/include{"/$("${compiler[@]}" -print-multiarch)",}; do
      [[ -f $folder/$header && ! -e $stage/include/$header && $header != cu@(da|blas)*.h ]] || continue
      path=$(readlink -f "$folder/$header")
      package=$(dpkg -S "$path") || die "$path belongs to no package, so it cannot be packed"
      [[ $package =~ $TOOLCHAIN ]] || copy_package "${package%%: *}" "${path%/"$header"}" "$stage/include"
    done
  done < <(grep -rhoP '^\s*#\s*include <\K[^>]+' "${modules[@]/#/src/}" tests/unit/support |
    cat - <(echo libavutil/avutil.h) | sort -u)
  # A package may have headers in both folders, as OpenSSL does.
  folder=$stage/include/$("${compiler[@]}" -print-multiarch)
  if [[ -d $folder ]]; then cp -rp "$folder"/. "$stage/include" && rm -r "$folder"; fi
}

# A shared library under its run-time name, with all that it loads; or else the static one.
pack_library() {
  local path soname name
  [[ ! $1. =~ $TOOLCHAIN ]] || return 0
  path=$("${compiler[@]}" -print-file-name="$1.so")
  if [[ ! -f $path ]]; then
    cp "$("${compiler[@]}" -print-file-name="$1.a")" "$stage/lib/"
    return
  fi
  soname=$(objdump -p "$path" | awk '$1 == "SONAME" { print $2 }')
  cp "$path" "$stage/lib/$soname"
  [[ $soname == "$1.so" ]] || ln -sf "$soname" "$stage/lib/$1.so"
  while read -r name _ path _; do
    [[ $name =~ $TOOLCHAIN ]] || cp "$path" "$stage/lib/$name"
  done < <(ldd "$path" | grep ' => ')
}

# Every sixth training utterance and every third of the test set, with their licence.
pack_an4() (
  cd "$HEARKEN_REFERENCE"
  {
    printf '%s\n' corpora/an4/{LICENSE,etc/an4_{train,test}.transcription}
    find corpora/an4/wav/an4_clstk/ -type f | sort | awk 'NR % 6 == 0'
    find corpora/an4/wav/an4test_clstk/ -type f | sort | awk 'NR % 3 == 0'
  } | xargs cp -L --no-preserve=mode --parents -t "$stage/reference"
)

pack_headers
for flag in "${flags[@]}"; do
  if [[ $flag == -l* ]]; then pack_library "lib${flag#-l}"; fi
done
copy_package bats /usr "$stage/bats"
if [[ -d ${HEARKEN_REFERENCE:-}/cases ]]; then
  mkdir "$stage/reference"
  (cd "$HEARKEN_REFERENCE" && cp -rL --no-preserve=mode --parents eesen/golden cases/ctc "$stage/reference")
  pack_an4
else
  warn "no reference data (HEARKEN_REFERENCE), so the tests against golden files and on real speech will be skipped"
fi

mkdir -p gpu-pack
# The same files give the same archive, so what was built from it can be kept.
publish gpu-pack/files.tar.gz tar -cz --sort=name --mtime=2020-01-01 -C "$stage" .
bytes=$(stat -c %s gpu-pack/files.tar.gz)
total=$((bytes + $(git ls-files -z | tar -c --null --ignore-failed-read --files-from=- | wc -c)))
((total < MOST_BYTES)) || die "gpu-pack and the checkout hold $total bytes, but must stay under $MOST_BYTES"
echo "gpu-pack holds $((bytes / 1000000)) MB, and $((total / 1000000)) MB with the checkout; copy both to the GPU node"
