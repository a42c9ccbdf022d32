#!/usr/bin/env bash
# Install into $DESTDIR$PREFIX, in place of an earlier release, or with --remove only take that
# away. lib/hearken/manifest lists the installed files, and no others are removed.
#
# Usage:   tools/install/install.sh <version> <program or library>...
#          tools/install/install.sh --remove
# Example: PREFIX=/opt/hearken tools/install/install.sh 0.2.0 build/bin/* build/lib/*
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"
case ${1:---help} in --help | -h) show_help && exit 0 ;; esac

prefix=${PREFIX:-}
prefix=${prefix/#\~\//$HOME/}
[[ $prefix == /* ]] || die_of_usage "PREFIX must be an absolute path, such as /usr/local, not '$prefix'"
destination=${DESTDIR:-}$prefix
manifest=lib/hearken/manifest
umask 022

require_writable() {
  local folder
  for folder; do
    while [[ ! -e $folder ]]; do folder=$(dirname -- "$folder"); done
    [[ -d $folder && -w $folder ]] ||
      die "cannot write in $folder; use sudo, or a place of your own such as PREFIX=\$HOME/.local"
  done
}

remove_installed() (
  cd -- "$destination"
  xargs -d '\n' rm -f -- <$manifest
  rm $manifest
  for folder in {lib,include,share/doc}/hearken; do
    if [[ -d $folder ]]; then find "$folder" -type d -empty -delete; fi
  done
)

if [[ $1 == --remove ]]; then
  [[ -f $destination/$manifest ]] || die "make install has put nothing in $destination;" \
    "give the PREFIX that it had, or for the package run: apt-get remove hearken"
  require_writable "$destination"/{bin,include,lib,share}
  remove_installed
  echo "Removed Hearken from $destination"
  exit
fi

require_writable "$destination"/{bin,include,lib,share}
if [[ -e $destination/lib/hearken/utils/common.sh && ! -f $destination/$manifest ]]; then
  die "$destination/lib/hearken holds the package or a checkout; remove it, or choose another PREFIX"
fi
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
if [[ ${prefix%/} == /usr ]]; then system=true; else system=false; fi
"$HEARKEN_ROOT/tools/install/stage.sh" --system $system "$tree" "$@"
files=$(find "$tree" ! -type d -printf '%P\n' | sort)

if [[ -f $destination/$manifest ]]; then remove_installed; fi
mkdir -p -- "$destination/lib/hearken"
# First, so that an installation that is cut short can be removed.
printf '%s\n' "$files" >"$destination/$manifest"
# Without entries for folders, those that exist keep their modes, and may be links.
tar -C "$tree" -c --verbatim-files-from -T - <<<"$files" | tar -C "$destination" -x --no-same-owner

echo "Installed Hearken in $destination"
if [[ -z ${DESTDIR:-} && :$PATH: != *":${prefix%/}/bin:"* ]]; then
  echo "Put it on your PATH with: export PATH=$(printf %q "${prefix%/}/bin"):\$PATH"
fi
