load ../support/common
load ../support/decoder

# Kaldi's lattice decoder wants an HMM model. With one state and one transition for each token,
# transition id k is scored by column k - 1, as our tokens are.
make_inputs() {
  require_kaldi
  random_graph 60 5 1 | fstcompile >graph.fst
  random_scores 12 25 5 2 >scores.txt
  echo '<Topology> <TopologyEntry> <ForPhones> 1 2 3 4 5 </ForPhones> <State> 0 <PdfClass> 0
    <Transition> 1 1.0 </State> <State> 1 </State> </TopologyEntry> </Topology>' >topology
  kaldi gmm-init-mono topology 1 model tree
  search=(--acoustic-scale=0.8 --beam=30)
}

# random_transcripts SEED ERROR_RATE: 300 sentences, the same but for errors drawn from SEED.
random_transcripts() {
  awk -v seed="$1" -v rate="$2" 'BEGIN {
    srand(seed)
    for (u = 100; u < 400; u++) {
      printf "s-%d", u
      for (i = 0; i <= u % 15; i++) {
        word = rand() < rate ? int(rand() * 7) : (u + i * i) % 7
        if (rand() >= rate) printf " w%d", word
        if (rand() < rate) printf " w%d", int(rand() * 7)
      }
      print ""
    }
  }'
}

@test "decode-faster finds Kaldi's words and alignments" {
  make_inputs
  for active in 1000 25; do
    decode-faster "${search[@]}" --max-active=$active graph.fst ark:scores.txt ark,t:ours.{words,ali}
    kaldi decode-faster "${search[@]}" --max-active=$active graph.fst ark:scores.txt \
      ark,t:theirs.{words,ali}
    cmp {ours,theirs}.words
    cmp {ours,theirs}.ali
  done
}

@test "latgen-faster's lattices hold Kaldi's word sequences, tokens and costs" {
  make_inputs
  kaldi latgen-faster-mapped "${search[@]}" --lattice-beam=2 --phone-determinize=false model \
    graph.fst ark:scores.txt ark,t:- | list_paths 0.8 1.9 >theirs
  (($(wc -l <theirs) > 100))
  for flag in --minimize=false --minimize=true; do
    latgen-faster "${search[@]}" --lattice-beam=2 "$flag" graph.fst ark:scores.txt ark,t:- |
      list_paths 0.8 1.9 >ours
    assert_same_paths ours theirs
  done
}

@test "Kaldi reads our lattices, and we read Kaldi's, in all four forms" {
  make_inputs
  latgen-faster "${search[@]}" --lattice-beam=2 graph.fst ark:scores.txt ark,t:lat.txt
  list_paths 0.8 1.9 <lat.txt >expected
  for compact in true false; do
    for specifier in ark ark,t; do
      lattice-copy --write-compact=$compact ark:lat.txt $specifier:ours
      kaldi lattice-copy ark:ours ark,t:- | list_paths 0.8 1.9 >paths
      assert_same_paths paths expected
      kaldi lattice-copy --write-compact=$compact ark:lat.txt $specifier:theirs
      lattice-copy ark:theirs ark,t:- | list_paths 0.8 1.9 >paths
      assert_same_paths paths expected
    done
  done
}

@test "Kaldi determinizes our frame-level lattices into the same paths" {
  make_inputs
  latgen-faster "${search[@]}" --lattice-beam=2 graph.fst ark:scores.txt ark,t:- |
    list_paths 0.8 1.9 >ours
  latgen-faster "${search[@]}" --lattice-beam=2 --determinize-lattice=false graph.fst \
    ark:scores.txt ark:- | kaldi lattice-determinize-pruned --acoustic-scale=0.8 --beam=2 \
    ark:- ark,t:- | list_paths 0.8 1.9 >theirs
  assert_same_paths ours theirs
}

@test "the scoring pipeline picks Kaldi's paths" {
  make_inputs
  latgen-faster "${search[@]}" --lattice-beam=4 graph.fst ark:scores.txt ark:lat.ark
  pick() {
    "$1" lattice-scale --inv-acoustic-scale="$2" --lm2acoustic-scale=0.1 ark:lat.ark ark:- |
      "$1" lattice-add-penalty --word-ins-penalty="$3" ark:- ark:- |
      "$1" lattice-best-path --lm-scale=0.9 ark:- ark,t:"$1".{words,ali}
  }
  for inverse in 1 3; do
    for penalty in -1 0 2; do
      pick env $inverse $penalty
      pick kaldi $inverse $penalty
      cmp {env,kaldi}.words
      cmp {env,kaldi}.ali
    done
  done
}

