#!/usr/bin/env bats
# net-train and net-prepare-input, as a user meets them.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/toy-corpus

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  make_toy_corpus
}

# train MODEL-DIR OPTION...
train() { net-train --config=toy.conf "${@:2}" "${TOY[@]}" "$1"; }

# Prints the units of the likeliest path in each matrix of posteriors.
greedy_labels() {
  awk '/\[/ { line = $1; last = 1; next }
       {
         best = 1
         for (i = 2; i <= 4; i++) if ($i > $best) best = i
         if (best != last && best > 1) line = line " " best - 1
         last = best
       }
       /\]/ { print line }'
}

# interrupt SIGNAL MODEL-DIR OPTION...: stops a run once it has made a new checkpoint.
interrupt() {
  local before pid
  before=$(cksum "$2/checkpoint" 2>/dev/null) || true
  net-train --config=toy.conf --checkpoint-interval=0 "${@:3}" "${TOY[@]}" "$2" 2>stopped.log &
  pid=$!
  while kill -0 "$pid" && [[ $(cksum "$2/checkpoint" 2>/dev/null) == "$before" ]]; do sleep 0.01; done
  kill "-$1" "$pid"
  stopped_status=0
  wait "$pid" || stopped_status=$?
}

@test "each kind of normalisation gives a model that recognises held-out utterances" {
  local set kind
  for set in train valid; do
    awk '{ list[$2] = list[$2] " " $1 } END { for (s in list) print s list[s] }' \
      "$set/utt2spk" >"$set/spk2utt"
    compute-cmvn-stats --spk2utt="ark:$set/spk2utt" "scp:$set/feats.scp" \
      "ark,scp:$set/cmvn.ark,$set/cmvn.scp"
  done
  for kind in speaker global utterance; do
    train "$kind" --normalize="$kind" --norm-vars=false --epochs=60 --cells=16 --dropout=0
    assert_same <(posteriors "$kind" valid | greedy_labels) <(grep ^valid labels.txt)
    if [[ $kind == speaker ]]; then rm {train,valid}/{cmvn.scp,utt2spk}; fi
  done
  run -1 --separate-stderr net-prepare-input speaker valid ark:/dev/null
  assert_one_error valid/cmvn.scp compute_cmvn_stats.sh
}

@test "a log has plain lines that say where the time went: once, or for each epoch with --verbose" {
  local breakdown='waiting for data .* forward .* CTC .* backward .* update'
  run -0 --separate-stderr train exp --log-file=train.log
  [[ -z $output && $stderr != *$'\r'* && $stderr == "$(<train.log)" ]]
  [[ $(grep -c "$breakdown" train.log) == 1 ]]
  run -0 train verbose --verbose=1
  [[ $(grep -c "$breakdown" <<<"$output") == 4 ]]
}

@test "a terminal gets a progress bar with the time left, and the log file does not" {
  run -0 script -qec "net-train --config=toy.conf --log-file=train.log ${TOY[*]} exp" /dev/null
  [[ $output == *$'\r'*'[###'*'] epoch '*' left'* ]]
  run -1 grep -F '[#' train.log
}

@test "the same seed and thread count give the same bytes" {
  train one --num-threads=2 --freq-masks=1 --freq-mask-width=1
  train two --num-threads=2 --freq-masks=1 --freq-mask-width=1
  cmp {one,two}/final.nnet
}

@test "a run that is terminated, then killed, resumes to the unbroken run's model" {
  train whole --epochs=400
  interrupt TERM broken --epochs=400
  [[ $stopped_status == 1 && ! -e broken/final.nnet ]]
  grep -q 'error: .*the same command resumes' stopped.log
  interrupt KILL broken --epochs=400
  [[ $stopped_status == 137 ]]
  run -0 train broken --epochs=400
  [[ $output == *'resuming at epoch'* ]]
  cmp {whole,broken}/final.nnet
  assert_same <(cut -f1-5 whole/epochs.tsv) <(cut -f1-5 broken/epochs.tsv)
}

@test "a change in any utterance's features is noticed, from a version 3 checkpoint on" {
  mkdir exp
  cp "$ROOT/tests/fixtures/net-train-v3/checkpoint" exp
  run -0 train exp
  [[ $output == *'kept epoch'* && $output != *'epoch 1/'* ]]
  sed -i '$s/^ [^ ]*/ 0.75/' train/feats.txt
  index_features train
  run -1 --separate-stderr train exp
  assert_one_error exp/checkpoint 'other features'
}

