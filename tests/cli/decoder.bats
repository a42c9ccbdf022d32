# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/decoder
load ../support/graph

# The frames favour blank, 2, 3, blank. Word 1 costs 0.75 + 4; word 2, 1.25 + 6.
make_inputs() {
  make_small_graph
  printf 'u1 [\n-1 -9 -9\n-3 -1 -8\n-9 -9 -1\n-1 -9 -9 ]\n' >scores.txt
}

make_lattice() {
  printf '%s\n' u1 '0 1 1 1,10,1_2' '0 2 2 4,2,1_3' '1 2 3 1,0,3' '2 0.5,0,1' '' >lat.txt
}

@test "decode-faster writes words, an alignment and a transcript" {
  make_inputs
  printf '%s\n' '<eps> 0' 'ab 1' 'b 2' >words.txt
  run -0 --separate-stderr decode-faster --acoustic-scale=1 --verbose=1 --binary=false \
    --hash-ratio=3 --word-symbol-table=words.txt graph.fst ark:scores.txt ark,t:- ark,t:ali.txt
  [[ $output == "u1 1 " && $(<ali.txt) == "u1 1 2 3 1 " ]]
  [[ $stderr == "u1 ab "$'\n'*"cost 4.75 = graph 0.75 + acoustic 4 over 4 frames"* ]]
}

@test "graphs may be vector or const, aligned, with symbols, compressed or piped" {
  make_inputs
  printf '%s\n' '0 0' '1 1' '2 2' '3 3' >ids.txt
  fstsymbols --isymbols=ids.txt --osymbols=ids.txt graph.fst symbols.fst
  fstconvert --fst_type=const graph.fst const.fst
  fstconvert --fst_type=const --fst_align symbols.fst aligned.fst
  gzip -c aligned.fst >aligned.fst.gz
  for graph in {symbols,const,aligned}.fst aligned.fst.gz 'cat aligned.fst |' -; do
    [[ $(decode-faster "$graph" ark:scores.txt ark,t:- <graph.fst) == "u1 1 " ]]
  done
}

@test "a graph that cannot be used gets one error that names it" {
  make_inputs
  fstcompile /dev/null empty.fst
  : >nothing.fst
  fstcompile --arc_type=log graph.txt log.fst
  fstconvert --fst_type=const graph.fst | head -c 200 >cut.fst
  while read -r graph cause; do
    run -1 --separate-stderr decode-faster "$graph" ark:scores.txt ark,t:words
    assert_one_error "$graph" "$cause"
  done <<<$'empty.fst is empty\nnothing.fst is empty\nlog.fst log arcs\ncut.fst cut short
graph.txt fstcompile\nabsent.fst No such file'
  [[ ! -e words ]]
  run -1 --separate-stderr decode-faster 'cat graph.fst; false |' ark:scores.txt ark,t:-
  assert_one_error false
}

@test "no damaged byte of a const graph crashes the decoder" {
  make_inputs
  fstconvert --fst_type=const graph.fst const.fst
  for ((at = 20; at < $(wc -c <const.fst); at += 3)); do
    { head -c "$at" const.fst && printf '\177' && tail -c +$((at + 2)) const.fst; } >bad.fst
    latgen-faster bad.fst ark:scores.txt ark:lat.ark 2>log || [[ $? == 1 && $(<log) != *bug* ]]
  done
}

@test "scores with too few columns are an error that gives both sizes" {
  make_inputs
  run -1 --separate-stderr decode-faster graph.fst ark:- ark,t:- <<<'u7 [ -1 -2 ]'
  assert_one_error u7 "2 columns" "3 tokens"
}

