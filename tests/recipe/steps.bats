#!/usr/bin/env bats
# The steps for features and graphs, called as an Eesen recipe calls them.
load ../support/common
load ../support/tone-corpora

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  ln -s "$ROOT"/{steps,utils} .
  mkdir conf data
  echo --num-mel-bins=40 >conf/fbank.conf
  make_tones a b
  # 0.3 s each.
  speak 'first one.wav' a b
  speak second.wav b a
  printf '%s\n' "r1 $PWD/first one.wav" "r2 $PWD/second.wav" >data/wav.scp
  printf '%s s\n' r1 r2 >data/utt2spk
  utils/fix_data_dir.sh data
}

lengths() { feat-to-len "scp:$1" ark,t:- | xargs; }

# The first row of a speaker's statistics ends with the frame count.
frames_of_speakers() {
  copy-matrix "scp:$1/${2:-cmvn.scp}" ark,t:- | awk '/\[/ { key = $1; getline; print key, $NF }' | xargs
}

@test "features do not depend on the job count, which may pass the utterance count" {
  for key in t{10..29}; do echo "$key s" >>data/utt2spk && echo "$key second.wav" >>data/wav.scp; done
  utils/fix_data_dir.sh data
  steps/make_fbank.sh --nj 1 data log fbank
  copy-feats scp:data/feats.scp ark:one.ark
  steps/make_fbank.sh --nj 80 data log fbank
  copy-feats scp:data/feats.scp ark:- | cmp - one.ark
  [[ $(lengths data/feats.scp) == 'r1 28 r2 28 t10 28 '* && -s fbank/raw_fbank_data.3.ark ]]
  [[ $(head -n 1 data/feats.scp) == "r1 $(realpath fbank)/raw_fbank_data.1.ark:"* ]]
}

@test "make_fbank.sh honours segments, at other speeds too" {
  printf '%s\n' 'u1 r1 0 0.1' 'u2 r1 0.1 0.3' 'u3 r2 0.05 0.2' >data/segments
  printf '%s s\n' u1 u2 u3 >data/utt2spk
  utils/fix_data_dir.sh data
  steps/make_features.sh --nj 2 --speeds 0.5,1.0 data fbank
  [[ $(lengths data/feats.scp) == 'u1 8 u2 18 u3 13' ]]
  [[ $(lengths data/feats_sp0.5.scp) == 'u1 18 u2 38 u3 28' ]]
  [[ $(frames_of_speakers data cmvn_sp0.5.scp) == 's 84' ]]
  [[ ! -e data/feats_sp1.0.scp ]]
}