@test "n-best lists, best paths and pruned lattices are Kaldi's" {
  make_inputs
  latgen-faster "${search[@]}" --lattice-beam=3 graph.fst ark:scores.txt ark:lat.ark
  while read -ra command; do
    for runner in env kaldi; do
      $runner "${command[@]}" ark:lat.ark ark,t:- | list_paths 1 999 >$runner.paths
    done
    assert_same_paths {env,kaldi}.paths
  done <<'EOF'
lattice-1best --acoustic-scale=0.5 --lm-scale=1.5
lattice-1best --word-ins-penalty=2
lattice-to-nbest --n=20 --acoustic-scale=0.6 --lm-scale=1.2
lattice-prune --beam=1 --acoustic-scale=0.7
lattice-prune --beam=0.7 --inv-acoustic-scale=2
EOF
}

@test "confidences, minimum-risk words and their times are Kaldi's" {
  require_kaldi
  make_timing_task
  make-lang --dict-type=char dict lang
  make-tlg lang lm.arpa graph
  plant_words dict 0.5 1 >scores.txt
  latgen-faster --acoustic-scale=0.3 --lattice-beam=7 graph/TLG.fst ark:scores.txt ark:lat.ark
  lattice-best-path --acoustic-scale=1 ark:lat.ark ark:given
  while read -ra arguments; do
    for runner in env kaldi; do
      $runner lattice-to-ctm-conf --confidence-digits=4 "${arguments[@]}" $runner.ctm
    done
    assert_same <(cut -d' ' -f1,2,5 env.ctm) <(cut -d' ' -f1,2,5 kaldi.ctm)
    # Rounding settles tied alignments in Kaldi, and overlapping means are parted in another way.
    paste env.ctm kaldi.ctm | awk '{ unsure += $6 < 0.9; odd += ($6 - $12) ^ 2 > 1e-6
      late += ($3 - $9) ^ 2 > 0.011 ^ 2 || ($4 - $10) ^ 2 > 0.011 ^ 2 }
      END { print NR, unsure, odd, late; exit unsure < 10 || odd > NR / 40 || late > NR / 40 }'
  done <<'EOF'
--acoustic-scale=0.2 ark:lat.ark
--inv-acoustic-scale=4 --lm-scale=0.5 --decode-mbr=false ark:lat.ark
--acoustic-scale=0.3 --decode-mbr=false ark:lat.ark ark:given
EOF
}

@test "Kaldi's nbest-to-ctm finds the planted times too, in a graph made by Eesen's steps" {
  require_kaldi
  make_timing_task
  for type in phn:0 char:0.7; do
    make-lang --dict-type="${type%:*}" --token-fst=eesen dict lang
    make-tlg lang lm.arpa graph
    kaldi fsttablecompose lang/L.fst graph/G.fst | kaldi fstdeterminizestar --use-log=true |
      kaldi fstminimizeencoded | fstarcsort | kaldi fsttablecompose lang/T.fst - >TLG.fst
    plant_words dict "${type#*:}" 3 >scores.txt
    assert_planted_times TLG.fst lang/words.txt scores.txt
    lattice-1best ark:lat.ark ark:best.ark
    kaldi nbest-to-ctm --precision=3 --print-silence ark:best.ark theirs.ctm 2>log
    [[ -s theirs.ctm ]]
    nbest-to-ctm --precision=3 --print-silence ark:best.ark - | diff -w - <(awk '$4 > 0' theirs.ctm)
    [[ $(<log) != *WARNING* ]]
  done
}

@test "analyze-counts weighs as Kaldi's does, which adds a half to each count" {
  require_kaldi
  printf '%s\n' 'a 0 2 0 2 1' 'b 3 1 0' >ids
  printf '%s\n' 'a 2' 'b 0.5' >by_utterance
  printf '%s\n' 'a [ 1 1 0 3 1 ]' 'b [ 1 4 1 ]' >by_frame
  for runner in env kaldi; do
    $runner analyze-counts --utt-weights=ark:by_utterance --frame-weights=ark:by_frame ark:ids $runner
  done
  [[ -s kaldi ]]
  awk '{ for (i = 2; i < NF; i++) $i += 0.5; print }' env | diff -w - kaldi
}

