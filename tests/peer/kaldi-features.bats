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

# Both trackers give the same pitch and correlation, but for a few frames. Where two paths tie,
# rounding picks one or its neighbour, as it also does for Kaldi with another BLAS kernel.
assert_same_pitch() {
  paste "$1" "$2" | tr -d ']' | awk '
    function abs(x) { return x < 0 ? -x : x }
    $2 == "[" && $1 == $3 { next }
    NF != 4 || /[[n]/ { print "line " NR ": " $0; frames = 0; exit }
    {
      frames++
      if (abs($2 / $4 - 1) > 1e-3) {
        ties++
        if (abs($2 / $4 - 1) > step) step = abs($2 / $4 - 1)
      } else if (abs($1 - $3) > largest) largest = abs($1 - $3)
    }
    END {
      printf "another pitch in %d of %d frames, by at most %.2f%%; ", ties, frames, 100 * step
      printf "elsewhere, largest difference %.2g\n", largest
      exit !frames || ties > frames / 100 || step > 0.011 || largest > 1e-3
    }'
}

# agree TOOL ARGUMENT...: both versions write nearly the same table, as their last argument.
agree() {
  printf '%s: ' "$*"
  "$@" ark,t:ours
  kaldi "$@" ark,t:theirs
  if [[ $1 == compute-kaldi-pitch-feats ]]; then
    assert_same_pitch ours theirs
  else
    assert_near ours theirs "${tolerance:-1e-3}"
  fi
}

# agree_on_audio TOOL OPTION...: `agree` on wav.scp, for each line of options on standard input.
agree_on_audio() {
  local options
  while read -ra options; do agree "$@" "${options[@]}" scp:wav.scp; done
}

fbank_agrees() {
  agree_on_audio compute-fbank-feats --dither=0
}

# Decodes AN4's test set, and lists it in wav.scp.
make_an4_inputs() {
  require_kaldi
  require_reference_data
  cp "$REFERENCE"/corpora/an4/wav/an4test_clstk/*/*.flac .
  flac -ds ./*.flac
  for file in *.wav; do echo "${file%.wav} $file"; done >wav.scp
  [[ $(wc -l <wav.scp) == 130 ]]
}

@test "each of Kaldi's options is one of ours" {
  require_kaldi
  for source in "$ROOT"/src/bin/feat/*.cc copy-matrix copy-vector copy-int-vector align-text \
    lattice-oracle; do
    tool=$(basename "$source" .cc)
    [[ $tool != wav-add-noise ]] || continue # Kaldi has no such tool.
    "$tool" --help >ours
    kaldi "$tool" --help 2>&1 | awk '/^  --[a-z0-9_-]+ +:/ && $1 != "--help" { print $1 }' |
      tr _ - >theirs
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

@test "resampled filterbanks agree with Kaldi's" {
  make_inputs
  fbank_agrees <<EOF
--sample-frequency=8000 --allow-downsample
--sample-frequency=11025 --allow-downsample
--sample-frequency=22050 --allow-upsample
EOF
}

@test "cepstra agree with Kaldi's across options" {
  make_inputs
  for tool in compute-mfcc-feats compute-plp-feats; do
    agree_on_audio $tool --dither=0 <<EOF
--use-energy=false
--use-energy=false --htk-compat --cepstral-lifter=0 --num-ceps=8
--htk-compat --raw-energy=false --energy-floor=1e9 --window-type=hamming
--vtln-warp=0.85 --num-mel-bins=30 --snip-edges=false --subtract-mean
--sample-frequency=8000 --allow-downsample --low-freq=100 --high-freq=-200
EOF
  done
  agree compute-mfcc-feats --dither=0 --num-mel-bins=40 --num-ceps=40 scp:wav.scp
  agree compute-plp-feats --dither=0 --lpc-order=20 --num-ceps=17 --compress-factor=0.25 \
    --cepstral-scale=5 --use-energy=false scp:wav.scp
}

@test "pitch agrees with Kaldi's across options" {
  make_an4_inputs
  sed -i '1~8!d' wav.scp
  agree_on_audio compute-kaldi-pitch-feats <<EOF
--snip-edges=false --preemphasis-coefficient=0.5 --nccf-ballast=100
--min-f0=60 --max-f0=500 --soft-min-f0=30 --penalty-factor=0.3 --delta-pitch=0.004
--lowpass-cutoff=800 --lowpass-filter-width=3 --upsample-filter-width=4
--resample-frequency=5000 --frame-shift=11.25 --frame-length=30
--nccf-ballast-online
--frames-per-chunk=10 --recompute-frame=50 --snip-edges=false
--frames-per-chunk=10 --simulate-first-pass-online
--frames-per-chunk=7 --simulate-first-pass-online --max-frames-latency=30 --recompute-frame=100
EOF
  for rate in 8000 44100; do
    while read -r key file; do
      sox -R "$file" -r $rate "$rate-$file"
      echo "$key $rate-$file"
    done <wav.scp >other.scp
    agree compute-kaldi-pitch-feats --sample-frequency=$rate scp:other.scp
  done
}

@test "pitch features, pasting and durations agree with Kaldi's" {
  make_inputs
  kaldi compute-kaldi-pitch-feats --snip-edges=false scp:wav.scp ark:raw.ark
  tolerance=1e-4
  process=(process-kaldi-pitch-feats --delta-pitch-noise-stddev=0)
  agree "${process[@]}" --add-raw-log-pitch --delay=3 --delta-window=3 --pov-offset=1 \
    --pov-scale=3 --normalization-left-context=10 --normalization-right-context=0 ark:raw.ark
  agree "${process[@]}" --add-pov-feature=false --pitch-scale=5 --delta-pitch-scale=2 ark:raw.ark
  agree paste-feats --length-tolerance=2 ark:feats.ark ark:raw.ark ark:feats.ark
  agree wav-to-duration scp:wav.scp
}

@test "filterbanks, MFCC, PLP and pitch agree with Kaldi's on all of AN4's test set" {
  make_an4_inputs
  {
    fbank_agrees <<EOF
--num-mel-bins=40
--round-to-power-of-two=false --snip-edges=false --use-energy --vtln-warp=0.9
EOF
    agree compute-mfcc-feats --dither=0 scp:wav.scp
    agree compute-plp-feats --dither=0 scp:wav.scp
    agree compute-kaldi-pitch-feats scp:wav.scp
    mv theirs raw
    agree process-kaldi-pitch-feats --delta-pitch-noise-stddev=0 ark:raw
  } > >(sed 's/^/# /' >&3)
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
  assert_same <(feat-to-len ark:feats.ark) <(kaldi feat-to-len ark:feats.ark)
  assert_same <(feat-to-dim ark:feats.ark -) <(kaldi feat-to-dim ark:feats.ark -)
}

@test "HTK features pass to and from Kaldi, and its Sphinx features are read" {
  make_inputs
  for tool in compute-{fbank,mfcc,plp}-feats; do
    for energy in true false; do
      $tool --use-energy=$energy --output-format=htk scp:wav.scp ark:ours.htk
      kaldi "$tool" --use-energy=$energy --output-format=htk scp:wav.scp ark:theirs.htk
      cmp -n 15 ours.htk theirs.htk
    done
  done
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

@test "compute-vad gives Kaldi's decisions on real speech" {
  make_an4_inputs
  kaldi compute-mfcc-feats scp:wav.scp ark:mfcc.ark
  while read -ra options; do tolerance=0 agree compute-vad "${options[@]}" ark:mfcc.ark; done <<EOF
--vad-energy-threshold=5
--vad-energy-threshold=5.5 --vad-frames-context=2 --vad-proportion-threshold=0.12
--vad-energy-threshold=9 --vad-frames-context=2
--vad-energy-threshold=21 --vad-energy-mean-scale=0 --vad-frames-context=7 --omit-unvoiced-utts
EOF
}

@test "sliding normalisation, selection and transforms agree with Kaldi's" {
  make_inputs
  local tolerance=1e-5 window center
  for window in 1 2 7 30 600; do
    for center in true false; do
      agree apply-cmvn-sliding --cmn-window=$window --min-cmn-window=1 --center=$center ark:feats.ark
    done
  done
  agree apply-cmvn-sliding --norm-vars ark:feats.ark
  agree apply-cmvn-sliding --norm-vars --cmn-window=10 --min-cmn-window=40 ark:feats.ark
  agree apply-cmvn-sliding --norm-vars --cmn-window=20 --min-cmn-window=5 --center ark:feats.ark
  tolerance=0 agree select-feats 0,22-19,3-12,5 ark:feats.ark

  awk 'BEGIN {
    for (s = 0; s < 2; s++) {
      printf "%s [", s ? "b" : "a"
      for (i = 0; i < 9 * (23 + s); i++) printf "%s %.3f", i % (23 + s) ? "" : "\n", rand() - 0.5
      print " ]"
    }
  }' >transforms
  copy-matrix ark:transforms ark,scp:transforms.ark,transforms.scp
  tolerance=1e-4
  agree transform-feats --utt2spk=ark:utt2spk scp:transforms.scp ark:feats.ark
  while read -r _ matrix; do agree transform-feats "$matrix" ark:feats.ark; done <transforms.scp
}

@test "wav-copy writes Kaldi's bytes" {
  make_inputs
  sox -M a.wav b.wav stereo.wav
  echo 'c1 sox stereo.wav -t wav - |' >>wav.scp
  wav-copy scp:wav.scp ark,scp:ours.ark,ours.scp
  kaldi wav-copy scp:wav.scp ark:- | assert_same - ours.ark
  entry=$(awk '$1 == "a2" { print $2 }' ours.scp)
  assert_same <(wav-copy "$entry" -) <(kaldi wav-copy "$entry" -)
}

# assert_same_samples WAV WAV [COUNT]: the headers are equal, and the samples, or the first COUNT,
# differ by at most 1, since Kaldi truncates where we round.
assert_same_samples() {
  cmp -n 44 "$1" "$2"
  paste <(od -An -v -td2 -w2 -j44 "$1") <(od -An -v -td2 -w2 -j44 "$2") |
    awk -v count="${3:-1e9}" 'NR <= count && ($1 - $2) ^ 2 > 1 { print NR, $0; bad = 1; exit }
                              END { exit bad || NR < 1000 }'
}

@test "wav-reverberate gives Kaldi's samples across options" {
  make_inputs
  # Kaldi's convolution mixes up 0 Hz and half the sample rate, so this room passes neither.
  awk 'BEGIN {
    print "; Sample Rate 16000\n; Channels 2"
    for (t = 0; t < 1002; t++) {
      printf "%d", t
      for (c = 0; c < 2; c++) {
        echo[t, c] = t < 1000 ? int((rand() - 0.5) * (t < 90 ? 20 * t : 2e5 / t)) : 0
        printf " %.15f", (echo[t, c] - echo[t - 2, c]) / 32768
      }
      print ""
    }
  }' | sox -D -t dat - -b 16 room.wav
  sox -R -r 16000 -c 2 -n -b 16 noise.wav synth 0.4 brownnoise whitenoise gain -6
  sox -M b.wav a.wav in.wav
  local room='--impulse-response=room.wav'
  local noises='--additive-signals=noise.wav,noise.wav --snrs=10,3.5 --start-times=0,0.61'
  while read -ra options; do
    echo "${options[*]}"
    wav-reverberate "${options[@]}" in.wav ours.wav
    kaldi wav-reverberate "${options[@]}" in.wav theirs.wav
    assert_same_samples ours.wav theirs.wav
  done <<EOF
$room
$noises
$room $noises --input-wave-channel=1 --rir-channel=1 --noise-channel=1
$room $noises --multi-channel-output
$room --normalize-output=false --duration=0.37
$room $noises --volume=0.3 --duration=2.1
$room --shift-output=false --duration=2.1
--duration=3
EOF
  # In place of the tail, Kaldi repeats the start.
  wav-reverberate $room --shift-output=false a.wav ours.wav
  kaldi wav-reverberate $room --shift-output=false a.wav theirs.wav
  assert_same_samples ours.wav theirs.wav 13280
  assert_same <(tail -c +45 theirs.wav | head -c 2000) <(tail -c +$((45 + 2 * 13280)) theirs.wav | head -c 2000)
}

@test "make_mfcc.sh gives the tables of Kaldi's programs" {
  make_inputs
  mkdir data
  cp wav.scp data
  printf '%s\n' 'u1 a1 0.1 0.7' 'u2 a2 0 0.3' >data/segments
  printf '%s s\n' u1 u2 >data/utt2spk
  fix-data-dir data
  printf '%s\n' --dither=0 --use-energy=false >mfcc.conf
  "$ROOT/steps/make_mfcc.sh" --mfcc-config mfcc.conf --compress false data
  kaldi extract-segments scp:wav.scp data/segments ark:- |
    kaldi compute-mfcc-feats --config=mfcc.conf --write-utt2dur=ark,t:utt2dur ark:- ark:- |
    kaldi copy-feats --write-num-frames=ark,t:utt2num_frames ark:- ark,t:theirs
  kaldi copy-feats scp:data/feats.scp ark,t:ours
  assert_near ours theirs
  assert_near {data/,}utt2dur 1e-6
  assert_near {data/,}utt2num_frames 0
}

@test "Kaldi's programs find the same audio in a renamed and combined directory" {
  make_inputs
  mkdir whole cut
  cp wav.scp utt2spk whole
  echo 'tape a.wav' >cut/wav.scp
  echo 'u1 tape 0.1 0.7' >cut/segments
  echo 'u1 s' >cut/utt2spk
  "$ROOT/utils/copy_data_dir.sh" --utt-prefix copy- whole renamed
  "$ROOT/utils/combine_data.sh" all cut renamed
  sed 's/^/copy-/' wav.scp | kaldi wav-copy scp:- ark:expected
  kaldi extract-segments scp:cut/wav.scp cut/segments ark:- >>expected
  kaldi extract-segments scp:all/wav.scp all/segments ark:- | assert_same - expected
}
