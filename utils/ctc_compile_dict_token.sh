#!/usr/bin/env bash
# Make a lang directory (symbol tables, T and L) from a dictionary.
#
# Usage:   utils/ctc_compile_dict_token.sh [options] <dict-dir> <log-dir> <lang-dir>
# Example: utils/ctc_compile_dict_token.sh data/local/dict data/local/lang_tmp data/lang
#
# <dict-dir> holds lexicon.txt and, optionally, units.txt.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/common.sh"

dict_type=phn        # phn, or char for an optional space between words.
space_char='<SPACE>' # The unit that stands for a space, with --dict-type char.
token_fst=exact      # exact for CTC's rules, or eesen for Eesen's looser T.
parse_args 3 "$@"
dict=${args[0]} log=${args[1]}/make_lang.log lang=${args[2]}
require_files "$dict/lexicon.txt"

options=(--dict-type="$dict_type" --token-fst="$token_fst")
if [[ $dict_type == char ]]; then options+=(--space-char="$space_char"); fi
run_job run.pl "$log" make-lang "${options[@]}" "$dict" "$lang"
show_report "$log"
