# shellcheck shell=bash
# Copy this file into a recipe's directory, beside links named steps and utils to Hearken's.
# The directory may be anywhere.
#
# If your local/ scripts take sph2pipe or SCTK from $EESEN_ROOT/tools or $KALDI_ROOT/tools, keep
# the line of your old path.sh that sets that variable.

# shellcheck source=../environment.sh
source "$(dirname "${BASH_SOURCE[0]}")/utils/environment.sh"
