#!/usr/bin/env bats
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/graph

# Passes the text form of lang/L.fst through a command.
edit_lexicon_fst() {
  fstprint lang/L.fst | "$@" | fstcompile >edited.fst
  mv edited.fst lang/L.fst
}

# The costs of the five reference sentences under an ARPA case. Warnings go to the file log.
arpa_case_costs() {
  local cases=$REFERENCE/cases/arpa sentence
  arpa2fst --disambig-symbol='#0' --read-symbol-table="$cases/words.txt" "$cases/$1.arpa" \
    2>log | without_disambiguation "$cases/words.txt" >G.fst
  while read -ra sentence; do
    best_path G.fst "$cases/words.txt" "$cases/words.txt" "${sentence[@]:1}" | cut -d' ' -f1
  done <"$cases/sentences.txt"
}

@test "estimate-ngram copes with one word, and takes a word list" {
  printf 'b\na\nc\n' >list
  run -0 --separate-stderr estimate-ngram --order=2 --word-list=list --word-list-weight=0.2 - - <<<a
  # P(a) = P(</s>) = 0.8 / 2, and a bigram keeps half of its count: 0.5 + 0.5 * 0.4.
  assert_near "$(grep '^-' <<<"$output")" "-0.3979 </s> -99 <s> -0.3010 -0.3979 a -0.3010 -1 b -1 c
    -0.1549 <s> a -0.1549 a </s>"
}

@test "estimate-ngram keeps n-grams that occur once, and adds no unknown word" {
  run -0 --separate-stderr estimate-ngram - - <<<"a b c"
  [[ $output == *$'ngram 1=5\nngram 2=4\nngram 3=3\n'* && ${output,,} != *'<unk>'* ]]
}

@test "text-to-sentences drops keys, empty transcripts and held-out sentences" {
  printf 'u1 a\t b\nu2\nu3 c\n' >text
  printf 'd  e\r\n c\n' >extra
  run -0 --separate-stderr text-to-sentences --extra-text=extra --held-out=<(echo t1 c) text -
  [[ $output == $'a b\nd e' && $stderr == *"left out"*": 2" ]]
  mkdir data
  retype UTF-16LE <text >data/text
  "$ROOT/steps/train_lm.sh" --extra-text extra data lm
  estimate-ngram - - <<<$'a b\nc\nd e\nc' | cmp - lm/lm.arpa
}

@test "estimate-ngram refuses bad options and input, and writes nothing" {
  run -2 --separate-stderr estimate-ngram --order=0 /dev/null lm.arpa
  assert_one_error --order
  run -2 --separate-stderr estimate-ngram --word-list-weight=1 /dev/null lm.arpa
  assert_one_error --word-list-weight
  run -1 --separate-stderr estimate-ngram /dev/null lm.arpa
  assert_one_error "no words"
  printf 'a\nb 7\n' >list
  run -1 --separate-stderr estimate-ngram --word-list=list - lm.arpa <<<a
  assert_one_error list:2 "one word"
  [[ ! -e lm.arpa ]]
}

@test "arpa2fst takes Eesen's and Kaldi's flags" {
  printf '%s\n' "\\data\\" 'ngram 1=3' '\1-grams:' '-99 BOS' '-2 a' '-1 EOS' "\\end\\" >lm.arpa
  local marks=(--bos-symbol=BOS --eos-symbol=EOS --natural-base=false)
  assert_near "$(arpa2fst "${marks[@]}" - <lm.arpa | fstprint)" \
    "0 1 BOS BOS 1 2 EOS EOS 1 1 1 a a 2 2"
  assert_near "$(arpa2fst "${marks[@]}" --ilabel-sort=false lm.arpa | fstprint)" \
    "0 1 BOS BOS 1 1 a a 2 1 2 EOS EOS 1 2"
  arpa2fst "${marks[@]}" --disambig-symbol='#0' --write-symbol-table=words.txt lm.arpa G.fst
  assert_near "$(<words.txt)" "<eps> 0 #0 1 BOS 2 EOS 3 a 4"
  assert_near "$(fstprint G.fst)" "0 0 4 4 2 0 1"
  arpa2fst "${marks[@]}" --disambig-symbol='#0' --read-symbol-table=words.txt --keep-symbols \
    lm.arpa G.fst
  assert_near "$(fstprint G.fst)" "0 0 a a 2 0 1"
  run -1 --separate-stderr arpa2fst "${marks[@]}" --disambig-symbol='#9' \
    --read-symbol-table=words.txt lm.arpa G.fst
  assert_one_error words.txt '#9'
}

