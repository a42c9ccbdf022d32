#!/usr/bin/env bats
# A copy of egs/template outside the tree, on tones in recordings that commands decode.
# shellcheck disable=SC2154 # speak_words sets sentence.
load ../support/common
load ../support/tone-corpora

# add_speaker DIR SPEAKER: one recording of eight utterances.
add_speaker() {
  local id start=0 end
  mkdir -p "$1"
  for id in "$2"-{1..8}; do
    speak_words "parts/$id.wav"
    end=$(awk -v start="$start" -v seconds="$(soxi -D "parts/$id.wav")" 'BEGIN { print start + seconds }')
    echo "$id tape-$2 $start $end" >>"$1/segments"
    printf '%s\r\n' "$id ${sentence[*]}" >>"$1/text"
    echo "$id $2" >>"$1/utt2spk"
    start=$end
  done
  sox parts/"$2"-{1..8}.wav "$1/$2.flac"
  echo "tape-$2 sox '$PWD/$1/$2.flac' -t wav - |" >>"$1/wav.scp"
}

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  export CORPUS="$PWD/my corpus" CONFIG=$PWD/train.conf
  make_letter_tones
  for speaker in ann bob cy di ed; do add_speaker 'my corpus/train' $speaker; done
  add_speaker 'my corpus/dev' flo
  add_speaker 'my corpus/test' gus
  echo 'ann-1 moved.ark:6' >"$CORPUS/train/feats.scp"
  write_tone_config "$CONFIG"
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp -r "$ROOT/egs/template" 'my recipe'
  work='my recipe/work'
}

template() { 'my recipe/run.sh' --train "$CORPUS/train" --test "$CORPUS/test" --train-config "$CONFIG" "$@"; }

@test "on filterbanks the template packs a model, and leaves its input alone" {
  find "$CORPUS" -type f -exec cksum {} + >before
  run -0 template
  assert_final_wer 30
  find "$CORPUS" -type f -exec cksum {} + | diff before -
  [[ $(wc -l <"$work/data/valid/text") == 8 ]]
  "$ROOT/steps/score_model.sh" "$work/model" "$CORPUS/test" scores
  run -0 cat scores/best_wer
  assert_final_wer 30
  run -0 template
  [[ $(grep -c 'already done' <<<"$output") == 6 ]]
}

@test "the template trains through --train-cmd, with the noises of --noise-dir" {
  mkdir noises
  sox -R -n -r 16000 noises/hiss.wav synth 2 pinknoise
  printf '%s\n' '#!/bin/bash' "touch '$PWD/submitted'" "exec '$ROOT/utils/run.pl' \"\$@\"" >runner
  chmod +x runner
  run -0 template --noise-dir noises --train-cmd "$PWD/runner" --stop-stage 3
  [[ -e submitted ]]
  grep -rq 'noises as noise' "$work/exp/ctc"
}

@test "the template takes a lexicon, a language model and a validation set" {
  printf '%s\n' 'A a' 'BE b e' 'NO n o' 'ONE o n e' 'BOB b o b' >lexicon.txt
  write_flat_arpa A BE NO ONE BOB >flat.arpa
  run -0 template --lexicon lexicon.txt --lm flat.arpa --valid "$CORPUS/dev" --stop-stage 5
  run -0 cat "$work/exp/ctc/decode_test/best_wer"
  assert_final_wer 30
  grep -q '^BOB ' "$work/data/graph/words.txt"
  [[ $(<"$work/data/valid/spk2utt") == 'flo '* && $(wc -l <"$work/data/train/text") == 40 ]]
}

@test "the template trains and scores on an encoder's features" {
  run -0 template --encoder "$ROOT/tests/fixtures/tiny-parakeet" --layer 1
  assert_final_wer 50
  [[ $(feat-to-dim "scp:$work/data/test/feats.scp" -) == 40 && ! -e $work/model ]]
  for option in --delta-order=0 --normalize=global --stack=1 --subsample=1; do
    grep -qx -- $option "$work/exp/ctc/input.conf"
  done
}

@test "the template says what it needs, and never replaces its input" {
  run -2 --separate-stderr 'my recipe/run.sh'
  assert_one_error --train --test
  run -2 --separate-stderr template --layer 1
  assert_one_error --encoder
  run -1 --separate-stderr template --valid absent
  assert_one_error absent/wav.scp
  mkdir data
  cp -r "$CORPUS/test" data/test
  run -2 --separate-stderr template --test data/test --work-dir .
  assert_one_error data/test --work-dir
  diff -r "$CORPUS/test" data/test
}
