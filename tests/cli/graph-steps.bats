#!/usr/bin/env bats
# Graphs built step by step, as Eesen's recipes build them.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/graph
load ../support/mocks

PATH=$ROOT/utils:$PATH
set -o pipefail

# Usage: lang_by_steps DICT SPACE-PROBABILITY [OPTION-OF-T...]. Writes lang/.
lang_by_steps() {
  local last weighted=$1/lexiconp.txt
  mkdir -p lang
  if [[ ! -f $weighted ]]; then
    weighted=lang/lexiconp.txt
    sed -E 's/^\S+/& 1.0/' "$1/lexicon.txt" >"$weighted"
  fi
  last=$(add_lex_disambig.pl "$weighted" lang/lexiconp_disambig.txt)
  last=$((last + 1))
  number() { awk '{ print $1, NR - 1 }'; }
  { printf '<eps>\n<blk>\n' && cat "$1/units.txt" && seq -f '#%g' 0 "$last"; } |
    number >lang/tokens.txt
  { echo '<eps>' && cut -f 1 lang/lexiconp_disambig.txt | sort -u && echo '#0'; } |
    number >lang/words.txt
  ctc_token_fst.py "${@:3}" lang/tokens.txt |
    fstcompile --{i,o}symbols=lang/tokens.txt | fstarcsort --sort_type=olabel >lang/T.fst
  make_lexicon_fst.pl --pron-probs lang/lexiconp_disambig.txt "$2" '<SPACE>' "#$last" |
    fstcompile --isymbols=lang/tokens.txt --osymbols=lang/words.txt |
    fstaddselfloops "sed -n 's/^#0 //p' lang/tokens.txt |" "sed -n 's/^#0 //p' lang/words.txt |" |
    fstarcsort --sort_type=olabel >lang/L.fst
}

# Usage: graph_by_steps ARPA [PRINTED-GRAMMAR]. Writes graph/ from lang/.
graph_by_steps() {
  mkdir -p graph
  cp lang/words.txt graph
  find_arpa_oovs.pl lang/words.txt <"$1" >graph/oovs.txt
  grep -av -e '<s> <s>' -e '</s> <s>' -e '</s> </s>' "$1" | arpa2fst - | fstprint >graph/printed.txt
  remove_oovs.pl graph/oovs.txt <"${2:-graph/printed.txt}" | eps2disambig.pl | s2eps.pl |
    fstcompile --{i,o}symbols=lang/words.txt | fstrmepsilon | fstarcsort >graph/G.fst
  fsttablecompose lang/L.fst graph/G.fst | fstdeterminizestar --use-log=true |
    fstminimizeencoded | fstarcsort >graph/LG.fst
  fsttablecompose lang/T.fst graph/LG.fst >graph/TLG.fst
}

@test "Eesen's steps give Eesen's files, and a graph that decodes as Eesen's does" {
  require_reference_data
  local golden=$REFERENCE/eesen/golden file graph
  lang_by_steps "$golden/dict" 0
  fstisomorphic lang/L.fst "$golden/lang_phn/L.fst"
  lang_by_steps "$golden/dict" 0.5 --token-fst eesen
  cmp lang/lexiconp_disambig.txt "$golden/lang_char/tmp/lexiconp_disambig.txt"
  for file in tokens words; do cmp "lang/$file.txt" "$golden/lang_char/$file.txt"; done
  for file in T L; do fstisomorphic "lang/$file.fst" "$golden/lang_char/$file.fst"; done

  # Eesen's arpa2fst keeps states that can only back off, so from its output the states are equal.
  graph_by_steps "$golden/dict/lm.arpa" "$golden/lang_char/arpa2fst.txt"
  cmp graph/oovs.txt "$golden/lang_char/oovs.txt"
  for file in G LG; do
    fstisomorphic --delta=1e-5 "graph/$file.fst" "$golden/lang_char/$file.fst"
  done
  [[ $(fst_size graph/TLG.fst) == "253 467" ]]
  assert_equivalent graph/TLG.fst "$golden/lang_char/TLG.fst"

  graph_by_steps "$golden/dict/lm.arpa"
  assert_equivalent graph/TLG.fst "$golden/lang_char/TLG.fst"
  for graph in graph "$golden/lang_char"; do
    decode-faster --beam=17 --acoustic-scale=0.9 "$graph/TLG.fst" \
      "ark:$golden/decode/loglikes.ark" ark,t:faster.words ark,t:faster.ali
    for file in faster.{words,ali}; do cmp "$file" "$golden/decode/$file"; done
  done
}

