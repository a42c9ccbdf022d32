#!/usr/bin/env bats
# net-train on audio, in which each letter is a tone.
# shellcheck disable=SC2154 # Bats sets stderr, and speak_words sets sentence.
load ../support/common
load ../support/tone-corpora

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  make_letter_tones
  printf '%s\n' '<SPACE> 1' 'A 2' 'B 3' 'E 4' 'N 5' 'O 6' >units.txt
  local set index
  for set in train:20 valid:4; do
    for ((index = 10; index < 10 + ${set#*:}; index++)); do
      speak_words "${set%:*}/$index.wav"
      echo "${set%:*}$index $PWD/${set%:*}/$index.wav" >>"${set%:*}/wav.scp"
      echo "${set%:*}$index $(tr ' ABENO' 123456 <<<"${sentence[*]}" | sed 's/./& /g')" >>labels.txt
    done
  done
  echo --num-mel-bins=16 >fbank.conf
  printf '%s\n' --layers=1 --cells=16 --epochs=3 --batch-size=4 --optimizer=muon --num-threads=1 \
    --speeds=0.9,1,1.1 --fbank-config=fbank.conf >train.conf
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp -r "$BATS_FILE_TMPDIR"/{train,valid,units.txt,labels.txt,fbank.conf,train.conf} .
}

# train DIR OPTION...
train() { net-train --config=train.conf "${@:2}" train valid units.txt ark:labels.txt "$1"; }

@test "the model depends on the seed, and not on the threads that prepare it or the lists' order" {
  train one --data-threads=1
  sort -r -o train/wav.scp train/wav.scp
  train three --data-threads=3
  cmp one/final.nnet three/final.nnet
  train other --seed=2
  run -1 cmp one/final.nnet other/final.nnet
}

@test "the last epoch is kept, though chance favours an earlier one" {
  run -0 train exp --epochs=60 --learn-rate=0.02
  [[ $output == *'kept epoch 60,'* ]]
  run -0 train steady --epochs=60 --learn-rate=0.02 --decay-fraction=0
  [[ $output == *"kept epoch $(sed -n 's/.*epoch \([0-9]*\)\/60.*(best).*/\1/p' <<<"$output" | tail -n 1),"* ]]
}

@test "a run that is killed resumes to the same bytes" {
  train whole --epochs=12
  net-train --config=train.conf --epochs=12 --checkpoint-interval=0 train valid units.txt \
    ark:labels.txt broken 3>&- &
  until [[ -f broken/best.nnet || -f broken/final.nnet ]]; do sleep 0.01; done
  kill -9 $! || true
  wait $! || true
  train broken --epochs=12
  cmp whole/final.nnet broken/final.nnet
}

@test "each option of the augmentation changes the model, and a checkpoint knows it" {
  train plain
  local option
  for option in --{join,pad,noise,reverb,band-limit,non-speech}-share=0.9 --min-snr=20 --speeds=1; do
    rm -rf changed
    train changed "$option"
    run -1 cmp plain/final.nnet changed/final.nnet
    run -1 train plain "$option"
    [[ $output == *"but this run has $option"* ]]
  done
}

@test "pipes and segments give the model of plain files" {
  train files
  awk '{ print $1, $1, 0, -1 }' train/wav.scp >train/segments
  awk '{ print $1, "cat \047" $2 "\047 |" }' "$BATS_FILE_TMPDIR/train/wav.scp" >train/wav.scp
  train pipes
  cmp files/final.nnet pipes/final.nnet
}

@test "audio that cannot be read is named and left out, and a changed recording is noticed" {
  sed -i "s|^train12 .*|train12 absent.wav|; s|^train13 .*|train13 train/13.wav|" train/wav.scp
  run -0 train exp
  [[ $output == *'skipping utterance train12'*absent.wav*'19 training'*'1 left out'* ]]
  sox "$BATS_FILE_TMPDIR/train/13.wav" train/13.wav reverse
  run -1 train exp
  [[ $output == *'some utterances have changed'* ]]
}

@test "--noise-dir mixes in recordings of any format, and names those that it cannot use" {
  mkdir -p noises/deep
  sox -R -n -r 44100 -c 2 noises/deep/fan.flac synth 25 brownnoise
  sox -D -n -r 8000 noises/silent.wav trim 0 1
  echo text >noises/broken.wav
  train plain
  run -0 train noisy --noise-dir=noises
  [[ $output == *'noise noises/broken.wav'*'silent.wav: it is silent'*'using 1 of the 3'* ]]
  run -1 cmp plain/final.nnet noisy/final.nnet
  run -1 train noisy
  rm -r noises/deep
  run -1 train none --noise-dir=noises
  [[ ${lines[-1]} == *error*--noise-dir* && ! -e none ]]
  run -1 --separate-stderr train none --noise-dir=absent
  assert_one_error absent 'not a folder'
}

@test "training on audio takes int16 where it can, unless it is told otherwise" {
  run -0 train asked --precision=int16
  train default
  cmp asked/final.nnet default/final.nnet
  run -0 train exact --precision=fp32
  [[ $output != *int16* ]]
}

@test "net-prepare-input normalises stored features as the training did, at any level" {
  train exp
  local gain
  for gain in 1 0.01; do
    mkdir "$gain"
    sox valid/10.wav -e float "$gain/a.wav" vol "$gain"
    compute-fbank-feats --config=fbank.conf --dither=0 "scp:echo a $gain/a.wav |" \
      "ark,scp:$gain/feats.ark,$gain/feats.scp"
    net-prepare-input exp "$gain" ark,t:- | tr -s ' ' '\n' >"$gain.txt"
  done
  paste 1.txt 0.01.txt | awk '($1 - $2) ^ 2 > 1e-3 { exit 1 } END { exit NR < 1000 }'
  net-prepare-input "$ROOT/tests/fixtures/input-v2" 1 ark:- | feat-to-dim ark:- - | grep -qx 144
}

@test "the options of audio are refused in a run on features" {
  local option
  for option in --noise-share=0.5 --noise-dir=noises; do
    run -2 --separate-stderr net-train "$option" train valid units.txt ark:labels.txt exp
    assert_one_error "${option%=*} has no use without --fbank-config"
  done
  run -2 --separate-stderr train exp --pad-share=2
  assert_one_error '--pad-share must be from 0 to 1'
}
