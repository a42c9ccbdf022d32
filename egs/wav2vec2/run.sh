#!/usr/bin/env bash
# Decode a corpus in LibriSpeech's layout with someone else's CTC model: export its posteriors,
# build a graph, choose the weights on every fourth speaker, and score the other speakers.
#
# Usage:   egs/wav2vec2/run.sh --corpus <dir> [options]
# Example: egs/wav2vec2/run.sh --corpus LibriSpeech/dev-other --lm 3-gram.arpa.gz
#
# A rerun skips the stages that are finished and unchanged.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
utils=$here/../../utils
# A copy outside the checkout needs hearken on the PATH.
[[ -f $utils/stages.sh ]] || utils=$(hearken locate utils)
source "$utils/common.sh"
source "$utils/stages.sh"

corpus=''                         # A folder with .flac and .trans.txt files below it.
model=facebook/wav2vec2-base-960h # A Hugging Face model's name or folder.
python=python3                    # A Python with torch, transformers and soundfile.
lm=''                             # An ARPA file. It must not have seen the corpus's sentences.
lm_text=''                        # Or sentences to estimate one from; by default <corpus>/lm-text.txt.
snr=''                            # Add white noise this many dB below the speech.
seed=1                            # Seed of the noise.
work_dir=$here/work               # Where everything is written.
stage=''                          # Redo this stage and those after it.
stop_stage=''                     # Stop after this stage.
parse_args 0 "$@"
[[ -d $corpus ]] || die_of_usage "give --corpus, a folder in LibriSpeech's layout"
[[ -z $lm || -z $lm_text ]] || die_of_usage "give --lm or --lm-text, not both"
corpus=$(absolute_path "$corpus")
if [[ -z $lm ]]; then lm_text=${lm_text:-$corpus/lm-text.txt}; fi
[[ -f $lm$lm_text ]] || die "$lm$lm_text: no such file; give --lm or --lm-text"
start_recipe
data=$work_dir/data logits=$work_dir/logits graph=$work_dir/graph

if begin_stage 1 "data" "$corpus" "$(find "$corpus" -name '*.flac' | sort | cksum)"; then
  "$here/local/prepare_data.sh" "$corpus" "$data"
  end_stage "$data"/{wav.scp,dev.txt,test.txt}
fi

if begin_stage 2 "posteriors" "$model" "$snr" "$seed"; then
  clear_unless_resuming "$logits"
  "$python" -c 'import torch, transformers, soundfile' 2>/dev/null ||
    die "$python lacks a package; run pip install torch transformers soundfile, or give --python"
  "$python" "$here/local/export_posteriors.py" --model "$model" ${snr:+"--snr=$snr"} \
    --seed "$seed" "$data/wav.scp" "$logits"
  end_stage "$logits/vocab.json"
fi

if begin_stage 3 "language model and graph" "$(fingerprint "$lm$lm_text")"; then
  if [[ -z $lm ]]; then
    lm=$data/lm.arpa
    # A sentence that is scored stays out, in either letter case.
    awk 'FILENAME != "-" { $1 = ""; scored[toupper($0)]; next }
         { sub(/\r$/, ""); $1 = $1 } !((" " toupper($0)) in scored)' \
      "$data"/{dev,test}.txt - <"$lm_text" | estimate-ngram --order=3 - "$lm"
  fi
  hearken graph --tokens "$logits/vocab.json" --lm "$lm" "$graph"
  end_stage "$graph/graph.bin"
fi

if begin_stage 4 "decoding"; then
  hearken decode --unknown-words --sweep "$data/dev.txt" --save-weights "$graph" "$logits" >&2
  hearken decode --greedy --output "$work_dir/greedy.txt" "$graph" "$logits"
  hearken decode --unknown-words --output "$work_dir/graph.txt" "$graph" "$logits"
  end_stage "$work_dir"/{greedy,graph}.txt
fi

for way in greedy graph; do
  echo "Test speakers, $way decoding${snr:+, with noise at $snr dB}:"
  awk 'NR == FNR { scored[$1]; next } $1 in scored' "$data/test.txt" "$work_dir/$way.txt" |
    compute-wer --text --mode=all "ark:$data/test.txt" ark:- | sed -n 1p
done
