#!/usr/bin/env bash
# Decode a corpus in LibriSpeech's layout with a pretrained CTC model: compute its posteriors,
# build a graph, choose the weights on every fourth speaker, and score the other speakers.
#
# Usage:   egs/wav2vec2/run.sh --corpus <dir> [options]
# Example: egs/wav2vec2/run.sh --corpus dev-other --lm 3-gram.arpa.gz --model nvidia/parakeet-ctc-0.6b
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
model=facebook/wav2vec2-base-960h # A model's name on Hugging Face, or its folder.
lm=''                             # An ARPA file. It must not have seen the corpus's sentences.
lm_text=''                        # Without --lm, sentences to estimate a trigram from; by default <corpus>/lm-text.txt.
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
[[ -d $model || $model == hf:* ]] || model=hf:$model
start_recipe
data=$work_dir/data posteriors=$work_dir/posteriors.ark graph=$work_dir/graph

if begin_stage 1 "data" "$corpus" \
  "$(find -L "$corpus" \( -name '*.flac' -o -name '*.trans.txt' \) -printf '%p %s %T@\n' | sort | cksum)"; then
  "$here/local/prepare_data.sh" "$corpus" "$data"
  end_stage "$data"/{wav.scp,dev.txt,test.txt}
fi

if begin_stage 2 "posteriors" "$model" "$snr" "$seed"; then
  if [[ -n $snr ]]; then
    wav-add-noise --snr="$snr" --seed="$seed" "scp:$data/wav.scp" ark:- |
      encoder-forward -- "$model" ark:- "ark:$posteriors"
  else
    encoder-forward -- "$model" "scp:$data/wav.scp" "ark:$posteriors"
  fi
  end_stage "$posteriors"
fi

if begin_stage 3 "language model and graph" "$(fingerprint "$lm$lm_text")"; then
  if [[ -z $lm ]]; then
    lm=$data/lm.arpa
    # A sentence that is scored stays out, in either letter case.
    awk 'FILENAME != "-" { $1 = ""; scored[toupper($0)]; next }
         { sub(/\r$/, ""); $1 = $1 } !((" " toupper($0)) in scored)' \
      "$data"/{dev,test}.txt - <"$lm_text" | estimate-ngram --order=3 - "$lm"
  fi
  hearken graph --tokens "$model" --lm "$lm" "$graph"
  end_stage "$graph/graph.bin"
fi

if begin_stage 4 "decoding"; then
  hearken decode --unknown-words --sweep "$data/dev.txt" --save-weights "$graph" "ark:$posteriors" >&2
  hearken decode --greedy --output "$work_dir/greedy.txt" "$graph" "ark:$posteriors"
  hearken decode --unknown-words --output "$work_dir/graph.txt" "$graph" "ark:$posteriors"
  end_stage "$work_dir"/{greedy,graph}.txt
fi

for way in greedy graph; do
  echo "Test speakers, $way decoding${snr:+, with noise at $snr dB}:"
  # The transcripts are in capitals, and some models write none.
  awk 'NR == FNR { scored[$1]; next } $1 in scored { key = $1; $1 = ""; print key toupper($0) }' \
    "$data/test.txt" "$work_dir/$way.txt" |
    compute-wer --text --mode=all "ark:$data/test.txt" ark:- | sed -n 1p
done
