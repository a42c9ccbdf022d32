#!/usr/bin/env bats
# hearken train --from. Even an encoder of random weights tells tones apart.
# shellcheck disable=SC2154 # Bats sets stderr, and speak_words sets sentence.

load ../support/common
load ../support/tone-corpora

PARAKEET=$ROOT/tests/fixtures/tiny-parakeet
MMS=$ROOT/tests/fixtures/tiny-mms
QUICK=(--layers 1 --cells 32 --num-threads 1 --lm-weights 0.5 --word-penalties 0)

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  export HEARKEN_CACHE=$PWD/cache
  make_letter_tones
  local index
  for ((index = 0; index < 40; index++)); do
    speak_words "corpus/$index.wav"
    echo "${sentence[*]}" >"corpus/$index.txt"
  done
  speak test.wav N O pause B E pause O N E pause A
  hearken train "${QUICK[@]}" --epochs 20 --from "$MMS" corpus model >out.txt 2>log.txt
  export CORPUS=$PWD/corpus MODEL=$PWD/model SAID=$PWD/test.wav
}

@test "the model is one directory, which needs neither the encoder's folder nor the cache" {
  grep -q 'features, with 3 augmented copies, will take [0-9.]* [KM]iB of disk' "$BATS_FILE_TMPDIR/log.txt"
  cp -r "$MODEL" moved && rm -r moved/work
  export HEARKEN_CACHE=$PWD/none
  [[ $(hearken transcribe moved "$SAID") == 'test NO BE ONE A' && ! -e none ]]
  echo 'No be one a' >commands.txt
  hearken graph --phrases commands.txt moved
  [[ $(hearken transcribe moved "$SAID") == 'test NO BE ONE A' ]]
  # It has the blocks up to the last layer of its mix, and no output layer.
  [[ $(<moved/encoder.conf) =~ --feature-layers=([0-9]+,)*([0-9]+) ]]
  run -1 grep -aE "\"(head|${BASH_REMATCH[2]}\.attention)" moved/encoder.safetensors
}

@test "transcribe gives the words that training found on the validation set" {
  cp -r "$MODEL" model && rm -r model/graph && cp -r model/work/graph model/graph
  hearken transcribe model model/work/data/valid | assert_same - model/work/valid-hypotheses.txt
}

@test "a stored model on a frozen encoder still runs" {
  cp -r "$ROOT/tests/fixtures/frozen-encoder-v2" model
  [[ $(hearken transcribe model "$SAID") == 'test NO BE ONE A' ]]
  echo >>model/encoder.conf
  run -1 --separate-stderr hearken transcribe model "$SAID"
  assert_one_error encoder.conf damaged
}

@test "lost features are computed again, and give the same model on any number of threads" {
  cp -r "$MODEL" model && rm -r model/work/net model/work/encoder-feats/*/part1.*
  run -0 hearken train "${QUICK[@]}" --epochs 20 --from "$MMS" "$CORPUS" model
  [[ $output == *"computing the encoder's features"* && $output != *"trying the encoder's layers"* ]]
  cmp model/final.nnet "$MODEL/final.nnet"
  hearken train "${QUICK[@]}" --num-threads 3 --epochs 1 --from "$MMS" "$CORPUS" other
  cmp {other,model}/work/encoder-feats/train/part2.ark
}

@test "a rerun needs no features, and refuses another encoder, another corpus or no encoder" {
  cp -r "$MODEL" model && cp -r "$CORPUS" corpus && rm -r model/work/encoder-feats
  local train=(hearken train "${QUICK[@]}" --epochs 20)
  run -1 --separate-stderr "${train[@]}" --seed 7 --from "$MMS" corpus model
  assert_one_error --seed model/work/net
  run -0 "${train[@]}" --from "$MMS" corpus model
  [[ $output != *'epoch 1/'* && $output != *computing* ]]
  run -1 --separate-stderr "${train[@]}" --from "$PARAKEET" corpus model
  assert_one_error --from model/work/net
  run -1 --separate-stderr "${train[@]}" corpus model
  assert_one_error --from model/work/net
  sox -R "$CORPUS/39.wav" corpus/39.wav gain -3
  run -1 --separate-stderr "${train[@]}" --from "$MMS" corpus model
  assert_one_error 'the corpus differs'
  [[ $(hearken transcribe model "$SAID") == 'test NO BE ONE A' ]]
}

@test "a stored work directory resumes on its cached features, wherever it lies" {
  local fixture=$ROOT/tests/fixtures/train-work-encoder-v1
  cp -r "$fixture" moved
  local train=(hearken train --layers 1 --cells 1 --epochs 60 --augment=false --num-threads 1 --from "$MMS" moved/corpus moved/model)
  run -0 "${train[@]}"
  [[ $output == *'resuming at epoch'*'epoch 60/60'* && $output != *computing* && $output != *'epoch 1/'* ]]
  cmp moved/model/layers.mat "$fixture/model/work/net/layers.mat"
  sed -i 's/--format-version=1/--format-version=2/' moved/model/work/net/features.conf
  run -1 --separate-stderr "${train[@]}"
  assert_one_error features.conf 'newer Hearken'
}

@test "features from a GPU serve the CPU if they are all cached, and are never mixed with its own" {
  local fixture=$ROOT/tests/fixtures/train-work-encoder-v1 name
  local train=(hearken train --layers 1 --cells 1 --epochs 60 --augment=false --num-threads 1 --from "$MMS" "$fixture/corpus")
  for name in whole partial unstarted; do
    cp -r "$fixture/model" "$name"
    sed -i 's/^--device=.*/--device=GPU (fp32)/' "$name"/work/{net,encoder-feats}/features.conf
  done
  run -0 "${train[@]}" whole
  [[ $output == *'resuming at epoch'* && $output != *computing* ]]

  rm partial/work/encoder-feats/valid/part1.*
  run -1 --separate-stderr "${train[@]}" partial
  assert_one_error 'GPU (fp32)' 'CPU (int8)' --use-gpu partial/work/net

  rm -r unstarted/work/net unstarted/work/encoder-feats/valid/part1.*
  echo 'not to be read' >unstarted/work/encoder-feats/train/part1.ark
  run -0 "${train[@]}" --epochs 1 unstarted
  [[ $output == *'starts them again'* ]]
  "${train[@]}" --epochs 1 fresh
  cmp {fresh,unstarted}/final.nnet
}