@test "ctc_compile_dict_token.sh and prep_ctc_trans.py give Eesen's files" {
  require_reference_data
  local golden=$REFERENCE/eesen/golden file
  ctc_compile_dict_token.sh --dict-type char --space-char '<SPACE>' --token-fst eesen \
    "$golden/dict" lang/tmp lang
  for file in {tokens,words,units}.txt tmp/{disambig.list,lexiconp_disambig.txt}; do
    cmp "lang/$file" "$golden/lang_char/$file"
  done
  diff -b lang/lexicon_numbers.txt "$golden/lang_char/lexicon_numbers.txt"
  sym2int.pl -f 2- lang/units.txt <"$golden/dict/lexicon.txt" |
    diff -b - "$golden/dict/lexicon_numbers.txt"
  for file in T L; do fstisomorphic "lang/$file.fst" "$golden/lang_char/$file.fst"; done
  prep_ctc_trans.py "$golden/dict/lexicon_numbers.txt" "$golden/data/text" '<UNK>' '<SPACE>' |
    cmp - "$golden/train/labels.txt"
}

@test "ctc_compile_dict_token.sh writes the work files, but no lexicon into the dictionary" {
  mkdir 'my dict'
  printf 'b 1 X\na 0.3 X\nc# 1 C#\n' >'my dict/lexiconp.txt'
  ctc_compile_dict_token.sh 'my dict' work lang
  [[ $(<work/lexiconp.txt) == $'b\t1.0 X\na\t0.3 X\nc#\t1.0 C#' ]]
  [[ $(<work/lexiconp_disambig.txt) == $'b\t1.0 X #1\na\t0.3 X #2\nc#\t1.0 C#' ]]
  [[ $(cat work/{units,disambig}.list) == $'C#\nX\n#0\n#1\n#2\n#3' ]]
  # A unit with # in its name is still a unit.
  ctc_token_fst.py lang/tokens.txt | fstcompile --{i,o}symbols=lang/tokens.txt |
    fstequal - lang/T.fst
  make_toy_task
  ctc_compile_dict_token.sh dict dict lang
  [[ ! -e dict/lexiconp.txt ]]
}

@test "the steps and make-tlg give equivalent graphs, with CTC's exact rules" {
  make_toy_task
  printf '%s\n' '<SPACE> 1' 'B 2' 'E 3' 'S 4' 'U 5' >dict/units.txt
  printf '%s\n' 'pause <SPACE>' 'sigh <SPACE>' 'ease E <SPACE>' >>dict/lexicon.txt
  estimate-ngram <(cat sentences.txt - <<<'ease zoo pause sigh') lm.arpa
  lang_by_steps dict 0.5
  graph_by_steps lm.arpa
  make-lang --dict-type=char dict direct
  make-tlg direct lm.arpa direct
  assert_equivalent graph/TLG.fst direct/TLG.fst
  [[ $(decode "B E _ E") == *" bee" && $(decode "B E E") == none ]]
}

@test "the steps give the right words and costs for the hard lexicons and ARPA files" {
  require_reference_data
  local cases=$REFERENCE/cases row
  check() { # lexicon, model, frames, expected
    copy_lexicon_case "$1"
    lang_by_steps dict 0
    graph_by_steps "$cases/lexicon/$2/lm.arpa"
    assert_near "$(decode "$(sed -n "s/^$3 //p" "$cases/lexicon/$2/frames.txt")")" "$4"
  }
  check crlf_tabs homophones q4 2.303
  check duplicate homophones q3 "3.905 back too"
  check repeats repeats q1 "2.643 bus e"
  check probabilities probabilities q2 "1.792 red"
  check variants variants q2 "0.917 READ BOOKS"
  for row in no_units/lexicon=tot 'reserved_word/lexicon=#0' zero_probability/lexiconp=read; do
    run -1 --separate-stderr add_lex_disambig.pl "$cases/lexicon/${row%=*}.txt" out
    assert_one_error "${row#*=}"
  done
  run -0 --separate-stderr find_arpa_oovs.pl "$cases"/arpa/{words.txt,upper_unk.arpa}
  [[ $output == '<UNK>' && $stderr == *warning:*'<UNK>'* ]]
  run -0 find_arpa_oovs.pl "$cases"/arpa/{words.txt,crlf.arpa}
  [[ -z $output ]]
  for row in wrong_case:CALL 'truncated:\end' 'no_bos:<s>'; do
    run -1 --separate-stderr find_arpa_oovs.pl "$cases/arpa/words.txt" "$cases/arpa/${row%:*}.arpa"
    assert_one_error "${row#*:}"
  done
}

