#!/usr/bin/env bats
# Names and transcripts stay text, and files run commands only where the manual says so. Whatever
# is run by mistake leaves a file named ran.
# shellcheck disable=SC2016,SC2154 # Single quotes keep it text; Bats sets stderr and sentence.
load ../support/common
load ../support/tone-corpora

MODEL=$ROOT/tests/fixtures/model-directory-v1
NAMES=("it's" '"quoted"' '$(touch${IFS}ran)' '`>ran`' '<script>x' '=1+1' '-rf' '--help' '|>ran' '>ran;x|')

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  local name
  make_letter_tones
  echo file,speaker,text >list.csv
  for name in "${NAMES[@]}"; do
    speak plain.wav N O pause A pause B E
    # Equal recordings would be left out.
    sox -R plain.wav "./$name.wav" pad "0.$((10 + ++count))" 0.6
    name=${name//\"/\"\"}
    echo "\"$name.wav\",\"$name\",\"$name NO A\""
  done >>list.csv
  rm plain.wav
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp -r "$BATS_FILE_TMPDIR"/. .
}

teardown() { [[ -z $(find "$BATS_TEST_TMPDIR" -name ran) ]]; }

# has_every_name FILE
has_every_name() {
  local name
  for name in "${NAMES[@]}"; do grep -qF -- "$name" "$1" || return; done
}

# The words of each line of a JSON file, after its key.
json_words() {
  python3 -c 'import json, sys
for line in map(json.loads, sys.stdin): print(line["key"], *(w["word"] for w in line["words"]))' <"$1"
}

@test "hearken train keeps names and words as text, in a directory named like a command" {
  local model='|touch ran;$(touch ran) "-'
  hearken train --layers 1 --cells 8 --epochs 1 --num-threads 1 --lm-weights 0.5 --word-penalties 0 \
    --strip-punctuation=false --letter-case keep list.csv "$model"
  cat -- "$model"/work/data/*/text >text
  cat -- "$model"/work/data/*/wav.scp >wav.scp
  diff <(sort text) <(for name in "${NAMES[@]}"; do echo "$name $name NO A"; done | sort)
  wav-to-duration scp:wav.scp ark,t:durations
  has_every_name durations
  run -1 grep '<script' "$model/report.html"
  [[ $(hearken transcribe "$model" -- --help.wav) == --help* ]]
}

