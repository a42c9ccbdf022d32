#!/usr/bin/env bats
# egs/wav2vec2, with tiny models of each family.
load ../support/common

setup() {
  local speaker
  cd "$BATS_TEST_TMPDIR" || return
  export HEARKEN_CACHE=$PWD/cache
  for speaker in 1 2; do
    mkdir -p "a corpus/$speaker/7"
    sox "$ROOT/tests/fixtures/tiny-mms/sound.wav" "a corpus/$speaker/7/$speaker-7-0.flac"
  done
  printf '%s\n' 'bad cab' 'a bad face' 'ace' >'a corpus/lm-text.txt'
}

# The transcripts are what the model hears, so greedy decoding makes no error.
use_model() {
  local speaker
  model=$ROOT/tests/fixtures/$1
  for speaker in 1 2; do
    echo "$speaker-7-0 a corpus/$speaker/7/$speaker-7-0.flac" | encoder-forward "$model" scp:- ark:- |
      hearken decode --greedy "$model" ark:- | tr '[:lower:]' '[:upper:]' >"a corpus/$speaker/7/$speaker-7.trans.txt"
  done
}

@test "the recipe runs on either family, with the scored sentences kept out of its model" {
  estimate-ngram 'a corpus/lm-text.txt' expected.arpa
  for family in mms parakeet; do
    use_model "tiny-$family"
    cut -d ' ' -f 2- 'a corpus/1/7/1-7.trans.txt' | cat 'a corpus/lm-text.txt' - >sentences
    run -0 "$ROOT/egs/wav2vec2/run.sh" --corpus 'a corpus' --model "$model" --lm-text sentences --work-dir work
    [[ ${lines[-3]} == '%WER 0.00 '* && ${lines[-1]} == '%WER '* ]]
    cmp expected.arpa work/data/lm.arpa
  done
}

@test "the recipe adds noise if it is asked to" {
  use_model tiny-parakeet
  run -0 "$ROOT/egs/wav2vec2/run.sh" --corpus 'a corpus' --model "$model" --snr -10 --work-dir work
  [[ ${lines[-4]} == *'with noise at -10 dB:' && ${lines[-3]} == '%WER '[1-9]* ]]
}
