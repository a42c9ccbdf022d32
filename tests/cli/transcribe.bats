#!/usr/bin/env bats
# hearken transcribe and hearken pack. The stored model hears the letters of tone-corpora.bash.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/tone-corpora

MODEL=$ROOT/tests/fixtures/model-directory-v1

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  make_letter_tones
  speak talk.wav N O pause B E pause O N E pause A
}

# The stored model's parts, laid out as Eesen leaves them.
make_experiment() {
  mkdir exp lang conf
  cp "$MODEL"/{final.nnet,label.counts} exp
  printf '%s\n' --num-mel-bins=16 >conf/fbank.conf
  echo true | tee exp/{norm_vars,splice_feats} >exp/subsample_feats
  echo false >exp/add_deltas
  tail -n +2 "$MODEL/tokens.txt" >lang/units.txt
  printf '%s\n' 'A 2' 'BE 3 4' 'NO 5 6' 'ONE 6 5 4' >lang/lexicon_numbers.txt
  write_flat_arpa A BE NO ONE >lm.arpa
}

@test "any rate, channels and encoding give the same words, from folders and pipes" {
  mkdir -p 'in/deep er'
  sox talk.wav -r 44100 -c 2 -b 24 in/a.FLAC
  sox talk.wav -r 48000 -e float 'in/deep er/b c.wav'
  sox talk.wav in/d.sph
  sox talk.wav 'in/e |.aiff'
  echo notes >in/a.txt
  ln -s .. 'in/deep er/loop'
  run -0 --separate-stderr hearken transcribe "$MODEL" in
  [[ $output == "$(printf '%s NO BE ONE A\n' a d b_c 'e_|')" ]]
  for type in wav flac; do
    [[ $(sox talk.wav -t "$type" - | hearken transcribe "$MODEL" -) == 'stdin NO BE ONE A' ]]
  done
  [[ $(hearken transcribe "$MODEL" "$ROOT/tests/fixtures/tones.mp3") == 'tones NO A ONE A ONE ONE BE' ]]
  # A header whose sizes are 0, as some programs write to a pipe.
  { head -c 4 talk.wav && printf '\0\0\0\0' && head -c 40 talk.wav | tail -c 32 &&
    printf '\0\0\0\0' && tail -c +45 talk.wav; } >zero.wav
  [[ $(hearken transcribe "$MODEL" zero.wav) == 'zero NO BE ONE A' ]]

  sox talk.wav right.wav remix 0 1
  [[ $(hearken transcribe --channel 0 "$MODEL" right.wav) == right ]]
  [[ $(hearken transcribe --channel 1 "$MODEL" right.wav) == 'right NO BE ONE A' ]]
}

@test "silence gives no words" {
  for effect in 'trim 0 0' 'trim 0 0.01' 'trim 0 30' 'synth 30 '{white,pink,brown}'noise gain -50'; do
    # shellcheck disable=SC2086
    sox -R -n -r 16000 -b 16 quiet.wav $effect
    [[ $(hearken transcribe "$MODEL" quiet.wav) == quiet ]]
  done
}

@test "bad files are named, and the rest are done" {
  echo 'no audio in here' >text.wav
  : >empty.mp3
  head -c -2000 talk.wav >cut.wav
  run -1 --separate-stderr hearken transcribe --output all.txt "$MODEL" text.wav missing.flac \
    talk.wav empty.mp3 cut.wav
  assert_one_error '3 of 5'
  [[ $stderr == *text.wav*missing.flac*empty.mp3*'cut.wav is cut short'* ]]
  [[ $(<all.txt) == $'talk NO BE ONE A\ncut NO BE ONE'* ]]
}

@test "an Ogg or AIFF file that is cut short gets a warning" {
  local type
  for type in ogg aiff; do
    sox talk.wav "talk.$type" repeat 20
    head -c $(($(stat -c %s "talk.$type") * 3 / 4)) "talk.$type" >"cut.$type"
    run -0 --separate-stderr hearken transcribe "$MODEL" "talk.$type" "cut.$type"
    [[ $stderr == *"cut.$type is cut short"* && $stderr != *"talk.$type is cut"* ]]
  done
}

@test "a transcript beside a recording is not replaced" {
  hearken transcribe --output-dir . "$MODEL" talk.wav
  echo mine >talk.txt
  run -2 --separate-stderr hearken transcribe --output-dir "$PWD" "$MODEL" talk.wav
  assert_one_error talk.txt --overwrite
  [[ $(<talk.txt) == mine ]]
}

