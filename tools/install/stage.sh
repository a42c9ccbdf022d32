#!/usr/bin/env bash
# Lay out an installation in an empty folder. Nothing in it names its place, so it can be moved.
#
# Usage:   tools/install/stage.sh [options] <folder> <version> <program or library>...
# Example: tools/install/stage.sh /tmp/tree 0.2.0 build/bin/* build/lib/*
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"

system=false # Whether it is meant for /usr, where compilers and the loader look unasked.
parse_args 3+ "$@"
tree=$(absolute_path "${args[0]}") version=${args[1]}
private=$tree/lib/hearken docs=$tree/share/doc/hearken
umask 022

mkdir -p "$tree"/{bin,lib/pkgconfig,share/man/man1} "$private/bin" "$docs"
for product in "${args[@]:2}"; do
  name=${product##*/}
  case $name in
    libhearken.so.*)
      install -m 644 "$product" "$tree/lib"
      ln -s "$name" "$tree/lib/libhearken.so"
      ;;
    *.so) install -D -m 644 "$product" "$private/lib/$name" ;;
    *) install "$product" "$private/bin" ;;
  esac
done
ln -s ../lib/hearken/bin/hearken "$tree/bin"

cd "$HEARKEN_ROOT"
# The recipes are named piece by piece, since experiments may lie beside them.
shopt -s extglob
cp -dR --parents steps utils egs/*/@(run*.sh|README.md|conf|local|steps|utils) "$private"
find "$private" -name __pycache__ -prune -exec rm -r {} +
cp -R include "$tree"
cp -R docs/* examples LICENSE INSTALL CHANGELOG.md "$docs"
# A page's links get the installed places of their targets, whatever its depth. Those to what only a
# checkout has become plain text.
find "$docs" -name '*.md' -exec sed -i -E '
  s#(\]\((\.\./)*)\.\./(INSTALL|CHANGELOG\.md|examples)#\1\3#g
  s#\[([^]]*)\]\((\.\./)+(src|tests|tools|python|\.ci)\b[^)]*\)#\1#g
  s#(\]\((\.\./)*)\.\./include#\1../../../include#g
  s#(\]\((\.\./)*)\.\./(egs|steps|utils)#\1../../../lib/hearken/\3#g
  s#\]\(docs/#](#g' {} +
sed -i 's#](\.\./\.\./docs/#](../../../../share/doc/hearken/#g' "$private"/egs/*/README.md
install -D -m 644 tools/install/completion.bash "$tree/share/bash-completion/completions/hearken"
tools/describe-tools.sh man "$tree/bin/hearken" >"$tree/share/man/man1/hearken.1"

# shellcheck disable=SC2016 # These variables are pkg-config's.
prefix='${pcfiledir}/../..' run_path=' -Wl,-rpath,${libdir}'
if $system; then prefix=/usr run_path=''; fi
cat >"$tree/lib/pkgconfig/hearken.pc" <<END
prefix=$prefix
includedir=\${prefix}/include
libdir=\${prefix}/lib

Name: hearken
Description: Speech recognition with a model directory or any CTC model's output
Version: $version
Cflags: -I\${includedir}
Libs: -L\${libdir}$run_path -lhearken
END
chmod -R u+w,go=u-w "$tree"
