#!/usr/bin/env bash
# Run a command with HEARKEN_SCHEDULERS pointing at Debian's Slurm and Grid Engine, which the tests
# of the job runners start for themselves. Unless it is set, the packages are unpacked, once, under
# ${XDG_CACHE_HOME:-~/.cache}/hearken. They are not installed, so the system gains no service or user.
#
# Usage:   tools/schedulers.sh <command>...
# Example: tools/schedulers.sh bats tests/cli/slurm.bats tests/cli/grid-engine.bats
set -euo pipefail
users_path=$PATH
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

case ${1:---help} in --help | -h) show_help && exit 0 ;; esac
packages=(slurmctld slurmd slurm-client slurm-wlm-basic-plugins gridengine-{common,client,exec,master}
  libhwloc15 libjemalloc2 libmunge2 libnuma1)
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/hearken/schedulers

download() { (cd "$prefix/packages" && apt-get -qq download "${packages[@]}"); }

unpack() {
  local package
  command -v apt-get >/dev/null || die "this needs apt-get; on other systems those tests are skipped"
  say "unpacking ${packages[*]} in $prefix"
  rm -rf -- "$prefix"
  mkdir -p -- "$prefix/packages"
  download 2>/dev/null || { apt-get -qq update && download; } ||
    die "apt-get could not download ${packages[*]}"
  for package in "$prefix"/packages/*.deb; do dpkg-deb --extract "$package" "$prefix"; done
  rm -r -- "$prefix/packages"
  echo "${packages[*]}" >"$prefix/.complete"
}

if [[ -z ${HEARKEN_SCHEDULERS:-} ]]; then
  [[ -f $prefix/.complete && $(<"$prefix/.complete") == "${packages[*]}" ]] || unpack
  export HEARKEN_SCHEDULERS=$prefix
fi
PATH=$users_path exec "$@"
