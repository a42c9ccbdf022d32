#!/usr/bin/env bash
# Write lexicon.txt, with one pronunciation of each of AN4's words, and word_list.txt.
#
# Usage:   egs/an4/local/prepare_dict.sh <corpus-dir> <dict-dir>
# Example: egs/an4/local/prepare_dict.sh an4 data/local/dict
set -euo pipefail
utils=$(dirname "$(readlink -f "$0")")/../../../utils
[[ -f $utils/stages.sh ]] || utils=$(hearken locate utils)
source "$utils/common.sh"

parse_args 2 "$@"
dictionary=${args[0]}/etc/an4.dic dict=${args[1]}
require_files "$dictionary"

mkdir -p "$dict"
# The first pronunciation, except that A is a letter here (EY), and few say ONE with an HH.
awk '{ sub(/\r$/, "") }
     $1 == "A(2)" || $1 == "ONE(2)" { sub(/\(2\)/, "", $1) }
     NF && $1 !~ /\([0-9]+\)$/ { $1 = $1; entry[$1] = $0 }
     END { for (word in entry) print entry[word] }' <"$dictionary" |
  publish "$dict/lexicon.txt" sort
publish "$dict/word_list.txt" cut -d ' ' -f 1 <"$dict/lexicon.txt"
