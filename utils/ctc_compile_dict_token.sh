#!/usr/bin/env bash
# Make a lang directory (symbol tables, T and L) from a dictionary.
#
# Usage:   utils/ctc_compile_dict_token.sh [options] <dict-dir> <work-dir> <lang-dir>
# Example: utils/ctc_compile_dict_token.sh data/local/dict data/local/lang_tmp data/lang
#
# <dict-dir> holds lexicon.txt or lexiconp.txt and, optionally, units.txt. <work-dir> gets the log
# and Eesen's intermediate files, such as lexiconp_disambig.txt.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/common.sh"

dict_type=phn        # phn, or char for an optional space between words.
space_char='<SPACE>' # The unit that stands for a space, with --dict-type char.
token_fst=exact      # exact for CTC's rules, or eesen for Eesen's looser T.
parse_args 3 "$@"
dict=${args[0]} work=${args[1]} lang=${args[2]}
[[ -f $dict/lexiconp.txt ]] || require_files "$dict/lexicon.txt"

options=(--dict-type="$dict_type" --token-fst="$token_fst" --work-dir="$work")
if [[ $dict_type == char ]]; then options+=(--space-char="$space_char"); fi
run_job run.pl "$work/make_lang.log" make-lang "${options[@]}" "$dict" "$lang"
show_report "$work/make_lang.log"
