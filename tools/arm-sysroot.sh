#!/usr/bin/env bash
# Unpack Debian's arm64 builds of our libraries into a folder, for the cross-compiler and qemu.
# apt keeps its state for this in a temporary folder, so the system's packages and architectures
# stay as they are, and no root is needed. Does nothing if the folder has these packages already.
#
# Usage:   tools/arm-sysroot.sh <folder>
# Example: tools/arm-sysroot.sh ~/.cache/hearken/arm64
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

parse_args 1 "$@"
sysroot=$(absolute_path "${args[0]}")
marker=.hearken-packages
packages=$("$HEARKEN_ROOT/tools/dependencies.sh" --libraries build test)
if [[ -f $sysroot/$marker ]]; then
  # Fewer packages than last time need nothing new.
  grep -qvxFf "$sysroot/$marker" <<<"$packages" || exit 0
elif [[ -e $sysroot ]]; then
  die "$sysroot was not made by this script; name a folder that does not exist"
fi
command -v apt-get >/dev/null || die "the arm64 libraries come from Debian, so this needs apt-get"

say "unpacking arm64 libraries in $sysroot"
mkdir -p "${sysroot%/*}"
work=$(mktemp -d "$sysroot.XXXXXX")
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{lists/partial,archives/partial,hooks,root}
: >"$work/status"
# The system's settings, such as its proxy, but none of the commands that it runs after an update.
apt-config dump | grep -v -e '-Invoke' -e '^APT::Architecture' >"$work/apt.conf"
cat >>"$work/apt.conf" <<END
Dir::Etc::parts "$work/hooks";
Dir::Etc::main "";
Dir::State::lists "$work/lists";
Dir::State::status "$work/status";
Dir::Cache "$work";
APT::Architecture "arm64";
APT::Architectures { "arm64"; };
APT::Sandbox::User "$(id -un)";
Debug::NoLocking "true";
END
export APT_CONFIG=$work/apt.conf
apt-get -qq update 2>"$work/log" || true # A source that has no arm64 is no obstacle.
xargs apt-get -qq install -y --download-only --no-install-recommends <<<"$packages" ||
  die "apt-get could not get the arm64 packages; check its sources. Its update said: $(<"$work/log")"
for package in "$work"/archives/*.deb; do dpkg-deb --extract "$package" "$work/root"; done

cd "$work/root"
# An absolute link would lead out to this machine's own library.
while IFS= read -r link; do
  ln -sfnr ".$(readlink "$link")" "$link"
done < <(find lib usr/lib -type l -lname '/*')
# What update-alternatives would link.
for file in usr/{include,lib}/aarch64-linux-gnu/openblas-pthread/{cblas.h,openblas_config.h,libopenblas.so.0}; do
  if [[ -e $file ]]; then ln -sfr "$file" "${file%/*}/.."; fi
done
echo "$packages" >"$marker"
rm -rf "$sysroot"
mv "$work/root" "$sysroot"
