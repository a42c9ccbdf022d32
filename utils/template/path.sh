# shellcheck shell=bash
# Copy this file into a recipe's directory, beside links named steps and utils to Hearken's.
# The directory may be anywhere. Without the links, it asks the hearken on the PATH.
#
# If your local/ scripts take sph2pipe or SCTK from $EESEN_ROOT/tools or $KALDI_ROOT/tools, keep
# the line of your old path.sh that sets that variable.

_hearken_utils=$(dirname "${BASH_SOURCE[0]}")/utils
[[ -f $_hearken_utils/environment.sh ]] || _hearken_utils=$(hearken locate utils) || return
# shellcheck source=../environment.sh
source "$_hearken_utils/environment.sh"
