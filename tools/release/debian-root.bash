# Sourced by the checks that work in a new Debian root, after utils/common.sh.
source "$HEARKEN_ROOT/tools/release/common.bash"

# use_debian_root ROOT KEY SUITE [DEBOOTSTRAP-OPTION...]: installs a minimal system there, unless one
# was made with the same key. No other run uses it before this one ends.
use_debian_root() {
  ((EUID == 0)) || die "making a Debian root needs the root user"
  command -v debootstrap >/dev/null || die "making a Debian root needs debootstrap; install it"
  hold_lock "$1"
  [[ ! -d $1 || ! -f $1.key || $(<"$1.key") != "$2" ]] || return 0
  say "installing Debian $3 in $1"
  rm -f -- "$1.key"
  rm -rf --one-file-system -- "$1"
  # Its mounts end with the namespace.
  unshare --mount debootstrap --variant=minbase "${@:4}" "$3" "$1" >"$1.log" ||
    die "debootstrap failed; see $1.log"
  # Packages that are installed there start no services.
  printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$1/usr/sbin/policy-rc.d"
  echo "$2" >"$1.key"
}

# copy_checkout DIR: gives the folder today's version of each file that git knows or would add, with its
# time, and removes those that have gone. What was built there stays.
copy_checkout() {
  mkdir -p -- "$1"
  if [[ -f $1.files ]]; then (cd -- "$1" && xargs -0 rm -f --) <"$1.files"; fi
  git -C "$HEARKEN_ROOT" ls-files -z --cached --others --exclude-standard >"$1.files"
  tar -c -C "$HEARKEN_ROOT" --null --ignore-failed-read --files-from=- <"$1.files" | tar -x -C "$1"
}

# require_steps ALLOWED...: checks the script's option steps.
# shellcheck disable=SC2154
require_steps() {
  local step
  [[ $steps == *[a-z]* ]] || die_of_usage "--steps is empty; choose from $*"
  for step in $steps; do
    [[ " $* " == *" $step "* ]] || die_of_usage "'$step' is not a step; choose from $*"
  done
}