@test "arpa2fst gives Eesen's grammar" {
  require_reference_data
  local golden=$REFERENCE/eesen/golden
  arpa2fst --write-symbol-table=words.txt "$golden/dict/lm.arpa" /dev/null
  local compile=(fstcompile --isymbols=words.txt --osymbols=words.txt)
  arpa2fst "$golden/dict/lm.arpa" | fstprint | "${compile[@]}" >ours.fst
  "${compile[@]}" "$golden/lang_char/arpa2fst.txt" theirs.fst
  assert_equivalent ours.fst theirs.fst
}

@test "arpa2fst gives the right costs for the hard ARPA files" {
  require_reference_data
  local clean="2.8252 4.3637 9.3688 7.4861 2.8526" name
  for name in clean header_text count_spaces trailing_space crlf spaces_only no_zero_backoffs \
    exponents bos_minus_inf empty_top_order misplaced_bos top_order_backoff control_word \
    count_too_high; do
    echo "$name"
    assert_near "$(arpa_case_costs "$name")" "$clean"
  done
  grep -q 'warning: .* 17 2-grams .* 14' log
  assert_near "$(arpa_case_costs word_minus_inf)" "${clean/9.3688/none}"
  assert_near "$(arpa_case_costs backoff_minus99)" "${clean/9.3688/236.6316}"
  assert_near "$(arpa_case_costs irstlm)" "3.2395 4.6735 9.5125 5.9373 2.9345"
  assert_near "$(arpa_case_costs upper_unk)" "${clean/7.4861/none}"
  grep -q 'warning: .*<UNK>' log
}

@test "arpa2fst refuses the broken ARPA files" {
  require_reference_data
  local cases=$REFERENCE/cases/arpa row
  for row in 'no_bos:<s>' wrong_case:CALL 'truncated:\end'; do
    run -1 --separate-stderr arpa2fst --disambig-symbol='#0' \
      --read-symbol-table="$cases/words.txt" "$cases/${row%:*}.arpa" G.fst
    assert_one_error "${row%:*}.arpa" "${row#*:}"
    [[ ! -e G.fst ]]
  done
}

@test "make-char-lexicon spells UTF-8 words" {
  printf 'ёж\r\nже\nёж\n<UNK>\n' >list
  make-char-lexicon list dict
  [[ $(<dict/lexicon.txt) == $'<SPACE> <SPACE>\n<UNK> <UNK>\nже ж е\nёж ё ж' ]]
  [[ $(<dict/units.txt) == $'<SPACE> 1\n<UNK> 2\nе 3\nж 4\nё 5' ]]
  make-char-lexicon --space-char= - dict <<<ab
  [[ $(cat dict/lexicon.txt dict/units.txt) == $'ab a b\na 1\nb 2' ]]
}

@test "make-lang, text-to-labels and make-tlg give Eesen's files" {
  require_reference_data
  local golden=$REFERENCE/eesen/golden file
  make-lang "$golden/dict" lang
  fstisomorphic lang/L.fst "$golden/lang_phn/L.fst"
  make-lang --dict-type=char "$golden/dict" lang
  fstisomorphic lang/L.fst "$golden/lang_char/L.fst"
  for file in units.txt lexicon_numbers.txt tokens.txt words.txt; do
    diff -b "lang/$file" "$golden/lang_char/$file"
  done
  text-to-labels --space-char='<SPACE>' lang "$golden/data/text" ark,t:labels
  diff -b labels "$golden/train/labels.txt"

  make-tlg lang "$golden/dict/lm.arpa" graph
  without_disambiguation lang/words.txt <graph/G.fst >ours.fst
  without_disambiguation lang/words.txt <"$golden/lang_char/G.fst" >theirs.fst
  assert_equivalent ours.fst theirs.fst
  fstcompose lang/T.fst "$golden/lang_char/LG.fst" theirs.fst
  assert_equivalent graph/TLG.fst theirs.fst

  run -0 --separate-stderr make-tlg "$golden/lang_char" "$golden/dict/lm.arpa" from-eesen
  [[ $stderr == *T.fst*"composed by OpenFst"* ]]
  assert_equivalent from-eesen/TLG.fst "$golden/lang_char/TLG.fst"
  make-lang --dict-type=char --token-fst=eesen "$golden/dict" lang
  make-tlg lang "$golden/dict/lm.arpa" graph
  assert_equivalent graph/TLG.fst "$golden/lang_char/TLG.fst"
}

