#!/usr/bin/env bats
# Tiny models of each family, on a card or on the emulator. transformers gave their expected.txt.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/gpu

choose_gpu
FIXTURES=$ROOT/tests/fixtures
SOUND=$FIXTURES/tiny-mms/sound.wav

# forward OPTION... MODEL
forward() { echo "sound $SOUND" | encoder-forward "$@" scp:- ark,t:-; }

@test "each family gives transformers' posteriors in every precision" {
  local pair
  for pair in fp32:1e-3 tf32:0.03 bf16:0.3; do
    apart "${pair#*:}" "$FIXTURES/tiny-parakeet/expected.txt" \
      <(forward --use-gpu=yes --precision="${pair%:*}" "$FIXTURES/tiny-parakeet")
    apart "${pair#*:}" "$FIXTURES/tiny-mms/expected.txt" \
      <(forward --use-gpu=yes --precision="${pair%:*}" --language=fra "$FIXTURES/tiny-mms")
  done
}

@test "a layer's features are the CPU's" {
  local model
  for model in "$FIXTURES"/tiny-{parakeet,mms}; do
    apart 1e-3 <(forward --layer=1 --precision=fp32 "$model") <(forward --layer=1 --precision=fp32 --use-gpu=yes "$model")
  done
}

@test "8-bit weights are widened" {
  local family
  for family in parakeet mms; do
    apart 0.3 "$FIXTURES/tiny-$family/expected.txt" <(forward --use-gpu=yes "$FIXTURES/encoder-directory-v2/$family")
  done
}

@test "segments of many files give the CPU's words, in one batch or split to fit" {
  local index
  for index in {1..12}; do echo "u$index $SOUND 0.0$((index % 10)) 0.$((50 + 4 * index))"; done >spans
  mkdir data
  echo "sound $SOUND" >data/wav.scp
  awk '{ print $1, "sound", $(NF - 1), $NF }' spans | sort >data/segments
  local command=(hearken transcribe --precision=fp32 --num-threads=1 "$FIXTURES/tiny-parakeet" data)
  "${command[@]}" --use-gpu=no >cpu.txt
  [[ $(wc -w <cpu.txt) -ge 24 ]]
  "${command[@]}" --use-gpu=yes | assert_same - cpu.txt
  run -0 --separate-stderr "${command[@]}" --use-gpu=yes --max-memory=1200K
  says splitting
  assert_same cpu.txt - <<<"$output"
}