@test "the features that an earlier run left in work/feats play no part" {
  cp -r "$ROOT/tests/fixtures/train-work-v2" old && rm -r old/model/work/net
  local train=(hearken train "${QUICK[@]}" --epochs 1 --from "$MMS" old/corpus)
  "${train[@]}" old/model
  "${train[@]}" fresh
  cmp {fresh,old/model}/global.cmvn
  cmp {fresh,old/model}/final.nnet
  run -0 "${train[@]}" old/model
  [[ $output != *'epoch 1/'* ]]
}

@test "--max-memory holds for the encoder on the CPU too" {
  run -1 --separate-stderr hearken train "${QUICK[@]}" --max-memory 20K --from "$MMS" "$CORPUS" model
  assert_one_error 'the weights need' --max-memory
}

@test "Parakeet's long frames are repeated, so that each letter has one" {
  hearken train "${QUICK[@]}" --epochs 2 --from "$PARAKEET" "$CORPUS" model
  grep -qxE -- '--repeat=(2|4)' model/encoder.conf
  hearken transcribe model "$SAID"
}

@test "--init keeps the encoder and its layers, and --from takes just the encoder" {
  hearken train "${QUICK[@]:4}" --epochs 2 --init "$MODEL" "$CORPUS" model
  cmp model/layers.mat "$MODEL/layers.mat"
  cmp model/encoder.safetensors "$MODEL/encoder.safetensors"
  [[ $(hearken transcribe model "$SAID") == 'test NO BE ONE A' ]]
  run -0 hearken train --dry-run --from "$MODEL" "$CORPUS" other
  [[ $output == *"on the features of $MODEL"* && ! -e other ]]
}

@test "an encoder with no output layer and no vocabulary gives the same features" {
  cp -r "$MMS" bare && rm bare/{vocab,tokenizer_config}.json bare/adapter.*
  LC_ALL=C sed -i 's/"lm_head\./"xx_head./g' bare/model.safetensors
  hearken train "${QUICK[@]}" --epochs 20 --from bare "$CORPUS" model
  cmp model/encoder.safetensors "$MODEL/encoder.safetensors"
  cmp model/final.nnet "$MODEL/final.nnet"
}

@test "a small corpus without --from is told of it, and wrong uses get one error" {
  run -0 hearken train --dry-run --learn-rate 0.0025 "$CORPUS" model
  [[ $output == *'learning rate of 0.0025'*'--from hf:'* ]]
  run -2 --separate-stderr hearken train --from "$MMS" --init "$MODEL" "$CORPUS" model
  assert_one_error '--init or --from'
  run -1 --separate-stderr hearken train --init "$MMS" "$CORPUS" model
  assert_one_error 'takes with --from'
  run -1 --separate-stderr hearken train --from "$ROOT/tests/fixtures/model-directory-v2" "$CORPUS" model
  assert_one_error 'no pretrained encoder' --init
  [[ ! -e model ]]
}