@test "the hard lexicons give the right words and costs" {
  require_reference_data
  local cases=$REFERENCE/cases/lexicon
  local homophones="1.505 two books 1.794 to back 3.905 back too 2.303"
  check() { # lexicon, model and frames, expected
    local frames
    copy_lexicon_case "$1"
    make-lang dict lang
    make-tlg lang "$cases/$2/lm.arpa" graph
    assert_near "$(while read -r _ frames; do decode "$frames"; done <"$cases/$2/frames.txt")" "$3"
  }
  check homophones homophones "$homophones"
  check crlf_tabs homophones "$homophones"
  check duplicate homophones "$homophones"
  check prefixes prefixes "3.189 a neat 1.435 an ant 5.666 an tea"
  check repeats repeats "2.643 bus e 0.739 bus see"
  check probabilities probabilities "0.626 read 1.792 red"
  check variants variants "0.917 READ BOOKS 0.917 READ BOOKS 1.943 RED"
  run -1 grep -F '(2)' graph/words.txt
}

@test "make-lang refuses the broken lexicons" {
  require_reference_data
  local row
  for row in 'no_units=:6: the word tot' 'unknown_unit=zoo uses the unit Z' 'reserved_word=#0' \
    'zero_probability=:2: the word read'; do
    copy_lexicon_case "${row%=*}"
    run -1 --separate-stderr make-lang dict lang
    assert_one_error "${row#*=}"
    [[ ! -e lang ]]
  done
}

@test "text-to-labels skips or replaces unknown words" {
  make_toy_task
  make-lang --dict-type=char dict lang # <SPACE> 1, B 2, E 3, S 4, U 5
  printf 'u1 use e\nu2 zoo us\nu3\n' >text
  run -0 --separate-stderr text-to-labels lang text ark,t:-
  assert_near "$output" "u1 5 4 3 3 u3"
  [[ $stderr == *"skipping utterance u2"*zoo*"skipped 1"* ]]
  run -0 --separate-stderr text-to-labels --space-char='<SPACE>' --oov-word=e lang text ark,t:-
  assert_near "$output" "u1 5 4 3 1 3 u2 3 1 5 4 u3"

  run -1 --separate-stderr text-to-labels --oov-word='<UNK>' lang text ark:labels
  assert_one_error '<UNK>' --oov-word
  run -1 --separate-stderr text-to-labels --space-char=_ lang text ark:labels
  assert_one_error units.txt --space-char
  run -1 --separate-stderr text-to-labels lang - ark:labels <<<"u1 zoo"
  [[ ! -e labels ]]
}

@test "a repeated unit needs a blank between, and blanks alone give no words" {
  make_toy_task
  make-lang dict lang
  make-tlg lang lm.arpa graph
  [[ $(decode "B B E _ E _") == *" bee" ]]
  [[ $(decode "B E E") == none ]]
  [[ $(decode "B U S S E") == *" bus e" ]]
  [[ $(decode "_ _ _") =~ ^[0-9.]+$ ]]
}

@test "TLG.fst equals what OpenFst composes from T.fst, L.fst and G.fst" {
  make_toy_task
  for type in phn char; do
    make-lang --dict-type=$type dict lang
    make-tlg lang lm.arpa graph
    fstcompose lang/L.fst graph/G.fst | fstrmepsilon | fstdeterminize --delta=1e-6 | fstarcsort |
      fstcompose lang/T.fst - composed.fst
    assert_equivalent graph/TLG.fst composed.fst
  done
  estimate-ngram --order=2 sentences.txt other.arpa
  make-tlg lang other.arpa graph
  run ! assert_equivalent graph/TLG.fst composed.fst
}