@test "sclite scores a converted CTM as compute-wer scores the words" {
  command -v sctk >/dev/null || skip_without "sclite (the sctk package)"
  make_timing_task
  make-lang dict lang
  make-tlg lang lm.arpa graph
  plant_words dict 0 4 | latgen-faster --acoustic-scale=1 graph/TLG.fst ark:- ark:lat.ark ark,t:words
  awk '{ text[$1] = text[$1] " " $5 } END { for (key in text) print key text[key] }' planted.ctm |
    sort >ref
  awk '{ print $1, "tape", 5 * NR, 5 * NR + 5 }' ref >segments
  awk '{ $1 = "side A speaker " 5 * NR " " 5 * NR + 5; print }' ref >stm
  echo 'tape side A' >reco2file_and_channel
  lattice-to-ctm-conf --decode-mbr=false --frame-shift=0.03 ark:lat.ark - |
    int2sym --field=5 graph/words.txt | convert-ctm segments reco2file_and_channel >ctm
  sctk sclite -r stm stm -h ctm ctm -o rsum stdout | tr -d '|' >report
  read -r _ _ words _ _ _ _ errors _ < <(grep -w Sum report)
  ((errors > 3))
  run -0 compute-wer ark:ref 'ark:int2sym --field=2- graph/words.txt words |'
  [[ $output == *"[ $errors / $words,"* ]]
}

@test "compute-wer prints what Kaldi's does, even where alignments tie" {
  require_kaldi
  random_transcripts 1 0 >ref
  random_transcripts 2 0.3 | sed '5d;77d' >hyp
  for mode in present all; do
    compute-wer --mode=$mode ark:ref ark:hyp >ours
    kaldi compute-wer --mode=$mode ark:ref ark:hyp | cmp - ours
  done
}

@test "compute-wer counts the errors that sclite does" {
  command -v sctk >/dev/null || skip_without "sclite (the sctk package)"
  random_transcripts 1 0 >ref
  random_transcripts 2 0.05 >hyp
  for file in ref hyp; do
    awk '{ key = $1; $1 = ""; print $0, "(" key ")" }' $file >$file.trn
  done
  # Its Sum row has sentences, words, correct, sub, del, ins, errors and wrong sentences.
  sctk sclite -r ref.trn trn -h hyp.trn trn -i spu_id -o rsum stdout | tr -d '|' >report
  read -r _ sentences words _ _ _ _ errors wrong < <(grep -w Sum report)
  ((errors > 100))
  run -0 compute-wer ark:ref ark:hyp
  [[ $output == *"[ $errors / $words,"*"[ $wrong / $sentences ]"* ]]
}

@test "align-text writes Kaldi's alignments, ties included" {
  require_kaldi
  random_transcripts 1 0.1 >ref
  random_transcripts 2 0.4 | sed 7d >hyp
  for option in --separator=';' --separator=/ --special-symbol='***'; do
    assert_same <(align-text "$option" ark:{ref,hyp} ark,t:-) <(kaldi align-text "$option" ark:{ref,hyp} ark,t:-)
  done
}

@test "lattice-oracle finds as few errors as Kaldi's, on paths that Kaldi finds in the lattice" {
  make_inputs
  latgen-faster "${search[@]}" --lattice-beam=4 graph.fst ark:scores.txt ark:lat.ark
  awk 'BEGIN {
    for (u = 1; u <= 12; u++) {
      printf "u%02d", u
      for (i = 1; i < u; i++) printf " %d", 1 + int(rand() * 6)
      print ""
    }
  }' >ref
  totals() { grep -o 'Overall %WER .*' "$1" | cut -d ' ' -f 5-7; }
  for wildcards in 2:5 ''; do
    lattice-oracle --wildcard-symbols=$wildcards --write-lattices=ark:paths.ark ark:{lat.ark,ref} \
      ark,t:ours.{words,errors} 2>ours.log
    kaldi lattice-oracle --wildcard-symbols=$wildcards ark:{lat.ark,ref} ark,t:theirs.{words,errors} 2>theirs.log
    assert_same {ours,theirs}.errors
    assert_same <(totals ours.log) <(totals theirs.log)
    kaldi lattice-oracle --wildcard-symbols=$wildcards ark:{paths.ark,ref} ark,t:again.{words,errors}
    assert_same {ours,again}.words
    assert_same {ours,again}.errors
  done
  kaldi lattice-oracle --write-lattices=ark,t:- ark:{lat.ark,ours.words} ark:/dev/null | list_paths 1 99 >theirs
  lattice-copy ark:paths.ark ark,t:- | list_paths 1 99 >ours
  assert_same_paths ours theirs
}