@test "the five FST programs agree with Kaldi's" {
  require_kaldi
  mkdir dict
  awk 'BEGIN {
    srand(1)
    for (w = 0; w < 60; w++) {
      printf "w%d %.2f", w % 50, 0.1 + 0.9 * rand() >"dict/lexiconp.txt"
      for (n = 1 + int(4 * rand()); n > 0; n--) printf " u%d", 4 * rand() >"dict/lexiconp.txt"
      print "" >"dict/lexiconp.txt"
    }
    for (i = 0; i < 300; i++) printf "w%d%s", 50 * rand() ^ 2, rand() < 0.2 ? "\n" : " "
  }' | estimate-ngram - lm.arpa
  make-lang --dict-type=char dict lang
  arpa2fst --disambig-symbol='#0' --read-symbol-table=lang/words.txt lm.arpa G.fst
  agree() { # output, program, arguments...
    "${@:2}" >"$1"
    kaldi "${@:2}" >theirs.fst
    [[ $(fst_size "$1") == "$(fst_size theirs.fst)" ]]
    fstequivalent --random --npath=30 --seed=1 --delta=0.01 "$1" theirs.fst
  }
  agree composed.fst fsttablecompose lang/L.fst G.fst
  agree best.fst fstdeterminizestar --max-states=100000 composed.fst
  fstisomorphic best.fst theirs.fst
  agree summed.fst fstdeterminizestar --use-log=true --delta=0.001 composed.fst
  fstisomorphic summed.fst theirs.fst
  agree coarse.fst fstminimizeencoded --delta=0.5 summed.fst
  agree LG.fst fstminimizeencoded summed.fst
  fstisomorphic --delta=1e-6 LG.fst theirs.fst
  agree looped.fst fstaddselfloops 'echo 91 92 |' 'echo 93 94 |' LG.fst
  fstequal looped.fst theirs.fst
  fstarcsort LG.fst sorted.fst
  agree TLG.fst fsttablecompose lang/T.fst sorted.fst

  # Here both sides have epsilons to order. Kaldi ignores --compose-filter, so OpenFst judges that.
  without_disambiguation lang/words.txt <G.fst >plain.fst
  local option
  for option in --connect=false --match-side=right; do
    agree out.fst fsttablecompose "$option" lang/L.fst plain.fst
  done
  for option in sequence alt_sequence match auto; do
    fsttablecompose --compose-filter=$option lang/L.fst plain.fst out.fst
    fstcompose --compose_filter=$option lang/L.fst plain.fst | fstequal - out.fst
  done
  for option in --test-in-log={true,false} --delta=9; do
    run --separate-stderr kaldi fstisstochastic "$option" LG.fst
    local expected="$output $status"
    run fstisstochastic "$option" LG.fst
    assert_near "$output $status" "$expected"
  done
}

@test "fstisstochastic answers with its exit status" {
  printf '0 1 1 1 0.693147\n0 0.693147\n1\n' | fstcompile >good.fst
  fstisstochastic --delta=1e-5 good.fst
  printf '0 1 1 1 1\n0 1\n1 2\n' | fstcompile >bad.fst
  run -1 fstisstochastic <bad.fst
  assert_near "$output" "2 0.3069"
  run -1 fstisstochastic --test-in-log=false bad.fst
  [[ $output == "1 2" ]]
}

@test "no step succeeds with an empty FST" {
  make_toy_task
  make-lang dict lang
  fstcompile </dev/null >empty.fst
  fstcompile <<<$'0 1 99 99\n1' >stranger.fst
  refuses() { # words of the error, command
    run -1 --separate-stderr "${@:2}" </dev/null
    assert_one_error "$1"
    [[ -z $output && ! -e out.fst ]]
  }
  refuses "empty.fst: the FST is empty" fsttablecompose empty.fst lang/L.fst out.fst
  refuses "same symbol tables" fsttablecompose lang/L.fst stranger.fst out.fst
  refuses "no data" fstdeterminizestar
  refuses empty fstminimizeencoded empty.fst out.fst
  refuses empty fstisstochastic empty.fst
  refuses empty s2eps.pl
  refuses '<blk>' ctc_token_fst.py lang/words.txt
  cp empty.fst lang/T.fst
  refuses "T.fst: the FST is empty" make-tlg lang lm.arpa out.fst
}

