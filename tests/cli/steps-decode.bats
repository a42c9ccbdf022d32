#!/usr/bin/env bats
# The steps that decode, score and align with a model directory of Eesen's kind. The features are
# the units themselves, and the network only sharpens them.
# shellcheck disable=SC2016,SC2154 # Single quotes hold the mocks' code; Bats sets stderr.
load ../support/common
load ../support/tone-corpora

# say KEY UNIT...: each unit lasts three frames; _ is the blank.
say() {
  printf '%s\n' "${@:2}" | awk -v key="$1" 'BEGIN { print key, "[" } {
    for (i = 0; i < 3; i++) print $1 == "_", $1 == "N", $1 == "a", $1 == "b"
  } END { print "]" }'
}

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  mkdir -p dict 'my data' 'my model'
  printf '%s\n' '<NOISE> N' 'AB a b' 'B b' >dict/lexicon.txt
  make-lang dict lang
  write_flat_arpa '<NOISE>' AB B | make-tlg lang - 'my graph'
  { say u1 _ a b _ _ b _ && say u2 _ N _ b _ _; } |
    copy-feats ark:- "ark,scp:$PWD/feats.ark,my data/feats.scp"
  printf '%s\n' 's [ 0 0 0 0 1' '1 1 1 1 0 ]' | copy-matrix ark:- "ark,scp:$PWD/cmvn.ark,my data/cmvn.scp"
  # u3 has no features.
  printf '%s s\n' u1 u2 u3 >'my data/utt2spk'
  printf '%s\r\n' 'u1 AB <UNK> B' 'u2 B B' 'u3 AB' >'my data/text'
  printf '%s\n' '<AffineTransform> <InputDim> 4 <OutputDim> 4' '[ 30 0 0 0' '0 30 0 0' '0 0 30 0' \
    '0 0 0 30 ] [ 0 0 0 0 ]' '<Softmax> <InputDim> 4 <OutputDim> 4' >'my model/final.nnet'
  echo '[ 1 1 1 1 ]' >'my model/label.counts'
  echo true >'my model/norm_vars'
  echo false >'my model/add_deltas'
}

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp -r "$BATS_FILE_TMPDIR"/{lang,my*} .
  ln -s "$ROOT/steps" .
  dir='my model/decode'
}

decode() { steps/decode_ctc_lat.sh "$@" 'my graph' 'my data' "$dir"; }
aligned_frames() { lattice-best-path "ark:$dir/lat.1.gz" '' ark,t:- | awk '{ print NF - 1; exit }'; }

# scorer NAME CODE
scorer() {
  mkdir -p local
  printf '#!/usr/bin/env bash\n%s\n' "$2" >"local/$1"
  chmod +x "local/$1"
}

@test "decoding writes Eesen's files, and scoring passes over noise and lost utterances" {
  run -0 decode --nj 8 --stage 0
  [[ $(cd "$dir" && echo num_jobs lat.* wer_*) == 'num_jobs lat.1.gz lat.2.gz wer_10 wer_5 wer_6 wer_7 wer_8 wer_9' ]]
  [[ $(head -n 1 "$dir/wer_7") == '%WER 25.00 [ 1 / 4, 0 ins, 1 del, 0 sub ] [PARTIAL]' ]]
  [[ $(int2sym -f 2- lang/words.txt "$dir/scoring/7.tra") == $'u1 AB B\nu2 <NOISE> B' ]]

  steps/score_eesen.sh --min-acwt 2 --max-acwt 2 --word-ins-penalty 0.0,90 'my data' 'my graph' "$dir"
  [[ $(cd "$dir" && echo wer_*) == 'wer_2_0.0 wer_2_90' && $(<"$dir/weights") == '0.2 0.0' ]]
  steps/score.sh --weights-from "$dir" 'my data' 'my graph' "$dir"
  [[ $(<"$dir/best_wer") == '%WER 50.00 [ 3 / 6, '* ]]
}

