#!/usr/bin/env bats
# The tools for data directories and symbol tables.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common

# Makes the directory d from keys of the form speaker-number.
make_data() {
  mkdir -p d
  for key; do
    echo "$key echo $key |" >>d/wav.scp
    echo "$key words of $key" >>d/text
    echo "$key ${key%-*}" >>d/utt2spk
  done
}

keys() { cut -d' ' -f1 "$1" | paste -sd' '; }

@test "validate-data-dir takes any order, and no spk2utt" {
  make_data b-1 a-2 a-1
  validate-data-dir --no-feats d
  run -1 --separate-stderr validate-data-dir d
  assert_one_error d/feats.scp --no-feats
}

@test "validate-data-dir lists every problem at once" {
  make_data a-1 a-2 b-1
  sed -i 2d d/text
  printf '%s\n' 'a-1 false |' 'z-9 true |' >>d/wav.scp
  printf '%s\n' 'a a-1' 'b b-1' >d/spk2utt
  printf 'a m\nb f\351\n' >d/spk2gender
  run -1 --separate-stderr validate-data-dir --no-feats d
  assert_one_error "d is not valid"
  for part in "d/text: no line for utterance a-2" "d/wav.scp:4: duplicate key a-1" \
    "d/wav.scp:5: utterance z-9" "d/spk2utt:1: speaker a" "d/spk2gender:2: the text is not UTF-8"; do
    [[ $stderr == *"$part"* ]]
  done
}

@test "validate-data-dir warns of missing audio and of spaces that are not ASCII" {
  make_data a-1
  echo 'a-1 absent.wav' >d/wav.scp
  printf 'a-1 one\302\240word\n' >d/text
  run -0 validate-data-dir --no-feats d
  [[ $output == *"text:1: a-1: U+00A0"*"wav.scp:1: a-1: there is no file absent.wav"* ]]
}

@test "fix-data-dir sorts, cleans, filters and keeps a backup" {
  make_data b-1 a-2 a-1 c-1
  printf 'b-1\tone  two \r\n\r\na-1\r\nx-1 stray\r\nc-1 see\r\na-1' | iconv -t UTF-16 >d/text
  printf '%s\n' 'a-1 f:1' 'b-1 f:2' 'a-2 f:3' >d/feats_sp0.9.scp
  cp d/text old
  run -0 fix-data-dir d
  [[ $output == *a-2*d/text*c-1*feats_sp0.9.scp*x-1*"done 2 utterances, skipped 3"* ]]
  [[ $(<d/text) == $'a-1\nb-1 one two' && $(<d/spk2utt) == $'a a-1\nb b-1' ]]
  [[ $(keys d/wav.scp) == "a-1 b-1" && $(keys d/feats_sp0.9.scp) == "a-1 b-1" ]]
  validate-data-dir --no-feats d
  fix-data-dir d
  cmp old d/.backup/text
}

@test "fix-data-dir changes nothing when it cannot decide or would keep nothing" {
  make_data b-1 a-1
  echo 'a-1 other words' >>d/text
  cp -r d before
  run -1 --separate-stderr fix-data-dir d
  assert_one_error d/text:3 a-1
  diff -r before d
  echo 'z-1 words' | tee d/text >before/text
  run -1 fix-data-dir d
  diff -r before d
}

@test "fix-data-dir derives utt2spk, and leaves the target of a link alone" {
  make_data b-1 a-1
  rm d/utt2spk
  printf '%s\n' 'b b-1' 'a a-1' >d/spk2utt
  mv d/text original
  ln -s ../original d/text
  fix-data-dir d
  [[ $(<d/utt2spk) == $'a-1 a\nb-1 b' && $(keys d/text) == "a-1 b-1" && $(keys original) == "b-1 a-1" ]]
}

@test "recordings follow their segments" {
  make_data a-1 a-2 b-1 b-2
  printf '%s\n' 'a-1 r 0 1' 'a-2 s 0 -1' 'b-1 s 2 3' 'b-2 t 2 1' >d/segments
  printf '%s true |\n' r s t >d/wav.scp
  printf '%s\n' ';; note' 'r A a 0 1 one' 's A b 2 3 two' >d/stm
  run -1 --separate-stderr validate-data-dir --no-feats d
  assert_one_error d/segments:4 b-2
  fix-data-dir d
  [[ $(keys d/wav.scp) == "r s" ]]
  subset-data-dir --spk-list=- d e <<<b
  [[ $(keys e/wav.scp) == s && $(keys e/segments) == b-1 && $(keys e/stm) == ";; s" ]]
}

