#!/usr/bin/env bats
load ../support/common
load ../support/tone-corpora

# Trains a model of the five tones once. A letter lasts 0.09 s, and a pause 0.06 s.
setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  local index
  make_letter_tones
  mkdir data dict
  for index in {10..49}; do
    speak_words bare.wav
    sox -R bare.wav "$index.wav" pad "0.$((index % 5))" "0.$((index % 3 * 2))"
    # shellcheck disable=SC2154 # speak_words sets it.
    echo "$index ${sentence[*]}" >>data/text
    echo "$index $PWD/$index.wav" >>data/wav.scp
    echo "$index s" >>data/utt2spk
  done
  printf '%s\n' 'A A' 'BE B E' 'NO N O' 'ONE O N E' >dict/lexicon.txt
  echo --num-mel-bins=40 >fbank.conf
  write_flat_arpa A BE NO ONE >lm.arpa
  write_tone_config train.conf
  fix-data-dir data
  "$ROOT/utils/ctc_compile_dict_token.sh" --dict-type char dict work lang
  "$ROOT/steps/make_features.sh" --nj 1 --fbank-config fbank.conf data fbank
  "$ROOT/steps/train_ctc.sh" --train-config train.conf lang data data exp
  hearken pack --fbank-config fbank.conf --lm lm.arpa --train-data data exp lang model
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  ln -s "$BATS_FILE_TMPDIR"/{model,tones} .
  speak corpus/one.wav N O pause A pause O N E pause B E
  echo 'No, a ONE be!' >corpus/one.txt
}

# assert_middles CTM TOLERANCE SECONDS...: each line's interval is centred near its number.
assert_middles() {
  awk -v tolerance="$2" -v list="${*:3}" 'BEGIN { count = split(list, middles) }
    ($3 + $4 / 2 - middles[NR]) ^ 2 > tolerance ^ 2 { if (++bad < 9) print }
    END { exit bad || NR != count }' "$1"
}

column() { cut -d' ' -f"$1" "$2" | paste -sd' '; }

@test "align times words and units in every format, and keeps the typing if asked" {
  run -0 hearken align model corpus out
  [[ $output == *'0 of 1 transcripts'* ]]
  [[ $(echo out/*) == 'out/one.TextGrid out/ranking.tsv out/units.ctm out/words.ctm' ]]
  [[ $(column 5 out/words.ctm) == 'no a one be' && $(column 5 out/units.ctm) == 'N O A O N E B E' ]]
  assert_middles out/words.ctm 0.08 0.15 0.345 0.585 0.87
  grep -q 'name = "units"' out/one.TextGrid

  hearken align --as-typed --format srt,vtt,json,text model corpus typed
  grep -qx 'No, a ONE be!' typed/one.srt
  grep -qx 'No, a ONE be!' typed/one.vtt
  grep -qx 'one No, a ONE be!' typed/words.txt
  grep -q '"units"' typed/words.json
}

@test "align ranks a wrong transcript first, with what was heard" {
  speak corpus/=two.wav B E pause O N E pause N O pause A
  echo 'be one baba a' >corpus/=two.txt
  run -0 hearken align model corpus out
  cat out/ranking.tsv
  [[ $output == *'1 of 2 transcripts'* ]]
  [[ $(sed -n 2p out/ranking.tsv) == *$'\t\'=two\t'*baba*$'\t'*NO*=two.txt ]]
}

@test "align keeps the times of a long recording at another rate, across silence" {
  local index middles=()
  sox -R corpus/one.wav -r 22050 -c 2 part.flac pad 0 0.98
  sox part.flac corpus/one.flac repeat 19
  rm corpus/one.wav
  for index in {0..19}; do
    echo 'no a one be'
    middles+=("$((2 * index))".{15,345,585,87})
  done >corpus/one.txt
  hearken align model corpus out
  assert_middles out/words.ctm 0.2 "${middles[@]}"
}

@test "align spells new words with letters, but not with phones" {
  echo 'No an 1 be' >corpus/one.txt
  run -0 hearken align model corpus out
  [[ $output == *'no pronunciation'*': 1; '* ]]
  [[ $(column 5 out/units.ctm) == 'N O A N * B E' ]]

  cp -rL model phones
  printf '%s\n' 'KNOW B O' 'KNOW N O' 'EH A' 'BEE B E' >lexicon.txt
  hearken graph --tokens phones/tokens.txt --lexicon lexicon.txt phones/graph
  echo 'know eh one bee' >corpus/one.txt
  hearken align phones corpus out
  [[ $(column 5 out/units.ctm) == 'N O A * B E' ]]
  printf '%s\n' 'one A A' 'one O N E' >more.txt
  hearken align --lexicon more.txt phones corpus out
  [[ $(column 5 out/units.ctm) == 'N O A O N E B E' ]]
}

@test "align takes segments, and a key cannot lead out of the folder" {
  mkdir data
  sox -R corpus/one.wav padded.wav pad 2 1
  echo 'r cat padded.wav |' >data/wav.scp
  echo '../u r 2 3.02' >data/segments
  echo '../u NO A ONE BE' >data/text
  hearken align --allow-commands model data out
  assert_middles out/words.ctm 0.08 0.15 0.345 0.585 0.87
  [[ -f out/..%2Fu.TextGrid && ! -e u.TextGrid ]]
}

@test "align names a bad recording and does the rest, and finds no words in silence" {
  echo junk >corpus/bad.wav
  sox -n -r 16000 corpus/quiet.wav trim 0 2
  echo 'no one be' | tee corpus/bad.txt >corpus/quiet.txt
  run -1 --separate-stderr hearken align model corpus out
  assert_one_error '1 of 3 recordings'
  # shellcheck disable=SC2154 # Bats sets stderr.
  [[ $stderr == *'skipping utterance bad'* && $stderr == *'quiet: no times for 3 of its 3 words'* ]]
  [[ $(column 1 out/words.ctm) == 'one one one one' ]]
  [[ $(sed -n 2p out/ranking.tsv) == *$'\tquiet\t'* ]]

  run -2 --separate-stderr hearken align --format ctm,doc model corpus out
  assert_one_error "not 'doc'"
  run -2 --separate-stderr hearken align model corpus corpus/
  assert_one_error 'another folder'
}
