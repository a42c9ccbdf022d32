#!/usr/bin/env bats
load ../support/common
load ../support/graph

# Turns "key unit..." lines, with _ for the blank, into log-probabilities that allow nothing else.
frames_to_scores() {
  awk 'NR == FNR { column[$1] = $2; units = NR; next }
    {
      printf "%s [", $1
      for (i = 2; i <= NF; i++) {
        printf "\n"
        for (c = 0; c <= units; c++) printf " %d", c == column[$i] + 0 ? 0 : -1000
      }
      print " ]"
    }' lang/units.txt -
}

# Prints "cost word..." for each matrix, as Kaldi's decoder finds them in graph/.
kaldi_decode() {
  kaldi decode-faster --acoustic-scale=1 --beam=100 --allow-partial=false \
    --word-symbol-table=graph/words.txt graph/TLG.fst "$1" ark:/dev/null 2>&1 |
    awk '/Log-like per frame for/ { print -$(NF - 3) * $(NF - 1), words } { $1 = ""; words = $0 }'
}

@test "Kaldi's decoder reads our graph and finds the best paths of T, L and G" {
  require_kaldi
  make_toy_task
  printf '%s\n' 'q1 S E _ U S S' 'q2 B U S S E' 'q3 B U S _ S E U S' 'q4 _ _' \
    'q5 U S _ S _ B E _ E' >frames.txt
  local type frames expected
  for type in phn char; do
    [[ $type == phn ]] || echo 'q6 <SPACE> S E <SPACE> <SPACE> U S <SPACE>' >>frames.txt
    make-lang --dict-type=$type dict lang
    make-tlg lang lm.arpa graph
    kaldi fsttablecompose lang/L.fst graph/G.fst | kaldi fstdeterminizestar --use-log=true |
      fstarcsort | kaldi fsttablecompose lang/T.fst - | fstarcsort >theirs.fst
    assert_equivalent graph/TLG.fst theirs.fst

    expected=$(while read -ra frames; do
      frames=("${frames[@]//_/<blk>}")
      best_path theirs.fst lang/tokens.txt lang/words.txt "${frames[@]:1}"
    done <frames.txt)
    [[ $expected == *"see us"*"bus e"*"bus see us"*"use bee"* ]]
    assert_near "$(frames_to_scores <frames.txt | kaldi_decode ark:-)" "$expected"
  done
}

@test "Kaldi's decoder gives the expected words and costs for the hard lexicons" {
  require_kaldi
  require_reference_data
  local row folder
  for row in "homophones:1.505 two books 1.794 to back 3.905 back too 2.303" \
    "repeats:2.643 bus e 0.739 bus see" "probabilities:0.626 read 1.792 red"; do
    folder=$REFERENCE/cases/lexicon/${row%:*}
    copy_lexicon_case "${row%:*}"
    make-lang dict lang
    make-tlg lang "$folder/lm.arpa" graph
    assert_near "$(frames_to_scores <"$folder/frames.txt" | kaldi_decode ark:-)" "${row#*:}"
  done
}

@test "arpa2fst agrees with Kaldi's on our own models" {
  require_kaldi
  make_toy_task
  local order symbol
  for order in 1 2 3 4; do
    estimate-ngram --order=$order sentences.txt lm.arpa
    for symbol in '' '#0'; do
      arpa2fst --disambig-symbol="$symbol" --write-symbol-table=ours.txt lm.arpa ours.fst
      kaldi arpa2fst --disambig-symbol="$symbol" --write-symbol-table=theirs.txt lm.arpa theirs.fst
      diff -b ours.txt theirs.txt
      assert_equivalent <(without_disambiguation ours.txt <ours.fst) \
        <(without_disambiguation theirs.txt <theirs.fst)
    done
  done
}
