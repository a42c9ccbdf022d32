#!/usr/bin/env bats
# egs/wsj on tones that are laid out as the LDC's discs are.
# shellcheck disable=SC2016,SC2154 # Single quotes hold the mock's code; speak_words sets sentence.
load ../support/common
load ../support/mocks
load ../support/tone-corpora

# add_speaker DISC FOLDER INDEX [EXTENSION]: the index names the disc and gives lower-case paths.
add_speaker() {
  local speaker=${2##*/} id file
  mkdir -p "$1/$2" "$(dirname "$3")"
  [[ -f $3 ]] || printf '%s\n' ';; An index, of 04/26/94' ';;' >"$3"
  for id in "$speaker"c020{1..8}; do
    speak_words "$1/$2/$id.sph"
    mv "$1/$2/$id".{sph,wv1}
    file=${1##*/}
    echo "${file//[-.]/_}:${2,,}/${id,,}${4-.wv1}" >>"$3"
    echo "${sentence[*],,} [door_slam>] ($id)" >>"$1/$2/${speaker}c0200.dot"
  done
}

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  export WSJ0="$PWD/the LDC's/LDC93S6B" WSJ1="$PWD/the LDC's/LDC94S13B" CONFIG=$PWD/train.conf
  local indices=$WSJ0/11-13.1/wsj0/doc/indices models=$WSJ1/13-32.1/wsj1/doc/lng_modl/base_lm
  make_letter_tones
  for speaker in 01i 01j 401; do
    add_speaker "$WSJ0/11-2.1" wsj0/si_tr_s/$speaker "$indices/train/tr_s_wv1.ndx"
  done
  add_speaker "$WSJ0/11-14.1" wsj0/si_et_20/440 "$indices/test/nvp/si_et_20.ndx" ''
  indices=$WSJ1/13-34.1/wsj1/doc/indices
  for speaker in 460 461 46A; do add_speaker "$WSJ1/13-1.1" WSJ1/SI_TR_S/$speaker "$indices/si_tr_s.ndx"; done
  add_speaker "$WSJ1/13-16.1" wsj1/si_dt_20/4k0 "$indices/h1_p0.ndx"
  # The 1993 evaluation's index has the same name.
  add_speaker "$WSJ1/13-33.1" wsj1/si_et_h1/4oa "$WSJ1/13-32.1/wsj1/doc/indices/wsj1/eval/h1_p0.ndx"
  mkdir -p "$models"
  { echo 'A preface.' && write_flat_arpa A BE NO ONE '<UNK>'; } | gzip >"$models/tcb20onp.z"
  write_tone_config "$CONFIG"
}

# wsj UNITS OPTION...
wsj() {
  "$ROOT/egs/wsj/run_ctc_$1.sh" --wsj0 "$WSJ0" --wsj1 "$WSJ1" --train-config "$CONFIG" --speeds 1 \
    --work-dir work "${@:2}"
}

speakers() { cut -d ' ' -f 1 "work/data/$1/spk2utt" | xargs; }

@test "wsj learns tones as characters, with the standard sets" {
  run -0 wsj char
  assert_final_wer 25
  [[ $output == *'train_si284 has 40 utterances, where the standard set has 37416'* ]]
  [[ $(speakers train_si284) == '01i 01j 460 461 46a' ]]
  [[ $(speakers test_dev93) == 4k0 && $(speakers test_eval92) == 440 ]]
  grep -q '<SPACE>' work/data/lang/units.txt
}

@test "wsj learns tones as phones, from CMUdict's form" {
  printf '%s\r\n' ';;; A comment' 'a  EY1' 'be  B IY1' 'be(2)  B IY0' 'no  N OW1 # a remark' \
    'one  OW2 N IY' 'zoo  Z UW1' >cmudict
  run -0 wsj phn --lexicon cmudict
  assert_final_wer 25
  [[ $(<work/data/lang/dict/lexicon.txt) == $'<UNK> <UNK>\nA EY\nBE B IY\nNO N OW\nONE OW N IY' ]]
}

@test "wsj unpacks shorten with the user's sph2pipe, or says how to get it" {
  cp -r "$WSJ0" 'my wsj0'
  local file='my wsj0/11-14.1/wsj0/si_et_20/440/440c0203.wv1'
  mv "$file" plain.sph
  printf '%-1024s' $'NIST_1A\n   1024\nsample_coding -s26 pcm,embedded-shorten-v1.09\nend_head\n' >"$file"
  export HEARKEN_SPH2PIPE=$PWD/bin/sph2pipe
  run -1 --separate-stderr wsj char --wsj0 'my wsj0'
  assert_one_error 440c0203 shorten sph2pipe 'get it'
  mock sph2pipe 'grep -q shorten "${!#}" && sox "$BATS_TEST_TMPDIR/plain.sph" -t wav -'
  wsj char --wsj0 'my wsj0' --stop-stage 2
  compute-fbank-feats --num-mel-bins=40 --compress=true scp:- ark:plain.ark <<<'440c0203 plain.sph'
  grep 440c0203 work/data/test_eval92/feats.scp | copy-feats scp:- ark,t:- | assert_same - <(copy-feats ark:plain.ark ark,t:-)
}

@test "wsj names what a copy of the corpus lacks" {
  run -2 --separate-stderr "$ROOT/egs/wsj/run_ctc_char.sh" --work-dir work
  assert_one_error --wsj0 LDC93S6B
  run -1 --separate-stderr wsj phn --lexicon absent
  assert_one_error absent CMUdict
  run -1 --separate-stderr wsj char --wsj1 "$WSJ1/13-1.1"
  assert_one_error si_tr_s.ndx
  run -1 --separate-stderr wsj char --wsj1 "$WSJ1/13-34.1"
  assert_one_error '24 indexed recordings' si_tr_s/460/460c0201.wv1
}

@test "the marks of WSJ's transcripts are taken off" {
  run -0 awk -f "$ROOT/egs/wsj/local/normalize.awk" <<'END'
[tongue_click] Mr\. *Smith* <sa> said . [<thump] it\'s [ring/] !so: [/ring] ten \%PERCENT \,COMMA \:COLON ~ (4K0C0301)
END
  [[ $output == "4k0c0301 <NOISE> MR. SMITH SA SAID IT'S SO TEN PERCENT ,COMMA :COLON" ]]
}