@test "NaN, empty and impossible utterances are named and skipped, but -inf is legal" {
  make_inputs
  printf '%s\n' 'nan [ 0 0 0' '0 nan 0 ]' 'none [ ]' 'never [ -inf -inf -inf ]' >bad.txt
  printf '%s\n' 'floor [ -inf -inf -1.7e38' '-1.7e38 -inf -inf' '-1.7e38 -inf -inf ]' >floor.txt
  run -0 --separate-stderr latgen-faster --acoustic-scale=1 graph.fst \
    'ark:cat bad.txt floor.txt scores.txt |' ark:lat.ark ark,t:-
  [[ $output == $'floor 2 \nu1 1 ' ]]
  [[ $stderr == *"nan: frame 1"*"none: it has no frames"*"never: no path"*"skipped 3" ]]
  [[ $(lattice-best-path ark:lat.ark ark,t:-) == "$output" ]]
  run -1 --separate-stderr latgen-faster graph.fst ark:bad.txt ark:none.ark
  assert_one_error "no utterance could be used"
  [[ ! -e none.ark ]]
}

@test "partial results are the default of decode-faster but not of latgen-faster" {
  make_inputs
  echo 'u1 [ -9 -1 -inf ]' >short.txt
  run -0 --separate-stderr decode-faster --acoustic-scale=1 graph.fst ark:short.txt ark,t:-
  [[ $output == "u1 1 " && $stderr == *"warning: utterance u1"*partial* ]]
  run -1 --separate-stderr latgen-faster graph.fst ark:short.txt ark,t:-
  [[ $stderr == *"u1: no path reached a final state"*--allow-partial* ]]
  latgen-faster --allow-partial --acoustic-scale=1 --lattice-beam=2 graph.fst ark:short.txt ark,t:- |
    list_paths 1 99 >paths
  [[ $(<paths) == "u1 _1_ _2 0.5000 1.0000" ]]
}

@test "latgen-faster stores unscaled costs, and one path for each word sequence in the beam" {
  make_inputs
  for flags in --minimize={false,true},--align-words={false,true}; do
    latgen-faster --acoustic-scale=0.5 "${flags%,*}" "${flags#*,}" graph.fst ark:scores.txt ark,t:- |
      list_paths 1 99 >paths
    [[ $(<paths) == $'u1 _1_ _1_2_3_1 0.7500 4.0000\nu1 _2_ _1_1_3_1 1.2500 6.0000' ]]
  done
  latgen-faster --acoustic-scale=0.5 --lattice-beam=1.4 graph.fst ark:scores.txt ark,t:- |
    list_paths 1 99 >paths
  [[ $(<paths) == "u1 _1_ _1_2_3_1 0.7500 4.0000" ]]
}

@test "latgen-faster can write frame-level arcs in either form" {
  make_inputs
  latgen-faster --determinize-lattice=false graph.fst ark:scores.txt ark:plain.ark
  latgen-faster --word-determinize=false graph.fst ark:scores.txt ark:compact.ark
  grep -aq compactlattice44 compact.ark
  run -1 grep -aq compactlattice44 plain.ark
  lattice-copy ark:plain.ark ark:- | cmp - compact.ark
  (($(lattice-copy ark:plain.ark ark,t:- | list_paths 1 99 | wc -l) > 2))
}

@test "--max-mem narrows the beam with a warning and keeps the best path" {
  random_graph 30 4 1 | fstcompile >graph.fst
  random_scores 1 40 4 2 >scores.txt
  latgen-faster --acoustic-scale=1 --lattice-beam=6 graph.fst ark:scores.txt ark:whole.ark ark,t:words
  run -0 latgen-faster --acoustic-scale=1 --lattice-beam=6 --max-mem=1000 graph.fst ark:scores.txt \
    ark:small.ark
  [[ $output == *"u01: the lattice beam was narrowed from 6 to "* ]]
  (($(wc -c <small.ark) < $(wc -c <whole.ark)))
  lattice-best-path ark:small.ark ark,t:- | cmp - words
}

