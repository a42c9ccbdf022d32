# shellcheck shell=bash
# Sourced to put Hearken's tools and utils/ on the PATH, and to make sorting go by bytes.

export LC_ALL=C
HEARKEN_ROOT=$(readlink -f "${BASH_SOURCE[0]}")
HEARKEN_ROOT=${HEARKEN_ROOT%/*/*}
_hearken_tools=$HEARKEN_ROOT/build/bin _hearken_remedy="run make in $HEARKEN_ROOT"
if [[ $HEARKEN_ROOT == */lib/hearken && -d $HEARKEN_ROOT/bin ]]; then
  _hearken_tools=$HEARKEN_ROOT/bin _hearken_remedy="install Hearken again"
fi
# First on the path, because Kaldi's and Eesen's programs have the same names.
export PATH="${HEARKEN_BIN:-$_hearken_tools}:$HEARKEN_ROOT/utils:$PATH"

# An interactive shell keeps its own handler.
if [[ $- != *i* ]]; then
  command_not_found_handle() {
    local advice="if it is one of Hearken's, $_hearken_remedy"
    case $1 in
      fstaddselfloops | fstdeterminizestar | fstisstochastic | fstminimizeencoded | fsttablecompose) ;;
      fst*) advice="if it is one of OpenFst's, install those: apt-get install libfst-tools" ;;
    esac
    printf '%s: error: cannot find the program %s; %s\n' "${0##*/}" "$1" "$advice" >&2
    return 127
  }
fi
