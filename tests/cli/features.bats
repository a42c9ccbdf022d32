#!/usr/bin/env bats
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/features

# fbank AUDIO [OPTION...]: undithered features of one file or command, as text with the key u1.
fbank() {
  compute-fbank-feats --dither=0 "${@:2}" scp:- ark,t:- <<<"u1 $1"
}

# Puts a text table on one line, with single spaces.
flat() {
  tr -s ' \n' ' ' | sed 's/ $//'
}

@test "each feature tool has help with an example" {
  for tool in compute-fbank-feats compute-cmvn-stats apply-cmvn add-deltas splice-feats \
    subsample-feats copy-feats feat-to-len feat-to-dim extract-segments; do
    run -0 "$tool" --help
    [[ $output == *"Example: $tool "* ]]
  done
}

@test "only the tools that read audio load libsndfile" {
  ldd "$(command -v compute-fbank-feats)" | grep -q libsndfile
  for tool in compute-cmvn-stats apply-cmvn add-deltas splice-feats subsample-feats copy-feats \
    feat-to-len feat-to-dim; do
    run -0 ldd "$(command -v "$tool")"
    [[ $output != *libsndfile* && $output != *libsoxr* ]]
  done
}

@test "lossless encodings give the same features, from a file or a pipe" {
  make_audio a.wav 0.5
  fbank a.wav >expected
  for form in a.flac a.sph a.aiff a.au "-b 24 a24.wav" "-e float float.wav" "-B rifx.wav"; do
    # shellcheck disable=SC2086 # The form is several words.
    sox a.wav $form
    fbank "${form##* }" | cmp - expected
    fbank "cat ${form##* } |" | cmp - expected
  done
}

@test "audio streamed with no length in its header is read whole, with no warning" {
  make_audio a.wav 0.5
  sox a.wav a.raw
  for type in wav "wav -b 24" flac; do
    run -0 --separate-stderr fbank "cat a.raw | sox -V0 -t s16 -r 16000 -c 1 - -t $type - | cat |"
    [[ $output == "$(fbank a.wav)" && $stderr != *warning* ]]
  done
}

@test "Ogg Vorbis gives the features of its decoded samples" {
  make_audio a.ogg 0.5
  sox -D a.ogg -b 16 decoded.wav
  assert_near <(fbank a.ogg) <(fbank decoded.wav) 0.01
}

@test "a file that is cut short gets a warning with its key" {
  for file in a.wav a.flac a.ogg a.aiff a.sph; do
    make_audio $file 2
    run -0 --separate-stderr fbank $file
    [[ $stderr != *warning* ]]
    truncate -s -1001 $file
    run -0 --separate-stderr fbank $file
    [[ $stderr == *"warning: u1: "*"cut short"* ]]
  done
}

@test "an archive of WAVs is read entry by entry, and is an error when cut short" {
  make_audio a.wav 0.5
  { printf 'u1 ' && cat a.wav && printf 'u2 ' && cat a.wav; } >wav.ark
  compute-fbank-feats ark:wav.ark ark:whole.ark
  [[ $(feat-to-len ark:whole.ark ark,t:- | flat) == "u1 48 u2 48" ]]
  truncate -s -100 wav.ark
  run -1 --separate-stderr compute-fbank-feats ark:wav.ark ark:cut.ark
  assert_one_error wav.ark u2 "cut short"
  [[ ! -e cut.ark ]]
}

@test "audio from a command that fails is an error, even if all of it came" {
  make_audio a.wav 0.5
  run -1 --separate-stderr fbank "cat a.wav; exit 3 |"
  assert_one_error u1
}

@test "dither depends on the key and not on the other utterances" {
  make_audio a.wav 0.5
  printf '%s a.wav\n' u1 u2 >wav.scp
  compute-fbank-feats scp:wav.scp ark,t:both
  compute-fbank-feats "scp:head -1 wav.scp |" ark,t:first
  compute-fbank-feats "scp:tail -1 wav.scp |" ark,t:second
  cat first second | cmp - both
  [[ $(tail -n +2 first) != "$(tail -n +2 second)" ]]
}

