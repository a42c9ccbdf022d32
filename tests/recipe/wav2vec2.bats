#!/usr/bin/env bats
# egs/wav2vec2, with a stand-in for the Python that runs the model.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/posteriors

setup() {
  local speaker
  cd "$BATS_TEST_TMPDIR" || return
  make_letter_graph
  mkdir exported
  cp vocab.json exported
  for speaker in 1 2; do
    mkdir -p "a corpus/$speaker/7"
    : >"a corpus/$speaker/7/$speaker-7-0.flac"
    echo "$speaker-7-0 THE CAT" >"a corpus/$speaker/7/$speaker-7.trans.txt"
    to_npy '<f4' C <one.ark >"exported/$speaker-7-0.npy"
  done
  cp sentences 'a corpus/lm-text.txt'
  # shellcheck disable=SC2016 # For the stand-in.
  printf '%s\n' '#!/bin/bash' '[[ $1 == -c ]] || cp -rT exported "${!#}"' >python
  chmod +x python
}

@test "the recipe beats greedy decoding, with the scored sentences kept out of its model" {
  run -0 "$ROOT/egs/wav2vec2/run.sh" --corpus 'a corpus' --python ./python --work-dir work
  [[ ${lines[-3]} == '%WER 50.00 [ 1 / 2'* && ${lines[-1]} == '%WER 0.00 [ 0 / 2'* ]]
  grep -vx 'the cat' sentences | estimate-ngram - - | cmp - work/data/lm.arpa
}

@test "the recipe says how to get the Python packages" {
  run -1 --separate-stderr "$ROOT/egs/wav2vec2/run.sh" --corpus 'a corpus' --python false --work-dir work
  assert_one_error 'pip install'
}