@test "the input follows the model directory, and an option overrides that" {
  decode --skip-scoring true
  [[ $(aligned_frames) == 21 && $(<"$dir/frame_shift") == 0.01 ]]
  decode --skip-scoring true --subsample-feats true
  [[ $(aligned_frames) == 7 && $(<"$dir/frame_shift") == 0.03 ]]
  echo true >'my model/subsample_feats'
  echo 0.008 >'my data/frame_shift'
  decode --skip-scoring true --subsample-frames 2
  [[ $(aligned_frames) == 11 && $(<"$dir/frame_shift") == 0.016 ]]
  decode --skip-scoring true --subsample-feats false --skip true --skip-frames 2 --skip-offset 1
  [[ $(aligned_frames) == 10 ]]

  run -1 --separate-stderr decode --splice-feats true
  assert_one_error '12 columns'
  [[ ! -e $dir/num_jobs ]]
  run -2 --separate-stderr decode --add-deltas yes
  assert_one_error 'true or false'
  rm 'my model/norm_vars'
  run -1 --separate-stderr decode
  assert_one_error norm_vars --norm-vars
}

@test "the recipe's own scorer gets Eesen's arguments, and true times in a CTM" {
  scorer score.sh 'printf "%s|" "$@" >called'
  decode --cmd 'run.pl --mem 1G'
  [[ $(<called) == '--min-acwt|5|--max-acwt|10|--acwt-factor|0.1|--cmd|run.pl --mem 1G|my data|my graph|my model/decode|' ]]
  steps/decode_ctc_lat_splicefeat.sh 'my graph' 'my data' "$dir"
  [[ $(<called) == '--min-acwt|1|--max-acwt|20|--acwt-factor|0.05|'* ]]

  touch 'my data/stm'
  scorer score_sclite.sh 'lattice-1best "ark:${!#}/lat.1.gz" ark:- | nbest-to-ctm ark:- ctm'
  decode --subsample-feats true
  [[ $(head -n 2 ctm) == $'u1 1 0.03 0.06 2\nu1 1 0.15 0.03 3' ]]
  run -1 --separate-stderr decode --score-with-conf true
  assert_one_error local/score_sclite_conf.sh
  scorer score_sclite_conf.sh 'exit 3'
  run -3 decode --score-with-conf true
}

@test "decode_ctc.sh writes words and a rate for each scale" {
  steps/decode_ctc.sh --acoustic-scales '0.5 1' 'my graph' 'my data' "$dir"
  [[ $(<"$dir/trans.0.5") == $'u1 AB B\nu2 <NOISE> B' && $(<"$dir/wer_1") == '%WER 25.00 [ 1 / 4,'* ]]
}

@test "align_ctc_single_utt.sh times a transcript's words" {
  subset-data-dir --utt-list=- 'my data' one <<<u1
  local align=(steps/align_ctc_single_utt.sh --oov-word B lang 'my data' one 'my model' 'my ali')
  echo 'u1 AB BEE' >one/text
  "${align[@]}"
  [[ $(<'my ali/ali') == $'u1 1 0.03 0.06 AB\nu1 1 0.15 0.03 B' ]]
  echo u1 AB{,,,,,,,,,,,} >one/text
  run -1 "${align[@]}"
  [[ $output == *u1* && ! -e 'my ali/ali' ]]
}

@test "reference: Eesen's model and graph give Eesen's words, from the audio on" {
  require_reference_data
  local golden=$REFERENCE/eesen/golden
  cp -r --no-preserve=mode "$golden/data" .
  mkdir conf exp
  printf '%s\n' --num-mel-bins=8 --dither=0 >conf/fbank.conf
  cp "$golden"/{decode/final.nnet,train/label.counts} exp
  echo true | tee exp/norm_vars >exp/add_deltas
  steps/make_fbank.sh --compress false data log fbank
  steps/compute_cmvn_stats.sh data log fbank
  steps/decode_ctc_lat.sh --beam 17.0 --lattice_beam 8.0 --max-active 5000 "$golden/lang_char" data exp/decode
  diff -b exp/decode/scoring/7.tra "$golden/decode/best7.words"
}
