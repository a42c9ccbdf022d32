#!/usr/bin/env bats
# Networks with 8-bit weights: net-quantize, and the tools that run or refuse them.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/toy-corpus
load ../support/net

scores() { net-output-extract "${@:2}" "$1" ark:train/feats.txt ark,t:- 2>/dev/null; }

@test "a quantised model scores nearly as its original, from a file or a pipe" {
  make_toy_net
  net-quantize first.nnet first.int8
  scores first.nnet >exact.txt
  scores first.int8 >rounded.txt
  close_numbers 0.01 exact.txt rounded.txt
  run -1 cmp -s exact.txt rounded.txt
  scores 'net-quantize first.nnet - | gzip |' --num-threads=3 --use-gpu=optional | assert_same - rounded.txt
  run -0 net-model-info first.int8
  [[ $output == 'num-layers 7'*wei_gifo_m_bw_*'quantized int8' ]]
}

@test "tools that change a network refuse a quantised one, and a cut file is an error" {
  make_toy_net
  net-quantize first.nnet first.int8
  for tool in net-copy net-quantize 'train-ctc --use-gpu=no ark:train/feats.txt ark:labels.txt'; do
    # shellcheck disable=SC2086 # The tool's arguments are to be split.
    run -1 --separate-stderr $tool first.int8 out
    assert_one_error first.int8 'use the model that net-quantize made it from'
    [[ ! -e out ]]
  done
  head -c 500 first.int8 >cut.int8
  run -1 --separate-stderr net-model-info cut.int8
  assert_one_error cut.int8 'cut short'
}

@test "the stored quantised model gives its original's scores on each instruction set" {
  for stored in "$ROOT"/tests/{fixtures/quantized-model-v1,fixtures/quantized-model-v2}; do
    for target in '' portable; do
      HEARKEN_SIMD=$target net-output-extract "$stored/model" "ark:$stored/feats.txt" ark,t:scores.txt
      close_numbers 0.01 "$stored/scores.txt" scores.txt
    done
  done
}
