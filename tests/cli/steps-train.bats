#!/usr/bin/env bats
# steps/train_ctc_parallel.sh under its four names. A stand-in for the trainer reports accuracies of
# the test's choice, and notes what it was given.
# shellcheck disable=SC2016,SC2154 # Single quotes hold the mock's code; Bats sets stderr.
load ../support/common
load ../support/mocks

# make_set DIR KEY:FRAMES...: frame t of each utterance is the one number t.
make_set() {
  mkdir -p "$1"
  printf '%s\n' "${@:2}" | awk -F : '{
    print $1, "["
    for (t = 0; t < $2; t++) print t, (t == $2 - 1 ? "]" : "")
  }' | copy-feats ark:- "ark,scp:$1/feats.ark,$1/feats.scp"
  awk '{ print $1, "s" }' "$1/feats.scp" >"$1/utt2spk"
  echo 's [ 0 1
            1 0 ]' | copy-matrix ark:- "ark,scp:$1/cmvn.ark,$1/cmvn.scp"
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  make_set 'tr set' a:9 b:6 c:12 d:7 e:11 f:8 g:10 h:13
  make_set cv v:9 w:6
  dir="it's the model"
  mkdir "$dir"
  printf '%s 1 2\n' {a..h} | gzip >"$dir/labels.tr.gz"
  printf '%s 2\n' v w | gzip >"$dir/labels.cv.gz"
  printf '%s\n' '<AffineTransform> <InputDim> 3 <OutputDim> 5' '<Softmax> <InputDim> 5 <OutputDim> 5' \
    >"$dir/nnet.proto"
  mock trainer 'epoch=${!#} && epoch=${epoch##*iter}
    if [[ $* == *--cross-validate=true* ]]; then
      cat >/dev/null
      accuracies=(${ACCURACIES:-})
      [[ ${accuracies[epoch - 1]} != fail ]] || exit 1
      echo "TOKEN_ACCURACY >> ${accuracies[epoch - 1]:-0}% <<" >&2
    else
      [[ $* =~ --learn-rate=([^ ]+) ]] && echo "${BASH_REMATCH[1]}" >>rates
      copy-feats ark:- ark,t:fed.$epoch
      net-initialize --seed=$epoch "$(dirname "${!#}")/../nnet.proto" "${!#}"
      echo "TOKEN_ACCURACY >> 1.5% <<" >&2
    fi'
}

# train VARIANT OPTION...
train() { "$ROOT/steps/train_ctc_parallel$1.sh" --train-tool trainer "${@:2}" 'tr set' cv "$dir"; }

order() { awk '/\[/ { print $1 }' "fed.$1" | xargs; }
state() { cat "$dir"/.{epoch,cvacc,halving,lrate} | xargs; }

@test "the rate halves from the first small gain, and the best epoch is kept" {
  ACCURACIES='0.2 30 30.4 35 34.9 99' run -0 train '' --learn-rate 8e-5
  [[ $(xargs <rates) == '8e-5 8e-5 8e-5 4e-05 2e-05' && $(state) == '5 35 1 2e-05' ]]
  [[ $output == *'EPOCH 4 RUNNING ... ENDS ['*']: lrate 4e-05, TRAIN ACCURACY 1.5000%, VALID ACCURACY 35.0000%'* ]]
  [[ $output == *'finished, too small rel. improvement -0.1'* ]]
  cmp "$dir"/{final.nnet,nnet/nnet.iter4}
  [[ -f $dir/log/tr.iter5.log && ! -e $dir/lists ]]
  # A count for each output, though no label is above 2.
  [[ $(xargs <"$dir/label.counts") == '[ 24 8 8 1 1 ]' ]]
  train '' --keep-best false --max-iters 4 --write-final false
  cmp "$dir"/{final.nnet,nnet/nnet.iter4}
}

@test "--halving-after-epoch, --min-iters and --final-learn-rate hold the schedule back" {
  ACCURACIES='9 9 9 9 10 11 11' train _x3 --learn-rate 1 --halving-factor 0.7 --halving-after-epoch 2 \
    --min-iters 5 --final-learn-rate 0.4 --keep-best false
  [[ $(xargs <rates) == '1 1 1 0.7 0.7 0.49 0.4' ]]
  cmp "$dir"/{final.nnet,nnet/nnet.iter7}
}

