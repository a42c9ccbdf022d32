#!/usr/bin/env bats
# The pretrained encoders against Hugging Face's transformers.
load ../support/common

compare() {
  [[ -x ${HEARKEN_TORCH:-}/bin/python ]] || skip_without "transformers (HEARKEN_TORCH)"
  HEARKEN_CACHE=$PWD/cache "$HEARKEN_TORCH/bin/python" "$BATS_TEST_DIRNAME/transformers_models.py" "$@"
}

@test "tiny random models of every variant give transformers' posteriors and features" {
  compare tiny
}

# It is downloaded into the hub's cache, where transformers then finds it.
@test "wav2vec2-base-960h gives transformers' posteriors, and the right words by default" {
  require_reference_data
  local model=hf:facebook/wav2vec2-base-960h
  local audio=$REFERENCE/corpora/librispeech-test-other/test-other/1688/142285/1688-142285
  [[ -n ${HEARKEN_TORCH:-} ]] || skip_without "transformers (HEARKEN_TORCH)"
  HEARKEN_CACHE=$PWD/cache hearken transcribe "$model" "$audio-0000.flac" >found.txt
  head -n 1 "$audio.trans.txt" | assert_same - found.txt
  compare real "$model" "$audio"-000[12].flac
}
