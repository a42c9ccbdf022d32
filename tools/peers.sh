#!/usr/bin/env bash
# Run a command with HEARKEN_KALDI, HEARKEN_TORCH, HEARKEN_NGRAM and HEARKEN_CLIENTS pointing at
# Kaldi, PyTorch (with transformers), OpenGrm NGram and a Python with the server's clients: the peers
# of tests and benchmarks. Each that is not set is installed from conda-forge, once,
# under ${XDG_CACHE_HOME:-~/.cache}/hearken.
#
# Usage:   tools/peers.sh <command>...
# Example: tools/peers.sh bats tests/peer
set -euo pipefail
users_path=$PATH
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

case ${1:---help} in --help | -h) show_help && exit 0 ;; esac
cache=${XDG_CACHE_HOME:-$HOME/.cache}/hearken

# provide VARIABLE NAME PROGRAM PACKAGE...
provide() {
  local variable=$1 prefix=$cache/$2 program=bin/$3 packages=("${@:4}")
  if [[ -n ${!variable:-} ]]; then
    [[ -x ${!variable}/$program ]] ||
      die "$variable is ${!variable}, which has no $program; correct it, or unset it"
    return
  fi
  # An environment cannot be renamed into place, so a marker says that it is whole.
  if [[ ! -f $prefix/.complete || $(<"$prefix/.complete") != "${packages[*]}" ]]; then
    command -v micromamba >/dev/null ||
      die "installing $2 needs micromamba; put it on the PATH, or install conda-forge's" \
        "${packages[*]} another way and set $variable to that environment"
    say "installing ${packages[*]} in $prefix"
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
      "${packages[@]}" >&2 || die "micromamba could not install ${packages[*]}"
    echo "${packages[*]}" >"$prefix/.complete"
  fi
  export "$variable=$prefix"
}

provide HEARKEN_KALDI kaldi copy-feats 'kaldi=*=cpu*'
provide HEARKEN_TORCH torch python 'pytorch=*=cpu_mkl*' transformers librosa
provide HEARKEN_NGRAM ngram ngrammake ngram
provide HEARKEN_CLIENTS clients python numpy openai prometheus_client pytest websockets
PATH=$users_path exec "$@"