@test "a rerun resumes from the four files, which override the options" {
  ACCURACIES='50 40 fail' run -1 train '' --learn-rate 1 --feats-tmpdir 'scratch dir/copy.XXXX'
  [[ $(state) == '3 40 1 0.5' && ! -e $dir/final.nnet && -z $(ls 'scratch dir') ]]
  printf '0.25\r\n' >"$dir/.lrate"
  ACCURACIES='0 0 45' train '' --learn-rate 7 --max-iters 3
  [[ $(xargs <rates) == '1 1 0.5 0.25' ]]
  cmp "$dir"/{final.nnet,nnet/nnet.iter1}
  echo fast >"$dir/.lrate"
  run -1 --separate-stderr train ''
  assert_one_error .lrate fast
}

@test "a rerun cannot change the input of a model that has been trained" {
  ACCURACIES=fail run -1 train '' --norm-vars true
  train '' --max-iters 1 --norm-vars false
  run -1 --separate-stderr train '' --max-iters 1
  assert_one_error "$dir" "--norm-vars 'false', not 'true'"
  [[ $(<"$dir/norm_vars") == false && -f $dir/final.nnet ]]
}

@test "a failed epoch leaves neither its model nor the jobs' meeting place" {
  mock trainer 'mkdir "${!#}.tr.jobs" && touch "${!#}" && exit 1'
  run -1 train ''
  [[ $(ls "$dir/nnet") == nnet.iter0 ]]
}

@test "a diverging epoch is run again at half the rate, a limited number of times" {
  mock wild '[[ $* != *--learn-rate=[48]\ * ]] || { echo "wild: error: training diverged" >&2 && exit 1; }
    exec trainer "$@"'
  run -1 train '' --train-tool wild --learn-rate 8 --max-rollbacks 1
  run -0 train '' --train-tool wild --learn-rate 8 --max-iters 2 --halving-after-epoch 5
  [[ $output == *'warning: epoch 1 diverged; rolling back'*'rate to 2'* && $(xargs <rates) == '2 2' ]]
}

@test "a second run in the directory refuses" {
  mock nested 'cat >/dev/null; "$SCRIPT" "tr set" cv "$MODEL" 2>second.log; exit 1'
  SCRIPT=$ROOT/steps/train_ctc_parallel.sh MODEL=$dir run -1 train '' --train-tool nested
  stderr=$(<second.log) assert_one_error "$dir is in use"
  train '' --max-iters 1
}

@test "the first epoch goes shortest first, and later ones shuffle whole batches" {
  run -0 train '' --max-iters 3 --halving-after-epoch 9 --num-sequence 2 --min-len 7
  [[ $output == *'--min-len 7 leaves out: 1, the first being b'* && $(order 1) == 'd f a g e c h' ]]
  [[ $(cut -d ' ' -f 1 "$dir/train.scp" | xargs) == "$(order 1)" ]]
  [[ $(order 2) != "$(order 1)" && $(order 3) != "$(order 2)" ]]
  for batch in 'd f' 'a g' 'e c' h; do [[ $(order 2) == *$batch* && $(order 3) == *$batch* ]]; done
}

@test "--reshuffle false repeats one order, as Eesen does" {
  train '' --max-iters 2 --sort-by-len false --reshuffle false --copy-feats false
  [[ $(order 1) == "$(order 2)" && $(order 1) != 'b d f a g e c h' && $(order 1 | wc -w) == 8 ]]
  train '' --max-iters 3 --sort-by-len false
  [[ $(order 3) != "$(order 2)" && $(order 3 | tr ' ' '\n' | sort | xargs) == 'a b c d e f g h' ]]
}

# frames EPOCH KEY
frames() { awk -v key="$2" '/\[/ { on = $1 == key; next } on' "fed.$1" | tr -d ']' | xargs; }

@test "_x3 trains on three offsets of spliced frames" {
  train _x3 --max-iters 1 --splice-feats true --subsample-feats true --add-deltas false --clean-up false \
    --feats-tmpdir scratch
  [[ $(order 1) == '0xb 0xd '*' 0xh 1xh 1xc '*' 1xb 2xb '*' 2xh' ]]
  [[ $(frames 1 0xb) == '0 0 1 2 3 4' && $(frames 1 2xb) == '1 2 3 4 5 5' ]]
  [[ $(grep -c '^[012]x[vw] 2' "$dir/lists/labels.cv") == 6 ]]
}

