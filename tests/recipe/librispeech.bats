#!/usr/bin/env bats
load ../support/common
load ../support/tone-corpora

# make_part DIR READER...
make_part() {
  local reader index chapter
  for reader in "${@:2}"; do
    chapter=$1/$reader/7
    for index in {1..8}; do
      speak_words "$chapter/$reader-7-000$index.flac"
      # shellcheck disable=SC2154 # speak_words sets it.
      echo "$reader-7-000$index ${sentence[*]}" >>"$chapter/$reader-7.trans.txt"
    done
  done
}

# Lays out a mirror of OpenSLR, and the same corpus unpacked.
setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  export CORPUS=$PWD/LibriSpeech MIRROR=$PWD/mirror CONFIG=$PWD/train.conf
  make_letter_tones
  make_part LibriSpeech/train-clean-100 19 103 1034 26 27
  make_part LibriSpeech/dev-clean 84
  make_part LibriSpeech/test-clean 61
  make_part LibriSpeech/test-other 367
  mkdir -p mirror/{11,12}
  for part in LibriSpeech/*; do tar -czf "mirror/12/${part#*/}.tar.gz" "$part"; done
  write_flat_arpa A BE NO ONE ZOO '<UNK>' | gzip >mirror/11/3-gram.pruned.3e-7.arpa.gz
  write_tone_config "$CONFIG"
}

librispeech() { "$ROOT/egs/librispeech/run.sh" --train-config "$CONFIG" --speeds 1 "$@"; }
speakers() { cut -d ' ' -f 1 "$@"; }

@test "librispeech downloads its parts, learns tones, and scores each test set" {
  run -0 librispeech --url "file://$MIRROR" --work-dir 'my work'
  assert_final_wer 25
  [[ $output == *'lack of a unit: 2 '*'test-clean, at '*'%WER '*'test-other, at '* ]]
  cd 'my work'
  [[ $(speakers data/{train,valid}/spk2utt | sort -n | xargs) == '19 26 27 103 1034' ]]
  [[ $(head -n 1 exp/ctc/decode_valid/hyp.txt) == 84-7-0001* ]]
  cmp exp/ctc/decode_{valid,test-other}/weights
  [[ $(echo download/*) == download/LibriSpeech ]]
}

@test "librispeech refuses a damaged download and an incomplete corpus" {
  cp -r "$MIRROR" mirror
  truncate -s -200 mirror/12/dev-clean.tar.gz
  run -1 --separate-stderr librispeech --url "file://$PWD/mirror" --work-dir work
  assert_one_error dev-clean.tar.gz damaged --corpus
  [[ $(cd work/download && echo */*) == LibriSpeech/train-clean-100 ]]
  rm mirror/12/dev-clean.tar.gz
  run -1 --separate-stderr librispeech --url "file://$PWD/mirror" --work-dir work
  assert_one_error 'cannot download' dev-clean

  rm work/download/LibriSpeech/train-clean-100/19/7/19-7-0003.flac
  run -1 librispeech --corpus work/download --work-dir work
  [[ $output == *19-7-0003*'unpack the corpus again'* ]]
  run -1 --separate-stderr librispeech --corpus mirror --work-dir work
  assert_one_error train-clean-100 --corpus
}

@test "librispeech runs on the sample, with speakers and sentences held out" {
  require_reference_data
  printf '%s\n' --layers=1 --cells=32 --epochs=2 --batch-size=2 --learn-rate=0.01 >tiny.conf
  printf '%s\n' beam=8 lattice_beam=2 max_active=300 acoustic_scales=1,2 word_penalties=0 >narrow.conf
  run -0 librispeech --corpus "$REFERENCE/corpora/librispeech-sample" --work-dir work \
    --train-config tiny.conf --decode-config narrow.conf --lm-order 2
  [[ $output == *'training is on train-clean-5'*'Held-out speakers'* ]]
  cd work/data
  [[ ${lines[-1]} == '%WER '*" / $(cut -d ' ' -f 2- test/text | wc -w),"* ]]
  [[ $(cat {train,valid,test}/text | wc -l) == 197 ]]
  [[ $(speakers {train,valid,test}/spk2utt | wc -l) == 28 && $(wc -l <test/spk2utt) == 2 ]]
  (($(wc -l <lm/sentences.txt) > 1322))
  [[ -s valid/text && -s test/text && -s lm/sentences.txt ]]
  run -1 grep -xFf <(cut -d ' ' -f 2- {valid,test}/text) lm/sentences.txt
}