@test "another sample rate is an error unless resampling is allowed" {
  make_audio a.wav 0.5 8000
  run -1 --separate-stderr fbank a.wav --allow-downsample
  assert_one_error u1 16000 --sample-frequency=8000 --allow-upsample
  sox a.wav -e float up.wav rate 16000
  # SoX has a sharper filter.
  assert_near <(fbank a.wav --allow-upsample --high-freq=2500) <(fbank up.wav --high-freq=2500) 0.01
  assert_near <(fbank up.wav --allow-downsample --sample-frequency=8000 --high-freq=2500) \
    <(fbank a.wav --sample-frequency=8000 --high-freq=2500) 0.01
}

@test "--speed does what SoX's speed effect does" {
  make_audio a.wav 0.99
  for speed in 0.9 1.1; do
    sox a.wav -e float changed.wav speed $speed
    fbank a.wav --speed=$speed --high-freq=6000 --write-utt2dur=ark,t:utt2dur >ours
    assert_near ours <(fbank changed.wav --high-freq=6000)
    assert_near utt2dur <(echo "u1 $(soxi -D changed.wav)")
  done
}

@test "--channel picks a channel" {
  make_audio a.wav 0.5
  sox a.wav reversed.wav reverse
  sox -M reversed.wav a.wav stereo.wav
  fbank stereo.wav --channel=1 | cmp - <(fbank a.wav)
  run -0 --separate-stderr fbank stereo.wav
  [[ $output == "$(fbank reversed.wav)" && $stderr == *"warning: u1: "*"2 channels"* ]]
  run -1 --separate-stderr fbank stereo.wav --channel=2
  assert_one_error u1 "2 channels"
}

@test "audio too short to use is named and skipped, and a run with nothing else fails" {
  make_audio short.wav 399s
  make_audio long.wav 400s
  printf '%s\n' "u1 short.wav" "u2 long.wav" >wav.scp
  run -0 --separate-stderr compute-fbank-feats --write-num-frames=ark,t:- scp:wav.scp ark:feats
  [[ $(flat <<<"$output") == "u2 1" && $stderr == *"skipping utterance u1"* ]]
  run -1 --separate-stderr compute-fbank-feats --min-duration=1 scp:wav.scp ark:none
  [[ ! -e none ]]
}

@test "--compress writes what copy-feats would" {
  make_audio a.wav 0.5
  compute-fbank-feats --compress scp:- ark:direct <<<"u1 a.wav"
  compute-fbank-feats scp:- ark:- <<<"u1 a.wav" | copy-feats --compress ark:- ark:copied
  cmp direct copied
  (($(wc -c <direct) < 48 * 23 * 2))
}

@test "--vtln-map gives each speaker a warp" {
  make_audio a.wav 0.5
  echo "anna 0.9" >spk2warp
  echo "u1 anna" >utt2spk
  fbank a.wav --vtln-map=ark:spk2warp --utt2spk=ark:utt2spk | cmp - <(fbank a.wav --vtln-warp=0.9)
  run -1 --separate-stderr fbank a.wav --vtln-map=ark:spk2warp
  [[ $stderr == *u1*--utt2spk* ]]
}

@test "HTK output reads back" {
  make_audio a.wav 0.5
  compute-fbank-feats --dither=0 --output-format=htk scp:- ark:- <<<"u1 a.wav" |
    copy-feats --htk-in ark:- ark,t:- | cmp - <(fbank a.wav)
}

@test "extract-segments cuts at the right samples and names what it skips" {
  make_audio a.wav 1
  echo "r a.wav" >wav.scp
  printf '%s\r\n' "u1 r 0.2 0.3" "u2 r 0.5 -1" "u3 r 0.5 1.2" "back r 0.4 0.1" "far r 0.5 2" \
    "tiny r 0 0.05" "lost other 0 1" >segments
  run -0 --separate-stderr extract-segments scp:wav.scp segments ark:cut.ark
  for key in back far tiny lost; do [[ $stderr == *"skipping segment $key: "* ]]; done
  sox a.wav first.wav trim 0.2 0.1
  sox a.wav rest.wav trim 0.5
  { printf 'u1 ' && cat first.wav && printf 'u2 ' && cat rest.wav && printf 'u3 ' &&
    cat rest.wav; } | cmp - cut.ark
}

