#!/usr/bin/env bash
# Compose the decoding graph, TLG.fst, from a lang directory and an ARPA language model.
#
# Usage:   steps/make_graph.sh [options] <lang-dir> <arpa> <graph-dir>
# Example: steps/make_graph.sh --text data/test/text data/lang data/lm/lm.arpa data/graph
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

cmd=run.pl # Job runner: run.pl, queue.pl or slurm.pl, with any options.
text=''    # Transcripts, with keys, whose out-of-vocabulary rate to report.
parse_args 3 "$@"
lang=${args[0]} arpa=${args[1]} dir=${args[2]}
require_made_by utils/ctc_compile_dict_token.sh "$lang/words.txt"
require_files "$arpa"

run_job "$cmd" "$dir/log/make_graph.log" make-tlg ${text:+"--text=$text"} "$lang" "$arpa" "$dir"
show_report "$dir/log/make_graph.log"
