#!/usr/bin/env bash
# Install the Python package in a new virtual environment, away from the checkout, and test it. It
# comes from a wheel, or from anything else that pip takes, such as a git URL.
#
# Usage:   tools/install/check-wheel.sh <wheel or URL>
# Example: tools/install/check-wheel.sh "git+file://$PWD"
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"

parse_args 1 "$@"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
python3 -m venv "$work/venv"
"$work/venv/bin/pip" install --quiet --disable-pip-version-check "${args[0]}" pytest
cd "$work"
XDG_CACHE_HOME=$work/cache PYTHONPATH=$HEARKEN_ROOT/tests/support \
  timeout 300 venv/bin/python -m pytest -q -p no:cacheprovider "$HEARKEN_ROOT/tests/python"
