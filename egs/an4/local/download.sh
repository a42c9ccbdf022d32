#!/usr/bin/env bash
# Download and unpack an archive of AN4. The directory appears whole or not at all.
#
# Usage:   egs/an4/local/download.sh <url> <corpus-dir>
# Example: egs/an4/local/download.sh http://127.0.0.1:8000/an4.tar.gz work/download/an4
set -euo pipefail
utils=$(dirname "$(readlink -f "$0")")/../../../utils
[[ -f $utils/stages.sh ]] || utils=$(hearken locate utils)
source "$utils/common.sh"

parse_args 2 "$@"
url=${args[0]} corpus=${args[1]}
remedy="try again, or get AN4 another way and give its folder to --corpus"
if [[ -f $corpus/.source && $(<"$corpus/.source") == "$url" ]]; then exit 0; fi
command -v curl >/dev/null || die "downloading needs curl; install it, or give --corpus"

partial=$corpus.partial
trap 'rm -rf -- "$partial"' EXIT
rm -rf -- "$partial"
mkdir -p -- "$partial/unpacked"
say "downloading $url"
problem=$(curl --fail --location --silent --show-error --connect-timeout 30 --speed-limit 100 \
  --speed-time 60 --output "$partial/archive" --url "$url" 2>&1) ||
  die "cannot download $url (${problem#curl: }); $remedy"
(cd "$partial/unpacked" && tar -xzf ../archive --no-same-owner 2>/dev/null) ||
  die "$url is not a whole .tar.gz archive; $remedy"

# The corpus is at the archive's top, or in its one folder.
for folder in "$partial/unpacked" "$partial/unpacked"/*; do
  if [[ -f $folder/etc/an4_train.fileids && -d $folder/wav ]]; then
    printf '%s\n' "$url" >"$folder/.source"
    rm -rf -- "$corpus"
    mv -- "$folder" "$corpus"
    exit 0
  fi
done
die "$url holds no etc/an4_train.fileids and wav/, so it is not AN4; $remedy"