@test "_mult takes the tags in turn, and skips frames after the derivatives" {
  make_set other a:4 b:5
  mv 'tr set'/feats{,_10_1.0}.scp
  cp other/feats.scp 'tr set/feats_8.scp'
  run -0 train _mult --tags '10_1.0 8' --max-iters 3 --halving-after-epoch 9 --write-final false \
    --splice true --splice-opts '--left-context=0 --right-context=1' --skip true --skip-frames 3 --skip-offset 1
  [[ $output == *'EPOCH 2 RUNNING ... TAG: 8 '* && $(order 2) == 'a b' && $(order 3) == *h* ]]
  copy-feats scp:other/feats.scp ark:- | splice-feats --left-context=0 --right-context=1 ark:- ark:- |
    add-deltas ark:- ark:- | subsample-feats --n=3 --offset=1 ark:- ark,t:- | assert_same - fed.2
  [[ ! -e $dir/final.nnet && $(<"$dir/skip_frames") == 3 ]]
}

@test "_h trains one job or several with the real trainer, whatever the number of cores" {
  local options=(--train-tool train-ctc-parallel --learn-rate 0.001 --utts-per-avg 2 --num-sequence 2)
  train _h "${options[@]}" --max-iters 1
  [[ -f $dir/log/tr.iter1.1.log ]]
  cuda_cmd='run.pl --max-jobs-run 1' run -0 train _h "${options[@]}" --nj 2 --max-iters 2 --keep-best false
  grep -q "^TOTAL TOKEN_ACCURACY >> $(<"$dir/.cvacc")%" "$dir/log/cv.iter2.1.log"
  [[ -f $dir/log/tr.iter2.2.log && $(cd "$dir/nnet" && echo *) == 'nnet.iter0 nnet.iter1 nnet.iter2' ]]
  run -1 cmp "$dir"/nnet/nnet.iter{1,2}
  run -1 --separate-stderr train _h "${options[@]}" --nj 3
  assert_one_error 'only 2 utterances' --nj
}

@test "training names a wrong option, model or label, and leaves no model of a failed epoch" {
  run -2 --separate-stderr train '' --learn-rate 4,5e-5
  assert_one_error --learn-rate number
  run -2 --separate-stderr train _mult --skip true
  assert_one_error --skip-frames
  run -1 --separate-stderr train '' --start-epoch-num 3
  assert_one_error nnet.iter2
  run -1 --separate-stderr train '' --train-tool train-ctc-parallel --add-deltas false
  assert_one_error 'expects 3'
  [[ $(ls "$dir/nnet") == nnet.iter0 ]]
  echo 'a 1 5' | gzip >"$dir/labels.tr.gz"
  run -1 --separate-stderr train '' --train-tool train-ctc-parallel
  assert_one_error 'label 5'
}

@test "prep_scps.sh deals whole batches of like lengths" {
  "$ROOT/utils/prep_scps.sh" --nj 2 --seed 3 'tr set/feats.scp' cv/feats.scp 3 24 tmp out
  sort out/feats_tr.{1,2}.scp | assert_same - 'tr set/feats.scp'
  local dealt
  dealt=$(cut -d ' ' -f 1 out/feats_tr.{1,2}.scp | xargs)
  for batch in 'b d f' 'a g' 'e c' h; do [[ $dealt == *$batch* ]]; done
  [[ $(wc -l <out/feats_cv.1.scp) == 1 && $(wc -l <out/feats_cv.2.scp) == 1 && -z $(ls tmp) ]]
}

@test "reference: the label counts are Eesen's" {
  require_reference_data
  gzip <"$REFERENCE/eesen/golden/train/labels.txt" >"$dir/labels.tr.gz"
  mkdir "$dir/nnet"
  cp "$REFERENCE/eesen/golden/models/bilstm.nnet" "$dir/nnet/nnet.iter0"
  train '' --max-iters 0
  [[ $(xargs <"$dir/label.counts") == "$(xargs <"$REFERENCE/eesen/golden/train/label.counts")" ]]
  cmp "$dir/final.nnet" "$REFERENCE/eesen/golden/models/bilstm.nonparallel.nnet"
}