@test "each recording gets a file of its own, though stems are shared" {
  mkdir a b
  cp talk.wav a && cp talk.wav b
  run -2 --separate-stderr hearken transcribe --format srt "$MODEL" a b
  assert_one_error --output-dir
  hearken transcribe --format srt --output-dir out "$MODEL" a b
  [[ $(echo out/*) == 'out/a_talk.wav.srt out/b_talk.wav.srt' ]]
  [[ $(<out/a_talk.wav.srt) == $'1\n00:00:00,'???$' --> 00:00:01,020\nNO BE ONE A' ]]
  hearken transcribe --format json "$MODEL" talk.wav | python3 -c '
import json, sys
talk = json.load(sys.stdin)
assert talk["duration"] == 1.02 and abs(talk["words"][2]["start"] - 0.54) < 0.15, talk'
}

@test "hotwords add a word" {
  speak new.wav N O pause B O N E pause A
  echo 'bone : 10' >hot.txt
  [[ $(hearken transcribe --hotwords hot.txt "$MODEL" new.wav) == 'new NO BONE A' ]]
}

@test "loading checks that the parts belong together" {
  refused() {
    run -1 --separate-stderr hearken transcribe copy talk.wav
    assert_one_error "$@"
    rm -r copy && cp -r "$MODEL" copy
  }
  cp -r "$MODEL" copy
  for part in final.nnet label.counts global.cmvn fbank.conf tokens.txt; do
    echo >>"copy/$part"
    refused "copy/$part" 'not the file'
  done
  sed -i 's/format-version=1/format-version=3/' copy/model.conf
  refused 'newer Hearken'
  sed -i 's/--stack=3/--stack=2/' copy/model.conf
  refused 'takes 48 inputs'
  sed 's/^B /X /' copy/tokens.txt >other.txt
  echo NO >phrases.txt
  run -1 hearken graph --tokens other.txt --phrases phrases.txt copy/graph
  [[ $output == *'other tokens'* ]]
  hearken graph --tokens other.txt --phrases phrases.txt elsewhere
  cp elsewhere/* copy/graph
  refused 'another network'
  rm copy/model.conf
  refused 'hearken pack'
}

@test "an Eesen experiment is packed whole or not at all" {
  make_experiment
  run -1 --separate-stderr hearken pack exp lang model
  assert_one_error G.fst --lm
  run -1 --separate-stderr hearken pack --lm lm.arpa --add-deltas=true exp lang model
  assert_one_error '48 inputs'
  [[ ! -e model ]]
  hearken pack --lm lm.arpa exp lang model
  echo broken >lm.arpa
  run -1 hearken pack --lm lm.arpa exp lang model
  mv model moved && rm -r exp lang
  [[ $(hearken transcribe moved talk.wav) == 'talk NO BE ONE A' ]]
}

@test "a network rounded to 8 bits, when loaded or when packed, hears the same words" {
  [[ $(hearken transcribe --int8 "$MODEL" talk.wav) == 'talk NO BE ONE A' ]]
  run -2 --separate-stderr hearken transcribe --int8 --use-gpu=yes "$MODEL" talk.wav
  assert_one_error 'only on the CPU'
  make_experiment
  hearken pack --lm lm.arpa exp lang exact
  hearken pack --int8 --lm lm.arpa exp lang rounded
  net-quantize exp/final.nnet - | assert_same - rounded/final.nnet
  hearken transcribe --format json rounded talk.wav >rounded.json
  hearken transcribe --format json --int8 exact talk.wav | assert_same - rounded.json
  hearken transcribe rounded talk.wav >rounded.txt
  hearken transcribe exact talk.wav >exact.txt
  assert_same rounded.txt exact.txt
  grep -q '^talk [A-Z]' exact.txt
  run -1 --separate-stderr hearken train --init rounded corpus adapted
  assert_one_error 'rounded is quantised'
}

@test "pack tunes on audio as transcribe hears it, and on features where the audio is gone" {
  make_experiment
  mkdir valid
  sox -R talk.wav padded.wav pad 3 3
  printf '%s\n' 'a cat padded.wav |' 'b talk.wav' >valid/wav.scp
  printf '%s\n' 'a NO BE ONE A A' 'b NO BE ONE A' >valid/text
  hearken pack --lm lm.arpa --valid-data valid --allow-commands exp lang model 2>log.txt
  hearken transcribe --allow-commands model valid | compute-wer --text ark:valid/text ark:- >wer.txt
  grep -qF '%WER 11.11 [ 1 / 9,' wer.txt
  grep -qF '2 validation utterances, each by itself: %WER 11.11 [ 1 / 9 ]' log.txt

  echo 'a touch ran |' >valid/wav.scp
  run -1 --separate-stderr hearken pack --lm lm.arpa --valid-data valid exp lang refused
  [[ $stderr == *--allow-commands* && ! -e ran && ! -e refused ]]
  compute-fbank-feats --config=conf/fbank.conf 'scp:echo b talk.wav|' ark,scp:feats.ark,valid/feats.scp
  rm valid/wav.scp
  run -0 --separate-stderr hearken pack --lm lm.arpa --valid-data valid exp lang model
  [[ $stderr == *'from valid/feats.scp'*'%WER 0.00 [ 0 / 4 ]'* ]]
  run -2 --separate-stderr hearken pack --lm lm.arpa --precision int16 exp lang model
  assert_one_error 'no use without --valid-data'
}

@test "pack tunes on words in a row if the utterances are single words, of any number of characters" {
  make_experiment
  mkdir valid
  printf '%s\n' '打开 3 4' '关闭 5 6' '停止 6 5 4' >lang/lexicon_numbers.txt
  write_flat_arpa 打开 关闭 停止 >lm.arpa
  speak a.wav B E && speak b.wav N O && speak c.wav O N E
  printf '%s\n' 'a a.wav' 'b b.wav' 'c c.wav' >valid/wav.scp
  printf '%s\n' 'a 打开' 'b 关闭' 'c 停止' >valid/text
  run -0 --separate-stderr hearken pack --lm lm.arpa --valid-data valid exp lang model
  [[ $stderr == *'also tuned on words in a row'* ]]
  speak row.wav O N E pause B E pause N O pause B E
  [[ $(hearken transcribe model row.wav) == 'row 停止打开关闭打开' ]]

  echo 'row row.wav' >valid/wav.scp
  echo 'row 停止打开关闭打开' >valid/text
  run -0 --separate-stderr hearken pack --lm lm.arpa --valid-data valid exp lang other
  [[ $stderr != *'in a row'* ]]
}

@test "without --train-data, pack takes the typical speaker from the validation set" {
  make_experiment
  mkdir valid
  echo 'b talk.wav' >valid/wav.scp
  echo 'b NO BE ONE A' >valid/text
  compute-fbank-feats --config=conf/fbank.conf scp:valid/wav.scp ark:- |
    compute-cmvn-stats ark:- ark,scp:cmvn.ark,valid/cmvn.scp
  hearken pack --lm lm.arpa --train-data valid exp lang expected
  run -0 --separate-stderr hearken pack --lm lm.arpa --valid-data valid exp lang model
  [[ $stderr != *--train-data* ]]
  assert_same expected/global.cmvn model/global.cmvn
  rm lang/units.txt
  run -1 --separate-stderr hearken pack --lm lm.arpa exp lang model
  assert_one_error 'lang/units.txt is missing' 'copy it'
}

@test "a packed model gives the words of the pipes of Eesen's two orders" {
  make_experiment
  printf '%s\n' --num-mel-bins=16 --dither=0 >conf/fbank.conf
  # The pipes would not set digital silence apart.
  mv talk.wav clean.wav
  sox -R clean.wav hiss.wav synth whitenoise gain -40
  sox -m clean.wav hiss.wav talk.wav
  compute-fbank-feats --config=conf/fbank.conf 'scp:echo talk talk.wav|' ark:raw.ark
  compute-cmvn-stats ark:raw.ark ark:cmvn.ark
  apply-cmvn --norm-vars=true ark:cmvn.ark ark:raw.ark ark:- |
    splice-feats --left-context=1 --right-context=1 ark:- ark:spliced.ark
  subsample-feats --n=3 ark:spliced.ark ark:- | add-deltas ark:- ark:subsample.ark
  add-deltas ark:spliced.ark ark:- | subsample-feats --n=3 ark:- ark:skip.ark
  # Large random weights make the words depend on every detail of the input.
  model-topo --input-feat-dim 144 --lstm-layer-num 1 --lstm-cell-dim 8 --target-num 7 \
    --param-range 2 | net-initialize - exp/final.nnet
  echo true >exp/add_deltas
  options=(--lm lm.arpa --lm-weight 0.1)
  hearken pack "${options[@]}" exp lang subsample
  hearken pack "${options[@]}" --splice-feats=false --subsample-feats=false --splice --skip \
    --splice-opts='--left-context=1 --right-context=1' --skip-frames 3 exp lang skip
  for order in subsample skip; do
    net-output-extract --apply-log --class-frame-counts=exp/label.counts exp/final.nnet \
      "ark:$order.ark" ark:- |
      hearken decode --beam 18 --format ctm --frame-shift 0.03 "$order/graph" - >"$order.ctm"
    hearken transcribe --format ctm "$order" talk.wav | assert_same - "$order.ctm"
  done
  run -1 cmp subsample.ctm skip.ctm
}

@test "Eesen's own model and graph directory hear what Eesen heard" {
  require_reference_data
  golden=$REFERENCE/eesen/golden
  mkdir exp
  cp "$golden"/{decode/final.nnet,train/label.counts} exp
  printf '%s\n' --num-mel-bins=8 --dither=0 >fbank.conf
  hearken pack --fbank-config fbank.conf --norm-vars --add-deltas exp "$golden/lang_char" model
  [[ $(hearken transcribe model "$golden/data/cen3-fjdn-b.wav") == 'cen3-fjdn-b THIRTY THREE' ]]
}
