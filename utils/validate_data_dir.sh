#!/usr/bin/env bash
# Eesen's name for validate-data-dir, whose --help describes it.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/common.sh"

validate-data-dir "$@"