@test "the steps say what is wrong with their input" {
  fstcompile <<<$'0 1 1 5\n0 1 1 6\n1' >two.fst
  refuses() { # status, words of the error, command
    run "-$1" --separate-stderr "${@:3}"
    assert_one_error "$2"
  }
  refuses 1 "[5] and [6]" fstdeterminizestar two.fst
  refuses 1 "input label 1" fstaddselfloops 'echo 1 |' 'echo 9 |' two.fst
  refuses 1 "no labels" fstaddselfloops 'echo |' 'echo 9 |' two.fst
  refuses 1 "'#0'" fstaddselfloops 'echo "#0" |' 'echo 9 |' two.fst
  refuses 1 "2 labels" fstaddselfloops 'echo 7 8 |' 'echo 9 |' two.fst
  refuses 2 --compose-filter fsttablecompose --compose-filter=best two.fst two.fst
  refuses 2 "tables of FSTs" fsttablecompose two.fst ark:two.fst
  refuses 2 --delta fstminimizeencoded --delta=0 two.fst
  refuses 1 fstprint s2eps.pl two.fst
  refuses 1 fstcompile fstdeterminizestar <<<"0 1 1 1"
  refuses 1 --acceptor s2eps.pl <<<"0 1 a"
  refuses 1 ":2: an arc reads #0" eps2disambig.pl <<<$'0 1 a a\n1 0 #0 <eps>'
  refuses 1 "start state" remove_oovs.pl <(echo a) <<<$'0 1 a a\n1 2 b b\n2'
  refuses 2 "below 1" make_lexicon_fst.pl /dev/null 1 SIL
  refuses 2 "<optional-unit>" make_lexicon_fst.pl /dev/null 0.5
}

@test "make_lexicon_fst.pl takes any probability, and needs no disambiguator" {
  printf '<eps> 0\nA 1\nSIL 2\na 3\n' >symbols
  make_lexicon_fst.pl - 0.2 SIL <<<"a A" | fstcompile --{i,o}symbols=symbols >L.fst
  assert_near "$(best_path L.fst symbols symbols A)" "0.4463 a"         # -ln(0.8 * 0.8)
  assert_near "$(best_path L.fst symbols symbols SIL A SIL A)" "3.442 a a" # -ln(0.2 * 0.2 * 0.8)
}

@test "prep_ctc_trans.py follows Eesen's rules, without its faults" {
  printf '%s\n' 'a 1' 'a 2 3' '<UNK> 4' '_ 5 6' 'u1 7' >numbers
  printf '%s\n' 'u1 a u1 zoo' 'u2' >text
  run -0 --separate-stderr prep_ctc_trans.py numbers text '<UNK>' _
  [[ $output == $'u1 2 3 5 6 7 5 6 4\nu2' && $stderr == *"1 of 3 words"*zoo*u1* ]]
  run -0 prep_ctc_trans.py numbers - '<unk>' <<<"u3 a a"
  [[ $output == "u3 2 3 2 3" ]]
  run -1 --separate-stderr prep_ctc_trans.py numbers - '<unk>' <<<$'u3 a\nu4 zoo'
  assert_one_error zoo u4 '<unk>'
  [[ -z $output ]]
  run -1 --separate-stderr prep_ctc_trans.py numbers - '<UNK>' <<<$'u3 a\nu3 a'
  assert_one_error u3
  run -1 --separate-stderr prep_ctc_trans.py numbers text '<UNK>' '<SPACE>'
  assert_one_error numbers '<SPACE>'
  run -1 --separate-stderr prep_ctc_trans.py - text '<UNK>' <<<"a A"
  assert_one_error ":1" lexicon_numbers.txt
}

@test "format_lm_sri.sh makes a normalized G over the lang directory's words, without SRILM" {
  make_toy_task
  make-lang dict lang
  estimate-ngram - 'big lm.gz' <<<$'SEE US\nSEE ZOO\nBUS'
  format_lm_sri.sh --srilm-opts '-subset -unk -tolower -order 1' \
    lang 'big lm.gz' dict/lexicon.txt 'my out'
  diff -r -x G.fst -x 'oovs_big lm.txt' lang 'my out'
  grep -qx ZOO 'my out/oovs_big lm.txt'
  fstisstochastic --delta=1e-5 'my out/G.fst'
  run -0 fstprint --isymbols=lang/words.txt 'my out/G.fst'
  [[ $(cut -sf 3 <<<"$output" | xargs) == "bus see us" ]]

  # With no word to drop and nothing to prune, the model stays as it is.
  format_lm_sri.sh lang lm.arpa lang
  make-tlg lang lm.arpa graph
  fstisomorphic lang/G.fst graph/G.fst

  run -1 --separate-stderr format_lm_sri.sh --srilm-opts '-subset -unk' lang 'big lm.gz' lang
  assert_one_error "letter case"
  fstisomorphic lang/G.fst graph/G.fst
}

# shellcheck disable=SC2016 # The mock expands them.
@test "format_lm_sri.sh leaves other options to SRILM" {
  make_toy_task
  make-lang dict lang
  if ! command -v change-lm-vocab; then
    run -1 --separate-stderr format_lm_sri.sh --srilm-opts '-subset -unk -prune 1e-7' \
      lang lm.arpa out
    assert_one_error "with -prune" SRILM
  fi
  mock change-lm-vocab 'echo "${@:7}" >options; grep -qx bee "$2" && cp "$4" "$6"'
  format_lm_sri.sh --srilm-opts '-unk -order 2' lang lm.arpa out
  [[ $(<options) == "-unk -order 2" && -s out/G.fst ]]
}
