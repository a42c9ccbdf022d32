#!/usr/bin/env bats
# The audio, archives and feature files of the reference data, each with its expected result.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/features

# Enters a folder of the reference data. Outputs go to $out.
enter() {
  require_reference_data
  out=$BATS_TEST_TMPDIR
  cd "$REFERENCE/$1" || return
}

# rows FIRST LAST: those rows, from 0, of the text matrix on standard input.
rows() {
  tr -d ']' | sed -n "$(($1 + 2)),$(($2 + 2))p"
}

# lengths RSPECIFIER: the frames of each recording's filterbanks, on one line.
lengths() {
  compute-fbank-feats --write-num-frames=ark,t:- "$1" ark:/dev/null | flat
}

@test "each form of the clean audio gives its features" {
  enter cases/wav
  extract-segments scp:<(echo r clean.wav) <(echo u r 0 -1) ark:- | tail -c +47 | od -An -v -td2 |
    awk '{ for (i = 1; i <= NF; i++) { sum += $i; if (++count <= 3) printf "%d ", $i } }
      END { print count, sum }' | cmp - <(echo -8 -4 -8 8000 4524)
  clean=$(fbank clean.wav)
  for file in {extensible16,pcm24,float32,odd_chunk,junk_before_fmt,sphere_named}.wav clean.flac \
    stream_{size0,ffffffff,sox}.wav list_{before,after}_data.wav "flac -cds clean.flac |"; do
    run -0 --separate-stderr fbank "$file"
    [[ $output == "$clean" && $stderr != *warning* ]]
    [[ $(wav-to-duration scp:- ark,t:- <<<"u1 $file" | flat) == "u1 0.5" ]]
  done
  for name in mulaw unsigned8; do fbank $name.wav | assert_same - <(fbank $name.expected.wav); done
}

