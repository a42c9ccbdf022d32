#!/usr/bin/env bash
# Measure how memory and CPU time grow with a corpus, and hold them to limits. The audio is a few
# files of tones, listed again and again, and the networks are tiny, so that what grows shows.
#
# Usage:   tools/check-scale.sh [options]
# Example: tools/check-scale.sh --parts data --data-utterances 200000
#
# The parts are: tools, for features, training and decoding on two corpora; commands, for hearken
# train, hearken transcribe and extract-segments on the same; and data, for the tools of data
# directories.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

parts='tools commands data' # Which parts to run, with spaces between.
small=3000                  # Utterances in the first corpus.
large=30000                 # Utterances in the second corpus.
length=30                   # Words in an utterance, of 0.4 seconds each.
data_utterances=2000000     # Utterances in the data directory.
check_time=true             # Hold times to their limits, as well as memory.
parse_args 0 "$@"
require_integer 100 small data_utterances
require_integer "$((2 * small))" large
require_integer 1 length
for part in $parts; do
  [[ $part =~ ^(tools|commands|data)$ ]] || die_of_usage "'$part' is not tools, commands or data"
done

source "$HEARKEN_ROOT/tools/scale/measure.sh"
source "$HEARKEN_ROOT/tools/scale/growth.sh"
source "$HEARKEN_ROOT/tools/scale/data-tools.sh"

work=$(mktemp -d)
trap 'rm -rf -- "$work"' EXIT
cd "$work"
misses=0
if [[ $parts == *tools* || $parts == *commands* ]]; then
  prepare_models
  for size in "$small" "$large"; do
    say "measuring on $size utterances"
    make_corpus "$size"
    if [[ $parts == *tools* ]]; then measure_tools "$size"; fi
    if [[ $parts == *commands* ]]; then measure_commands "$size"; fi
  done
  report_growth || misses=1
fi
if [[ $parts == *data* ]]; then
  say "measuring on a data directory of $data_utterances utterances"
  measure_data_tools
  report_data_tools || misses=1
fi
((misses == 0)) || die "the limits marked MISSED were passed"