@test "a failed feature job shows the tool's error and leaves the old features or none" {
  steps/make_features.sh data fbank
  cksum data/{feats,cmvn}.scp fbank/*.{ark,scp} >before
  sox -n -r 8000 -b 16 second.wav synth 0.3 sine 440
  run -1 --separate-stderr steps/make_fbank.sh data log fbank
  assert_one_error r2 8000 16000 --sample-frequency
  cksum data/{feats,cmvn}.scp fbank/*.{ark,scp} | diff before -
  rm data/{feats,cmvn}.scp
  run -1 steps/make_fbank.sh data log fbank
  [[ ! -e data/feats.scp ]]
  run -1 --separate-stderr steps/compute_cmvn_stats.sh data log fbank
  assert_one_error data/feats.scp steps/make_fbank.sh
}

@test "make_fbank_pitch.sh appends three columns, with segments and in odd paths" {
  mv data "it's my data"
  echo --sample-frequency=16000 >conf/pitch.conf
  printf '%s\n' 'r1 r1 0 0.1999' 'r2 r2 0.1 0.3' >"it's my data/segments"
  steps/make_fbank_pitch.sh --compress false "it's my data" 'my log' 'my fbank'
  cp "it's my data/feats.scp" pitch.scp
  [[ $(feat-to-dim scp:pitch.scp -) == 43 && $(lengths pitch.scp) == 'r1 18 r2 18' ]]
  [[ -f "my fbank/raw_fbank_pitch_it's my data.1.ark" ]]
  steps/make_fbank.sh --compress false "it's my data" 'my log' 'my fbank'
  copy-feats "scp:it's my data/feats.scp" ark:plain.ark
  sed 's/$/[:,0:39]/' pitch.scp | copy-feats scp:- ark:columns.ark
  assert_same plain.ark columns.ark
}

@test "the _mult steps keep a set of features for each tag" {
  printf '%s\n' --num-mel-bins=40 '--frame-shift=8 # In ms.' >conf/8
  steps/make_fbank_mult.sh --vtln true --vtln-warp 0.8 --tag 8_0.8 --compress false \
    --fbank-config conf/8 data log fbank
  steps/make_fbank_mult.sh --vtln true --vtln-warp 1.0 --tag 10_1.0 data log fbank
  compute-fbank-feats --config=conf/8 --vtln-warp=0.8 scp:data/wav.scp ark:warped.ark
  copy-feats scp:data/feats_8_0.8.scp ark:- | cmp - warped.ark
  utils/fix_data_dir.sh data
  steps/compute_cmvn_stats_mult.sh --tag 10_1.0 data log fbank
  [[ $(frames_of_speakers data) == 's 56' && ! -e data/feats.scp ]]
  steps/make_fbank.sh --fbank-config conf/8 data log fbank
  [[ $(<data/frame_shift) == 0.008 ]]
  run -2 --separate-stderr steps/make_fbank_mult.sh --vtln-warp 0.8 data log fbank
  assert_one_error '--vtln true'
}

@test "a data directory gives the same features and words however it was saved" {
  printf '%s\n' 'r1 Съешь ещё' 'r2 voilà' >data/text
  steps/make_features.sh data clean
  local name
  mkdir typed
  # Keys in falling order, tabs, a blank line, Windows line ends, no last newline, and no spk2utt.
  for name in wav.scp text utt2spk; do
    tac data/$name | sed 's/ /\t/; s/$/\r/; 1s/$/\n\r/' | head -c -2 >plain
    if [[ $name == text ]]; then printf '\357\273\277' | cat - plain; else iconv -t UTF-16 plain; fi >typed/$name
  done
  run -0 utils/validate_data_dir.sh --no-feats typed
  [[ $output != *warning* ]]
  run -0 steps/make_features.sh typed 'typed fbank'
  [[ $output == *'features for 2 utterances' ]]
  for name in feats cmvn; do
    copy-matrix scp:data/$name.scp ark:clean.ark
    copy-matrix scp:typed/$name.scp ark:typed.ark
    assert_same clean.ark typed.ark
  done
  utils/fix_data_dir.sh typed
  cmp data/text typed/text

  iconv -f UTF-8 -t CP1251//IGNORE data/text >typed/text || true
  run -1 --separate-stderr utils/validate_data_dir.sh typed
  assert_one_error typed/text:1 iconv
}

@test "keys need not sort by speaker, FLAC is read, and an empty recording costs only itself" {
  sox second.wav second.flac
  sox second.wav empty.wav trim 0 0
  printf '%s\n' '0_theo second.flac' '1_jo empty.wav' '2_jo second.wav' '3_theo second.wav' >data/wav.scp
  printf '%s\n' '0_theo theo' '1_jo jo' '2_jo jo' '3_theo theo' >data/utt2spk
  rm data/spk2utt
  run -0 steps/make_features.sh --nj 4 data fbank
  [[ $output == *1_jo*'only 3 of 4'* && $(frames_of_speakers data) == 'jo 28 theo 56' ]]
  utils/fix_data_dir.sh data
  [[ $(<data/spk2utt) == $'jo 2_jo\ntheo 0_theo 3_theo' ]]
}

@test "transcripts alone give a graph, with every n-gram, whole letters and the OOV rate" {
  printf '%s\n' 'r1 да ёж да' 'r2 нет да нет' >data/text
  echo 'r3 да кот нет да' >other
  steps/make_lang.sh --text data/text lang
  [[ $(cut -d ' ' -f 1 lang/units.txt | xargs) == '<SPACE> а д е ж н т ё' ]]
  steps/train_lm.sh data lm
  grep -qx 'ngram 3=6' lm/lm.arpa
  run -0 steps/make_graph.sh --text other lang lm/lm.arpa graph
  [[ $output == *25*%* && -s graph/TLG.fst ]]
}

@test "a lexicon loses its stress and probabilities but not its tones, in either case of any alphabet" {
  echo 'u1 Read мир absent <noise>' >text
  printf '%s\n' 'READ 0.99 0.2 1.0 R IY1 D' 'read(2) R IY2 D' 'read(3) R EH1 D # past' 'МИР m i1 r' >stressed
  run -0 steps/make_lang.sh --text text --lexicon stressed lang
  [[ $output == *'lack of a pronunciation: 1 (the first is absent)'* ]]
  printf '%s\n' '<UNK> <UNK>' '<noise> <noise>' 'Read R IY D' 'Read R EH D' 'мир m i r' | diff - lang/dict/lexicon.txt
  printf '%s\n' 'read m a1' 'мир m a2' 'absent m a3' >tonal
  steps/make_lang.sh --text text --lexicon tonal lang
  [[ $(grep -v '^<' lang/dict/lexicon.txt | xargs) == 'Read m a1 absent m a3 мир m a2' ]]
}

@test "training refuses a key that has other words in the validation set" {
  mkdir train valid
  printf '%s\n' '1 AB' '2 BA' >train/text
  printf '%s\n' '01 BA' '1 AB' '2 AB' >valid/text
  touch {train,valid}/feats.scp
  steps/make_lang.sh --text train/text lang
  run -1 --separate-stderr steps/train_ctc.sh lang train valid exp
  assert_one_error 'different words for 2;' --utt-prefix
}

@test "new features replace the frame shift, however it is indented, and leave no old lengths" {
  mkdir new
  sox -n -r 16000 -b 16 one.wav synth 1 sine 440
  echo 'u one.wav' >new/wav.scp
  echo 'u u' | tee new/utt2spk >new/spk2utt
  echo 'u 98' >new/utt2num_frames
  echo '  --frame-shift=20 # ms' >indented.conf
  steps/make_fbank.sh --fbank-config indented.conf new log fbank
  [[ $(<new/frame_shift) == 0.02 && $(feat-to-len scp:new/feats.scp ark,t:- | xargs) == 'u 49' && ! -e new/utt2num_frames ]]
}

@test "a graph step names a word that it drops, and never succeeds with an empty graph" {
  mkdir dict
  printf '%s\n' '<UNK> SPN' 'NO N OW' >dict/lexicon.txt
  utils/ctc_compile_dict_token.sh dict tmp lang
  write_flat_arpa NO '<unk>' >lm.arpa
  run -0 steps/make_graph.sh lang lm.arpa graph
  [[ $output == *warning*'<unk>'* ]]
  write_flat_arpa no >other.arpa
  run -1 steps/make_graph.sh lang other.arpa none
  fstcompile /dev/null lang/T.fst
  run -1 --separate-stderr steps/make_graph.sh lang lm.arpa none
  assert_one_error T.fst
  [[ ! -e none/TLG.fst ]]
  : >dict/lexicon.txt
  run -1 utils/ctc_compile_dict_token.sh dict tmp none
  [[ ! -e none/T.fst ]]
}

# Copies the reference data directories here, since their paths are relative.
use_cases() {
  require_reference_data
  cp -r --no-preserve=mode "$REFERENCE/cases/datadir" .
  ln -s "$REFERENCE/cases/wav" .
}

# read_case NAME: prints each utterance's key and frames, and then the numbers of words.
read_case() {
  steps/make_fbank.sh "datadir/$1" log fbank 2>/dev/null || return
  utils/fix_data_dir.sh "datadir/$1" 2>/dev/null || return
  echo "$(lengths "datadir/$1/feats.scp"), $(awk '{ print NF - 1 }' "datadir/$1/text" | xargs)"
}

@test "reference: each sound data directory gives its frames and words" {
  use_cases
  for name in clean crlf bom tabs no_final_newline blank_line utf8_words; do
    [[ $(read_case $name) == 'a-1 48 a-2 48 b-1 48, 1 2 3' ]]
  done
  cmp {.,"$REFERENCE/cases"}/datadir/utf8_words/text
  [[ $(read_case locale_order) == 'B-1 48 a-1 48 c-1 48, 2 1 3' ]]
  [[ $(read_case empty_transcript) == 'a-1 48 a-2 48 b-1 48, 0 0 3' ]]
  [[ $(read_case path_with_space) == 'a-1 1 a-2 1 b-1 48, 1 2 3' ]]
  steps/make_features.sh datadir/speaker_order fbank
  [[ $(frames_of_speakers datadir/speaker_order) == '1 96 13 48' ]]
}

@test "reference: each faulty data directory is refused or mended by name" {
  use_cases
  for case in duplicate_key:wav.scp*a-2 missing_audio:a-2*absent.wav failing_pipe:a-2*'exit 3' segments:b-1; do
    run -1 steps/make_fbank.sh "datadir/${case%%:*}" log fbank
    [[ $output == *error*${case#*:}* && ! -e datadir/${case%%:*}/feats.scp ]]
  done
  run -0 compute-fbank-feats scp,p:datadir/missing_audio/wav.scp ark,scp:two.ark,two.scp
  [[ $output == *warning*a-2* && $(lengths two.scp) == 'a-1 48 b-1 48' ]]
  run -0 utils/fix_data_dir.sh datadir/segments
  [[ $output == *warning*b-1* && $(read_case segments) == 'a-1 23 a-2 28, 1 2' ]]
  run -0 utils/fix_data_dir.sh datadir/missing_transcript
  [[ $output == *warning*a-2* && $(read_case missing_transcript) == 'a-1 48 b-1 48, 1 3' ]]
}

@test "make_mfcc.sh writes features, lengths and durations, by default inside the data directory" {
  printf '%s\n' 'u1 r1 0 0.2' 'u2 r2 0.05 0.3' >data/segments
  printf '%s s\n' u1 u2 >data/utt2spk
  utils/fix_data_dir.sh data
  run -1 --separate-stderr steps/make_mfcc.sh data
  assert_one_error conf/mfcc.conf --mfcc-config
  printf '%s\r\n' --num-ceps=7 --frame-shift=20 >conf/mfcc.conf
  cp -r data 'my data'
  steps/make_mfcc.sh --compress false 'my data'
  extract-segments scp:data/wav.scp data/segments ark:- | compute-mfcc-feats --config=conf/mfcc.conf ark:- ark:- |
    assert_same - 'my data/data/raw_mfcc_my data.1.ark'
  [[ $(xargs <'my data/utt2num_frames') == 'u1 9 u2 12' && $(xargs <'my data/utt2dur') == 'u1 0.2 u2 0.25' ]]
  [[ $(<'my data/frame_shift') == 0.02 && -s 'my data/log/make_mfcc_my data.1.log' ]]
  utils/validate_data_dir.sh --no-text 'my data'

  steps/make_mfcc.sh --write-utt2num-frames false --write-utt2dur false data log mfcc
  [[ $(lengths data/feats.scp) == 'u1 9 u2 12' && ! -e data/utt2dur && ! -e data/utt2num_frames ]]
  run -2 steps/make_mfcc.sh data log mfcc more
}

@test "make_encoder_feats.sh finds the frame shift, and repeats frames to shorten it" {
  local model=$ROOT/tests/fixtures/tiny-parakeet
  steps/make_encoder_feats.sh --layer 1 --compress false "$model" data log feats
  encoder-forward --layer=1 "$model" scp:data/wav.scp ark:- | assert_same - feats/raw_encoder_data.1.ark
  [[ $(<data/frame_shift) == 0.04 && $(lengths data/feats.scp) == 'r1 8 r2 8' ]]
  steps/make_encoder_feats.sh --layer 1 --max-frame-shift 0.02 "$model" data log feats
  [[ $(<data/frame_shift) == 0.02 && $(lengths data/feats.scp) == 'r1 16 r2 16' ]]
  run ! --separate-stderr steps/make_encoder_feats.sh --layer 9 "$model" data log feats
  assert_one_error layer
}
