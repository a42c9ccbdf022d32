#!/usr/bin/env bash
# Run the checks of a release that are too long for CI, as named stages. `make release-check` calls
# this. A stage that has passed is skipped until one of its sources changes; documentation does not
# count. A failed stage stops no other, and the run ends with a table.
#
# Usage:   tools/release-check.sh [options]
# Example: tools/release-check.sh --only recipe,asan-unit --festvox-corpus ~/corpora/festvox-ru
#
# Lists of stages have commas between the names. A name also stands for the stages that start with it,
# such as asan for asan-unit, and "all" stands for every stage. Each stage builds, downloads and trains
# what it needs, unless another has. Several runs may go side by side.
set -euo pipefail
users_path=$PATH
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
source "$HEARKEN_ROOT/tools/release/common.bash"
source "$HEARKEN_ROOT/tools/release/runner.bash"

words=()
while (($# > 0)); do
  words+=("$1")
  if [[ $1 == --list && ! ${2:-} =~ ^(true|false)$ ]]; then words+=(true); fi
  shift
done

list=false                                 # Only show each stage's state and time. --list alone means true.
only=''                                    # Run only these stages.
skip=''                                    # Leave these stages out.
redo=''                                    # Run these stages even if they have passed. Trained models are reused.
work_dir=$HEARKEN_ROOT/build/release-check # Where the logs, results, corpora and models are kept.
an4_corpus=''                              # A copy of AN4, in place of the reference data's. Later runs remember it.
festvox_corpus=''                          # Where festvox-ru and fortunes-ru are unpacked, to save the download. Later runs remember it.
parse_args 0 "${words[@]}"
recall_corpora
cd "$HEARKEN_ROOT"
# Each check finds the tools itself, and the tests of a sanitizer must not see the plain ones.
PATH=$users_path
source tools/release/stages.bash
choose_stages

if ! $list; then
  remember_corpora
  run_stages
fi
show_table
$list || ((unpassed == 0)) || die "not every stage has passed; a rerun does only those that have not"
