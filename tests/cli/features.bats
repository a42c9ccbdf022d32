#!/usr/bin/env bats
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/features
load ../support/mocks

@test "feature tools start without the libraries that are slow to load" {
  for tool in compute-{fbank,mfcc,plp,kaldi-pitch}-feats compute-cmvn-stats apply-cmvn add-deltas \
    splice-feats subsample-feats copy-feats feat-to-len feat-to-dim paste-feats \
    process-kaldi-pitch-feats; do
    run -0 ldd "$(command -v "$tool")"
    [[ $output != *libsndfile* && $output != *libsoxr* && $output != *libhwy* ]]
  done
}

@test "plain WAV needs neither libsndfile nor soxr, and what does need one names it" {
  make_audio a.wav 0.5
  sox a.wav a.flac
  mkdir broken
  echo 'no library' | tee broken/libsndfile.so.1 >broken/libsoxr.so.0
  export LD_LIBRARY_PATH=$PWD/broken
  run -0 compute-fbank-feats scp:- ark:/dev/null <<<'a a.wav'
  run -1 --separate-stderr compute-fbank-feats scp:- ark:/dev/null <<<'a a.flac'
  assert_one_error 'decoding audio needs libsndfile.so.1' LD_LIBRARY_PATH
  run -1 --separate-stderr compute-fbank-feats --speed=0.9 scp:- ark:/dev/null <<<'a a.wav'
  assert_one_error 'resampling needs libsoxr.so.0'
  run -1 hearken doctor
  [[ $output == *'libsndfile.so.1 '*'missing; needed by decoding audio'* ]]
}

@test "lossless encodings give the same features, from a file or a pipe" {
  make_audio a.wav 0.5
  fbank a.wav >expected
  for form in a.flac a.sph a.aiff a.au "-b 24 a24.wav" "-e float float.wav" "-B rifx.wav"; do
    # shellcheck disable=SC2086 # The form is several words.
    sox a.wav $form
    fbank "${form##* }" | assert_same - expected
    fbank "cat ${form##* } |" | assert_same - expected
  done
}

@test "audio streamed with no length in its header is read whole, with no warning" {
  make_audio a.wav 0.5
  sox a.wav a.raw
  for type in wav "wav -b 24" flac; do
    run -0 --separate-stderr fbank "cat a.raw | sox -V0 -t s16 -r 16000 -c 1 - -t $type - | cat |"
    [[ -n $output && $output == "$(fbank a.wav)" && $stderr != *warning* ]]
  done
}

@test "Ogg Vorbis gives the features of its decoded samples" {
  make_audio a.ogg 3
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
  run -1 --separate-stderr compute-fbank-feats "ark:cat wav.ark |" ark:cut.ark
  assert_one_error u2 "cut short"
  run -1 --separate-stderr fbank "wav.ark:$(($(wc -c <a.wav) + 6))"
  assert_one_error wav.ark "cut short"
}

@test "audio with no end of its own cannot swallow the rest of an archive" {
  make_audio a.wav 0.5
  sox a.wav a.flac
  { head -c 40 a.wav && printf '\377\377\377\377' && tail -c +45 a.wav; } >streamed.wav
  [[ $({ printf 'u1 ' && cat streamed.wav; } | wav-to-duration ark:- ark,t:- | flat) == "u1 0.5" ]]
  for first in streamed.wav a.flac; do
    { printf 'u1 ' && cat $first && printf 'u2 ' && cat a.wav; } >wav.ark
    run -1 --separate-stderr compute-fbank-feats ark:wav.ark ark:feats
    assert_one_error wav.ark u1 "scp file"
  done
}

# Makes a.wav, and "a b.wv1", which claims to be compressed with shorten.
make_shortened() {
  make_audio a.wav 0.5
  printf '%-1024s%s' "$(printf '%s\n' NIST_1A '   1024' 'sample_count -i 8000' \
    'sample_coding -s26 pcm,embedded-shorten-v2.00' end_head)" ajkg >"a b.wv1"
  mkdir "temp dir"
  export TMPDIR="$PWD/temp dir"
}

@test "SPHERE compressed with shorten goes through the user's sph2pipe" {
  make_shortened
  # shellcheck disable=SC2016 # The mock expands these.
  mock sph2pipe '[[ $# == 4 && "$1 $2 $3" == "-f wav -p" ]] && cmp "$4" "a b.wv1" && cat a.wav'
  fbank "a b.wv1" | assert_same - <(fbank a.wav)
  mv bin/sph2pipe "my sph2pipe"
  HEARKEN_SPH2PIPE="$PWD/my sph2pipe" fbank "cat *.wv1 |" | assert_same - <(fbank a.wav)
  [[ -z $(ls "temp dir") ]]
}

