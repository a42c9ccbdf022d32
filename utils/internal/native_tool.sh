#!/usr/bin/env bash
# The target of each link that bears the name of one of Eesen's Perl or Python scripts. It runs the
# native tool of that name: filter_scp.pl is filter-scp.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../common.sh"

name=${0##*/}
name=${name%.*}
name=${name//_/-}
command -v "$name" >/dev/null || command_not_found_handle "$name"
exec "$name" "$@"
