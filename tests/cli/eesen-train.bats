#!/usr/bin/env bats
# Eesen's one-epoch trainers.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/toy-corpus
load ../support/net

validate() { train-ctc-parallel "${CPU[@]}" --cross-validate=true "$@"; }

@test "epochs of train-ctc-parallel learn the toy task, and print the lines that scripts read" {
  make_toy_corpus
  model-topo --input-feat-dim=3 --lstm-layer-num=1 --lstm-cell-dim=8 --target-num=4 \
    --param-range=0.5 | net-initialize - model.nnet
  for _ in {1..30}; do
    train train/feats.scp model.nnet model.nnet --learn-rate=0.3 --num-sequence=1 --opt-algorithm=Adagrad
    run -0 validate --verbose=1 --num-sequence=2 --report-step=3 --frame-shift=36 \
      --sequence-out-file=paths scp:valid/feats.scp ark:labels.txt model.nnet
    [[ $output != *'>> 100% <<' ]] || break
  done
  [[ ${lines[-1]} == 'TOKEN_ACCURACY >> 100% <<' ]]
  # The first four have 48 frames.
  [[ $(grep After <<<"$output") == *"After 4 sequences (0.48Hr): Obj(log[Pzx]) = -"*'   TokenAcc = 100%' ]]
  sed 's/ | \([0-9]*\) [0-9]* [0-9.]*/ \1/g' paths | assert_same - <(grep valid labels.txt)

  printf '%s\n' '<eps> 0' '<blk> 1' 'a 2' 'b 3' 'c 4' >tokens.txt
  for table in units.txt tokens.txt; do
    train-ctc "${CPU[@]}" --cross-validate --token-symbol-table=$table scp:valid/feats.scp \
      ark:labels.txt model.nnet 2>&1 | grep ^valid |
      assert_same - <(grep valid labels.txt | sed 's/ 1/ a/g; s/ 2/ b/g; s/ 3/ c/g')
  done
}

@test "train-ctc updates after each utterance, and the markers change nothing" {
  make_toy_net
  train train/feats.scp first.nnet expected.nnet --num-sequence=1 --momentum=0.5
  format-to-nonparallel first.nnet plain.nnet
  train-ctc "${CPU[@]}" --momentum=0.5 scp:train/feats.scp ark:labels.txt plain.nnet got.nnet
  format-to-nonparallel expected.nnet - | cmp - got.nnet
  run -1 cmp -s plain.nnet got.nnet
  train train/feats.scp plain.nnet got.nnet
  train train/feats.scp first.nnet - | format-to-nonparallel - - | cmp - got.nnet
}