@test "a version 1 checkpoint resumes in the middle of an epoch" {
  local stored=$ROOT/tests/fixtures/net-train-v1
  mkdir exp
  cp "$stored/checkpoint" exp
  run -0 train exp
  [[ $output == *'resuming at epoch 3, batch 3'* ]]
  close_numbers 1e-3 <(posteriors exp valid) "$stored/posteriors.txt"
}

@test "a version 1 model directory gives the posteriors that it gave when it was made" {
  local stored=$ROOT/tests/fixtures/net-train-v1
  close_numbers 1e-5 <(posteriors "$stored" valid) "$stored/posteriors.txt"
}

@test "files of a later version, and a cut checkpoint, are refused with the remedy" {
  train exp
  sed -i 's/^--format-version=2/--format-version=3\n--from-the-future=1/' exp/input.conf
  run -1 --separate-stderr net-prepare-input exp valid ark:/dev/null
  assert_one_error exp/input.conf 'newer Hearken'
  truncate -s -40 exp/checkpoint
  run -1 --separate-stderr train exp
  assert_one_error exp/checkpoint 'remove it'
  printf '\0B<HearkenCheckpoint> \4\4\0\0\0' >exp/checkpoint
  run -1 --separate-stderr train exp
  assert_one_error exp/checkpoint 'newer Hearken'
}

@test "empty, short and NaN utterances are named once, counted in each epoch, and harm nothing" {
  printf '%s\n' 'x-empty [ ]' 'x-nan [' '0 0 0' '0 nan 0' '0 0 0 ]' 'x-short [ 0 0 1 ]' \
    'x-unlabelled [ 0 0 1 ]' >>train/feats.txt
  printf '%s\n' 'x-empty 1' 'x-nan 1' 'x-short 1 1 2' >>labels.txt
  index_features train
  run -0 train exp
  for key in x-empty x-nan x-short x-unlabelled; do [[ $(grep -c "$key" <<<"$output") == 1 ]]; done
  [[ $(grep -c 'epoch ./4: .*skipped 3' <<<"$output") == 4 ]]
  posteriors exp valid >posteriors.txt
  [[ -s posteriors.txt ]]
  run -1 grep -iE 'nan|inf' posteriors.txt
}

@test "a run that can use no utterance fails and leaves no model" {
  sed -i '/^train/ s/$/ 1 1 1 1 1 1 1 1 1 1 1 1/' labels.txt
  run -1 --separate-stderr train exp
  assert_one_error train 'no utterance could be used'
  [[ ! -e exp/final.nnet ]]
}

@test "another trainer's model is not written over" {
  mkdir exp
  echo precious >exp/final.nnet
  run -1 --separate-stderr train exp
  assert_one_error exp 'another directory'
  [[ $(<exp/final.nnet) == precious ]]
}

@test "a blank or unknown label is an error that names its utterance" {
  for label in 0 4 -1; do
    sed -i "s/^train07 .*/train07 1 $label/" labels.txt
    run -1 --separate-stderr train exp
    assert_one_error labels.txt train07
    [[ ! -e exp ]]
  done
}

@test "--speeds draws from each speed's features, and names those that are missing" {
  run -1 --separate-stderr train exp --speeds=0.9,1
  assert_one_error train/feats_sp0.9.scp make_fbank.sh
  cp train/feats.scp train/feats_sp0.9.scp
  train same --speeds=0.9,1
  sed 's/ 0 / 0.5 /' train/feats.txt | copy-feats ark:- ark,scp:slow.ark,train/feats_sp0.9.scp
  train other --speeds=0.9,1
  run -1 cmp {same,other}/final.nnet
}

@test "--max-memory splits batches, says so once, and changes the model only by rounding" {
  train whole --batch-size=22 --cells=64 --learn-rate=0.003
  run -0 train split --batch-size=22 --cells=64 --learn-rate=0.003 --max-memory=2M
  [[ $(grep -c splitting <<<"$output") == 1 ]]
  close_numbers 1e-3 <(posteriors whole valid) <(posteriors split valid)
}

@test "--streaming converts a BiLSTM, and a network that streams must go on doing so" {
  train plain --epochs=2
  grep -vE 'layers|cells|normalize' toy.conf >input.conf
  net-train --config=input.conf --epochs=1 --init-model=plain/final.nnet --streaming --chunk-frames=4 --look-ahead=2 "${TOY[@]}" live
  run -0 net-model-info live/final.nnet
  [[ $output == *'<StreamingBiLstm>'*'chunk-frames 4, look-ahead 2'* ]]
  grep -qx -- --normalize=causal live/input.conf
  run -1 --separate-stderr net-train --config=input.conf --normalize=global --init-model=live/final.nnet "${TOY[@]}" again
  assert_one_error '--streaming --chunk-frames=4 --look-ahead=2'
}