@test "extract-segments names the line that it cannot take" {
  make_audio a.wav 1
  echo "r a.wav" >wav.scp
  for line in "u2 r 0" "u2 r 0 0,5" "u2 r 0 1 A" "u2 r 0 1 1" "u1 r 0 1"; do
    printf '%s\n' "u1 r 0 1" "$line" >segments
    run -1 --separate-stderr extract-segments scp:wav.scp segments ark:cut.ark
    assert_one_error segments:2
    [[ ! -e cut.ark ]]
  done
}

@test "statistics by speaker take features in any order, and normalise them" {
  printf '%s\n' "a1 [ 1 ]" "b1 [ 10" "14 ]" "a2 [ 3 ]" >feats
  printf '%s\n' "a a1 a2 a3" "b b1" >spk2utt
  printf '%s\n' "a1 a" "a2 a" "b1 b" >utt2spk
  run -0 --separate-stderr compute-cmvn-stats --spk2utt=ark:spk2utt ark:feats ark,t:stats
  [[ $stderr == *"skipping utterance a3"* ]]
  [[ $(flat <stats) == "a [ 4 2 10 0 ] b [ 24 2 296 0 ]" ]]
  [[ $(apply-cmvn --norm-vars --utt2spk=ark:utt2spk ark:stats ark:feats ark,t:- | flat) == \
    "a1 [ -1 ] b1 [ -1 1 ] a2 [ 1 ]" ]]
  run -1 --separate-stderr apply-cmvn ark:stats ark:feats ark:out
  [[ $stderr == *a1*--utt2spk* && ! -e out ]]
}

@test "global statistics leave out empty and non-finite utterances" {
  printf '%s\n' "u1 [ 1 ]" "empty [ ]" "bad [ nan ]" "u2 [ 5 ]" >feats
  run -0 --separate-stderr compute-cmvn-stats ark:feats global
  [[ $stderr == *"utterance empty: "*"utterance bad: "* ]]
  [[ $(apply-cmvn global ark:feats ark,t:- | flat) == "u1 [ -2 ] u2 [ 2 ]" ]]
}

@test "statistics of another dimension are an error that names the utterance" {
  compute-cmvn-stats ark:- global <<<"u1 [ 1 2 ]"
  run -1 --separate-stderr apply-cmvn global ark:- ark:- <<<"u7 [ 1 2 3 ]"
  assert_one_error u7 "3 columns"
}

@test "deltas, splicing and subsampling chain through pipes" {
  printf '%s\n' "u1 [ 0 9" "2 9" "6 9 ]" >feats
  [[ $(add-deltas --truncate=1 --delta-order=1 --delta-window=1 ark:feats ark:- |
    splice-feats --left-context=1 --right-context=0 ark:- ark:- |
    subsample-feats --n=2 ark:- ark,t:- | flat) == "u1 [ 0 1 0 1 2 3 6 2 ]" ]]
}

@test "feat-to-len and feat-to-dim report each utterance, or one number" {
  printf '%s\n' "u0 [ ]" "u1 [ 1 2 3" "4 5 6 ]" "u2 [ 7 8 9 ]" >feats
  [[ $(feat-to-len ark:feats ark,t:- | flat) == "u0 0 u1 2 u2 1" ]]
  [[ $(feat-to-len ark:feats) == 3 ]]
  [[ $(feat-to-dim ark:feats ark,t:- | flat) == "u0 0 u1 3 u2 3" ]]
  [[ $(feat-to-dim ark:feats -) == 3 ]]
  run -1 feat-to-dim ark:/dev/null -
}

@test "copy-feats copies a plain file, but not into a table" {
  echo "[ 1 2 ]" >matrix
  [[ $(copy-feats matrix - | copy-feats --binary=false - - | flat) == " [ 1 2 ]" ]]
  run -2 --separate-stderr copy-feats matrix ark:-
  assert_one_error "'matrix' is a plain file"
}

