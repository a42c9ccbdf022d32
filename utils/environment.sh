# shellcheck shell=bash
# Sourced to put Hearken's tools and utils/ on the PATH, and to make sorting go by bytes.

export LC_ALL=C
HEARKEN_ROOT=$(readlink -f "${BASH_SOURCE[0]}")
HEARKEN_ROOT=${HEARKEN_ROOT%/*/*}
# First on the path, because Kaldi's and Eesen's programs have the same names.
export PATH="${HEARKEN_BIN:-$HEARKEN_ROOT/build/bin}:$HEARKEN_ROOT/utils:$PATH"