@test "a missing or failing sph2pipe is an error that says what to do" {
  make_shortened
  run -1 --separate-stderr env PATH=/nowhere HEARKEN_SPH2PIPE= "$(command -v wav-to-duration)" \
    scp:- ark:- <<<"u1 a b.wv1"
  assert_one_error u1 "a b.wv1" shorten "none on the PATH" "Linguistic Data" HEARKEN_SPH2PIPE
  HEARKEN_SPH2PIPE=/nowhere/sph2pipe run -1 --separate-stderr fbank "a b.wv1"
  assert_one_error /nowhere/sph2pipe "not a program"
  mock sph2pipe 'cat a.wav; exit 3'
  run -1 --separate-stderr fbank "a b.wv1"
  assert_one_error u1 sph2pipe "status 3"
  mock sph2pipe 'echo hello'
  run -1 --separate-stderr fbank "a b.wv1"
  assert_one_error "no WAV"
  [[ $(ls "temp dir") != *hearken* ]]
}

@test "wav-to-duration gives the true length of any audio" {
  make_audio a.wav 0.5
  sox a.wav empty.wav trim 0 0
  sox a.wav -b 24 -c 2 -r 44100 wide.wav
  sox a.wav -e ima-adpcm adpcm.wav
  sox a.wav a.flac
  head -c 8044 a.wav >cut.wav
  printf '%s\n' "a a.wav" "b wide.wav" "c a.flac" "d cat a.wav |" "e cut.wav" "f empty.wav" \
    "g adpcm.wav" >wav.scp
  for entire in false true; do
    run -0 --separate-stderr wav-to-duration --read-entire-file=$entire scp:wav.scp ark,t:-
    [[ $(flat <<<"$output") == "a 0.5 b 0.5 c 0.5 d 0.5 e 0.25 g 0.505" ]]
    [[ $stderr == *"e: "*"cut short"*"skipping recording f"* ]]
  done
  run -1 --separate-stderr wav-to-duration scp:- ark,t:- <<<"u1 cat a.wav; exit 3 |"
  assert_one_error u1 "status 3"
}

@test "lists, segments and options mean the same however they were saved" {
  make_audio "take (1).wav" 1
  mkdir clean saved
  printf '%s\n' "r2 take (1).wav" "r1 cat 'take (1).wav' |" >clean/wav.scp
  printf '%s\n' "é r2 0 0.5" "B r1 0.25 1" >clean/segments
  printf '%s\n' "é 0.9" "B 1.1" >clean/utt2warp
  printf '%s\n' "# Größe" "--use-energy=FALSE" "--num_ceps=20 # Not 13." >clean/mfcc.conf
  compute() {
    compute-mfcc-feats --config="$1/mfcc.conf" --vtln-map="ark:$1/utt2warp" \
      "ark:extract-segments scp:$1/wav.scp $1/segments ark:- |" ark:-
  }
  compute clean >expected
  [[ $(feat-to-len ark:expected ark,t:- | flat) == "é 48 B 73" ]]
  [[ $(feat-to-dim ark:expected -) == 20 ]]
  for filter in "sed 's/$/\r/'" "tr '\n' '\r'" "sed '1s/^/\xEF\xBB\xBF/'" "sed 's/ /\t/;G'" \
    "head -c -1" "sed 's/$/\r/' | iconv -f UTF-8 -t UTF-16" \
    "sed '1s/^/\xEF\xBB\xBF/' | iconv -f UTF-8 -t UTF-16BE"; do
    for file in clean/*; do eval "($filter)" <"$file" >"saved/${file#*/}"; done
    compute saved | assert_same - expected
  done
  iconv -f UTF-8 -t LATIN1 clean/segments >latin1
  run -1 --separate-stderr extract-segments scp:clean/wav.scp latin1 ark:cut.ark
  assert_one_error latin1:1 iconv
}

