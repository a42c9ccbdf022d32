#!/usr/bin/env bash
# Copy a lang directory and add G.fst, from an ARPA model cut down to the directory's words.
#
# Usage:   utils/format_lm_sri.sh [options] <lang-dir> <arpa> [<lexicon>] <out-dir>
# Example: utils/format_lm_sri.sh data/lang data/local/lm/lm.arpa.gz data/lang_test
#
# As in Eesen, <lexicon> has no effect. SRILM is needed only if --srilm-opts lacks -subset or -unk,
# or has anything but those, -prune-lowprobs, -tolower and -order N.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/common.sh"

srilm_opts='-subset -prune-lowprobs -unk -tolower' # Options as for SRILM's change-lm-vocab.
parse_args 3+ "$@"
((${#args[@]} <= 4)) || die_of_usage "expected 3 or 4 arguments; --help has an example"
lang=${args[0]} arpa=${args[1]} dir=${args[-1]}
require_made_by utils/ctc_compile_dict_token.sh "$lang/words.txt"
require_files "$arpa"

read -ra srilm_options <<<"$srilm_opts"
options=() beyond_us=''
for ((i = 0; i < ${#srilm_options[@]}; i++)); do
  case ${srilm_options[i]} in
    -subset | -unk) ;;
    -prune-lowprobs) options+=(--prune-low-probabilities) ;;
    -tolower) options+=(--ignore-case) ;;
    -order) options+=(--order="${srilm_options[++i]:-}") ;;
    *) beyond_us=${beyond_us:-"with ${srilm_options[i]}"} ;;
  esac
done
for option in -subset -unk; do
  [[ " ${srilm_options[*]} " == *" $option "* ]] || beyond_us=${beyond_us:-"without $option"}
done
if [[ -n $beyond_us ]] && ! command -v change-lm-vocab >/dev/null; then
  die "--srilm-opts $beyond_us needs SRILM; change it, or put change-lm-vocab on the PATH"
fi

mkdir -p "$dir"
work=$(mktemp -d "$dir/format_lm.XXXXXX")
trap 'rm -rf -- "$work"' EXIT
if [[ -z $beyond_us ]]; then
  restrict-ngram "${options[@]}" "$lang/words.txt" "$arpa" "$work/lm.arpa"
else
  awk '{ print $1 }' <"$lang/words.txt" >"$work/words"
  change-lm-vocab -vocab "$work/words" -lm "$arpa" -write-lm "$work/lm.arpa" "${srilm_options[@]}"
fi
# The words that were dropped have been reported once already.
find-arpa-oovs --quiet "$lang/words.txt" "$arpa" >"$work/oovs"
arpa2fst --disambig-symbol='#0' --read-symbol-table="$lang/words.txt" "$work/lm.arpa" "$work/G.fst"

rm -f -- "$dir/G.fst"
for file in "$lang"/*; do
  copy=$dir/${file##*/}
  [[ -f $file && $copy != */G.fst && ! $file -ef $copy ]] || continue
  publish "$copy" cat -- "$file"
done
mv -f -- "$work/oovs" "$dir/oovs_$(basename -- "$arpa" .gz).txt"
mv -- "$work/G.fst" "$dir/G.fst"