@test "a segment that extract-segments cannot read does not pass validation" {
  make_data a-1
  echo 'r true |' >d/wav.scp
  for case in "0 1 A:not a channel" "0 1 -1:not a channel" "0 1,5:not a time" "0:recording start end"; do
    echo "a-1 r ${case%:*}" >d/segments
    run -1 --separate-stderr validate-data-dir --no-feats d
    assert_one_error d/segments:1 "${case#*:}"
    run -1 --separate-stderr extract-segments scp:d/wav.scp d/segments ark:/dev/null
    assert_one_error d/segments:1 "${case#*:}"
  done
}

@test "split-data-dir keeps speakers whole and their statistics with them" {
  make_data c-1 a-1 a-2 a-3 b-1 c-2
  printf '%s f:1\n' a b c | tee d/cmvn.scp >d/cmvn_sp0.9.scp
  split-data-dir d 2
  [[ $(keys d/split2/1/text) == "a-1 a-2 a-3" && $(keys d/split2/2/wav.scp) == "b-1 c-1 c-2" ]]
  [[ $(keys d/split2/1/cmvn.scp) == a && $(keys d/split2/2/cmvn_sp0.9.scp) == "b c" ]]
  rm d/cmvn.scp
  split-data-dir d 2
  [[ ! -e d/split2/1/cmvn.scp ]]
}

@test "split-data-dir gives every job work, in key order, for any count" {
  make_data a-1 b-1 b-2 b-3 b-4 b-5 c-1
  for n in 1 2 3 4 5 6 7; do
    for mode in true false; do
      split-data-dir --per-utt=$mode d $n
      cat d/split$n/*/text | cmp - d/text
      for part in d/split"$n"/*; do validate-data-dir --no-feats "$part"; done
    done
  done
  run -1 --separate-stderr split-data-dir d 8
  assert_one_error "only 7 utterances" "8 jobs"
  echo 'z-1 true |' >>d/wav.scp
  run -1 --separate-stderr split-data-dir d 2
  assert_one_error z-1 utt2spk
}

@test "subset-data-dir keeps or excludes what a list names" {
  make_data a-1 a-2 b-1
  printf 'a-2 more fields\r\nz-1\r\n' >list
  run -0 subset-data-dir --utt-list=list d in
  [[ $output == *"list:2: utterance z-1"* && $(<in/spk2utt) == "a a-2" ]]
  subset-data-dir --utt-list=list --exclude d out
  [[ $(keys out/text) == "a-1 b-1" ]]
  run -1 --separate-stderr subset-data-dir --spk-list=list d none
  assert_one_error "no utterance"
  run -2 subset-data-dir --utt-list=list d d/
  run -2 subset-data-dir d none
  [[ ! -e none ]]
}

@test "a line of nothing but a no-break space is blank to the tools that map fields" {
  echo 'no 3' >words
  run -0 --separate-stderr sym2int words <<<$'\xc2\xa0\nno'
  [[ $output == 3 ]]
}

@test "sym2int and int2sym map the chosen fields" {
  printf '%s\n' '<unk> 1' 'да 2' 'no 3' >words
  run -0 --separate-stderr sym2int --field=2- --map-oov='<unk>' words <<<$'u1 да\tmaybe no\nu2'
  [[ $output == $'u1 2 1 3\nu2' && $stderr == *maybe* ]]
  [[ $(int2sym --field=2-3 words <<<"$output") == $'u1 да <unk> 3\nu2' ]]
  run -1 --separate-stderr sym2int words <<<$'no\nno maybe'
  assert_one_error ":2: field 2" maybe words
  run -1 --separate-stderr int2sym words <<<'u1 2'
  assert_one_error u1 --field=2-
  run -1 --separate-stderr int2sym words <<<9
  assert_one_error words "id 9"
  run -2 int2sym --field=0 words /dev/null
}

@test "the fixer and the splitter list all their objections at once" {
  make_data a-1 a-2 b-1
  printf '%s\n' 'a-1 other words' 'b-1 more' >>d/text
  printf 'a f\nb m\351\n' >d/spk2gender
  echo 'z-1 true |' >>d/wav.scp
  run -1 --separate-stderr fix-data-dir d
  [[ $stderr == *'d/spk2gender:2: '*iconv*'d/text:4: duplicate key a-1'*'d/text:5: duplicate key b-1'* ]]
  run -1 --separate-stderr split-data-dir d 2
  assert_one_error 'd is not valid'
  [[ $stderr == *d/spk2gender:2*d/text:4*d/text:5*'d/wav.scp:4: utterance z-1'* && ! -e d/split2 ]]
}

@test "a split that is up to date is not touched" {
  make_data a-1 b-1
  "$ROOT/utils/split_data.sh" d 2
  touch -d 2001-01-01 d/split2/*/*
  sed -i '2s/words/others/' d/text
  "$ROOT/utils/split_data.sh" d 2
  [[ $(find d/split2 -type f -newermt 2002-01-01) == d/split2/2/text ]]
}

# subset ARGUMENT...: prints the keys that are chosen.
subset() { "$ROOT/utils/subset_data_dir.sh" "$@" e && keys e/text; }

