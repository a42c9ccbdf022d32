#!/usr/bin/env bats
# hearken listen, and training a model that streams.
# shellcheck disable=SC2154 # Bats sets stderr, and speak_words sentence.
load ../support/common
load ../support/tone-corpora

MODEL=$ROOT/tests/fixtures/streaming-model-v2

# Two utterances, each with a pause after it.
make_speech() {
  make_letter_tones
  speak one.wav N O pause B E pause O N E
  speak two.wav A pause N O
  sox -R -n -r 16000 -b 16 pause.wav synth 1.5 whitenoise gain -60
  sox one.wav pause.wav two.wav pause.wav speech.wav
  sox speech.wav -t s16 speech.raw
}

wait_for() {
  # shellcheck disable=SC2016
  timeout 60 bash -c 'until grep -q "$1" "$2"; do sleep 0.05; done' - "$@"
}

@test "each kind of model gives a line for each utterance, from raw samples or a WAV" {
  make_speech
  local model
  for model in "$MODEL" "$ROOT/tests/fixtures/model-directory-v1"; do
    run -0 hearken listen "$model" - --rate 16000 <speech.raw
    [[ $output == $'NO BE ONE\nA NO' ]]
    sox speech.wav -r 48000 -c 2 -b 24 -t wav - | hearken listen "$model" - | assert_same - <(echo "$output")
  done
  run -0 hearken listen "$ROOT/tests/fixtures/frozen-encoder-v2" - <speech.wav
  [[ $output == 'NO '*$'\n'*NO ]]
}

@test "results come while the pipe is open, and SIGTERM gives the last words" {
  make_speech
  mkfifo audio
  hearken listen --format json --rate 16000 "$MODEL" - <audio >results 3>&- &
  exec {audio}>audio
  cat speech.raw >&"$audio"
  wait_for '"text": "A NO", "final": true' results
  sox one.wav one.wav -t s16 - >&"$audio"
  wait_for '"text": "NO BE ONE NO.*"final": false' results
  kill $!
  wait $!
  [[ $(tail -n 1 results) == '{"text": "NO BE ONE NO BE ONE", "final": true, "endpoint": true, "words": [{'* ]]
}

@test "a terminal shows partial words, and then the final ones in their place" {
  make_speech
  sox one.wav one.wav -t s16 short.raw
  script -qec "hearken listen --rate 16000 '$MODEL' - <short.raw" screen </dev/null
  grep -qP '\r\x1b\[KNO BE[A-Z ]*\r\x1b\[KNO BE ONE NO BE ONE\r$' screen
}

@test "the microphone is an ALSA device" {
  make_speech
  echo "pcm.fake { type file; slave.pcm { type null }; file /dev/null; infile \"$PWD/speech.raw\" }" >alsa.conf
  export ALSA_CONFIG_PATH=$PWD/alsa.conf
  hearken listen --device fake "$MODEL" >results 3>&- &
  wait_for 'A NO' results
  kill $!
  wait $!
  [[ $(head -n 2 results) == $'NO BE ONE\nA NO' ]]
  run -1 --separate-stderr hearken listen "$MODEL"
  assert_one_error "microphone 'default'" --device
  [[ $stderr != *$'\n'* ]]
}

@test "phrases, hotwords and the endpoint's pause" {
  make_speech
  printf '\xEF\xBB\xBFNo, be one!\r\nbone\r\n' >phrases.txt
  run -0 --separate-stderr hearken listen --phrases phrases.txt "$MODEL" - <speech.wav
  [[ $output == 'NO BE ONE' && $stderr == *'fits no phrase'* ]]
  run -0 --separate-stderr hearken transcribe --phrases phrases.txt "$MODEL" speech.wav
  [[ $output == 'speech NO BE ONE' ]]
  speak bone.wav A pause B O N E
  run -0 hearken listen --hotwords phrases.txt "$MODEL" - <bone.wav
  [[ $output == 'A BONE' ]]
  run -0 hearken listen --endpoint-silence 2 "$MODEL" - <speech.wav
  [[ $output == 'NO BE ONE A NO' ]]
}

@test "input that cannot be understood gets one error" {
  make_speech
  run -2 --separate-stderr hearken listen "$MODEL" - <speech.raw
  assert_one_error --rate
  run -1 --separate-stderr hearken listen --rate 8000 "$MODEL" - <speech.wav
  assert_one_error '16000 Hz' --rate=8000
  sox speech.wav speech.flac
  run -1 --separate-stderr hearken listen --rate 16000 "$MODEL" - <speech.flac
  assert_one_error ffmpeg
  run -1 --separate-stderr hearken listen --rate 16000 "$MODEL" - </dev/null
  assert_one_error 'no audio'
  run -2 --separate-stderr hearken listen "$MODEL" speech.wav
  assert_one_error 'hearken transcribe'
  run -2 --separate-stderr hearken listen --nbest 2 "$MODEL" -
  assert_one_error --format=json
}

@test "train --streaming makes a model whose live words are those of transcribe" {
  local index
  make_speech
  for index in {1..60}; do
    speak_words "corpus/$index.wav"
    echo "${sentence[*]}" >"corpus/$index.txt"
  done
  hearken train --streaming --layers 1 --cells 32 --epochs 40 --num-threads 1 corpus model
  grep -q '<StreamingBiLstm>' model/final.nnet
  run -0 hearken listen model - <one.wav
  [[ $output == 'NO BE ONE' ]]
  hearken listen --format json model - <speech.wav | grep '"final": true' | grep -o '{"word[^}]*}' >live
  hearken transcribe --format json model speech.wav | grep -o '{"word[^}]*}' | assert_same - live
  run -2 --separate-stderr hearken train --look-ahead 3 corpus other
  assert_one_error --streaming
  run -2 --separate-stderr hearken train --streaming --from "$ROOT/tests/fixtures/tiny-parakeet" corpus other
  assert_one_error 'cannot stream'
}

@test "Parakeet hears a short utterance after the one before it, and gives only its own words" {
  local gap sound=$ROOT/tests/fixtures/tiny-mms/sound.wav
  for gap in 1.6 8; do
    sox -R "$sound" first.wav pad 0.96 "$gap"
    sox -R first.wav "$sound" -t raw - |
      HEARKEN_CACHE=cache hearken listen --rate 16000 --format json "$ROOT/tests/fixtures/tiny-parakeet" - |
      grep '"final": true' | tail -n 1 >"after-$gap"
    grep -o '"start": [0-9.]*' "after-$gap" | awk -v gap="$gap" '$2 < gap + 1.4 || $2 > gap + 3 { exit 1 } END { if (!NR) exit 1 }'
  done
  assert_different <(grep -o '"confidence": [0-9.]*' after-1.6) <(grep -o '"confidence": [0-9.]*' after-8)
}
