#!/usr/bin/env bash
# Download Debian's festvox-ru and fortunes-ru and unpack them, without installing them and
# without root. The directory appears whole or not at all.
#
# Usage:   egs/festvox_ru/local/download.sh <corpus-dir>
# Example: egs/festvox_ru/local/download.sh work/download/festvox_ru
set -euo pipefail
utils=$(dirname "$(readlink -f "$0")")/../../../utils
[[ -f $utils/stages.sh ]] || utils=$(hearken locate utils)
source "$utils/common.sh"

parse_args 1 "$@"
corpus=$(absolute_path "${args[0]}")
packages=(festvox-ru fortunes-ru)
remedy="get Debian's packages festvox-ru and fortunes-ru another way, unpack both in one folder"
remedy+=" (ar x FILE.deb && tar -xf data.tar.*), and give it to egs/festvox_ru/run.sh --corpus"
if [[ -d $corpus ]]; then exit 0; fi
if ! command -v apt-get >/dev/null || ! command -v dpkg >/dev/null; then
  die "this system has no apt-get or dpkg; $remedy"
fi

partial=$corpus.partial
trap 'rm -rf "$partial"' EXIT
rm -rf "$partial"
mkdir -p "$partial"/{lists/partial,cache}
cd "$partial"
say "downloading ${packages[*]} (180 MB)"
if ! apt-get download "${packages[@]}" >log 2>&1; then
  # The system's package lists may be absent or old, and only root can renew those.
  own_lists=(-o Dir::State::Lists="$partial/lists" -o Dir::Cache="$partial/cache")
  apt-get "${own_lists[@]}" update >log 2>&1 || true
  apt-get "${own_lists[@]}" download "${packages[@]}" >>log 2>&1 ||
    die "apt-get could not download the corpus ($(tail -n 1 log)); check the network, or $remedy"
fi
for package in "${packages[@]}"; do dpkg -x "$package"_*.deb unpacked; done
mv unpacked "$corpus"
