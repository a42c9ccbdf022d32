#!/usr/bin/env bats
# The feature steps, called as an Eesen recipe calls them.
load ../support/common
load ../support/tone-corpora

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  ln -s "$ROOT"/{steps,utils} .
  mkdir conf data
  echo --num-mel-bins=40 >conf/fbank.conf
  make_tones a b
  # 0.3 s each.
  speak 'first one.wav' a b
  speak second.wav b a
  printf '%s\n' "r1 $PWD/first one.wav" "r2 $PWD/second.wav" >data/wav.scp
  printf '%s s\n' r1 r2 >data/utt2spk
  utils/fix_data_dir.sh data
}

lengths() { feat-to-len "scp:$1" ark,t:- | xargs; }

@test "features do not depend on the job count, which may pass the utterance count" {
  steps/make_fbank.sh --nj 1 data log fbank
  copy-feats scp:data/feats.scp ark:one.ark
  steps/make_fbank.sh --nj 8 data log fbank
  copy-feats scp:data/feats.scp ark:- | cmp - one.ark
  [[ $(lengths data/feats.scp) == 'r1 28 r2 28' ]]
  [[ $(head -n 1 data/feats.scp) == "r1 $(realpath fbank)/raw_fbank_data.1.ark:"* ]]
}

@test "make_fbank.sh honours segments, at other speeds too" {
  printf '%s\n' 'u1 r1 0 0.1' 'u2 r1 0.1 0.3' 'u3 r2 0.05 0.2' >data/segments
  printf '%s s\n' u1 u2 u3 >data/utt2spk
  utils/fix_data_dir.sh data
  steps/make_features.sh --nj 2 --speeds 0.5,1.0 data fbank
  [[ $(lengths data/feats.scp) == 'u1 8 u2 18 u3 13' ]]
  [[ $(lengths data/feats_sp0.5.scp) == 'u1 18 u2 38 u3 28' ]]
  # The first row of the statistics ends with the frame count.
  [[ $(copy-feats scp:data/cmvn_sp0.5.scp ark,t:- | awk 'NR == 2 { print $NF }') == 84 ]]
  [[ ! -e data/feats_sp1.0.scp ]]
}

@test "a failed feature job shows the tool's error and leaves no index" {
  steps/make_features.sh data fbank
  sox -n -r 8000 -b 16 second.wav synth 0.3 sine 440
  run -1 --separate-stderr steps/make_fbank.sh data log fbank
  assert_one_error r2 8000 16000
  [[ ! -e data/feats.scp && ! -e data/cmvn.scp ]]
  run -1 --separate-stderr steps/compute_cmvn_stats.sh data log fbank
  assert_one_error data/feats.scp steps/make_fbank.sh
}
