#!/usr/bin/env bats
# A recipe written for Eesen, with our path.sh, steps and utils in place of Eesen's.
load ../support/common
load ../support/mocks
load ../support/tone-corpora

setup() {
  mkdir -p "$BATS_TEST_TMPDIR/far/from the/checkout"
  cd "$BATS_TEST_TMPDIR/far/from the/checkout" || return
  cp -r "$ROOT"/tests/recipe/eesen-style/* "$ROOT/utils/template/path.sh" .
  ln -s "$ROOT"/{steps,utils} .
  # The tools must be found through path.sh, and need none of these.
  PATH=${PATH#*:}
  for program in perl python python2 python3 bc; do mock $program 'exit 99'; done
}

objective() { grep -o 'Obj(log\[Pzx\]) = [-0-9.e+]*' "$1" | awk 'END { printf "%d", $3 }'; }

@test "an Eesen recipe learns tones" {
  make_an4 corpus
  run -0 ./run.sh --stop-stage 2 --train-utts 40 "$PWD/corpus"
  run -0 ./run.sh --stage 4 --max_iters 14 "$PWD/corpus"
  assert_final_wer 30
  [[ ${lines[-1]} == *' exp/train_char_small/decode_test/wer_'* ]]
  cd exp/train_char_small
  [[ $(cd decode_test && echo wer_*) == 'wer_10 wer_5 wer_6 wer_7 wer_8 wer_9' ]]
  [[ $(cat norm_vars add_deltas splice_feats subsample_feats | xargs) == 'true false true true' ]]
  # The blank, <SPACE>, five letters, and <UNK>, which no transcript has.
  [[ $(awk '{ print NF - 2, $(NF - 1) }' label.counts) == '8 1' ]]
  [[ $(<decode_test/frame_shift) == 0.03 ]]
  run -1 grep -a Parallel final.nnet
  [[ -z $(find "$OLDPWD" -name 'Aeval*') ]]
}

@test "an Eesen recipe trains 5x320 on AN4 for a short epoch, and a small model to recognise it" {
  require_reference_data
  run -0 ./run.sh "$REFERENCE/corpora/an4"
  assert_final_wer 35
  [[ ${lines[-1]} == *' / 773,'* ]]
  cd exp/train_char_l5_c320
  [[ $(grep -c '^<BiLstmParallel> .*<CellDim> 640' nnet.proto) == 5 ]]
  grep -qE '^TOKEN_ACCURACY >> -?[0-9.]+% <<$' tr.log
  # Four updates more than halve the loss.
  (($(objective cv.iter0.log) < 2 * $(objective cv.iter1.log)))
}
