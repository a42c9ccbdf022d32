#!/usr/bin/env bats
# The audio reader, against the ffmpeg program.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common

# Each is a file's name, and then ffmpeg's options for it.
FORMATS=(
  'cbr.mp3 -b:a 64k' 'vbr.mp3 -q:a 4' 'low.mp3 -ar 8000' 'layer2.mp2' 'vorbis.ogg' 'opus.opus'
  'adts.aac' 'aac.m4a' 'alac.m4a -c:a alac' 'wma.wma' 'ac3.ac3 -ar 48000' 'flac.flac' 'pcm.aiff' 'pcm.w64'
  'pcm.caf' 'pcm.au' 'rf64.wav -rf64 always' 'float.wav -c:a pcm_f64le' 'alaw.wav -c:a pcm_alaw'
  'mulaw.wav -c:a pcm_mulaw' 'wide.wav -c:a pcm_s32le' 'mp3.wav -c:a mp3' 'video.mp4' 'video.mov'
  'video.webm -cpu-used 8' 'video.mkv' 'video.avi' 'video.flv -ar 22050' 'video.ts'
)

encode() { ffmpeg -nostdin -v error -y "$@"; }

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  local entry words video
  # The silence makes the first frames of a VBR file unlike the rest.
  sox -R -n -r 16000 -b 16 source.wav synth 6 sine 200:3000 synth 6 pinknoise mix gain -9 pad 0 6
  for entry in "${FORMATS[@]}"; do
    read -ra words <<<"$entry"
    video=()
    if [[ $entry == video* ]]; then video=(-f lavfi -i color=s=32x32:r=2:d=14); fi
    encode "${video[@]}" -i source.wav "${words[@]:1}" "${words[0]}"
  done
  # ffmpeg has no encoder for AMR, and drops its pauses.
  sox -R -n -r 8000 -t amr-nb speech.amr synth 7 pinknoise tremolo 5 100
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  ln -s "$BATS_FILE_TMPDIR"/* .
}

# samples LOCATION [START END [OPTION...]]: the first channel, as 16-bit samples.
samples() {
  extract-segments "${@:4}" scp:<(echo "r $1") <(echo "u r ${2:-0} ${3:--1} 0") ark:- | tail -c +47
}

reference() { encode -i "$1" -vn -f s16le -; }

duration() { wav-to-duration "${@:2}" scp:- ark,t:- <<<"u $1" | awk '{ print $2 }'; }

# same_samples FILE FILE [TOLERANCE]
same_samples() {
  python3 -c '
import array, sys
ours, theirs = (array.array("h", open(name, "rb").read()) for name in sys.argv[1:3])
assert len(ours) == len(theirs) > 0, (len(ours), len(theirs))
worst = max(abs(a - b) for a, b in zip(ours, theirs))
assert worst <= int(sys.argv[3]), worst' "$1" "$2" "${3:-1}"
}

near() {
  awk -v a="$1" -v b="$2" -v tolerance="$3" 'BEGIN {
    if (a == "" || b == "" || (a - b) ^ 2 > tolerance ^ 2) { print a, b; exit 1 }
  }'
}

@test "each format has the length and samples that ffmpeg gives, from a file and from a pipe" {
  local name
  for name in "${FORMATS[@]%% *}" speech.amr; do
    echo "$name"
    samples "$name" >ours 2>log
    same_samples ours <(reference "$name")
    run -1 grep warning log
    samples "cat $name |" 2>log | assert_same - ours
  done
}

@test "a segment is sought, and has the samples that reading from the start gives" {
  local name rate
  printf '%s\n' 'c r 5 5.5' 'a r 0.25 0.75' 'b r 4.5 5' >segments
  for name in cbr.mp3 vbr.mp3 vorbis.ogg alac.m4a flac.flac pcm.aiff source.wav 'cat source.wav |' 'cat vbr.mp3 |'; do
    echo "$name"
    extract-segments scp:<(echo "r $name") segments scp:<(printf '%s\n' 'a a.wav' 'b b.wav' 'c c.wav')
    samples "$name" >whole
    same_samples <(tail -q -c +45 b.wav c.wav) <(tail -c +144001 whole | head -c 32000)
    same_samples <(tail -c +45 a.wav) <(tail -c +8001 whole | head -c 16000)
  done
  # These codecs add random noise, or their containers round times to milliseconds.
  for name in opus.opus aac.m4a adts.aac wma.wma video.{mp4,mkv,webm,avi,ts} speech.amr; do
    echo "$name"
    rate=$(ffprobe -v error -select_streams a -show_entries stream=sample_rate -of csv=p=0 "$name" | head -n 1)
    python3 -c '
import array, sys
part, whole = (array.array("h", open(name, "rb").read()) for name in sys.argv[1:3])
rate = int(sys.argv[3])
assert len(part) == rate // 10
error = min(sum((a - b) ** 2 for a, b in zip(part, whole[5 * rate + lag : 6 * rate]))
            for lag in range(-rate // 500, rate // 500 + 1))
assert error < 0.3 * sum(a * a for a in part)' <(samples "$name" 5 5.1) <(samples "$name") "${rate%,}"
  done
}

@test "an MP3 with no header of its length, and files that were joined, are read whole" {
  encode -i source.wav -q:a 4 -f mp3 - >piped.mp3
  same_samples <(samples piped.mp3) <(reference piped.mp3)
  near "$(duration piped.mp3)" 12 0.15
  local pair rate
  for pair in 'vbr.mp3 cbr.mp3' 'vbr.mp3 low.mp3' 'vorbis.ogg vorbis.ogg' 'opus.opus opus.opus' \
    'vorbis.ogg opus.opus' 'video.webm video.webm' 'flac.flac flac.flac' 'source.wav alaw.wav' 'adts.aac adts.aac'; do
    echo "$pair"
    cat "${pair% *}" "${pair#* }" >joined
    run -0 --separate-stderr duration joined
    near "$output" 24 0.3
    [[ $stderr != *warning* ]]
  done
  cat flac.flac flac.flac >joined
  samples joined 13 14 | assert_same - <(samples flac.flac 1 2)
  for pair in vbr.mp3 video.webm; do
    cat "$pair" "$pair" "$pair" >joined
    rate=$(($(samples joined 0 1 | wc -c) / 2))
    same_samples <(samples joined 27 28) <(samples joined | tail -c +$((54 * rate + 1)) | head -c $((2 * rate)))
  done
}

@test "tags between and around joined files are neither sound nor an end" {
  local name
  # The picture is noise, in which a decoder finds what look like frames.
  encode -f lavfi -i 'nullsrc=s=700x700,geq=random(1)*255:128:128' -frames:v 1 cover.png
  encode -i source.wav -i cover.png -map 0 -map 1 -c:v copy -f mp3 cover.mp3
  cat cover.mp3 cover.mp3 >joined.mp3
  { cat source.wav && printf 'TAG%125sID3\3\0\0\0\0\0\x20%32s' '' '' && cat source.wav; } >joined.wav
  { printf 'ID3\3\0\0\0\0\0\x20%32s' '' && cat flac.flac flac.flac && printf 'TAG%125s' ''; } >joined.flac
  for name in joined.{mp3,wav,flac}; do
    run -0 --separate-stderr duration "$name"
    [[ $output == 24 && $stderr != *warning* ]]
  done
}

@test "damage, a pause in AMR and a late start shift nothing that follows" {
  cp flac.flac damaged.flac && set_bytes damaged.flac 40000 '\1\2\3\4'
  run -0 --separate-stderr duration damaged.flac
  [[ $output == 12 && $stderr == *damaged* ]]
  same_samples <(samples damaged.flac | tail -c +160001) <(samples source.wav | tail -c +160001)
  sox source.wav -r 8000 -t amr-nb pauses.amr
  run -0 --separate-stderr duration pauses.amr
  [[ $output == 12 && $stderr != *warning* ]]
  encode -f lavfi -i color=s=32x32:r=2:d=16 -itsoffset 3 -i source.wav -c:a flac late.mkv
  [[ $(duration late.mkv) == 15 ]]
  samples late.mkv 3.5 4 | assert_same - <(samples source.wav 0.5 1)
  samples late.mkv | tail -c +96001 | assert_same - <(samples source.wav)
}

# set_bytes FILE OFFSET BYTES
set_bytes() { printf '%b' "$3" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none; }

@test "a header that gives too few samples is not believed, but chunks after them are not sound" {
  samples source.wav >clean
  cp source.wav died.wav
  set_bytes died.wav 4 '\x24\x2c\x01\x00' && set_bytes died.wav 40 '\x00\x2c\x01\x00'
  { cat source.wav && printf 'LIST\x90\0\0\0INFO%140s' ''; } >tagged.wav
  { cat died.wav && printf 'LIST\x90\0\0\0INFO%140s' ''; } >both.wav
  { cat source.wav && printf 'TAG%125s' ''; } >id3.wav
  cp flac.flac died.flac && set_bytes died.flac 22 '\0\0\x40\0'
  cp pcm.au died.au && set_bytes died.au 8 '\0\0\x40\0'
  local name
  for name in died.{wav,flac,au} tagged.wav both.wav id3.wav 'cat died.wav |' 'cat both.wav |'; do
    echo "$name"
    samples "$name" | assert_same - clean
    samples "$name" 9 10 | assert_same - <(samples source.wav 9 10)
    [[ $(duration "$name") == 12 ]]
  done
  for name in aiff w64 flac caf; do
    encode -i source.wav -f "$name" - | cat >piped
    samples piped | assert_same - clean
  done
}

@test "a WAV of over 4 GiB with no size is counted, sought and streamed in little memory" {
  local size
  for size in '\xff\xff\xff\xff' '\0\0\0\0'; do
    head -c 44 source.wav >long.wav
    set_bytes long.wav 4 "$size" && set_bytes long.wav 40 "$size"
    truncate -s $((44 + 140000 * 32000)) long.wav
    tail -c +45 source.wav >>long.wav
    [[ $(duration long.wav) == 140012 ]]
    samples long.wav 140001 140002 | assert_same - <(samples source.wav 1 2)
  done
  truncate -s $((44 + 10000 * 32000)) long.wav
  # ASan would hold on to freed memory.
  ASAN_OPTIONS=quarantine_size_mb=0 /usr/bin/time -o memory -f %M wav-to-duration scp:- ark,t:- <<<'u cat long.wav |' | grep -q '^u 10000'
  (($(<memory) < 100000))
}

@test "a file that is cut short gives what is there, and a warning" {
  encode -i source.wav -q:a 4 -f mp3 - >piped.mp3
  encode -i aac.m4a -c copy -movflags faststart fast.m4a
  encode -i source.wav -f webm - | cat >piped.webm
  encode -f lavfi -i anoisesrc=d=12:r=16000:seed=1 -sample_fmt s16p wavpack.wv
  local name
  for name in cbr.mp3 piped.{mp3,webm} opus.opus fast.m4a video.{mkv,avi,ts} flac.flac pcm.{w64,au,caf} wma.wma \
    ac3.ac3 wavpack.wv; do
    echo "$name"
    head -c $(($(stat -Lc %s "$name") / 2 + 1)) "$name" >half
    run -0 --separate-stderr duration half
    near "$output" 4.5 3
    [[ $stderr == *'cut short'* ]]
  done
}

@test "a hole in the middle of a file gives a warning" {
  encode -i source.wav -f webm - | cat >piped.webm
  local name
  for name in piped.webm video.{mkv,avi,ts} layer2.mp2 mp3.wav; do
    echo "$name"
    cp "$name" holed
    dd if=/dev/zero of=holed bs=1 seek=$(($(wc -c <holed) / 4)) count=6000 conv=notrunc status=none
    run -0 --separate-stderr duration holed
    [[ $stderr == *damaged* ]]
  done
}

@test "a whole file that was written to a pipe, and so has no sizes, gives no warning" {
  local format
  for format in webm matroska avi caf au; do
    echo "$format"
    encode -i source.wav -f "$format" - | cat >piped
    run -0 --separate-stderr duration piped
    near "$output" 12 0.15
    [[ $stderr != *warning* ]]
  done
}

@test "a WebM that is joined to one that is cut short is still read" {
  { head -c $(($(stat -Lc %s video.webm) / 3)) video.webm && cat video.webm; } >joined
  run -0 --separate-stderr duration joined
  near "$output" 16 3
  [[ $stderr == *'cut short'* ]]
}

@test "a playlist or a reference opens nothing" {
  printf '%s\n' 'ffconcat version 1.0' 'file source.wav' >concat.mp4
  printf '%s\n' '#EXTM3U' '#EXT-X-TARGETDURATION:12' '#EXTINF:12,' "$PWD/video.ts" '#EXT-X-ENDLIST' >hls.mp3
  encode -f lavfi -i color=s=32x32:r=2:d=1 silent.mp4
  local name
  for name in concat.mp4 hls.mp3; do
    run -1 --separate-stderr wav-to-duration scp:- ark:- <<<"u $name"
    assert_one_error "$name" 'not audio'
  done
  run -1 --separate-stderr wav-to-duration scp:- ark:- <<<'u silent.mp4'
  assert_one_error 'no audio track'
}

@test "PCM loads none of FFmpeg" {
  loads() { LD_DEBUG=files wav-to-duration scp:- ark:/dev/null <<<"u $1" 2>&1 | grep -c 'file=libav'; }
  local name
  for name in source.wav float.wav flac.flac pcm.aiff pcm.w64; do run -1 loads "$name"; done
  loads cbr.mp3
}

@test "headerless PCM is read when its rate and encoding are given" {
  local encoding
  for encoding in s16le s16be s24le s24be s32le f32le f64be u8 s8 mulaw alaw; do
    echo "$encoding"
    encode -i source.wav -ac 2 -f "$encoding" take.raw
    samples take.raw 0 -1 --raw-rate=16000 --raw-encoding="$encoding" --raw-channels=2 >ours
    same_samples ours <(encode -f "$encoding" -ar 16000 -ac 2 -i take.raw -af 'pan=mono|c0=c0' -f s16le -)
  done
  # It starts as a frame of MP3 does.
  { printf '\xff\xfb\x90\x00' && tail -c +49 source.wav; } >take.raw
  local raw=(--raw-rate=8000 --raw-encoding=s16le)
  [[ $(duration take.raw "${raw[@]}") == 24 && $(duration 'cat take.raw |' "${raw[@]}") == 24 ]]
  [[ $(duration vbr.mp3 "${raw[@]}") == 12 ]]
  run -1 --separate-stderr wav-to-duration scp:- ark:- <<<'u take.raw'
  assert_one_error --raw-rate --raw-encoding
  run -2 --separate-stderr wav-to-duration --raw-rate=8000 scp:- ark:- <<<'u take.raw'
  assert_one_error --raw-encoding
}

@test "a gap in the timestamps is silence, so that later times are right" {
  encode -i source.wav -af "aselect='not(between(t,2,4))'" -c:a libopus gap.webm
  near "$(duration gap.webm)" 12 0.05
}
