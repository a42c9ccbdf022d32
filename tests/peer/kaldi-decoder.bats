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
