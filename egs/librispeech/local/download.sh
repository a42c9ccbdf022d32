#!/usr/bin/env bash
# Download parts of LibriSpeech, and language models. Each appears whole or not at all, and a rerun
# goes on from where a transfer stopped.
#
# Usage:   egs/librispeech/local/download.sh <url> <part-or-arpa.gz>... <corpus-dir>
# Example: egs/librispeech/local/download.sh file:///mirror dev-clean work/download/LibriSpeech
set -euo pipefail
utils=$(dirname "$(readlink -f "$0")")/../../../utils
[[ -f $utils/stages.sh ]] || utils=$(hearken locate utils)
source "$utils/common.sh"

parse_args 3+ "$@"
url=${args[0]} corpus=$(absolute_path "${args[-1]}")
partial=$corpus.partial
remedy="try again, or get LibriSpeech another way and give its folder to --corpus"
command -v curl >/dev/null || die "downloading needs curl; install it, or give --corpus"

for item in "${args[@]:1:${#args[@]}-2}"; do
  if [[ -e $corpus/$item ]]; then continue; fi
  # OpenSLR's resource 11 has the language models, and 12 the speech.
  if [[ $item == *.arpa.gz ]]; then source=$url/11/$item; else source=$url/12/$item.tar.gz; fi
  file=$partial/${source##*/}
  mkdir -p -- "$partial" "$corpus"
  say "downloading $source"
  problem=$(curl --fail --location --no-progress-meter --connect-timeout 30 --speed-limit 100 \
    --speed-time 60 --continue-at - --output "$file" --url "$source" 2>&1) ||
    die "cannot download $source (${problem#curl: }); $remedy"
  if [[ $item == *.arpa.gz ]]; then
    whole=$file
    gzip --test -- "$file" 2>/dev/null || whole=''
  else
    whole=$partial/LibriSpeech/$item
    (cd "$partial" && tar --no-same-owner -xzf - 2>/dev/null) <"$file" || whole=''
  fi
  if [[ -e $whole ]]; then mv -- "$whole" "$corpus/$item"; fi
  rm -rf -- "$partial"
  [[ -e $corpus/$item ]] || die "$source is damaged, or does not hold $item; $remedy"
done