@test "a lattice too tangled to align is written as it is, with a warning" {
  # Two chains have the same words with other tokens, and only the last word tells them apart.
  awk 'BEGIN {
    for (s = 1; s <= 80; s++) for (w = 1; w <= 2; w++) print (s > 2 ? s - 2 : 0), s, 2 + s % 2, w
    print "79 81 0 3\n80\n81"
  }' | fstcompile >graph.fst
  printf 'u1 [%s ]\n' "$(printf '\n0 0 0%.0s' {1..40})" >scores.txt
  run -0 latgen-faster --max-mem=100000 graph.fst ark:scores.txt ark:lat.ark
  [[ $output == *"u1: its words cannot be aligned within --max-mem"* ]]
  latgen-faster --align-words=false graph.fst ark:scores.txt ark:- | cmp - lat.ark
}

@test "each tool has Eesen's options, with Eesen's defaults" {
  while read -r tool flags; do
    "$tool" --help >usage
    for flag in $flags; do grep -q -E -- "^ *--$flag( |$)" usage || { echo "$tool $flag" && false; }; done
  done <<'EOF'
latgen-faster acoustic-scale=0.1 beam=16 lattice-beam=10 max-active=2147483647 min-active=200
latgen-faster prune-interval=25 beam-delta=0.5 hash-ratio=2 allow-partial=false delta=0.000976562.*
latgen-faster determinize-lattice=true max-mem=50000000 minimize=false word-determinize=true
latgen-faster phone-determinize=true word-symbol-table=.*
decode-faster acoustic-scale=0.1 beam=16 max-active=2147483647 min-active=20 beam-delta=0.5
decode-faster hash-ratio=2 allow-partial=true binary=true word-symbol-table=.*
lattice-scale acoustic-scale=1 ascale-factor=1 inv-acoustic-scale=1 lm-scale=1
lattice-scale acoustic2lm-scale=0 lm2acoustic-scale=0
lattice-add-penalty word-ins-penalty=0
lattice-best-path acoustic-scale=1 lm-scale=1 word-symbol-table=.*
lattice-1best acoustic-scale=1 ascale-factor=1 lm-scale=1
lattice-to-nbest acoustic-scale=1 ascale-factor=1 lm-scale=1 n=1 random=false srand=0
lattice-prune beam=10 acoustic-scale=1 ascale-factor=1 inv-acoustic-scale=1
nbest-to-ctm frame-shift=0.01 precision=2
lattice-to-ctm-conf acoustic-scale=1 ascale-factor=1 inv-acoustic-scale=1 lm-scale=1
lattice-to-ctm-conf decode-mbr=true frame-shift=0.01
compute-wer text=false mode=strict
analyze-counts binary=false symbol-table=.*
EOF
}

@test "senseless options and a model argument are usage errors" {
  make_inputs
  for flag in --beam=0 --beam=nan --max-active=0 --min-active=-1 --lattice-beam=-1 --delta=0 \
    --acoustic-scale=-1 --prune-interval=0; do
    run -2 --separate-stderr latgen-faster "$flag" graph.fst ark:scores.txt ark:-
    assert_one_error "${flag%=*}"
  done
  run -2 --separate-stderr latgen-faster final.mdl graph.fst ark:scores.txt ark:-
  assert_one_error "no model argument"
  run -2 --separate-stderr lattice-scale --inv-acoustic-scale=0 ark:- ark:-
  assert_one_error --inv-acoustic-scale
  run -2 --separate-stderr lattice-add-penalty --word-ins-penalty=nan ark:- ark:-
  assert_one_error --word-ins-penalty
  while read -r tool flag; do
    run -2 --separate-stderr "$tool" "$flag" ark:/dev/null ark:-
    assert_one_error "${flag%=*}"
  done <<<$'lattice-to-nbest --n=0\nlattice-prune --beam=-1\nlattice-1best --lm-scale=inf'
}

@test "lattice-scale applies each of its scales" {
  make_lattice
  first_weight() { lattice-scale "$@" ark:lat.txt ark,t:- | awk 'NR == 2 { print $NF }'; }
  [[ $(first_weight --acoustic-scale=7 --ascale-factor=0.1) == 1,7,1_2 ]]
  [[ $(first_weight --inv-acoustic-scale=4 --lm-scale=3) == 3,2.5,1_2 ]]
  [[ $(first_weight --acoustic2lm-scale=0.5 --lm2acoustic-scale=2) == 6,12,1_2 ]]
  [[ $(first_weight --write-compact=false) == 1,10 ]]
}

