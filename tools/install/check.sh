#!/usr/bin/env bash
# Run tests/install on the package, and on an installation built from a clone of this checkout's
# last commit and then moved. Both are removed afterwards. `make install-check` calls this.
#
# Usage:   tools/install/check.sh <package>
# Example: tools/install/check.sh build/hearken_0.2.0_amd64.deb
set -euo pipefail
users_path=$PATH
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"
parse_args 1 "$@"
package=$(absolute_path "${args[0]}")

work=$(mktemp -d) package_installed=false
quiet_dpkg() { dpkg --log=/dev/null "$@" >/dev/null; }
clean_up() {
  if $package_installed; then quiet_dpkg --purge hearken; fi
  rm -rf "$work"
}
trap clean_up EXIT
cd "$work"
mkdir tests
cp -R "$HEARKEN_ROOT/examples" .
cp -R "$HEARKEN_ROOT"/tests/{install,support} tests

# The clone gets deleted, but this checkout can be hidden only where mounts are allowed.
# shellcheck disable=SC2016 # For the inner shell.
hide=(unshare --mount sh -c 'mount -t tmpfs hidden "$0" && exec "$@"' "$HEARKEN_ROOT")
if ! "${hide[@]}" true 2>/dev/null; then
  say "no mount namespaces here, so this checkout stays in sight; no installed file may name it"
  hide=()
fi

# test_installation PREFIX SOURCES
test_installation() {
  if grep -rlF --exclude=libhearken-cuda.so -- "$2/" "$1"/lib/{hearken,libhearken.so.*,pkgconfig/hearken.pc}; then
    die "those files name the sources' folder"
  fi
  "${hide[@]}" env -i HOME="$work" PATH="$1/bin:$users_path" INSTALLED="$1" bats tests/install
}

say "checking $package"
[[ $(dpkg-deb --field "$package" Recommends) == libfst-tools* ]] || die "it must recommend libfst-tools"
if ((EUID == 0)) && [[ ! -e /usr/bin/hearken && ! -e /usr/lib/hearken ]]; then
  package_installed=true
  quiet_dpkg --install "$package"
  test_installation /usr "$HEARKEN_ROOT"
  quiet_dpkg --purge hearken
  package_installed=false
  [[ ! -e /usr/lib/hearken ]] || die "removing the package left files in /usr/lib/hearken"
else
  [[ -z ${HEARKEN_NO_SKIP:-} ]] || die "installing the package needs root, and no Hearken in /usr"
  warn "skipped installing it, which needs root, and no Hearken in /usr"
fi

# Without what this script and the make above it have set.
users_make() { env -u MAKEFLAGS -u LC_ALL PATH="$users_path" make "$@"; }

say "building and installing a clone"
git -c advice.detachedHead=false clone --quiet "file://$HEARKEN_ROOT" clone
users_make -C clone install CUDA=no DESTDIR="$work/staged" PREFIX=/opt/hearken >make.log 2>&1 ||
  { tail -n 30 make.log && die "make install failed in a clone"; }
rm -rf clone
mv staged/opt/hearken 'moved tree'
test_installation "$work/moved tree" "$work/clone"
users_make --silent -C "$HEARKEN_ROOT" uninstall DESTDIR= PREFIX="$work/moved tree"
[[ -z $(find 'moved tree' ! -type d -print -o -name hearken -print) ]] || die "make uninstall left files"