@test "no feature tool takes a cut archive, a failing pipe or a duplicate key" {
  printf '%s\n' "u1 [ 0.5 100 ]" "u2 [ 0.5 200 ]" | copy-feats ark:- ark:whole
  head -c -3 whole >short
  cat whole whole >twice
  compute-cmvn-stats ark:whole global
  for tool in copy-feats add-deltas splice-feats subsample-feats compute-cmvn-stats feat-to-len \
    feat-to-dim "apply-cmvn global" process-kaldi-pitch-feats "paste-feats ark:whole"; do
    for input in short twice "cat whole; exit 3 |"; do
      # shellcheck disable=SC2086 # Some tools come with an argument.
      run -1 --separate-stderr $tool "ark:$input" ark:out
      assert_one_error "${input% |}"
      [[ ! -e out ]]
    done
  done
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
  cat first second | assert_same - both
  assert_different <(tail -n +2 first) <(tail -n +2 second)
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
  fbank stereo.wav --channel=1 | assert_same - <(fbank a.wav)
  run -0 --separate-stderr fbank stereo.wav
  [[ -n $output && $output == "$(fbank reversed.wav)" && $stderr == *"warning: u1: "*"2 channels"* ]]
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
  fbank a.wav --vtln-map=ark:spk2warp --utt2spk=ark:utt2spk | assert_same - <(fbank a.wav --vtln-warp=0.9)
  run -1 --separate-stderr fbank a.wav --vtln-map=ark:spk2warp
  [[ $stderr == *u1*--utt2spk* ]]
}

@test "HTK output reads back" {
  make_audio a.wav 0.5
  compute-fbank-feats --dither=0 --output-format=htk scp:- ark:- <<<"u1 a.wav" |
    copy-feats --htk-in ark:- ark,t:- | assert_same - <(fbank a.wav)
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
    cat rest.wav; } | assert_same - cut.ark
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

@test "pitch has as many frames as filterbanks, so the two paste" {
  for samples in 400 7917 7919 7920 7999 8080; do
    sox -R -r 16000 -n -b 16 $samples.wav synth ${samples}s sawtooth 125 vol 0.5
    echo "u$samples $samples.wav"
  done >wav.scp
  for snip in true false; do
    run -0 --separate-stderr paste-feats \
      "ark:compute-fbank-feats --snip-edges=$snip scp:wav.scp ark:- |" \
      "ark:compute-kaldi-pitch-feats --snip-edges=$snip scp:wav.scp ark:- |
        process-kaldi-pitch-feats ark:- ark:- |" ark:pasted
    [[ $stderr != *warning* && $(feat-to-dim ark:pasted -) == 26 ]]
  done
  compute-kaldi-pitch-feats scp:- ark,t:- <<<"u1 8080.wav" | sed -n 20p >frame
  assert_near frame <(echo 1 125) 0.02
}

@test "the noise of pitch features depends on the key and --srand alone" {
  process() {
    printf '%s [ 1 100 ]\n' "${@:2}" | process-kaldi-pitch-feats "$1" ark:- ark,t:- | tail -1
  }
  assert_same <(process --srand=0 u1 u2) <(process --srand=0 u2)
  assert_different <(process --srand=0 u1) <(process --srand=0 u2)
  assert_different <(process --srand=1 u2) <(process --srand=0 u2)
}

@test "paste-feats matches keys in any order, and names what it skips" {
  printf '%s\n' "u1 [ 1; 2 ]" "lost [ 3 ]" "long [ 4; 5; 6 ]" "hollow [ 1 ]" "u2 [ 7 ]" >left
  printf '%s\n' "u2 [ 8 9; 0 0 ]" "long [ 1 1 ]" "hollow [ ]" "u1 [ 3 4; 5 6 ]" >right
  run -0 --separate-stderr paste-feats --length-tolerance=1 ark:left ark:right ark:left ark,t:-
  [[ $(flat <<<"$output") == "u1 [ 1 3 4 1 2 5 6 2 ] u2 [ 7 8 9 7 ]" ]]
  [[ $stderr == *"lost: it is not in right"*"long: "*"1 to 3 frames"*"hollow: "*"skipped 3" ]]
}

@test "paste-feats joins plain files, but not with a table" {
  echo "[ 1 2 ]" >one
  echo "[ 3; 4 ]" >two
  [[ $(paste-feats --binary=false --length-tolerance=1 one two - | flat) == " [ 1 2 3 ]" ]]
  run -1 --separate-stderr paste-feats one two out
  assert_one_error --length-tolerance
  run -2 --separate-stderr paste-feats one ark:two ark:out
  assert_one_error "'one' is a plain file"
}

@test "extract-segments refuses a segment that is listed twice" {
  sox -R -n -r 16000 -b 16 tone.wav synth 1 sine 300
  echo 'tone tone.wav' >tone.scp
  printf '%s\n' 'a tone 0 0.3' 'b tone 0.3 0.6' 'a tone 0.6 1' >repeated
  run -1 --separate-stderr extract-segments scp:tone.scp repeated ark:cut.ark
  assert_one_error 'repeated:3: segment a: duplicate key'
  [[ ! -e cut.ark ]]
}
