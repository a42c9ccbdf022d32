# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common

make_transcripts() {
  printf '%s\n' 'a one two three' 'b four five' 'c six' >ref
  printf '%s\n' 'c six' 'b four five more' 'a two tree' >hyp
}

@test "compute-wer prints Kaldi's lines and Eesen's details" {
  make_transcripts
  printf '%s\n' 'c six' 'b four five more' 'a two three' >hyp
  echo 'd seven' >>ref
  echo 'd eleven' >>hyp
  run -0 compute-wer --text ark:ref ark:hyp details
  [[ ${lines[0]} == '%WER 42.86 [ 3 / 7, 1 ins, 1 del, 1 sub ]' ]]
  [[ ${lines[1]} == '%SER 75.00 [ 3 / 4 ]' ]]
  [[ ${lines[2]} == 'Scored 4 sentences, 0 not present in hyp.' ]]
  printf '%s\n' 'deletion one' 'correct '{two,three,four,five} 'insertion more' 'correct six' \
    'substitution seven eleven' | cmp - details
}

@test "--mode decides what a missing hypothesis means" {
  make_transcripts
  sed -i '/^b/d' hyp
  run -1 --separate-stderr compute-wer ark:ref ark:hyp details
  assert_one_error ref:2 "utterance b" --mode
  [[ -z $output && ! -e details ]]
  run -0 compute-wer --mode=present ark:ref ark:hyp
  [[ $output == '%WER 50.00 [ 2 / 4,'*'[PARTIAL]'*'2 sentences, 1 not present in hyp.' ]]
  run -0 compute-wer --mode=all ark:ref ark:hyp
  [[ $output == '%WER 66.67 [ 4 / 6,'*'[PARTIAL]'*'3 sentences, 1 not present in hyp.' ]]
  run -2 compute-wer --mode=some ark:ref ark:hyp
}

@test "--cer scores UTF-8 characters and ignores spaces" {
  echo 'a да нет 你好' >ref
  echo 'a данёт 你' >hyp
  run -0 compute-wer --cer=true ark:ref ark:hyp details
  [[ ${lines[0]} == '%CER 28.57 [ 2 / 7, 0 ins, 1 del, 1 sub ]' ]]
  grep -qx 'substitution е ё' details
}

@test "compute-wer gives one result however the files were saved" {
  printf '%s\n' 'a one café three' 'b four five' >ref
  printf '%s\n' 'b four five six' 'a café three' >hyp
  { printf '\357\273\277' && sed 's/ /\t/g; s/$/\r/' ref; } >windows
  iconv -f UTF-8 -t UTF-16 ref >wide
  sed 's/é/e\xcc\x81/' ref >decomposed
  for file in ref windows wide decomposed; do
    run -0 compute-wer --mode=present ark:$file ark:hyp
    [[ ${lines[0]} == '%WER 40.00 [ 2 / 5, 1 ins, 1 del, 0 sub ]' ]]
  done
}

@test "compute-wer counts the fewest edits, of empty and overlong hypotheses too" {
  while IFS='|' read -r said heard expected; do
    echo "a $said" >ref
    echo "a $heard" >hyp
    [[ $(compute-wer ark:ref ark:hyp) == "%WER $expected"* ]]
  done <<'EOF'
one two||100.00 [ 2 / 2, 0 ins, 2 del, 0 sub ]
one|two three four|300.00 [ 3 / 1, 2 ins, 0 del, 1 sub ]
Éva va|éva va|50.00 [ 1 / 2, 0 ins, 0 del, 1 sub ]
p q r x y|x y s t u|100.00 [ 5 / 5, 0 ins, 0 del, 5 sub ]
EOF
}

@test "compute-wer warns of the other letter case, and splits at a no-break space" {
  echo 'a ДА <unk> NO' >ref
  printf 'a да\302\240no\n' >hyp
  run -0 --separate-stderr compute-wer ark:ref ark:hyp
  [[ $output == '%WER 100.00 [ 3 / 3, 0 ins, 1 del, 2 sub ]'* && $stderr == *"is in capitals"* ]]
}

@test "a repeated key in either table is an error" {
  make_transcripts
  cp ref twice
  echo 'b again' >>twice
  run -1 --separate-stderr compute-wer ark:twice ark:hyp
  assert_one_error twice:4 "utterance b"
  run -1 --separate-stderr compute-wer ark:ref ark:twice
  assert_one_error twice:4 "utterance b"
}

@test "a hypothesis with no reference gets a warning" {
  make_transcripts
  echo 'z extra' >>hyp
  run -0 --separate-stderr compute-wer ark:ref ark:hyp
  [[ $output == '%WER 50.00 '* && $stderr == *warning*"no reference"*z ]]
}

@test "with nothing to divide by, compute-wer prints 0 or says why not" {
  make_transcripts
  echo a >silent
  run -0 compute-wer ark:silent ark:silent
  [[ $output == '%WER 0.00 [ 0 / 0,'* ]]
  run -1 --separate-stderr compute-wer ark:silent ark:hyp
  assert_one_error silent "no words"
  run -1 --separate-stderr compute-wer --mode=present ark:ref ark:/dev/null
  assert_one_error "no key"
  run -1 --separate-stderr compute-wer ark:/dev/null ark:hyp
  assert_one_error "no references"
}

@test "compute-wer reproduces Eesen's report and details" {
  require_reference_data
  golden=$REFERENCE/eesen/golden
  compute-wer --text --mode=present "ark:$golden/data/text" "ark:$golden/decode/hyp.txt" details |
    cmp - "$golden/decode/wer.txt"
  cmp details "$golden/decode/wer.details"
}

@test "the reference scoring cases give their expected results" {
  require_reference_data
  score() { compute-wer --mode="$2" "ark:$REFERENCE/cases/wer/$1."{ref,hyp}; }
  while read -r name mode expected; do
    run -0 score "$name" "$mode"
    [[ ${lines[0]} == "%WER $expected" ]]
  done <<'EOF'
clean strict 42.86 [ 3 / 7, 1 ins, 1 del, 1 sub ]
reordered strict 42.86 [ 3 / 7, 1 ins, 1 del, 1 sub ]
crlf_tabs strict 42.86 [ 3 / 7, 1 ins, 1 del, 1 sub ]
bom present 42.86 [ 3 / 7, 1 ins, 1 del, 1 sub ]
empty_hyp strict 71.43 [ 5 / 7, 0 ins, 5 del, 0 sub ]
empty_ref strict 71.43 [ 5 / 7, 3 ins, 1 del, 1 sub ]
over_100 strict 300.00 [ 3 / 1, 2 ins, 0 del, 1 sub ]
case_accents strict 25.00 [ 1 / 4, 0 ins, 0 del, 1 sub ]
no_ref_words strict 0.00 [ 0 / 0, 0 ins, 0 del, 0 sub ]
missing_hyp present 40.00 [ 2 / 5, 0 ins, 1 del, 1 sub ] [PARTIAL]
missing_hyp all 57.14 [ 4 / 7, 0 ins, 3 del, 1 sub ] [PARTIAL]
weights strict 100.00 [ 5 / 5, 0 ins, 0 del, 5 sub ]
EOF
  for name in missing_hyp duplicate_ref; do
    run -1 --separate-stderr score "$name" strict
    assert_one_error u2
  done
}