@test "scales and penalties change the best path" {
  make_lattice
  best() {
    lattice-scale --acoustic-scale="$1" ark:lat.txt ark:- |
      lattice-add-penalty --word-ins-penalty="$2" ark:- ark:- | lattice-best-path ark:- ark,t:-
  }
  [[ $(best 1 0) == "u1 2 " && $(best 0.1 0) == "u1 1 3 " && $(best 0.1 1.5) == "u1 2 " ]]
  [[ $(lattice-best-path --lm-scale=10 ark:lat.txt '' ark,t:-) == "u1 1 2 3 1 " ]]
}

@test "lattice-1best and lattice-to-nbest rank by scaled costs and write unscaled ones" {
  make_lattice
  paths() { "$@" ark:lat.txt ark,t:- | list_paths 1 99; }
  long='_1_3_ _1_2_3_1 2.5000 10.0000' short='_2_ _1_3_1 4.5000 2.0000'
  [[ $(paths lattice-1best) == "u1 $short" ]]
  [[ $(paths lattice-1best --acoustic-scale=2 --ascale-factor=0.1) == "u1 $long" ]]
  [[ $(paths lattice-1best --lm-scale=10) == "u1 $long" ]]
  [[ $(paths lattice-1best --lm-scale=10 --word-ins-penalty=13) == "u1 $short" ]]
  [[ $(paths lattice-to-nbest) == "u1-1 $short" ]]
  [[ $(paths lattice-to-nbest --n=5) == "u1-1 $short"$'\n'"u1-2 $long" ]]
  [[ $(paths lattice-to-nbest --n=2 --acoustic-scale=0.1) == "u1-1 $long"$'\n'"u1-2 $short" ]]
}

@test "lattice-to-nbest --random walks every path, and --srand repeats a draw" {
  make_lattice
  draw() { lattice-to-nbest --random --n=20 --srand="$1" ark:lat.txt ark,t:- | list_paths 1 99; }
  assert_same <(draw 1) <(draw 1)
  assert_different <(draw 1) <(draw 2)
  [[ $(draw 1 | wc -l) == 20 ]]
  draw 1 | cut -d' ' -f2- | sort -u >paths
  printf '%s 0.0000 0.0000\n' '_1_3_ _1_2_3_1' '_2_ _1_3_1' | cmp - paths
}

@test "lattice-prune applies its beam to scaled costs and writes unscaled ones" {
  make_lattice
  pruned() { lattice-prune "$@" ark:lat.txt ark,t:- | list_paths 1 99; }
  assert_same <(pruned --beam=6) <(list_paths 1 99 <lat.txt)
  [[ $(pruned --beam=5.9) == "u1 _2_ _1_3_1 4.5000 2.0000" ]]
  [[ $(pruned --beam=1 --inv-acoustic-scale=10) == "u1 _1_3_ _1_2_3_1 2.5000 10.0000" ]]
  [[ $(pruned --beam=1.3 --acoustic-scale=1 --ascale-factor=0.1 | wc -l) == 2 ]]
}

