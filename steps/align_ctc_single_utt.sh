#!/usr/bin/env bash
# Find the times of a transcript's words, and write them as a CTM to <out-dir>/ali.
#
# Usage:   steps/align_ctc_single_utt.sh [options] <lang-dir> <data-dir> <utt-dir> <model-dir> <out-dir>
# Example: steps/align_ctc_single_utt.sh data/lang data/train data/one exp/ctc exp/ctc/ali
#
# <utt-dir> holds the text and feats.scp of one utterance, and <data-dir> its speaker's statistics.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
source "$HEARKEN_ROOT/steps/internal/decoding.sh"

acoustic_scale=0.6 # Acoustic scale of the search.
oov_word='<unk>'   # The word that stands for one that the lexicon lacks.
beam=15            # Search beam.
lattice_beam=8     # Lattice beam.
max_active=7000    # Most states to keep on a frame.
max_mem=50000000   # Bytes that determinizing the lattice may take.
mdl=final.nnet     # The model's file in <model-dir>.
norm_vars=''       # Normalise variances; by default as in training.
add_deltas=''      # Append time derivatives; by default as in training.
use_gpu=''         # Use a GPU: yes, no, or optional to fall back on the CPU.
tf32=''            # true lets a GPU use TF32 matrix products.
precision=''       # Precision of the network: fp32, int16 or int8 on a CPU; fp32, tf32 or bf16 on a GPU.
max_memory=''      # Cap on the network's memory, such as 2G.
parse_args 5 "$@"
check_device run.pl
lang=${args[0]} data=${args[1]} utterance=${args[2]} dir=${args[4]}
require_made_by utils/ctc_compile_dict_token.sh "$lang"/{words.txt,T.fst,L.fst}
require_files "$utterance"/{text,feats.scp}
command -v fstcompile >/dev/null || command_not_found_handle fstcompile
open_model "${args[3]}" "$data"
count=$(count_lines "$utterance/text")
((count == 1)) ||
  die "$utterance/text has $count utterances; take one with utils/subset_data_dir.sh --utt-list"

rm -f -- "$dir/ali"
subset-data-dir --utt-list="$utterance/text" "$data" "$dir/data" 2> >(awk '/: error: /' >&2)
publish "$dir/data/feats.scp" filter-scp "$utterance/text" "$utterance/feats.scp"
# The stand-in need not exist if every word is known.
map=()
if [[ -n $(filter-scp - "$lang/words.txt" <<<"$oov_word") ]]; then map=(--map-oov="$oov_word"); fi
sym2int --field=2- "${map[@]}" "$lang/words.txt" "$utterance/text" |
  awk '{ for (i = 2; i <= NF; i++) print i - 2, i - 1, $i, $i; print NF - 1 }' |
  publish "$dir/G.fst" fstcompile
fsttablecompose "$lang/L.fst" "$dir/G.fst" | fsttablecompose "$lang/T.fst" - "$dir/TLG.fst"

set_scores "$dir/data"
run_job run.pl "$dir/log/align.log" "${scores[@]}" '|' \
  latgen-faster --acoustic-scale="$acoustic_scale" --beam="$beam" --lattice-beam="$lattice_beam" \
  --max-active="$max_active" --max-mem="$max_mem" "$dir/TLG.fst" ark:- ark:- '|' \
  lattice-1best --acoustic-scale="$acoustic_scale" ark:- ark:- '|' \
  nbest-to-ctm --frame-shift="$frame_shift" ark:- "$dir/ali.int"
publish "$dir/ali" int2sym --field=5 "$lang/words.txt" "$dir/ali.int"
