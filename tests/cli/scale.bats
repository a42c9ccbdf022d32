#!/usr/bin/env bats
# Corpora too large to hold. tools/check-scale.sh measures the same at full size.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common

@test "features, training and decoding take next to no memory for each utterance" {
  [[ ${HEARKEN_BIN:-} != */[at]san/bin ]] || skip "a sanitizer holds on to freed memory"
  run -0 "$ROOT/tools/check-scale.sh" --parts 'tools data' --small 3000 --large 33000 --length 1 \
    --data-utterances 1000 --check-time false
  [[ $output == *'%WER '*' / 33000,'*$'\nnet-train '*$'\nvalidate-data-dir '* ]]
}

@test "tables too long for memory are looked up in any order, with or without room in TMPDIR" {
  awk 'BEGIN { for (i = 0; i < 9000; i++) print "u" i, "[", i, "]" }' >feats.txt
  compute-cmvn-stats ark:feats.txt ark,scp:cmvn.ark,cmvn.scp
  awk '{ print $1, $1 }' feats.txt | shuffle-list >utt2spk
  local normalize=(apply-cmvn --utt2spk=ark:utt2spk scp:cmvn.scp ark:feats.txt 'ark,t:-')
  mkdir scratch
  TMPDIR=scratch run -0 --separate-stderr "${normalize[@]}"
  [[ $(grep -c '^ *0 \]$' <<<"$output") == 9000 && $stderr != *warning* && -z $(ls -A scratch) ]]
  local expected=$output
  TMPDIR=absent run -0 --separate-stderr "${normalize[@]}"
  [[ $output == "$expected" && $(grep -c 'warning: .*absent.*TMPDIR' <<<"$stderr") == 1 ]]
}
