#!/usr/bin/env bash
# Train on AN4 with the recipe, with hearken train, and with hearken train on single words that are
# cut from it. Then print each model's errors with silence, noise, music and phrase lists, and hold
# them to their limits. Finished trainings are not repeated. It needs NumPy, from tools/peers.sh.
#
# Usage:   tools/check-robustness.sh [options]
# Example: tools/peers.sh tools/check-robustness.sh --an4-corpus ~/corpora/an4
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

work_dir=$HEARKEN_ROOT/build/release-check/robustness # Where everything is written.
an4_corpus=''                                         # A copy of AN4.
parse_args 0 "$@"

[[ -n ${HEARKEN_TORCH:-} ]] || die "NumPy is needed; run this under tools/peers.sh"
if [[ -z $an4_corpus && -d ${HEARKEN_REFERENCE:-}/corpora/an4 ]]; then
  an4_corpus=$HEARKEN_REFERENCE/corpora/an4
fi
mkdir -p "$work_dir"
work_dir=$(absolute_path "$work_dir")
python=("$HEARKEN_TORCH/bin/python" -B) bench=$HEARKEN_ROOT/tools/bench
recipe=$work_dir/recipe clips=$work_dir/words
music=$("$bench/download-music.sh" "$work_dir/music")

"$HEARKEN_ROOT/egs/an4/run.sh" --work-dir "$recipe" --corpus "$an4_corpus" >&2

# hearken train holds out speakers of its own choice.
mkdir -p "$work_dir/train"
for file in wav.scp text utt2spk; do
  sort "$recipe"/data/{train,valid}/"$file" >"$work_dir/train/$file"
done
hearken train "$work_dir/train" "$work_dir/sentences" >&2

if [[ ! -f $clips/test/utt2spk ]]; then
  "${python[@]}" "$bench/cut_words.py" "$recipe/model" "$work_dir/train" "$clips/train"
  "${python[@]}" "$bench/cut_words.py" "$recipe/model" "$recipe/data/test" "$clips/test"
fi
hearken train "$clips/train" "$clips/model" >&2

"${python[@]}" "$bench/robustness.py" --music "$music" "$work_dir" \
  'AN4 recipe' "$recipe/model" "$recipe/data/test" \
  'hearken train' "$work_dir/sentences" "$recipe/data/test" \
  'hearken train, single words' "$clips/model" "$clips/test"
