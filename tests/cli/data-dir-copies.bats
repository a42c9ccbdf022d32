#!/usr/bin/env bats
# utils/copy_data_dir.sh, combine_data.sh and apply_map.pl.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  ln -s "$ROOT/utils" .
}

# make_data DIR KEY...: the keys have the form speaker-number.
make_data() {
  mkdir -p "$1"
  for key in "${@:2}"; do
    echo "$key echo  $key |" >>"$1/wav.scp"
    echo "$key said $key" >>"$1/text"
    echo "$key ${key%-*}" >>"$1/utt2spk"
  done
}

# cut_from DIR RECORDING: all the directory's utterances come from one recording.
cut_from() {
  awk -v recording="$2" '{ print $1, recording, NR, NR + 1 }' "$1/utt2spk" >"$1/segments"
  echo "$2 echo $2 |" >"$1/wav.scp"
}

joined() { paste -sd, "$1"; }

@test "copy_data_dir.sh renames utterances and speakers in every file" {
  make_data 'my data' a-1 a-10
  echo 'a f' >'my data/spk2gender'
  echo 0.01 >'my data/frame_shift'
  utils/copy_data_dir.sh --utt-prefix x- --utt-suffix _y --spk-prefix x- --spk_suffix _z 'my data' copy
  [[ $(joined copy/utt2spk) == 'x-a-10_y x-a_z,x-a-1_y x-a_z' ]]
  [[ $(joined copy/wav.scp) == 'x-a-10_y echo  a-10 |,x-a-1_y echo  a-1 |' ]]
  [[ $(<copy/spk2utt) == 'x-a_z x-a-10_y x-a-1_y' && $(<copy/spk2gender) == 'x-a_z f' ]]
  [[ $(<copy/frame_shift) == 0.01 ]]
  utils/copy_data_dir.sh --utt-prefix again- copy second
  [[ $(joined second/utt2uniq) == 'again-x-a-10_y a-10,again-x-a-1_y a-1' ]]
}

@test "copy_data_dir.sh keeps the names of recordings, and no file of an earlier copy" {
  make_data d a-1
  cut_from d tape
  make_data copy b-1
  echo 'b-1 old.ark:3' >copy/feats.scp
  utils/copy_data_dir.sh --utt-prefix x- d copy
  [[ $(<copy/segments) == 'x-a-1 tape 1 2' && $(<copy/wav.scp) == 'tape echo tape |' && ! -e copy/feats.scp ]]
}

@test "copy_data_dir.sh writes nothing for a bad source or option" {
  make_data d a-1 a-2
  sed -i 2d d/text
  run -1 --separate-stderr utils/copy_data_dir.sh d copy
  assert_one_error d/text a-2
  run -2 utils/copy_data_dir.sh --validate-opts --no-such d copy
  run -2 utils/copy_data_dir.sh --utt-prefix 'x ' d copy
  run -2 utils/copy_data_dir.sh d ./d/
  [[ ! -e copy ]]
  utils/copy_data_dir.sh --validate-opts '--no-text --non-print' d copy
}

@test "combine_data.sh joins what all have, and makes segments and utt2uniq for the rest" {
  make_data one b-1 a-1
  make_data two a-2
  make_data three c-1
  cut_from two tape
  echo 'a-2 origin' >two/utt2uniq
  echo 'c-1 2.5' >three/utt2dur
  for dir in one two three; do printf '%s\r\n' "note $dir" >$dir/notes; done
  sed -i '1s/^/\xef\xbb\xbf/; s/$/\r/' one/text
  run -0 --separate-stderr utils/combine_data.sh --extra-files 'notes utt2uniq' 'all data' one two three
  [[ $stderr == *'leaving out utt2dur, which one lacks'* ]]
  cd 'all data'
  [[ $(joined segments) == 'a-1 a-1 0 -1,a-2 tape 1 2,b-1 b-1 0 -1,c-1 c-1 0 2.5' ]]
  [[ $(joined utt2uniq) == 'a-1 a-1,a-2 origin,b-1 b-1,c-1 c-1' ]]
  [[ $(joined text) == 'a-1 said a-1,a-2 said a-2,b-1 said b-1,c-1 said c-1' ]]
  [[ $(joined spk2utt) == 'a a-1 a-2,b b-1,c c-1' && $(joined notes) == 'note one,note two,note three' ]]
  validate-data-dir --no-feats .
}

@test "combine_data.sh drops incomplete utterances by name, unless it is to skip that" {
  make_data one a-1 a-2
  make_data two b-1 a-1
  sed -i 2d one/text
  run -0 --separate-stderr utils/combine_data.sh all one two
  [[ $(joined all/utt2spk) == 'a-1 a,b-1 b' && $stderr == *'a-2: one/text has no line'* ]]
  utils/combine_data.sh --skip_fix true all one two
  [[ $(joined all/utt2spk) == 'a-1 a,a-2 a,b-1 b' && ! -e true ]]
}

@test "combine_data.sh does not choose between two lines for a key" {
  make_data one a-1
  make_data two a-2
  for dir in one two; do echo "a $dir.ark:2" >$dir/cmvn.scp; done
  run -0 --separate-stderr utils/combine_data.sh shared one two
  [[ ! -e shared/cmvn.scp && $stderr == *compute_cmvn_stats.sh* ]]

  echo 0.01 >one/frame_shift
  echo 0.03 >two/frame_shift
  run -1 --separate-stderr utils/combine_data.sh all one two
  assert_one_error one/frame_shift two/frame_shift
  make_data three a-1
  echo 'a-1 other words' >three/text
  run -1 --separate-stderr utils/combine_data.sh all one three
  assert_one_error one/text:1 three/text:1 copy-data-dir
  run -2 utils/combine_data.sh one one three
  run -1 utils/combine_data.sh all one absent
  [[ ! -e all ]]
}

@test "apply_map.pl maps the chosen fields, however the map was saved" {
  printf '%s\n' 'a x  y' 'b z' >clean
  printf '\xef\xbb\xbfa\tx y \r\n\r\nb z' >windows
  iconv -t UTF-16 clean >wide
  for map in clean windows wide; do
    [[ $(utils/apply_map.pl $map <<<'a b') == 'x y z' ]]
    [[ $(utils/apply_map.pl -f 2- $map <<<$'a b a\r') == 'a z x y' ]]
  done
}

@test "apply_map.pl reports missing and repeated keys" {
  printf '%s\n' 'a x' 'a y' >map
  run -1 --separate-stderr utils/apply_map.pl map <<<$'a\na q'
  assert_one_error ':2: field 2' "'q' is not in map" --permissive
  run -0 --separate-stderr utils/apply_map.pl -f 1-2 --permissive map <<<'a q a'
  [[ $output == 'y q a' && $stderr == *"map:2: 'a' is mapped again"*"kept 1 field that map lacks, starting with 'q'" ]]
  run -2 utils/apply_map.pl - <map
}
