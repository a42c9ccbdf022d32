#!/usr/bin/env bash
# Follow the README as a new user would: run its first block of commands on a copy of the checkout,
# in a new minimal Debian root that has no reference data, and then train on the corpus that the
# demo fetched. The root downloads from Debian's mirror.
#
# Usage:   tools/install/try-readme.sh [options]
# Example: tools/install/try-readme.sh --work-dir /var/tmp/readme
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"

suite=bookworm                          # Debian's release.
work_dir=$HEARKEN_ROOT/build/try-readme # Where its root is made.
parse_args 0 "$@"
((EUID == 0)) || die "making a Debian root needs the root user"
root=$(absolute_path "$work_dir")/$suite

say "installing Debian $suite in $root"
rm -rf --one-file-system -- "$root"
mkdir -p "$root/hearken"
unshare --mount debootstrap --variant=minbase "$suite" "$root" >"$root.log" ||
  die "debootstrap failed; see $root.log"
cp /etc/hosts /etc/resolv.conf "$root/etc"
git -C "$HEARKEN_ROOT" ls-files --cached --others --exclude-standard |
  tar -c -C "$HEARKEN_ROOT" --ignore-failed-read --files-from=- | tar -x -C "$root/hearken"

as_new_user() {
  set -euo pipefail
  cd /hearken
  # apt-get asks its questions on standard input.
  bash -ec "$(awk '/^```/ { blocks++; next } blocks == 1' README.md)" < <(yes)
  PATH=$PWD/build/bin:$PATH
  local voice=(egs/festvox_ru/work/download/festvox_ru/usr/share/festival/voices/russian/*/wav)
  local key words
  mkdir recordings
  while read -r key words; do
    cp "${voice[0]}/$key.wav" "recordings/$key.wav"
    echo "$words" >"recordings/$key.txt"
  done <egs/festvox_ru/work/data/test/text
  hearken doctor
  hearken train --epochs 3 recordings/ my-model
  hearken transcribe --format srt egs/festvox_ru/work/model "${voice[0]}/ru_0001.wav"
  hearken align egs/festvox_ru/work/model recordings/ times/
}

# The mounts end with the namespace.
# shellcheck disable=SC2016 # For the inner shell.
unshare --mount bash -ec '
  mount --bind "$1" "$1" # So that unshare works inside.
  for folder in dev proc sys; do mount --rbind "/$folder" "$1/$folder"; done
  exec chroot "$1" env -i PATH=/usr/sbin:/usr/bin HOME=/root bash -c "$2; as_new_user"' \
  - "$root" "$(declare -f as_new_user)" || die "the README's commands failed; the cause is above"
say "the README's commands work in a new Debian root"
