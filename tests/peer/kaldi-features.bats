#!/usr/bin/env bats
load ../support/common
load ../support/features

# Makes wav.scp, and Kaldi's features of it in feats.ark.
make_inputs() {
  require_kaldi
  make_audio a.wav 0.83 "${1:-16000}"
  make_audio b.wav 0.31 "${1:-16000}"
  printf '%s\n' "a1 a.wav" "a2 b.wav" "b1 b.wav" >wav.scp
  printf '%s\n' "a1 a" "a2 a" "b1 b" >utt2spk
  printf '%s\n' "a a1 a2" "b b1" >spk2utt
  kaldi compute-fbank-feats --sample-frequency="${1:-16000}" scp:wav.scp ark:feats.ark
}

# agree TOOL ARGUMENT...: both versions write nearly the same table, as their last argument.
agree() {
  echo "comparing: $*"
  "$@" ark,t:ours
  kaldi "$@" ark,t:theirs
  assert_near ours theirs "${tolerance:-1e-3}"
}

# Runs `agree` on compute-fbank-feats once for each line of options on standard input.
fbank_agrees() {
  local options
  while read -ra options; do
    agree compute-fbank-feats --dither=0 "${options[@]}" scp:wav.scp
  done
}

@test "each of Kaldi's options is one of ours" {
  require_kaldi
  for tool in compute-fbank-feats compute-cmvn-stats apply-cmvn add-deltas splice-feats \
    subsample-feats copy-feats feat-to-len feat-to-dim extract-segments; do
    "$tool" --help >ours
    kaldi "$tool" --help 2>&1 | awk '/^  --[a-z-]+ +:/ && $1 != "--help" { print $1 }' >theirs
    [[ -s theirs ]]
    while read -r option; do grep -qE -- "^ *$option(=| |$)" ours; done <theirs
  done
}

@test "filterbanks agree with Kaldi's across options" {
  make_inputs
  printf '%s\n' "a1 0.88" "a2 1" "b1 1.12" >utt2warp
  fbank_agrees <<EOF
--num-mel-bins=23
--num-mel-bins=80 --low-freq=60 --high-freq=-400
--snip-edges=false --use-energy --window-type=hamming
--use-energy --raw-energy=false --htk-compat --window-type=hanning
--use-energy --energy-floor=1e12 --window-type=sine
--use-power=false --use-log-fbank=false --window-type=rectangular
--window-type=blackman --blackman-coeff=0.4 --subtract-mean
--remove-dc-offset=false --preemphasis-coefficient=0
--round-to-power-of-two=false
--round-to-power-of-two=false --frame-length=21 --frame-shift=8 --snip-edges=false
--frame-length=50 --frame-shift=11 --min-duration=0.5
--vtln-warp=0.8 --num-mel-bins=40
--vtln-warp=1.2 --vtln-low=200 --vtln-high=6000 --high-freq=7600
--vtln-map=ark:utt2warp
EOF
}

@test "filterbanks agree with Kaldi's at other sample rates" {
  for rate in 8000 11025 22050 44100 48000; do
    make_inputs $rate
    fbank_agrees <<<"--sample-frequency=$rate"
  done
}

@test "resampled filterbanks agree with Kaldi's below the transition band" {
  make_inputs
  tolerance=0.01 fbank_agrees <<EOF
--sample-frequency=8000 --allow-downsample --high-freq=2500
--sample-frequency=32000 --allow-upsample --high-freq=5000
EOF
}

@test "filterbanks agree with Kaldi's on AN4's test set" {
  require_kaldi
  require_reference_data
  find -L "$REFERENCE/corpora/an4/wav/an4test_clstk" -name '*.flac' | sort |
    awk '{ printf "u%03d flac -cds \"%s\" |\n", NR, $0 }' >wav.scp
  [[ $(wc -l <wav.scp) == 130 ]]
  fbank_agrees <<EOF
--num-mel-bins=40
--round-to-power-of-two=false --snip-edges=false --use-energy --vtln-warp=0.9
EOF
}