@test "subset_data_dir.sh takes a number of utterances in each of Eesen's ways" {
  make_data c-1 a-{1..4} b-{1..3}
  echo 0.008 >d/frame_shift
  [[ $(subset d 4) == 'a-2 a-4 b-2 c-1' && $(<e/frame_shift) == 0.008 ]]
  [[ $(subset --first d 2) == 'a-1 a-2' && $(subset --last d 2) == 'b-3 c-1' ]]
  [[ $(subset --per-spk d 2) == 'a-2 a-4 b-1 b-3 c-1' ]]
  [[ $(subset --spk-list <(echo b) d) == 'b-1 b-2 b-3' ]]
  for seed in {1..3}; do subset --speakers --seed "$seed" d 1; done | sort -u >draws
  [[ $(<draws) == $'a-1 a-2 a-3 a-4\nc-1' ]]
  [[ $(subset --speakers d 8) == "$(keys <(sort d/text))" ]]

  run -1 --separate-stderr subset --shortest d 2
  assert_one_error d/feats.scp make_fbank.sh
  printf '%b' 'a-1 [ 1\n 1\n 1 ]\n' 'a-3 [ 1\n 1 ]\n' 'b-1 [ 1\n 1\n 1 ]\n' 'c-1 [ 1 ]\n' |
    copy-feats ark:- ark,scp:feats.ark,d/feats.scp
  [[ $(subset --shortest d 2) == 'a-3 c-1' ]]
  run -1 --separate-stderr subset d 9
  assert_one_error 'only 8'
  run -2 subset --first --last d 2
  run -2 subset --exclude d 2
  run -2 subset d 0
}

hold_out() { "$ROOT/utils/subset_data_dir_tr_cv.sh" "$@" d tr cv; }

@test "subset_data_dir_tr_cv.sh holds out whole speakers, and never none or all" {
  make_data a-{1..5} b-{1..3} c-1 d-1
  for case in 1:d 20:'c d' 40:'c d' 50:'b c d' 99:'b c d'; do
    hold_out --cv-utt-percent "${case%:*}"
    [[ $(keys cv/spk2utt) == "${case#*:}" ]]
    sort {tr,cv}/text | cmp - d/text
  done
  for seed in {1..6}; do
    hold_out --cv-spk-percent 50 --seed "$seed"
    [[ $(wc -l <cv/spk2utt) == 2 && $(sort {tr,cv}/spk2utt | keys -) == 'a b c d' ]]
    keys cv/spk2utt >>draws
  done
  (($(sort -u draws | wc -l) > 1))
  hold_out --cv-spk-percent 50 --seed 6
  [[ $(keys cv/spk2utt) == "$(tail -n 1 draws)" ]]
  hold_out --cv-spk-percent 5
  [[ $(wc -l <cv/spk2utt) == 1 ]]
  run -2 hold_out --cv-spk-percent 100
  run -2 hold_out --cv-spk-percent 5 --cv-utt-percent 5
  run -2 "$ROOT/utils/subset_data_dir_tr_cv.sh" d same same
}

@test "a corpus of one speaker splits into jobs, and into a validation set" {
  make_data s-{10..29}
  "$ROOT/utils/split_data.sh" d 4
  [[ $(keys d/split4/4/text) == 's-25 s-26 s-27 s-28 s-29' ]]
  hold_out
  [[ $(keys cv/text) == 's-28 s-29' && $(wc -l <tr/text) == 18 ]]
  hold_out --cv-spk-percent 15
  [[ $(wc -l <cv/text) == 3 ]]
  sort {tr,cv}/text | cmp - d/text
}

@test "filter_scp.pl keeps or excludes lines, in their order" {
  printf 'c\r\na more\r\n' >ids
  printf '%s\n' 'c b  two spaces' 'b a' 'a c' 'c again' >lines
  [[ $("$ROOT/utils/filter_scp.pl" ids <lines) == $'c b  two spaces\na c\nc again' ]]
  [[ $("$ROOT/utils/filter_scp.pl" --exclude -f 2 - lines <ids) == $'c b  two spaces\nc again' ]]
  run -1 --separate-stderr "$ROOT/utils/filter_scp.pl" -f 3 ids lines
  assert_one_error lines:2 'field 3'
}