@test "stereo and 8 kHz audio" {
  enter cases/wav
  fbank stereo.wav --channel=1 | assert_same - <(fbank clean.wav)
  run -0 --separate-stderr fbank stereo.wav
  [[ $output == "$(fbank stereo.wav --channel=0)" && ${#lines[@]} == 49 && $stderr == *warning* ]]
  run -1 --separate-stderr fbank stereo.wav --channel=2
  assert_one_error "2 channels"
  run -1 --separate-stderr fbank rate8k.wav
  assert_one_error u1 16000 --sample-frequency=8000
  [[ $(fbank rate8k.wav --sample-frequency=8000 | feat-to-len ark:-) == 48 ]]
}

@test "short, empty and cut audio is named, and the rest goes on" {
  enter cases/wav
  for name in samples399 samples400 no_samples truncated samples7919; do
    echo "$name $name.wav"
  done >"$out/wav.scp"
  for kind in fbank mfcc plp kaldi-pitch; do
    run -0 --separate-stderr "compute-$kind-feats" "scp:$out/wav.scp" "ark:$out/$kind"
    [[ $stderr == *samples399*no_samples*"truncated: "*4500* ]]
    [[ $(feat-to-len "ark:$out/$kind" ark,t:- | flat) == \
      "samples400 1 truncated 26 samples7919 47" ]]
  done
  [[ $(paste-feats "ark:$out/fbank" "ark:$out/kaldi-pitch" ark:- | feat-to-len ark:-) == 74 ]]
  assert_near <(fbank samples400.wav | rows 0 0) <(rows 0 0 <../archives/fbank23.txt)
  assert_near <(fbank truncated.wav | rows 0 25) <(rows 0 25 <../archives/fbank23.txt)
}

@test "digital silence gives the floor, and stays finite in every kind of feature" {
  enter cases/wav
  assert_near <(fbank silence.wav | rows 0 99) <(yes -- -15.94238 | head -253 | xargs -n 23) 1e-6
  for tool in compute-{fbank,mfcc,plp}-feats\ --dither=0 compute-kaldi-pitch-feats; do
    $tool scp:- "ark:$out/feats" <<<"u1 silence.wav"
    compute-cmvn-stats "ark:$out/feats" "ark:$out/stats"
    run -0 --separate-stderr apply-cmvn --norm-vars "ark:$out/stats" "ark:$out/feats" ark,t:-
    [[ ${#lines[@]} == 12 && $output != *n* ]]
  done
}

@test "Kaldi's stored features are reproduced" {
  enter cases/archives
  gives() { assert_near <("${@:2}" ark,t:-) "$1.txt"; }
  wav=scp:source/wav.scp
  gives fbank23 compute-fbank-feats --dither=0 $wav
  gives fbank40 compute-fbank-feats --dither=0 --num-mel-bins=40 $wav
  gives fbank23_options compute-fbank-feats --dither=0 --snip-edges=false --use-energy \
    --window-type=hamming $wav
  gives mfcc compute-mfcc-feats --dither=0 $wav
  gives plp compute-plp-feats --dither=0 $wav
  gives pitch_raw compute-kaldi-pitch-feats $wav
  gives pitch process-kaldi-pitch-feats --delta-pitch-noise-stddev=0 \
    "ark:compute-kaldi-pitch-feats $wav ark:- |"
  gives fbank40 copy-feats ark:fbank40.ark
  gives fbank40_deltas add-deltas ark:fbank40.ark
  gives fbank40_stats compute-cmvn-stats ark:fbank40.ark
  gives fbank40_cmn apply-cmvn ark:fbank40_stats.ark ark:fbank40.ark
  gives fbank40_cmvn apply-cmvn --norm-vars ark:fbank40_stats.ark ark:fbank40.ark
}

@test "Kaldi's stored statistics are reproduced" {
  enter cases/archives
  compute-cmvn-stats --spk2utt=ark:source/spk2utt ark:fm.ark ark:- | cmp - cmvn_speaker.ark
  compute-cmvn-stats --spk2utt=ark:source/spk2utt ark:fm.ark ark,t:- | cmp - cmvn_speaker.txt
  compute-cmvn-stats ark:fm.ark - | copy-matrix - - | cmp - cmvn_global.mat
}

@test "empty, non-finite and nearly constant features" {
  enter cases/archives
  [[ $(feat-to-len ark:empty_matrix.ark ark,t:- | flat) == "u1 12 u1b 0 u2 3" ]]
  run -0 --separate-stderr compute-cmvn-stats ark:empty_matrix.ark ark,t:-
  [[ -n $output && $output == "$(compute-cmvn-stats ark:fm.ark ark,t:-)" && $stderr == *"warning: "*u1b* ]]
  run -1 --separate-stderr compute-cmvn-stats ark:nonfinite.txt ark:-
  [[ $stderr == *"u1: "*NaN* ]]
  compute-cmvn-stats ark:small_variance.txt "ark:$out/stats"
  run -1 --separate-stderr apply-cmvn "ark:$out/stats" ark:nonfinite.txt ark:-
  [[ $stderr == *"u1: "*NaN* ]]
  assert_near <(apply-cmvn --norm-vars "ark:$out/stats" ark:small_variance.txt ark,t:- | flat) \
    <(echo "u1 [ -1.2247 0 0 0 1.2247 0 ]")
}

@test "Kaldi's stored archives are read and written byte for byte" {
  enter cases/archives
  for case in matrix:fm vector:fv int-vector:int; do
    "copy-${case%:*}" "ark:${case#*:}.txt" ark:- | cmp - "${case#*:}.ark"
    "copy-${case%:*}" "ark:${case#*:}.ark" ark,t:- | cmp - "${case#*:}.txt"
  done
  for case in matrix:matrices:fm vector:vectors:fv int-vector:ints:int; do
    IFS=: read -r type source name <<<"$case"
    "copy-$type" "ark:source/$source.txt" ark:- | cmp - "$name.ark"
  done
  copy-feats scp:fm.scp ark:- | cmp - fm.ark
  copy-feats ark:dm.ark ark:- | assert_same - <(copy-feats ark:source/doubles.txt ark:-)
  for name in cm cm2 cm3 cm_auto; do copy-matrix "ark:$name.ark" ark,t:- | cmp - "$name.txt"; done
  copy-matrix scp:cm.scp ark,t:- | cmp - cm.txt
  copy-matrix ark:mixed.ark ark,t:- | cmp - fm.txt
  copy-matrix scp:ranges.scp ark,t:- | cmp - ranges.txt
  copy-matrix scp:range_overhang.scp ark,t:- | sed 1d | assert_same - <(sed -n 10,13p fm.txt)
  copy-matrix ark:empty_matrix.ark ark:- | cmp - empty_matrix.ark
  copy-matrix cmvn_global.mat - | cmp - cmvn_global.mat
  [[ $(copy-matrix ark:nonfinite.txt ark:- | copy-matrix ark:- ark,t:-) == *"1 nan"*"2 inf"* ]]
}

@test "the damaged archives are each one clear error" {
  enter cases/archives
  fails() {
    run -1 --separate-stderr copy-matrix "$1" ark:/dev/null
    assert_one_error "${1#*:}" "${@:2}"
  }
  fails scp:range_outside.scp r1 "12 rows"
  fails scp:stale_offset.scp u2 fm.ark:221
  fails ark:truncated.ark u2 "cut short"
  fails ark:truncated_key.ark "cut short"
  fails ark:ragged.txt u1 "row 2"
}

@test "an index is written as Kaldi's is, and may point beyond 2 GiB" {
  require_reference_data
  stored=$REFERENCE/cases/archives
  copy-feats "ark:$stored/fm.txt" ark,scp:fm.ark,fm.scp
  cmp fm.scp "$stored/fm.scp"
  truncate -s 2G big.ark
  cat fm.ark >>big.ark
  copy-feats "scp:$stored/offset_2gib.scp" ark,t:- | assert_same - <(sed -n '/^u2/,$p' "$stored/fm.txt")
}

@test "every list of audio that can be read gives all of its utterances" {
  enter cases
  for name in clean crlf bom tabs no_final_newline blank_line; do
    [[ $(lengths "scp:datadir/$name/wav.scp") == "a-1 48 a-2 48 b-1 48" ]]
  done
  [[ $(lengths scp:datadir/locale_order/wav.scp) == "a-1 48 B-1 48 c-1 48" ]]
  [[ $(lengths scp:datadir/path_with_space/wav.scp) == "a-1 1 a-2 1 b-1 48" ]]
  run -0 --separate-stderr lengths \
    "ark:extract-segments scp:datadir/segments/wav.scp datadir/segments/segments ark:- |"
  [[ $output == "a-1 23 a-2 28" && $stderr == *"skipping segment b-1"* ]]
}

@test "speakers get their frames however their files are saved or sorted" {
  enter cases
  for name in clean crlf bom tabs no_final_newline blank_line locale_order speaker_order; do
    data=datadir/$name
    compute-fbank-feats "scp:$data/wav.scp" "ark:$out/feats"
    compute-cmvn-stats "--spk2utt=ark:$data/spk2utt" "ark:$out/feats" "ark,t:$out/stats"
    [[ $(apply-cmvn "--utt2spk=ark:$data/utt2spk" "ark:$out/stats" "ark:$out/feats" ark:- |
      feat-to-len ark:-) == 144 ]]
  done
  [[ $(awk 'NR % 3 == 1 { print $1 } NR % 3 == 2 { print $NF }' "$out/stats" | flat) == \
    "1 96 13 48" ]]
}

@test "a duplicate key, missing audio and a failing command are errors that name the utterance" {
  enter cases
  for tool in compute-fbank-feats wav-to-duration; do
    for name in duplicate_key missing_audio failing_pipe; do
      run -1 --separate-stderr $tool "scp:datadir/$name/wav.scp" "ark:$out/result"
      assert_one_error wav.scp a-2
      [[ ! -e $out/result ]]
    done
  done
  run -0 --separate-stderr lengths scp,p:datadir/missing_audio/wav.scp
  [[ $output == "a-1 48 b-1 48" && $stderr == *"warning: "*a-2* ]]
}

@test "Eesen's feature files are reproduced" {
  enter eesen/golden
  gives() { assert_near <("${@:2}" ark,t:-) <(copy-matrix "ark:feats/$1.ark" ark,t:-); }
  gives fbank40 compute-fbank-feats --num-mel-bins=40 --dither=0 scp:data/wav.scp
  copy-feats --compress=true ark:feats/fbank40.ark ark:- | cmp - feats/fbank40.compressed.ark
  gives fbank8 compute-fbank-feats --num-mel-bins=8 --dither=0 scp:data/wav.scp
  feats="ark:compute-fbank-feats --num-mel-bins=8 --dither=0 scp:data/wav.scp ark:- |"
  gives cmvn8 compute-cmvn-stats --spk2utt=ark:data/spk2utt "$feats"
  compute-cmvn-stats --spk2utt=ark:data/spk2utt "$feats" "ark:$out/stats"
  for stats in feats/cmvn8.ark "$out/stats"; do
    apply-cmvn --norm-vars=true --utt2spk=ark:data/utt2spk "ark:$stats" "$feats" "ark:$out/normal"
    gives input add-deltas "ark:$out/normal"
  done
}