@test "reference: each form of the clean audio gives its features" {
  require_reference_data
  cd "$REFERENCE/cases/wav"
  clean=$(fbank clean.wav)
  for file in {extensible16,pcm24,float32,odd_chunk,junk_before_fmt,sphere_named}.wav stream_*.wav \
    list_*.wav clean.flac "flac -cds clean.flac |"; do
    run -0 --separate-stderr fbank "$file"
    [[ $output == "$clean" && $stderr != *warning* ]]
  done
  [[ $(fbank stereo.wav --channel=1) == "$clean" ]]
  for name in mulaw unsigned8; do fbank $name.wav | cmp - <(fbank $name.expected.wav); done
}

@test "reference: short, cut and silent audio" {
  require_reference_data
  wav=$REFERENCE/cases/wav
  for name in samples399 samples400 no_samples truncated silence samples7919; do
    echo "$name $wav/$name.wav"
  done >wav.scp
  run -0 --separate-stderr compute-fbank-feats --dither=0 scp:wav.scp ark:feats
  [[ $stderr == *samples399*no_samples*"truncated: "*4500* ]]
  [[ $(feat-to-len ark:feats ark,t:- | flat) == \
    "samples400 1 truncated 26 silence 11 samples7919 47" ]]
  assert_near <(fbank "$wav/truncated.wav" | tr -d ']' | tail -n +2) \
    <(sed -n 2,27p "$REFERENCE/cases/archives/fbank23.txt")
  [[ $(fbank "$wav/rate8k.wav" --sample-frequency=8000 | feat-to-len ark:-) == 48 ]]
}

@test "reference: features match Kaldi's stored values" {
  require_reference_data
  golden=$REFERENCE/cases/archives
  echo "$(awk '{ print $1; exit }' "$golden/fbank23.txt") $REFERENCE/cases/wav/clean.wav" >wav.scp
  compute=(compute-fbank-feats --dither=0 scp:wav.scp "ark,t:-")
  assert_near <("${compute[@]}") "$golden/fbank23.txt"
  assert_near <("${compute[@]}" --num-mel-bins=40) "$golden/fbank40.txt"
  assert_near <("${compute[@]}" --snip-edges=false --use-energy --window-type=hamming) \
    "$golden/fbank23_options.txt"
  feats=ark:$golden/fbank40.ark
  compute-cmvn-stats "$feats" ark:stats
  assert_near <(compute-cmvn-stats "$feats" ark,t:-) "$golden/fbank40_stats.txt"
  assert_near <(add-deltas "$feats" ark,t:-) "$golden/fbank40_deltas.txt"
  assert_near <(apply-cmvn ark:stats "$feats" ark,t:-) "$golden/fbank40_cmn.txt"
  assert_near <(apply-cmvn --norm-vars ark:stats "$feats" ark,t:-) "$golden/fbank40_cmvn.txt"
  compute-cmvn-stats --spk2utt="ark:$golden/source/spk2utt" "ark:$golden/fm.ark" ark:- |
    cmp - "$golden/cmvn_speaker.ark"
}

@test "reference: Eesen's feature pipeline is reproduced" {
  require_reference_data
  out=$PWD
  cd "$REFERENCE/eesen/golden"
  compute-fbank-feats --num-mel-bins=8 --dither=0 scp:data/wav.scp "ark:$out/feats"
  compute-cmvn-stats --spk2utt=ark:data/spk2utt "ark:$out/feats" "ark:$out/stats"
  apply-cmvn --norm-vars=true --utt2spk=ark:data/utt2spk "ark:$out/stats" "ark:$out/feats" ark:- |
    add-deltas ark:- "ark,t:$out/input"
  assert_near "$out/input" <(copy-feats ark:feats/input.ark ark,t:-)
}

@test "reference: segments" {
  require_reference_data
  cd "$REFERENCE/cases"
  run -0 --separate-stderr compute-fbank-feats --write-num-frames=ark,t:- \
    "ark:extract-segments scp:datadir/segments/wav.scp datadir/segments/segments ark:- |" ark:/dev/null
  [[ $(flat <<<"$output") == "a-1 23 a-2 28" && $stderr == *b-1* ]]
}