@test "split_scp.pl cuts a list evenly or by speaker, into files or one part" {
  make_data a-{1..4} b-1 c-1
  "$ROOT/utils/split_scp.pl" d/text 1 2
  [[ $(keys 1) == 'a-1 a-2 a-3' && $(keys 2) == 'a-4 b-1 c-1' ]]
  "$ROOT/utils/split_scp.pl" --utt2spk=d/utt2spk d/text 1 2
  [[ $(keys 1) == 'a-1 a-2 a-3 a-4' && $(keys 2) == 'b-1 c-1' ]]
  [[ $("$ROOT/utils/split_scp.pl" -j 3 0 d/text | keys -) == 'a-1 a-2' ]]
  "$ROOT/utils/split_scp.pl" -j 3 2 d/text last
  [[ $(keys last) == 'b-1 c-1' ]]
  run -2 "$ROOT/utils/split_scp.pl" -j 3 3 d/text
  run -1 --separate-stderr "$ROOT/utils/split_scp.pl" -j 7 0 d/text
  assert_one_error 'only 6'
  run -1 --separate-stderr "$ROOT/utils/split_scp.pl" --utt2spk=<(head -n 5 d/utt2spk) d/text 1 2
  assert_one_error c-1
}

@test "subset_scp.pl and shuffle_list.pl choose and reorder lines" {
  seq 10 >list
  [[ $("$ROOT/utils/subset_scp.pl" 3 list | xargs) == '5 7 10' ]]
  [[ $("$ROOT/utils/subset_scp.pl" --first 2 list | xargs) == '1 2' ]]
  [[ $("$ROOT/utils/subset_scp.pl" --last 2 - <list | xargs) == '9 10' ]]
  "$ROOT/utils/subset_scp.pl" --quiet 11 list | cmp - list
  run -1 --separate-stderr "$ROOT/utils/subset_scp.pl" 11 list
  assert_one_error 'only 10' --quiet

  "$ROOT/utils/shuffle_list.pl" --srand 7 list >seven
  sort -n seven | cmp - list
  shuffle-list --srand=7 <list | cmp - seven
  shuffle-list --srand=8 list >eight
  run -1 cmp seven eight
}

@test "the two speaker maps turn into each other" {
  printf '%s\n' 'u3 z' 'u1 a' 'u2 z' >utt2spk
  [[ $("$ROOT/utils/utt2spk_to_spk2utt.pl" utt2spk) == $'z u3 u2\na u1' ]]
  [[ $(utt2spk-to-spk2utt <utt2spk | "$ROOT/utils/spk2utt_to_utt2spk.pl") == $'u3 z\nu2 z\nu1 a' ]]
  run -1 --separate-stderr utt2spk-to-spk2utt <<<$'u1 a\nu2\nu1 b'
  [[ $stderr == *':3: duplicate key u1'*':2: u2'* && -z $output ]]
  run -1 --separate-stderr spk2utt-to-utt2spk <<<$'a u1\nb u1'
  assert_one_error ':2: duplicate key u1'
  run -1 --separate-stderr utt2spk-to-spk2utt </dev/null
  assert_one_error empty
}

@test "copy-text cleans any typed file, and keeps its line numbers" {
  printf '\357\273\277 один\t1 \r\n\r\ntwo' >'a|'
  iconv -f UTF-8 -t UTF-16BE <'a|' | gzip >b.gz
  [[ $(copy-text 'a|' b.gz) == $'один\t1\n\ntwo\nодин\t1\n\ntwo' ]]
  run -1 --separate-stderr copy-text < <(printf 'a\nd\351j\340\n')
  assert_one_error ':2: ' iconv
}

@test "reference: the scripts give Eesen's lexicon_numbers.txt and speaker maps" {
  require_reference_data
  cd "$REFERENCE/eesen/golden"
  "$ROOT/utils/sym2int.pl" -f 2- dict/units.txt <dict/lexicon.txt | cmp - dict/lexicon_numbers.txt
  "$ROOT/utils/utt2spk_to_spk2utt.pl" data/utt2spk | cmp - data/spk2utt
  "$ROOT/utils/spk2utt_to_utt2spk.pl" data/spk2utt | cmp - data/utt2spk
}

@test "the data directories of the reference data are judged and mended rightly" {
  require_reference_data
  cd "$REFERENCE/cases"
  for name in crlf bom tabs no_final_newline blank_line; do
    cp -r --no-preserve=mode "datadir/$name" "$BATS_TEST_TMPDIR"
    validate-data-dir --no-feats "datadir/$name"
    fix-data-dir "$BATS_TEST_TMPDIR/$name"
    diff -r -x .backup datadir/clean "$BATS_TEST_TMPDIR/$name"
  done
  for name in clean locale_order speaker_order empty_transcript utf8_words path_with_space; do
    run -0 validate-data-dir --no-feats "datadir/$name"
    [[ $output != *warning* ]]
  done
  for case in duplicate_key:wav.scp:3*a-2 missing_transcript:a-2 segments:b-1; do
    run -1 validate-data-dir --no-feats "datadir/${case%%:*}"
    [[ $output == *error*${case#*:}* ]]
  done
  run -0 validate-data-dir --no-feats datadir/unicode_spaces
  [[ $output == *"a-2: U+00A0"*"b-1: U+3000"* ]]
}
