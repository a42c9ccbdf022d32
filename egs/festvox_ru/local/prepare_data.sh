#!/usr/bin/env bash
# Make the data directories train, valid and test. By sorted id, every tenth utterance is for the
# test, and every fifteenth of the others for validation; local/held_out has both.
#
# Usage:   egs/festvox_ru/local/prepare_data.sh <voice-dir> <data-root>
# Example: egs/festvox_ru/local/prepare_data.sh msu_ru_nsh_clunits data
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
utils=$here/../../../utils
[[ -f $utils/stages.sh ]] || utils=$(hearken locate utils)
source "$utils/common.sh"

parse_args 2 "$@"
voice=$(absolute_path "${args[0]}") data=${args[1]}
all=$data/local/all
require_files "$voice/etc/txt.done.data"

mkdir -p "$all"
# Lines are: ( ru_0001 "Text." )
awk '$1 == "(" { $1 = ""; print }' <"$voice/etc/txt.done.data" |
  awk -v keys=1 -f "$here/normalize.awk" | sort -k1,1 >"$all/text"
VOICE=$voice awk '{ print $1, ENVIRON["VOICE"] "/wav/" $1 ".wav" }' <"$all/text" >"$all/wav.scp"
awk '{ print $1, "nsh" }' <"$all/text" >"$all/utt2spk"
fix-data-dir "$all"

awk 'NR % 10 == 0 { print $1 }' <"$all/text" >"$all/test.list"
awk 'NR % 10 != 0 && ++others % 15 == 0 { print $1 }' <"$all/text" >"$all/valid.list"
sort -- "$all"/{test,valid}.list >"$all/held_out.list"
subset-data-dir --utt-list="$all/test.list" "$all" "$data/test"
subset-data-dir --utt-list="$all/valid.list" "$all" "$data/valid"
subset-data-dir --utt-list="$all/held_out.list" "$all" "$data/local/held_out"
subset-data-dir --utt-list="$all/held_out.list" --exclude "$all" "$data/train"
