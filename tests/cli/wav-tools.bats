#!/usr/bin/env bats
# wav-copy and wav-reverberate.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/features

# write_wav FILE CHANNELS SAMPLE...: at 1 kHz, so that a sample lasts a millisecond.
write_wav() {
  local sample bytes
  for sample in "${@:3}"; do
    printf -v bytes '\\x%02x\\x%02x' $((sample & 255)) $((sample >> 8 & 255))
    printf %b "$bytes"
  done | sox -t raw -r 1000 -b 16 -e signed -c "$2" - "$1"
}

# The samples that wav-reverberate makes of in.wav.
corrupt() { wav-reverberate "$@" in.wav - | od -An -v -td2 -j44 | xargs; }

@test "wav-copy turns files, commands and entries of archives into the same WAV" {
  make_audio 'a b.wav' 0.2
  sox 'a b.wav' a.flac
  printf '%s\r\n' 'file a b.wav' 'flac a.flac' 'pipe sox a.flac -t wav - |' >wav.scp
  wav-copy scp:wav.scp ark,scp:wav.ark,archived.scp
  [[ $(wc -l <archived.scp) == 3 ]]
  while read -r _ entry; do wav-copy "$entry" - | cmp - 'a b.wav'; done <archived.scp
  wav-copy - copy.wav <a.flac
  cmp copy.wav 'a b.wav'
}

@test "wav-add-noise skips a recording that holds NaN" {
  write_wav a.wav 1 5 6 7 8
  sox a.wav -e float nan.wav
  printf '\xff\xff\xff\x7f' | dd of=nan.wav bs=1 seek=$(($(wc -c <nan.wav) - 4)) conv=notrunc status=none
  run -0 --separate-stderr wav-add-noise scp:- ark,scp:wav.ark,noisy.scp <<<$'n nan.wav\na a.wav'
  [[ $stderr == *'skipping recording n: its samples hold NaN'* && $(cut -d ' ' -f 1 noisy.scp) == a ]]
}

@test "wav-copy names an empty recording, and writes nothing if it fails" {
  write_wav empty.wav 1
  write_wav a.wav 1 5
  run -0 --separate-stderr wav-copy scp:- ark:wav.ark <<<$'e empty.wav\na a.wav'
  [[ $stderr == *'skipping recording e: it has no samples'* ]]
  run -1 --separate-stderr wav-copy 'cat a.wav; false |' out.wav
  assert_one_error false
  run -2 wav-copy a.wav ark:out.wav
  [[ ! -e out.wav ]]
}

@test "wav-reverberate convolves, and shifts, scales, cuts or repeats the result" {
  write_wav in.wav 1 1000 0 -2000 400
  write_wav room.wav 1 0 16384 8192
  local room=(--impulse-response='cat room.wav |' --normalize-output=false)
  [[ $(corrupt "${room[@]}") == '500 250 -1000 -300' ]]
  [[ $(corrupt "${room[@]}" --shift-output=false) == '0 500 250 -1000 -300 100' ]]
  [[ $(corrupt "${room[@]}" --volume=2 --duration=0.002) == '1000 500' ]]
  [[ $(corrupt "${room[@]}" --duration=0.006) == '500 250 -1000 -300 500 250' ]]
  write_wav room.wav 1 64
  [[ $(corrupt --impulse-response=room.wav) == '1000 0 -2000 400' ]]
}

@test "wav-reverberate adds each noise once, at its ratio and time" {
  write_wav in.wav 1 1000 -1000 1000 -1000
  write_wav hum.wav 1 7 7
  write_wav silence.wav 1 0 0
  run -0 --separate-stderr corrupt --normalize-output=false --snrs=20,0,0,0 \
    --additive-signals=hum.wav,hum.wav,silence.wav,hum.wav --start-times=0,0.003,0,9
  [[ $output == '1100 -900 1000 0' && $stderr == *'it is silent'*'after the end'* ]]
  run -0 --separate-stderr corrupt --volume=40
  [[ $output == '32767 -32768 32767 -32768' && $stderr == *'4 samples are clipped'* ]]
}

@test "wav-reverberate picks channels, or writes one for each of the response's" {
  write_wav in.wav 2 1 100 2 200
  write_wav room.wav 2 16384 8192
  local room=(--impulse-response=room.wav --volume=1 --input-wave-channel=1)
  [[ $(corrupt "${room[@]}" --rir-channel=1) == '25 50' ]]
  [[ $(corrupt "${room[@]}" --multi-channel-output) == '50 25 100 50' ]]
}

@test "wav-reverberate refuses what it could not honour" {
  write_wav in.wav 1 1 2
  make_audio fast.wav 0.01
  while read -r status part options; do
    read -ra options <<<"$options"
    run "-$status" --separate-stderr wav-reverberate "${options[@]}" in.wav out.wav
    assert_one_error "$part"
  done <<EOF
1 16000 --impulse-response=fast.wav
1 channel --impulse-response=in.wav --rir-channel=1
1 absent.wav --impulse-response=absent.wav
2 --start-times --additive-signals=in.wav --snrs=1
2 loud --additive-signals=in.wav --snrs=loud --start-times=0
2 --impulse-response --multi-channel-output
2 --rir-channel --multi-channel-output --impulse-response=in.wav --rir-channel=1
2 --additive-signals --noise-channel=1
2 --volume --volume=-1
2 --duration --duration=1e20
EOF
  [[ ! -e out.wav ]]
}
