#!/usr/bin/env bash
# Unpack Debian's asterisk-moh-opsound-wav unless it is there, and print the folder of its music.
#
# Usage:   tools/bench/download-music.sh <dir>
# Example: tools/bench/download-music.sh work/music
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"

parse_args 1 "$@"
music=${args[0]}
if [[ ! -d $music ]]; then
  mkdir -p "$music.partial"
  (cd "$music.partial" && apt-get download asterisk-moh-opsound-wav >&2 && dpkg -x ./*.deb .) ||
    die "could not download asterisk-moh-opsound-wav"
  mv "$music.partial" "$music"
fi
echo "$music/usr/share/asterisk/moh"
