#!/usr/bin/env bash
# Make a Debian package, which depends on the packages of this machine's libraries. Needs no root.
#
# Usage:   tools/install/deb.sh <package> <version> <program or library>...
# Example: tools/install/deb.sh build/hearken_0.2.0_amd64.deb 0.2.0 build/bin/* build/lib/*
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"
parse_args 3+ "$@"
package=$(absolute_path "${args[0]}") version=${args[1]}
umask 022

work=$(mktemp -d)
trap 'rm -rf "$work" "$package.tmp"' EXIT
tree=$work/debian/hearken
"$HEARKEN_ROOT/tools/install/stage.sh" --system true "$tree/usr" "${args[@]:1}"
cd "$work"
gzip -9n "$tree/usr/share/man/man1/hearken.1"
mv "$tree/usr/share/doc/hearken"/{LICENSE,copyright}

# The modules are left out of this list, so the package installs without CUDA or MPI.
library=$(readlink "$tree/usr/lib/libhearken.so")
programs=("$tree"/usr/lib/hearken/bin/* "$tree/usr/lib/$library")
strip --strip-unneeded "${programs[@]}"
mkdir "$tree/DEBIAN"
echo 'Source: hearken' >debian/control
# The tools load these only when they need them, so a stub shows them to dpkg.
g++ -shared -o late.so -x c++ /dev/null -Wl,--no-as-needed -lsndfile -lsoxr -lasound -lavformat -lopenblas \
  -lcurl -lcrypto
depends=$(dpkg-shlibdeps --warnings=0 -O "${programs[@]}" late.so) ||
  die "the tools use a library that no package owns; use make install instead"

echo "libhearken ${library##*.} hearken (>= $version)" >"$tree/DEBIAN/shlibs"
echo 'activate-noawait ldconfig' >"$tree/DEBIAN/triggers"
(cd "$tree" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
cat >"$tree/DEBIAN/control" <<END
Package: hearken
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-Local build} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk --apparent-size "$tree/usr" | cut -f 1)
Depends: ${depends#shlibs:Depends=}
Recommends: libfst-tools, ca-certificates
Suggests: bash-completion, curl, g++, openmpi-bin, pkgconf
Section: sound
Priority: optional
Description: speech recognition toolkit
 Trains a recognizer on recordings and their transcripts, and transcribes and
 aligns audio with it. Also runs Eesen's models and recipes, and has a C++
 library. Only the command hearken is on the PATH; it runs the other tools.
END
dpkg-deb --root-owner-group -Zzstd -z9 --build "$tree" "$package.tmp" >/dev/null
mv "$package.tmp" "$package"
echo "Install the package with: sudo apt-get install $(printf %q "$package")"