@test "dithered silence has Kaldi's mean and spread" {
  require_kaldi
  sox -D -n -r 16000 -b 16 silence.wav trim 0 200
  echo "u1 silence.wav" >wav.scp
  compute-fbank-feats --use-energy scp:wav.scp ark:- | compute-cmvn-stats ark:- ours.stats
  kaldi compute-fbank-feats --use-energy scp:wav.scp ark:- | compute-cmvn-stats ark:- theirs.stats
  # Undoing the normalisation of 0 and 1 gives the mean, and the mean plus one deviation.
  printf 'u1 [ %s\n%s ]\n' "$(printf '0 %.0s' {1..24})" "$(printf '1 %.0s' {1..24})" >probe
  for side in ours theirs; do
    apply-cmvn --reverse --norm-vars $side.stats ark:probe ark,t:$side
  done
  assert_near ours theirs 0.04
}

@test "statistics and normalisation agree with Kaldi's" {
  make_inputs
  feat-to-len ark:feats.ark ark,t:- |
    awk '{ printf "%s [", $1; for (i = 0; i < $2; i++) printf " %g", i % 3 / 2; print " ]" }' >weights
  agree compute-cmvn-stats ark:feats.ark
  agree compute-cmvn-stats --spk2utt=ark:spk2utt --weights=ark:weights ark:feats.ark
  compute-cmvn-stats --spk2utt=ark:spk2utt ark:feats.ark ark:stats
  for option in --norm-vars=false --norm-vars=true --norm-means=false; do
    agree apply-cmvn $option --utt2spk=ark:utt2spk ark:stats ark:feats.ark
  done
  compute-cmvn-stats ark:feats.ark ours.stats
  kaldi compute-cmvn-stats ark:feats.ark theirs.stats
  agree apply-cmvn --norm-vars --skip-dims=0:22 ours.stats ark:feats.ark
  agree apply-cmvn --norm-vars --reverse theirs.stats ark:feats.ark
}

@test "deltas, splicing, subsampling and sizes agree with Kaldi's" {
  make_inputs
  tolerance=1e-5
  agree add-deltas ark:feats.ark
  agree add-deltas --delta-order=3 --delta-window=3 --truncate=13 ark:feats.ark
  agree splice-feats ark:feats.ark
  agree splice-feats --left-context=0 --right-context=2 ark:feats.ark
  agree subsample-feats --n=3 --offset=2 ark:feats.ark
  agree subsample-feats --n=3 --offset=40 ark:feats.ark
  agree subsample-feats --n=-2 ark:feats.ark
  agree feat-to-len ark:feats.ark
  agree feat-to-dim ark:feats.ark
  [[ $(feat-to-len ark:feats.ark) == "$(kaldi feat-to-len ark:feats.ark)" ]]
  [[ $(feat-to-dim ark:feats.ark -) == "$(kaldi feat-to-dim ark:feats.ark -)" ]]
}

@test "HTK features pass to and from Kaldi, and its Sphinx features are read" {
  make_inputs
  compute-fbank-feats --output-format=htk scp:wav.scp ark:ours.htk
  kaldi compute-fbank-feats --output-format=htk scp:wav.scp ark:theirs.htk
  cmp -n 15 ours.htk theirs.htk
  agree copy-feats --htk-in ark:ours.htk
  agree copy-feats --htk-in ark:theirs.htk
  mkdir sphinx
  add-deltas --delta-order=0 --truncate=13 ark:feats.ark ark:cepstra.ark
  kaldi copy-feats-to-sphinx --output-dir=sphinx --output-ext=mfc ark:cepstra.ark
  for key in a1 a2 b1; do echo "$key sphinx/$key.mfc"; done >sphinx.scp
  copy-feats --sphinx-in scp:sphinx.scp ark:- | cmp - cepstra.ark
}

@test "extract-segments writes Kaldi's bytes" {
  make_inputs
  sox -M a.wav b.wav stereo.wav
  echo "both stereo.wav" >>wav.scp
  printf '%s\n' "s1 a1 0.1 0.35" "s2 a1 0.12347 0.55553" "s3 a1 0.5 -1" "s4 a2 0.1 0.6" \
    "s5 a2 0.1 0.9" "s6 a2 0.1 0.15" "s7 both 0 0.3 1" >segments
  extract-segments scp:wav.scp segments ark:ours
  kaldi extract-segments scp:wav.scp segments ark:theirs
  cmp ours theirs
}