@test "--token-fst=eesen needs no blank between repeated units" {
  make_toy_task
  make-lang --token-fst=eesen dict lang
  make-tlg lang lm.arpa graph
  [[ $(decode "B E E") == *" bee" ]]
  [[ $(decode "_ _ _") == none ]]
  run -2 --separate-stderr make-lang --token-fst=loose dict other
  assert_one_error --token-fst "exact or eesen"
  [[ ! -e other ]]
}

@test "make-tlg gives an equivalent graph from an L of another form" {
  make_toy_task
  for type in phn char; do
    make-lang --dict-type=$type dict lang
    fstconvert --fst_type=const --fst_align lang/T.fst const.fst
    mv const.fst lang/T.fst
    run -0 --separate-stderr make-tlg lang lm.arpa direct
    [[ $stderr != *OpenFst* ]]
    # A new start state, with an epsilon arc to the old one.
    edit_lexicon_fst sed '1i 999 0 0 0'
    run -0 --separate-stderr make-tlg lang lm.arpa graph
    [[ $stderr == *lang/L.fst*"composed by OpenFst"*"7 words"* ]]
    assert_equivalent graph/TLG.fst direct/TLG.fst
  done
}

# shellcheck disable=SC2016 # The dollars are awk's.
@test "make-tlg names what is wrong with an L or T of another form" {
  make_toy_task # Tokens: units 2 to 5, and #0 6. Words: #0 8.
  check() {     # awk program for L, words of the error
    make-lang --token-fst=eesen dict lang
    edit_lexicon_fst awk "$1"
    run -1 --separate-stderr make-tlg lang lm.arpa graph
    assert_one_error "$2"
    [[ ! -e graph ]]
  }
  check '$3 > 6 { $3 = 0 } 1' "cannot be determinized"
  check '$4 != 8' "could not back off"
  check '$3 == 2 { $3 = 77 } 1' "token 77"
  check '$4 == 2 { $4 = 77 } 1' "word 77"
  check 'NF > 2' "empty"
}

@test "make-tlg reports missing words and the size" {
  make_toy_task
  make-lang --dict-type=char dict lang
  estimate-ngram - lm.arpa.gz <<<"bus see sea e us use zoo yak"
  printf 'u1 bus bee ox\nu2 ox e\n' >text
  run -0 --separate-stderr make-tlg --text=text lang lm.arpa.gz graph
  [[ $stderr == *"missing from the lexicon: 2 of 8 (25.00%): yak, zoo"* ]]
  [[ $stderr == *"missing from the language model: 1 of 7 (14.29%): bee"* ]]
  [[ $stderr == *"missing from the graph: 3 of 5 (60.00%): ox, bee"* ]]
  local states arcs
  read -r states arcs < <(fst_size graph/TLG.fst)
  [[ $stderr == *"6 words, $states states and $arcs arcs"* ]]
}

@test "make-tlg names an unknown word in the wrong case before all other missing words" {
  make_toy_task
  echo '<UNK> U' >>dict/lexicon.txt
  make-lang dict lang
  estimate-ngram - lm.arpa <<<"bus 1 2 3 4 5 6 <unk>"
  run -0 --separate-stderr make-tlg lang lm.arpa graph
  [[ $stderr == *"warning: language model words missing"*": <unk>, 1"* ]]
}

@test "make-tlg fails on an empty graph and leaves the old one" {
  make_toy_task
  make-lang dict lang
  make-tlg lang lm.arpa graph
  cp graph/TLG.fst before.fst
  estimate-ngram - upper.arpa <<<"SEE US"
  run -1 --separate-stderr make-tlg lang upper.arpa graph
  assert_one_error upper.arpa empty "letter case"
  grep -v '</s>' lm.arpa >endless.arpa
  run -1 --separate-stderr make-tlg lang endless.arpa graph
  assert_one_error empty '</s>'
  cmp graph/TLG.fst before.fst
}

