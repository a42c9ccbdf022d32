#!/usr/bin/env bats
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/graph
load ../support/decoder

# Writes lang/, lm.graph and scores.ark for the toy task.
make_task() {
  make_toy_task
  make-lang --dict-type=char dict lang
  make-compact-graph lang lm.arpa lm.graph
  random_scores 4 14 6 1 >scores.ark
}

# The paths of a graph's lattices.
paths() {
  latgen-faster --acoustic-scale=1 --beam=100 --lattice-beam=4 "$1" ark:scores.ark ark,t:- |
    list_paths 1 3.9
}

@test "the decoders give the same paths and word times from a compact graph, TLG and the export" {
  make_task
  make-tlg lang lm.arpa tlg
  compact-graph-to-tlg lm.graph export
  diff lang/words.txt export/words.txt
  paths tlg/TLG.fst >expected
  for graph in lm.graph export/TLG.fst 'gzip -c lm.graph |'; do
    paths "$graph" >actual
    assert_same_paths actual expected
  done
  for graph in lm.graph tlg/TLG.fst; do
    latgen-faster --acoustic-scale=1 --beam=100 "$graph" ark:scores.ark ark:- ark,t:words |
      lattice-1best ark:- ark:- | nbest-to-ctm ark:- "${graph##*.}.ctm"
    decode-faster --acoustic-scale=1 --beam=100 "$graph" ark:scores.ark ark,t:- | assert_same - words
  done
  [[ -s graph.ctm ]]
  diff graph.ctm fst.ctm
}

@test "G.fst or a phrase list stands in for the n-grams" {
  make_task
  make-tlg lang lm.arpa tlg
  make-compact-graph --lm-type=fst lang tlg/G.fst grammar.graph
  paths lm.graph >expected
  paths grammar.graph >actual
  assert_same_paths actual expected

  printf 'bus see\r\nuse  nothing\r\n' >phrases
  run -0 --separate-stderr make-compact-graph --lm-type=phrases lang phrases phrases.graph
  [[ $stderr == *"lexicon lacks them: 1 (nothing)"* ]]
  run -0 --separate-stderr decode-faster --acoustic-scale=1 --beam=100 \
    --word-symbol-table=lang/words.txt phrases.graph ark:scores.ark ark,t:words
  [[ $(int2sym --field=2- lang/words.txt words | cut -d' ' -f2- | sort -u) == "bus see"* ]]

  run -1 --separate-stderr make-compact-graph --lm-type=fst lang lang/L.fst bad.graph
  [[ ! -e bad.graph ]]
}

@test "a low order and rescoring give the costs of the whole model" {
  make_task
  make-compact-graph --max-order=1 lang lm.arpa low.graph
  latgen-faster --acoustic-scale=1 --beam=100 --lattice-beam=20 low.graph ark:scores.ark ark:lat.ark
  lattice-rescore low.graph lm.arpa ark:lat.ark ark,t:- | list_paths 1 3.9 >actual
  paths lm.graph >expected
  assert_same_paths actual expected

  tr '[:lower:]' '[:upper:]' <sentences.txt | estimate-ngram - upper.arpa
  run -1 --separate-stderr lattice-rescore low.graph upper.arpa ark:lat.ark ark:out.ark
  [[ $stderr == *"letter case"* && ! -e out.ark ]]
}

@test "a build that cannot fit stops at once, and a cut graph is refused" {
  make_task
  run -1 --separate-stderr make-compact-graph --max-memory=4200 lang lm.arpa big.graph
  [[ $stderr == *"needs about "*"--max-order="* && ! -e big.graph ]]
  run -2 make-compact-graph --lm-type=phrases --max-order=2 lang sentences.txt big.graph

  head -c -100 lm.graph >cut.graph
  run -1 --separate-stderr decode-faster cut.graph ark:scores.ark ark:words
  [[ $stderr == *"cut.graph: the graph is damaged or cut short"* ]]
}

@test "a graph of format version 1 still decodes" {
  local stored=$BATS_TEST_DIRNAME/../fixtures/graph-directory-v1/graph.bin
  compact-graph-to-tlg "$stored" export
  random_scores 4 14 10 1 >scores.ark
  paths export/TLG.fst >expected
  paths "$stored" >actual
  assert_same_paths actual expected
}
