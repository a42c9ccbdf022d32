#!/usr/bin/env bats
# compute-vad, apply-cmvn-sliding, select-feats and transform-feats.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/features

# one_column KEY VALUE...: a text archive with a frame for each value.
one_column() { echo "$1 [" && printf '%s\n' "${@:2}" ']'; }

vad() { compute-vad "$@" ark:feats ark,t:- | flat; }
sliding() { apply-cmvn-sliding "$@" ark:feats ark,t:- | flat; }

@test "compute-vad thresholds the energy, and lets neighbours vote" {
  one_column u 0 20 0 20 20 0 0 20 >feats
  [[ $(vad) == 'u [ 0 1 0 1 1 0 0 1 ]' ]]
  [[ $(vad --vad-frames-context=1) == 'u [ 0 0 1 1 1 0 0 0 ]' ]]
  [[ $(vad --vad-frames-context=2) == 'u [ 0 0 1 1 0 1 0 0 ]' ]]
  [[ $(vad --vad-frames-context=2147483647 --vad-proportion-threshold=0.5) == 'u [ 1 1 1 1 1 1 1 1 ]' ]]
  [[ $(vad --vad-energy-mean-scale=1.5) == 'u [ 0 0 0 0 0 0 0 0 ]' ]]
}

@test "compute-vad names what it leaves out, and refuses bad settings" {
  { one_column quiet 1 1 && one_column broken nan 1 && one_column loud 0 30; } >feats
  run -0 --separate-stderr vad --omit-unvoiced-utts
  [[ $output == 'loud [ 0 1 ]' && $stderr == *'quiet: no frame is voiced'*'broken: '*NaN* ]]
  for option in --vad-proportion-threshold=1 --vad-frames-context=-1 --vad-energy-mean-scale=-1; do
    run -2 --separate-stderr compute-vad $option ark:feats ark:out
    assert_one_error "${option%=*}"
  done
}

@test "apply-cmvn-sliding uses a trailing or a centred window" {
  one_column u 0 6 12 6 30 >feats
  [[ $(sliding) == 'u [ -10.8 -4.8 1.2 -4.8 19.2 ]' ]]
  [[ $(sliding --cmn-window=2 --min-cmn-window=2) == 'u [ -3 3 6 -2 14 ]' ]]
  [[ $(sliding --cmn-window=3 --center) == 'u [ -6 0 4 -10 14 ]' ]]
  [[ $(sliding --cmn-window=1 --min-cmn-window=1 --norm-vars) == 'u [ 0 1 1 -1 1 ]' ]]
}

@test "apply-cmvn-sliding warns of constant columns and of a flag with no effect" {
  one_column u 3 3 3 >feats
  run -0 --separate-stderr sliding --norm-vars --max-warnings=2
  [[ $output == 'u [ 0 0 0 ]' && $(grep -c 'no variance' <<<"$stderr") == 2 ]]
  run -0 --separate-stderr sliding --center --min-cmn-window=2
  [[ $stderr == *'--min-cmn-window has no effect'* ]]
  run -2 apply-cmvn-sliding --cmn-window=0 ark:feats ark:out
}

@test "select-feats takes columns and ranges in any order" {
  printf '%s\n' 'u [' '0 1 2 3 4' '5 6 7 8 9 ]' >feats
  [[ $(select-feats 4,2-0,2-3 ark:feats ark,t:- | flat) == 'u [ 4 2 1 0 2 3 9 7 6 5 7 8 ]' ]]
  run -1 --separate-stderr select-feats 3-5 ark:feats ark:out
  assert_one_error 'utterance u' 'column 5' '0 to 4'
  for selection in '' 1- 1,,2 1-2-3 a 0-2000000000; do
    run -2 --separate-stderr select-feats "$selection" ark:feats ark:out
    assert_one_error selection
  done
  [[ ! -e out ]]
}

@test "transform-feats applies a linear or an affine map, for all or by speaker" {
  printf '%s\n' 'a1 [ 1 2 ]' 'b1 [ 3 4 ]' 'c1 [ 5 6 ]' >feats
  printf '%s\n' '[ 1 1' '0 2' '1 0 ]' >linear
  [[ $(transform-feats linear ark:feats ark,t:- | flat) == 'a1 [ 3 4 1 ] b1 [ 7 8 3 ] c1 [ 11 12 5 ]' ]]
  printf '%s\n' 'a [ 1 -1 10 ]' 'b [ 2 0 ]' >transforms
  printf '%s\n' 'a1 a' 'b1 b' 'c1 c' >utt2spk
  run -0 --separate-stderr transform-feats --utt2spk=ark:utt2spk ark:transforms ark:feats ark,t:-
  [[ $(flat <<<"$output") == 'a1 [ 9 ] b1 [ 6 ]' && $stderr == *'c1: its speaker c is not in'* ]]

  echo '[ 1 2 3 4 ]' >wide
  run -1 --separate-stderr transform-feats wide ark:feats ark:out
  assert_one_error a1 wide '1 x 4' 'need 2 columns'
  run -2 transform-feats --utt2spk=ark:utt2spk linear ark:feats ark:out
  [[ ! -e out ]]
}