@test "make-tlg names what is wrong with the lang directory" {
  make_toy_task
  run -1 --separate-stderr make-tlg dict lm.arpa graph
  assert_one_error dict/words.txt make-lang
  make-lang dict lang
  truncate -s -5 lang/L.fst
  run -1 --separate-stderr make-tlg lang lm.arpa graph
  assert_one_error lang/L.fst "cut short"

  damage() { # type, offset: puts a huge number there
    make-lang dict lang
    fstconvert --fst_type="$1" lang/L.fst other.fst
    printf '\177\177\177\177' | dd of=other.fst bs=1 seek="$2" conv=notrunc status=none
    mv other.fst lang/L.fst
    run -1 --separate-stderr make-tlg lang lm.arpa graph
    assert_one_error lang/L.fst damaged
  }
  damage vector 4  # The length of the type's name.
  damage vector 50 # The number of states.
  damage vector 74 # The first state's number of arcs.
  damage const 69  # Where its arcs are.
}

@test "text from Windows, in any layout and under any path, gives the same graph and labels" {
  make_toy_task
  printf '%s\n' 'ёж U S S E' '<SPACE> <SPACE>' >>dict/lexicon.txt
  printf '%s\n' '<SPACE> 1' 'B 2' 'E 3' 'S 4' 'U 5' >dict/units.txt
  printf '%s\n' 'u2 see ёж' 'u1 us' >text
  cut -d ' ' -f 1 dict/lexicon.txt >words.list
  local form file dir
  for form in clean windows UTF-16LE UTF-16BE; do
    dir="$form (it's here)"
    mkdir -p "$dir/dict" "$dir/out"
    for file in dict/{lexicon,units}.txt text words.list lm.arpa; do
      retype "$form" <"$file" >"$dir/$file"
    done
    make-char-lexicon "$dir/words.list" "$dir/out/spelled"
    text-to-sentences "$dir/text" - | retype "$form" |
      estimate-ngram --word-list="$dir/words.list" - "$dir/out/lm.arpa"
    make-lang --dict-type=char "$dir/dict" "$dir/out/lang"
    for file in "$dir"/out/lang/*.txt; do retype "$form" <"$file" >"$dir/${file##*/}"; done
    cp "$dir"/out/lang/*.fst "$dir"
    make-tlg --text="$dir/text" "$dir" "$dir/lm.arpa" "$dir/out/graph"
    text-to-labels "$dir" "$dir/text" "ark,t:$dir/out/labels"
    prep-ctc-trans "$dir/lexicon_numbers.txt" "$dir/text" e '<SPACE>' >"$dir/out/prepared"
    ctc-token-fst "$dir/tokens.txt" >"$dir/out/T.txt"
    add-lex-disambig "$dir/dict/lexicon.txt" - | sed '$d' | retype "$form" |
      make-lexicon-fst - >"$dir/out/L.txt"
    find-arpa-oovs <(grep -v bee "$dir/out/lang/words.txt") "$dir/lm.arpa" | retype "$form" >oovs
    arpa2fst "$dir/lm.arpa" | fstprint | retype "$form" | remove-oovs oovs >"$dir/out/G.txt"
    diff -r clean*/out "$dir/out"
  done
  [[ $(<"$dir/out/prepared") == $'u2 4 3 1 5 4 4 3\nu1 5 4' ]]
}

@test "text in a legacy encoding gets an error with the file, the line and the remedy" {
  make_toy_task
  make-lang dict lang
  refuses() { # line, command that reads the file "old"
    run -1 --separate-stderr "${@:2}"
    assert_one_error "old:$1" iconv
  }
  printf 'a\n\350\346\n' >old
  refuses 2 estimate-ngram old out
  refuses 2 make-char-lexicon old out
  refuses 2 remove-oovs old /dev/null
  printf 'a 1\ncaf\351 2\n' >old
  refuses 2 add-lex-disambig old out
  refuses 2 make-lexicon-fst old
  refuses 2 ctc-token-fst old
  refuses 2 prep-ctc-trans lang/lexicon_numbers.txt old e
  refuses 2 text-to-sentences old out
  printf '\\data\\\nngram 1=1\n\\1-grams:\n-1 caf\351\n' >old
  refuses 4 make-tlg lang old out
  [[ ! -e out ]]
}