@test "--frame-limit closes a batch as Eesen does, and skips a longer utterance" {
  echo '<Softmax> <InputDim> 2 <OutputDim> 2' >softmax.nnet
  for length in a:2 b:4 c:1 d:11 e:3 f:5; do
    echo "${length%:*} [ $(printf '0 0;%.0s' $(seq "${length#*:}")) ]" >>feats.txt
    echo "${length%:*} 1" >>labels.txt
  done
  run -0 validate --verbose=1 --report-step=1 --frame-limit=10 ark:feats.txt ark:labels.txt softmax.nnet
  [[ $(grep -o 'After [0-9]*' <<<"$output" | xargs) == 'After 2 After 4 After 5' ]]
  [[ $output == *'utterance d: it has 11 frames, more than --frame-limit=10'* ]]
}

@test "Adagrad and RMSProp take the textbook's steps by default, and Eesen's on request" {
  echo 'u [ 1 ]' >feats.txt
  echo 'u 1' >labels.txt
  # The gradients are 0.5 and -0.5, for the weights and for the biases.
  echo '<AffineTransform> <InputDim> 1 <OutputDim> 2 <LearnRateCoef> 3 [ 0;0 ] [ 0 0 ]
    <Softmax> <InputDim> 2 <OutputDim> 2' >first.nnet
  # check ACCUMULATOR WEIGHT OPTION...
  check() {
    train-ctc "${CPU[@]}" --learn-rate=1 --adagrad-epsilon=0.75 --rms-prop-rho=0.5 "${@:3}" \
      ark:feats.txt ark:labels.txt first.nnet out.nnet
    near 1e-6 "$(weights out.nnet | head -1)" "$1"
    near 1e-6 "$(weights out.nnet | tail -1)" "$2"
  }
  check 0.025 0.567962 --opt-algorithm=RMSProp --eesen-arithmetic
  check 0.125 1.603567 --opt-algorithm=RMSProp
  check 0.25 1.5 --opt-algorithm=Adagrad
  check 0.25 0.5 --opt-algorithm=Adagrad --eesen-arithmetic
  # The next epoch goes on from the stored sums; its gradient is 1 / (1 + e^2).
  mv out.nnet first.nnet
  check 0.264209 0.618365 --opt-algorithm=Adagrad --eesen-arithmetic
  net-copy --binary=false first.nnet - | sed 's/<LearnRateCoef> 3/<LearnRateCoef> 0/' >frozen.nnet
  mv frozen.nnet first.nnet
  check 0.264209 0.5 --opt-algorithm=Adagrad
}

@test "each kind of dropout gives its own update, follows the seed, and is off in validation" {
  make_toy_net
  train train/feats.scp first.nnet 0.nnet
  validate scp:valid/feats.scp ark:labels.txt first.nnet --sequence-out-file=expected
  outputs='--forwarddrop=0.3 --forward' cells='--recurrentdrop=0.3 --recurrent' count=0
  for flags in "$outputs"{step,seq} "$cells"{step,seq}\ --{rnndrop,nmldrop} \
    "${outputs}step ${cells}seq --nmldrop --twiddleforward="{false,true}; do
    # shellcheck disable=SC2086
    net-change-model $flags first.nnet dropping.nnet
    count=$((count + 1))
    train train/feats.scp dropping.nnet - | net-change-model - $count.nnet
  done
  train train/feats.scp dropping.nnet - | net-change-model - - | cmp - 8.nnet
  train train/feats.scp dropping.nnet - --seed=1 | net-change-model - 9.nnet
  [[ $(cksum ./?.nnet | cut -d' ' -f1 | sort -u | wc -l) == 10 ]]
  validate scp:valid/feats.scp ark:labels.txt dropping.nnet --sequence-out-file=got
  cmp got expected

  run -0 net-change-model --recurrentdrop=0.3 first.nnet idle.nnet
  [[ $output == *warning*'no effect'* ]]
  train train/feats.scp idle.nnet - | net-change-model - - | cmp - 0.nnet
}

@test "cross-entropy has the loss, accuracy and gradient of its definition" {
  # The posteriors are 1/4 and 3/4 at each frame.
  echo '<AffineTransform> <InputDim> 1 <OutputDim> 2 [ 0;0 ] [ 0 1.0986123 ]
    <Softmax> <InputDim> 2 <OutputDim> 2' >first.nnet
  printf '%s\n' 'a [ 1 ]' 'b [ 2;4;8 ]' >feats.txt
  printf '%s\n' 'a 1' 'b 1 1 0' >classes.txt
  run -0 train-ce-parallel --verbose=1 --report-step=1 --learn-rate=1 --binary=false ark:feats.txt \
    ark:classes.txt first.nnet out.nnet
  [[ $output == *'Xent = 0.562335   FrameAcc = 75%'* ]]
  [[ ${lines[-1]} == 'FRAME_ACCURACY >> 75% <<' ]]
  close_numbers 1e-5 <(tail -n +4 out.nnet | xargs) <(echo '4.25 -4.25 ] [ 0 1.098612 ] <Softmax>' \
    '<InputDim> 2 <OutputDim> 2 </Nnet>')

  run -1 --separate-stderr train-ce --cross-validate ark:feats.txt ark:- first.nnet <<<'b 1 1'
  assert_one_error 'utterance b' '2 labels for 3 frames'
  run -1 --separate-stderr train-ce --cross-validate ark:feats.txt ark:- first.nnet <<<'a 2'
  assert_one_error 'utterance a' 'label 2' '2 outputs'
}

@test "train-ce is train-ce-parallel with batches of one, and learns" {
  make_toy_net
  frame_classes >classes.txt
  data=("${CPU[@]}" --learn-rate=0.2 --opt-algorithm=Adagrad scp:train/feats.scp ark:classes.txt)
  train-ce "${data[@]}" first.nnet model.nnet
  train-ce-parallel --num-sequence=1 "${data[@]}" first.nnet - | cmp - model.nnet
  for _ in {1..6}; do train-ce "${data[@]}" model.nnet model.nnet; done
  run -0 train-ce-parallel --cross-validate "${data[@]}" model.nnet
  [[ ${lines[-1]} == 'FRAME_ACCURACY >> 100% <<' ]]
}

@test "empty, too short, NaN and unlabelled utterances are named and counted, and leave no trace" {
  make_toy_net
  train train/feats.scp first.nnet expected.nnet
  printf '%s\n' 'empty [ ]' 'short [ 1 0 0; 0 1 0 ]' 'spoilt [ 1 nan 0 ]' 'endless [ inf 0 0 ]' \
    'stray [ 1 0 0 ]' | copy-matrix ark:- ark,scp:bad.ark,bad.scp
  printf '%s\n' 'empty 1' 'short 2 2' 'spoilt 1' 'endless 1' >>labels.txt
  # The last batch holds nothing but the stray one.
  paste -d '\n' train/feats.scp <(head -4 bad.scp) | cat - <(tail -1 bad.scp) >mixed.scp
  run -0 train mixed.scp first.nnet got.nnet
  [[ $output == *'empty: it has no frames'*'short: its 2 labels need 3 frames'*'spoilt: '*NaN* ]]
  [[ $output == *'endless: '*infinity*'stray: labels.txt has no'*'done 22 utterances, skipped 5'* ]]
  cmp got.nnet expected.nnet

  run -1 --separate-stderr train bad.scp first.nnet none.nnet
  assert_one_error '5 skipped'
  [[ ! -e none.nnet && $stderr != *ACCURACY* ]]
}

@test "an empty transcript is all blank" {
  echo '<Softmax> <InputDim> 2 <OutputDim> 2' >softmax.nnet
  echo u >labels.txt
  run -0 validate --verbose=1 --report-step=1 ark:- ark:labels.txt softmax.nnet <<<'u [ 0 0; 0 -inf; 0 0 ]'
  near 1e-5 "$(logged_losses <<<"$output")" 1.38629
}

@test "a bad label or width is one error that names the key, with no noise from the pipes" {
  make_toy_net
  cp first.nnet out.nnet
  # Enough to keep both upstream tools writing when the trainer stops.
  awk '{ for (i = 0; i < 1500; i++) print $1 "-" i, $2 }' train/feats.scp >many.scp
  for fault in '1 0 2:label 0' '4:label 4 is out of range for a network with 4 outputs' '-1:label -1'; do
    echo "train00-0 ${fault%:*}" | gzip >labels.gz
    run -1 --separate-stderr train-ctc-parallel "${CPU[@]}" \
      'ark:copy-feats scp:many.scp ark:- | add-deltas --delta-order=0 ark:- ark:- |' \
      'ark:gunzip -c labels.gz|' first.nnet out.nnet
    assert_one_error labels.gz 'utterance train00-0' "${fault#*:}"
    ((${#stderr_lines[@]} == 1))
  done
  for tool in "train-ctc ${CPU[*]} ark:- ark:labels.txt first.nnet out.nnet" \
    'net-output-extract first.nnet ark:- ark:out.nnet'; do
    echo 'train00-0 1' >labels.txt
    run -1 --separate-stderr bash -c "copy-feats scp:many.scp ark:- | add-deltas ark:- ark:- | $tool"
    assert_one_error 'utterance train00-0' '9 columns' 'expects 3'
    ((${#stderr_lines[@]} == 1))
  done
  cmp first.nnet out.nnet
}

@test "a failing pipe or a cut archive is never a trained model" {
  make_toy_net
  for feats in 'ark:cat train/feats.ark; false |' 'ark:head -c 2000 train/feats.ark |'; do
    run -1 --separate-stderr train-ctc "$feats" ark:labels.txt first.nnet out.nnet
    assert_one_error train/feats.ark
  done
  run -1 --separate-stderr train-ctc scp:train/feats.scp 'ark:cat labels.txt; false |' first.nnet out.nnet
  assert_one_error labels.txt
  [[ ! -e out.nnet ]]
}

@test "a diverging epoch stops, and writes nothing" {
  make_toy_net
  run -1 --separate-stderr train train/feats.scp first.nnet out.nnet --learn-rate=1e38
  assert_one_error diverged --learn-rate 'within 5 utterances'
  run -1 --separate-stderr train train/feats.scp first.nnet out.nnet --learn-rate=1e20 --num-sequence=22
  assert_one_error diverged
  [[ ! -e out.nnet ]]
}

@test "the trainers refuse senseless options and models" {
  make_toy_net
  for option in --opt-algorithm=Adam --momentum=1 --num-sequence=0 --job-id=2 --cross-validate; do
    run -2 --separate-stderr train train/feats.scp first.nnet out.nnet $option
    assert_one_error ${option%=*}
  done
  for tool in train-{ctc,ce}{,-parallel}; do
    run -2 --separate-stderr "$tool" --use-gpu=maybe scp:train/feats.scp ark:labels.txt first.nnet out.nnet
    assert_one_error 'yes, no or optional'
  done
  run -1 --separate-stderr train train/feats.scp 'net-copy --remove-last-layers=1 first.nnet - |' out.nnet
  assert_one_error 'layer 6' '<Softmax>'
}

@test "--max-memory splits batches, says so once, and leaves the update as it was" {
  make_toy_net '<ForwardDropoutFactor> 0.2 <ForwardTimeStepDropout> T'
  frame_classes >classes.txt
  for tool in ctc:labels ce:classes; do
    command=("train-${tool%:*}-parallel" "${CPU[@]}" --num-sequence=11 --momentum=0.9
      scp:train/feats.scp "ark:${tool#*:}.txt" first.nnet)
    run -0 "${command[@]}" whole.nnet
    [[ $output != *splitting* ]]
    run -0 "${command[@]}" split.nnet --max-memory="$(least_memory "${command[@]}" none.nnet)"
    [[ $(grep -c splitting <<<"$output") == 1 ]]
    close_models 1e-5 whole.nnet split.nnet
  done
}

@test "an utterance that cannot fit is named, with the bytes needed and free" {
  make_toy_net
  echo "train00 [ $(printf '1 0 0;%.0s' {1..2000}) ]" >long.txt
  run -1 --separate-stderr train-ctc "${CPU[@]}" --max-memory=200k ark:long.txt ark:labels.txt first.nnet out.nnet
  assert_one_error 'utterance train00 (2000 frames)' --max-memory
  [[ $stderr == *needs*' bytes) by itself, but '*' bytes) is free'* && ! -e out.nnet ]]
}

@test "golden: train-ctc-parallel makes Eesen's updates" {
  require_reference_data
  ln -s "$REFERENCE"/eesen/golden/{feats,models,train} .
  # check MODEL RESULT OPTION...
  check() {
    echo "$*"
    train-ctc-parallel "${CPU[@]}" --verbose=1 --report-step=1 --learn-rate=0.01 "${@:3}" \
      ark:feats/input.ark ark:train/labels.txt "models/$1.nnet" got.nnet 2>log
    assert_same <(as_text got.nnet | grep '<') <(as_text "train/$1.$2.nnet" | grep '<')
    # Only sums of squares are above 2; they reach 200, and their tolerance is relative.
    paste <(weights got.nnet) <(weights "train/$1.$2.nnet") | awk '
      ($1 - $2) ^ 2 > (2e-4 * ($2 > 2 ? $2 : 1)) ^ 2 { print; bad = 1 } END { exit bad || NR < 800 }'
  }
  check lstm step1 --num-sequence=3
  check mixed momentum --num-sequence=1 --momentum=0.9
  check mixed adagrad --num-sequence=2 --momentum=0.9 --opt-algorithm=Adagrad --eesen-arithmetic
  check mixed rmsprop --num-sequence=2 --momentum=0.9 --opt-algorithm=RMSProp --eesen-arithmetic
  check bilstm step1 --num-sequence=3
  assert_same <(grep -o 'After.*TokenAcc\|^TOKEN.*' log) <(grep -o 'After.*TokenAcc\|^TOKEN.*' train/bilstm.step1.log)
}

@test "golden: validation gives Eesen's losses, accuracy and paths, but with their keys" {
  require_reference_data
  ln -s "$REFERENCE"/eesen/golden/{feats,models,train} .
  validate --verbose=1 --report-step=1 --num-sequence=1 --sequence-out-file=paths \
    ark:feats/input.ark ark:train/labels.txt models/bilstm.nnet 2>log
  close_numbers 2e-3 <(grep -o 'After.*TokenAcc\|^TOKEN.*' log) \
    <(grep -o 'After.*TokenAcc\|^TOKEN.*' train/bilstm.cv.log)
  # Eesen prints each batch's accuracy one line late.
  assert_same <(grep -o 'TokenAcc.*' log | head -2) <(grep -o 'TokenAcc.*' train/bilstm.cv.log | tail -2)
  close_numbers 1e-5 paths <(paste -d ' ' <(cut -d ' ' -f 1 train/labels.txt) <(cut -d ' ' -f 2- train/bilstm.cv.seq))
}

# The next tests give a lone softmax the logits of a case as its features.
use_cases() {
  require_reference_data
  ln -s "$REFERENCE"/cases/ctc/* "$REFERENCE"/cases/archives/nonfinite.txt .
  echo '<Softmax> <InputDim> 4 <OutputDim> 4' >softmax.nnet
}

run_case() {
  validate --verbose=1 --report-step=1 --sequence-out-file=paths "ark:$1.logits" "ark:$1.labels" softmax.nnet
}

# Prints the gradient by the logits of a case, a row for each frame, as one update reveals it.
# Frame t is 2 in column t, and the weights are half the logits, so that -3e38 overflows to -inf.
gradient_of() {
  awk '/\[/ { key[frames + 1] = $1; next }
    { frames++; for (k = 1; k <= 4; k++) half[frames, k] = $k == "-inf" ? -3e38 : $k / 2 }
    END {
      printf "<AffineTransform> <InputDim> %d <OutputDim> 4 [", frames >"first.nnet"
      for (k = 1; k <= 4; k++) {
        for (t = 1; t <= frames; t++) printf " %s%s", half[t, k], (t < frames ? "" : ";") >"first.nnet"
      }
      print "] [ 0 0 0 0 ]" >"first.nnet"
      for (t = 1; t <= frames; t++) {
        if (t in key) printf "%s%s [", (t > 1 ? "]\n" : ""), key[t]
        for (column = 1; column <= frames; column++) printf " %d", 2 * (column == t)
        print ""
      }
      print "]"
    }' "$1.logits" >frames.txt
  cat softmax.nnet >>first.nnet
  train-ctc-parallel "${CPU[@]}" --learn-rate=50 ark:frames.txt "ark:$1.labels" first.nnet out.nnet
  paste <(weights first.nnet) <(weights out.nnet) | head -n -4 | awk '{ step[NR] = ($1 - $2) / 100 }
    END { for (t = 1; t <= NR / 4; t++) for (k = 0; k < 4; k++) print step[t + k * NR / 4] }'
}

rows_of() { sed '/\[/d; s/\]//' "$1" | xargs -n 1; }

@test "cases: CTC losses and gradients" {
  use_cases
  for case in plain:5.05942 exact_fit:5.36205 repeat_fits:3.48713 no_labels:6.21892 \
    zero_probability:3.81226 saturated:399.30685 all_blank:6.89744; do
    echo "$case"
    loss=${case#*:} case=${case%:*}
    near "${loss}e-4" "$(run_case "$case" 2>&1 | logged_losses)" "$loss"
    close_numbers 1e-5 <(gradient_of "$case") <(rows_of "$case.grad")
  done
  [[ $(<paths) == all_blank ]]
  near 0.1 "$(run_case long 2>&1 | logged_losses)" 1155.712
}

@test "cases: an utterance with no alignment or with NaN is skipped by name" {
  use_cases
  for case in repeat_too_tight too_many_labels nan_input; do
    run -1 --separate-stderr run_case $case
    assert_one_error '1 skipped'
    [[ $stderr == *"warning: skipping utterance $case: "* && $stderr != *Obj* ]]
  done
  run -0 run_case batch
  [[ $output == *'skipping utterance u2: '*'After 2 sequences'*'skipped 1'* ]]
  near 1e-4 "$(logged_losses <<<"$output")" 5.63917 # Half of the total.
  close_numbers 1e-5 <(gradient_of batch) <(rows_of plain.grad && printf '0\n%.0s' {1..12} && rows_of no_labels.grad)

  echo '<AffineTransform> <InputDim> 4 <OutputDim> 4' | cat - softmax.nnet | net-initialize - first.nnet
  train-ctc "${CPU[@]}" ark:plain.logits ark:plain.labels first.nnet expected.nnet
  train-ctc-parallel "${CPU[@]}" 'ark:cat nan_input.logits plain.logits |' \
    'ark:cat nan_input.labels plain.labels |' first.nnet - | cmp - expected.nnet

  echo '<AffineTransform> <InputDim> 2 <OutputDim> 4' | cat - softmax.nnet | net-initialize - first.nnet
  run -1 train-ctc ark:nonfinite.txt ark:- first.nnet none.nnet <<<'u1 1'
  [[ $output == *'warning: skipping utterance u1: '*NaN* ]]
}

@test "cases: a blank or too large a label is an error" {
  use_cases
  run -1 --separate-stderr run_case blank_in_labels
  assert_one_error 'utterance blank_in_labels' 'label 0'
  run -1 --separate-stderr run_case label_too_big
  assert_one_error 'utterance label_too_big' 'label 4' '4 outputs'
}