@test "analyze-counts counts ids, with weights, and gives an unseen id a count of 1" {
  printf '%s\n' 'a 0 3 0 3 0' 'b 0 1 0' 'c' >ids
  run -0 --separate-stderr analyze-counts ark:ids -
  [[ $output == *'[ 5 1 1 2 ]' && $stderr == *"never occur count once: 1, the first of them 2" ]]
  printf '%s\n' 'x 1' 'z 3' >units.txt
  run -0 analyze-counts --counts-dim=6 --binary --symbol-table=units.txt ark:ids counts
  [[ $output == *"id 3 z: 2 (25%)"* && $(head -c 4 counts | tail -c 2) == FV ]]
  [[ $(copy-vector --binary=false counts -) == ' [ 5 1 1 2 1 1 ]' ]]
  printf '%s\n' 'a 2' 'b 0.5' >by_utterance
  printf '%s\n' 'a [ 1 1 0 3 1 ]' 'b [ 1 4 1 ]' >by_frame
  run -0 --separate-stderr analyze-counts --utt-weights=ark:by_utterance \
    --frame-weights=ark:by_frame ark:ids -
  [[ $output == *'[ 5 2 1 8 ]' && $stderr == *"skipping utterance c"* ]]
  for line in 'a 1 -4' 'a 1 2000000000'; do
    run -1 --separate-stderr analyze-counts ark:- bad <<<"$line"
    assert_one_error "utterance a" "${line##* }"
  done
  run -1 --separate-stderr analyze-counts --frame-weights=ark:by_frame ark:- bad <<<'b 1'
  assert_one_error "1 ids but 3 frame weights"
  [[ ! -e bad ]]
}

@test "lattice-best-path skips a lattice with no path or with a cycle" {
  make_lattice
  printf '%s\n' empty '' loop '0 0 1' 0 '' >>lat.txt
  run -0 --separate-stderr lattice-best-path ark:lat.txt ark,t:-
  [[ $output == "u1 2 " && $stderr == *"empty: no path"*"loop: it has a cycle"*"skipped 2" ]]
}

@test "a lattice that is cut short, or no lattice, is one error that names the key" {
  make_lattice
  lattice-copy ark:lat.txt ark:- | head -c 120 >cut.ark
  run -1 --separate-stderr lattice-scale ark:cut.ark ark:out.ark
  assert_one_error cut.ark u1 "cut short"
  [[ ! -e out.ark ]]
  run -1 --separate-stderr lattice-best-path ark:- <<<'u2 [ 1 2 ]'
  assert_one_error u2 "expected a lattice"
}

@test "lattice-copy selects keys, and its index can be read back" {
  make_lattice
  printf '%s\n' u2 '0 1 7' 1 '' >>lat.txt
  echo 'u2 anything' >keys
  for specifier in ark,scp ark,t,scp; do
    lattice-copy ark:lat.txt "$specifier:lat.ark,lat.scp"
    [[ $(lattice-copy --include=keys scp:lat.scp ark:- | lattice-best-path ark:- ark,t:-) == "u2 7 " ]]
  done
  [[ $(lattice-copy --exclude=keys ark:lat.ark ark:- | lattice-best-path ark:- ark,t:-) == "u1 2 " ]]
  echo u3 >keys
  run -1 lattice-copy --include=keys ark:lat.ark ark:-
  run -0 lattice-copy --include=keys --ignore-missing ark:lat.ark ark:-
}

@test "the decoders and lattice tools do not load OpenFst" {
  for tool in latgen-faster lattice-{scale,add-penalty,best-path,to-ctm-conf}; do
    run -0 ldd "$(command -v "$tool")"
    [[ $output != *libfst* ]]
  done
}

@test "Eesen's graph and scores give Eesen's words, alignments and lattices" {
  require_reference_data
  golden=$REFERENCE/eesen/golden/decode graph=$REFERENCE/eesen/golden/lang_char/TLG.fst
  decode-faster --beam=17 --acoustic-scale=0.9 "$graph" "ark:$golden/loglikes.ark" \
    ark,t:faster.words ark,t:faster.ali
  decode-faster --acoustic-scale=1 "$graph" "ark:$golden/repeat.loglikes.txt" \
    ark,t:repeat.words ark,t:repeat.ali
  latgen-faster --beam=17 --lattice-beam=8 --max-active=5000 --acoustic-scale=0.9 \
    --allow-partial=true --word-symbol-table="${graph%/*}/words.txt" --verbose=1 "$graph" \
    "ark:$golden/loglikes.ark" ark,t:lat.txt ark,t:latgen.words ark,t:latgen.ali 2>latgen.log
  lattice-scale --acoustic-scale=7 --ascale-factor=0.1 "ark:$golden/lat.ark" ark:- |
    lattice-best-path --verbose=1 ark:- ark,t:best7.words ark,t:best7.ali 2>best7.log
  for file in {faster,repeat,latgen,best7}.{words,ali}; do cmp "$file" "$golden/$file"; done
  list_paths 1 999 <lat.txt >ours
  list_paths 1 999 <"$golden/lat.txt" >theirs
  assert_same_paths ours theirs
  lattice-copy "ark:$golden/lat.ark" ark,t:- | list_paths 1 999 >theirs
  assert_same_paths ours theirs

  # The logs have the same transcripts and the same costs, in other words.
  assert_same <(grep -v : latgen.log) <(grep -v : "$golden/latgen.log")
  assert_near "$(awk '$2 == "utterance" { print $8, $11 }' best7.log)" \
    "$(awk '$3 == "For" { print $8, $10 }' "$golden/best7.log")"
  assert_near "$(awk '$2 == "utterance" { print -$5 / $13 }' latgen.log)" \
    "$(awk '$3 == "Log-like" { print $10 }' "$golden/latgen.log")"
}