@test "transcribe writes names and words as text in each format" {
  local format name
  cp -r "$MODEL" model
  printf '%s\n' '<script>"=$(>ran)&--> N O' '-x A' "=it's B E" >lexicon.txt
  hearken graph --tokens model/tokens.txt --lexicon lexicon.txt model/graph
  for format in text ctm json srt vtt textgrid; do
    hearken transcribe --format "$format" --output-dir=-out model -- *.wav
  done
  cd ./-out
  for name in "${NAMES[@]}"; do
    [[ $(<"$name.txt") == "$name"' <script>"=$(>ran)&--> -x =it'\''s' ]]
    [[ $(json_words "$name.json") == "$(<"$name.txt")" ]]
    [[ $(cut -d' ' -f1,5 <"$name.ctm" | tail -n 1) == "$name =it's" ]]
    grep -qF '&lt;script&gt;"=$(&gt;ran)&amp;--&gt;' -- "$name.vtt"
    grep -qF 'text = "<script>""=$(>ran)&-->"' -- "$name.TextGrid"
    [[ $(grep -c -e '<script' -e '-->' -- "$name.srt") == 1 ]]
  done
}

@test "align and report keep them as text, and no cell of the ranking is a formula" {
  hearken align --as-typed --strip-punctuation=false --format json,textgrid "$MODEL" list.csv out
  json_words out/words.json >words
  has_every_name words
  [[ -f 'out/$(touch${IFS}ran).TextGrid' ]]
  grep -qF $'\t\'=1+1\t' out/ranking.tsv
  run -1 grep $'\t[-=+@"]' out/ranking.tsv

  hearken report --title '<script>' "$MODEL" list.csv page.html
  grep -qF '&#60;script&#62;x' page.html
  run -1 grep '<script' page.html
}

@test "the data scripts keep keys and words as text, and a directory may start with a dash" {
  local name data='-"$(touch ran)" =it'\''s'
  mkdir -- "$data"
  for name in "${NAMES[@]}"; do
    echo "$name ./$name.wav" >>"$data/wav.scp"
    echo "$name $name A" >>"$data/text"
    echo "$name $name" >>"$data/utt2spk"
  done
  echo --num-mel-bins=8 >fbank.conf
  "$ROOT/utils/fix_data_dir.sh" "$data"
  "$ROOT/steps/make_features.sh" --nj 2 --fbank-config fbank.conf "$data" -fbank
  "$ROOT/utils/validate_data_dir.sh" "$data"
  "$ROOT/utils/subset_data_dir.sh" "$data" 10 '|touch ran'
  has_every_name '|touch ran/cmvn.scp'
  "$ROOT/steps/train_lm.sh" "$data" '|touch ran;'
  "$ROOT/steps/make_lang.sh" --text "./$data/text" '|touch ran;/lang'
  "$ROOT/steps/make_graph.sh" '|touch ran;/lang' '|touch ran;/lm.arpa' -graph
  has_every_name -graph/words.txt
  make-lang '|touch ran;/lang/dict' '|touch ran;/again'
  has_every_name '|touch ran;/again/words.txt'
}

@test "a table of recordings runs no command, and reads no device" {
  printf '%s\n' 'touch ran |,s,A' '| touch ran,s,A' '/dev/zero,s,A' >>list.csv
  mv ./-rf.wav ./- && mv ./--help.wav 'touch ran;|'
  printf '%s\n' '-,s,A' 'touch ran;|,s,A' >>list.csv
  run -1 hearken align "$MODEL" list.csv out </dev/null
  [[ $output == *'missing audio: 5, left out'* && $output == *' of 10 transcripts'* ]]
}

@test "a model directory runs no command, whatever its files hold" {
  local file
  for file in $(cd "$MODEL" && find . -type f ! -name lexicon.txt) text.conf; do
    for line in 'touch ran |' '--config=touch ran |' 'u touch ran |'; do
      rm -rf model && cp -r "$MODEL" model
      printf '%s\n' "$line" >"model/$file"
      run -1 --separate-stderr hearken align model list.csv out
      assert_one_error
    done
  done
}

@test "nor do the settings of an Eesen experiment" {
  mkdir exp data graph
  touch exp/{final.nnet,label.counts} graph/{TLG.fst,words.txt} data/cmvn.scp
  echo 'u x' | tee data/feats.scp >data/utt2spk
  local name
  for name in norm_vars add_deltas splice splice_opts skip skip_frames skip_offset subsample_frames; do
    echo true | tee exp/{norm_vars,add_deltas,splice} >exp/skip
    echo 1 | tee exp/{skip_frames,skip_offset} >exp/subsample_frames
    : >exp/splice_opts
    echo '| touch ran a[$(>ran)]' >"exp/$name"
    run -2 --separate-stderr "$ROOT/steps/decode_ctc_lat.sh" graph data exp/decode
    assert_one_error "--${name//_/-}"
  done
}

@test "pipes in scp files run, unless HEARKEN_NO_SCP_PIPES forbids them" {
  mkdir data
  cp ./-rf.wav a.wav
  echo 'u touch ran; cat a.wav |' >data/wav.scp
  echo 'u A' | tee data/utt2spk >data/text
  wav-to-duration scp:data/wav.scp ark:out
  rm ran
  echo --num-mel-bins=8 >fbank.conf
  echo 'u touch ran; echo [ 1 ] |[0:0]' >range.scp
  echo 'u | touch ran' >write.scp

  export HEARKEN_NO_SCP_PIPES=1
  forbidden() {
    run -1 --separate-stderr "$@"
    [[ $stderr == *'.scp:1: '*"HEARKEN_NO_SCP_PIPES forbids the command 'touch ran"* ]]
  }
  forbidden wav-to-duration scp:data/wav.scp ark:out
  forbidden extract-segments scp:data/wav.scp - ark:out <<<'s u 0 0.5'
  forbidden copy-feats scp,bg:range.scp ark:out
  forbidden copy-feats ark:- scp:write.scp <<<'u [ 1 ]'
  forbidden hearken train data model
  forbidden hearken align "$MODEL" data out.d
  forbidden "$ROOT/steps/make_features.sh" --fbank-config fbank.conf data fbank
  # Pipes on the command line are the user's own, and scripts rely on them.
  copy-feats 'ark:echo u [ 1 ] |' 'ark:| cat >out'
}
