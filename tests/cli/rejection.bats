#!/usr/bin/env bats
# Levels, rejection and confidences, with stored models that hear the letters of tone-corpora.bash.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/tone-corpora

MODELS=("$ROOT/tests/fixtures/model-directory-v1" "$ROOT/tests/fixtures/model-directory-v2")

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  make_letter_tones
  speak command.wav N O pause B E
  speak other.wav O N E pause A pause O N E pause N O
}

@test "gain, zeros and a quieter speaker change no word, with a model of each format version" {
  sox other.wav -e float quiet.wav gain -70
  sox -D other.wav padded.wav pad 1.3 0.7
  sox other.wav -e float second.wav gain -25 pad 0.4
  sox other.wav -e float first.wav
  sox first.wav second.wav both.wav
  local model words='ONE A ONE NO'
  for model in "${MODELS[@]}"; do
    run -0 --separate-stderr hearken transcribe "$model" quiet.wav padded.wav both.wav
    [[ $output == "quiet $words"$'\n'"padded $words"$'\n'"both $words $words" ]]
    hearken transcribe --format ctm "$model" padded.wav | awk 'NR == 1 { exit $3 < 1.25 || $3 > 1.5 }'
  done
}

@test "speech outside a phrase list gives nothing, in every format, unless rejection is off" {
  printf '%s\n' 'NO BE' 'ONE NO' 'A' >commands.txt
  local model format
  for model in "${MODELS[@]}"; do
    rm -rf model && cp -r "$model" model
    hearken graph --phrases commands.txt model
    run -0 --separate-stderr hearken transcribe model command.wav other.wav
    [[ $output == $'command NO BE\nother' && $stderr == *'rejected in 1 of the files: other.wav'* ]]
    for format in ctm srt; do [[ -z $(hearken transcribe --format "$format" model other.wav) ]]; done
    hearken transcribe --reject-threshold=0 --beam=100 model other.wav | grep -q '^other ONE NO'
    hearken transcribe --format=json model other.wav | grep -q '"rejected": true'
  done
}

@test "commands may follow each other closely, but none is picked out of other speech" {
  cp -r "${MODELS[1]}" model
  printf '%s\n' 'NO BE' 'ONE NO' >commands.txt
  hearken graph --phrases commands.txt model
  sox command.wav spaced.wav pad 0 0.3
  sox spaced.wav spaced.wav command.wav three.wav
  sox spaced.wav other.wav mixed.wav
  [[ $(hearken transcribe model three.wav mixed.wav) == $'three NO BE NO BE NO BE\nmixed' ]]
}

@test "the flicker of 16-bit rounding gives no words, at any rate" {
  local rate model
  for rate in 16000 44100; do
    sox -D -R -n -r "$rate" -b 16 "$rate.wav" synth 6 whitenoise tremolo 1 100 vol 1.6e-5
    sox "$rate.wav" -n stats 2>&1 | grep -q 'Max level *0.000031'
    for model in "${MODELS[@]}"; do [[ $(hearken transcribe "$model" "$rate.wav") == "$rate" ]]; done
  done
}

@test "a threshold of speech that no frame reaches leaves no words" {
  [[ $(hearken transcribe --speech-threshold=100 "${MODELS[1]}" command.wav) == command ]]
}

@test "a new graph keeps the calibration, and a language model has no threshold to set" {
  cp -r "${MODELS[1]}" model
  run -2 --separate-stderr hearken transcribe --reject-threshold=3 model command.wav
  assert_one_error --reject-threshold 'language model'
  grep -E 'confidence|reject' model/graph/graph.conf >before
  grep -q 'confidence-weights=.*,' before
  echo 'NO BE' >commands.txt
  hearken graph --phrases commands.txt model
  grep -E 'confidence|reject' model/graph/graph.conf | assert_same - before
  sed -i 's/^--confidence-weights=.*/--confidence-weights=1,2/' model/graph/graph.conf
  run -1 --separate-stderr hearken transcribe model command.wav
  assert_one_error graph.conf --confidence-weights '5 numbers'
}