@test "analyze-counts gives Eesen's label counts" {
  require_reference_data
  train=$REFERENCE/eesen/golden/train
  analyze-counts --binary=false "ark:$train/labels_with_blanks.txt" - | diff -w - "$train/label.counts"
}

@test "the reference decoding cases give their expected results" {
  require_reference_data
  cases=$REFERENCE/cases/ctc/decode
  fstcompile "$cases/graph.txt" graph.fst
  decode() {
    decode-faster --acoustic-scale=1 --verbose=1 --word-symbol-table="$cases/words.txt" "${@:2}" \
      graph.fst "ark:$cases/$1.txt" ark:words
  }
  run -0 decode complete
  [[ $output == "u1 abc "*"cost 1.1 "* ]]
  run -0 decode no_final_state
  [[ $output == *"warning: utterance u1"*"u1 abc "*"cost 0.7 "* ]]
  run -1 decode no_final_state --allow-partial=false
  [[ $output == *"skipping utterance u1"* ]]
  run -1 --separate-stderr decode too_few_columns
  assert_one_error "3 columns" "4 tokens"
  fstcompile "$cases/empty_graph.txt" graph.fst
  run -1 --separate-stderr decode complete
  assert_one_error graph.fst empty
}

@test "the reference blow-up, decoded as a graph, ends with a warning and its best path" {
  require_reference_data
  awk -F '[ ,]' 'NR > 1 && NF > 1 { print $1, $2, $6, $3, $5 } NR > 1 && NF == 1' \
    "$REFERENCE/cases/ctc/decode/blow_up_lattice.txt" | fstcompile >graph.fst
  printf 'u1 [%s ]\n' "$(printf '\n0 0%.0s' {1..44})" >scores.txt
  run -0 latgen-faster --lattice-beam=8 graph.fst ark:scores.txt ark:lat.ark
  [[ $output == *"u1: the lattice beam was narrowed from 8 to "* ]]
  run -0 lattice-best-path --verbose=1 ark:lat.ark ark,t:words
  [[ $(<words) == "u1 $(printf '1 %.0s' {1..44})" && $output == *"cost 0 = "* ]]
}

@test "the reference lattices read alike in all four forms" {
  require_reference_data
  archives=$REFERENCE/cases/archives
  for file in {clat,lat}.{ark,txt}; do
    run -0 lattice-best-path --verbose=1 "ark:$archives/$file" ark,t:words
    [[ $(<words) == "u1 1 3 " && $output == *"cost 18.5 "* ]]
    run -0 lattice-best-path --verbose=1 --acoustic-scale=0.1 "ark:$archives/$file" ark,t:words
    [[ $(<words) == "u1 2 " && $output == *"cost 3.45 "* ]]
    lattice-copy --write-compact=false "ark:$archives/$file" ark,t:- | cmp - "$archives/lat.txt"
  done
  lattice-copy "ark:$archives/clat.ark" ark,t:- | cmp - "$archives/clat.txt"
}
