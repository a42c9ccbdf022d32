#!/usr/bin/env bats
load ../support/common
load ../support/tone-corpora

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  export CORPUS="$PWD/CMU's \"AN4\" \$(copy)" CONFIG=$PWD/train.conf
  make_an4 "$CORPUS"
  write_tone_config "$CONFIG"
}

teardown() {
  if [[ -n ${server:-} ]]; then kill "$server"; fi
}

# Serves ./site on a free loopback port, at $site.
serve() {
  local port
  mkfifo banner
  python3 -u -m http.server --bind 127.0.0.1 --directory site 0 >banner 2>requests 3>&- &
  server=$!
  exec 5<banner
  read -r _ _ _ _ _ port _ <&5
  site=http://127.0.0.1:$port
  export no_proxy=127.0.0.1
}

an4() { "$ROOT/egs/an4/run.sh" --train-config "$CONFIG" "$@"; }

@test "an4 learns tones in odd paths, reports both models, and resumes" {
  local work="JOB's \"work\" \$(dir)" first
  run -0 an4 --corpus "$CORPUS" --work-dir "$work" --nj 3
  assert_final_wer 10
  [[ $output == *'REF: '*'HYP: '*'flat unigram'*'%WER '*'3-gram'* ]]
  first=${lines[-1]}
  grep -q 'id="training".*<polyline' "$work/model/report.html"
  [[ $output == *'one at a time'* && $(<"$work/exp/ctc/transcribe_test/best_wer") =~ ^%WER\ [0-9]\. ]]

  [[ $(cut -d ' ' -f 1 "$work/data/valid/spk2utt") == ffmm ]]
  [[ $(cut -d ' ' -f 1 "$work/data/train/spk2utt" | xargs) == 'fash fbbh mtxj mwhw' ]]
  [[ $(<"$work/data/local/dict/lexicon.txt") == $'A EY\nB B IY\nNO N OW\nONE W AH N' ]]
  # The test set is scored once, with the validation set's weights.
  local decode=$work/exp/ctc/decode_ngram
  [[ $(cd "${decode}_test" && echo wer_*) == "wer_$(tr ' ' _ <"${decode}_valid/weights")" ]]

  run -0 an4 --corpus "$CORPUS" --work-dir "$work"
  [[ $(grep -c 'already done' <<<"$output") == 6 && ${lines[-1]} == "$first" ]]

  # As if stopped just before the model was written: the checkpoint is used.
  mv "$work/exp/ctc/final.nnet" first.nnet
  rm "$work/stages/3.done"
  run -0 an4 --corpus "$CORPUS" --work-dir "$work" --stop-stage 3
  [[ $output != *'epoch 1/'* ]]
  cmp first.nnet "$work/exp/ctc/final.nnet"

  # A new seed must not meet the old checkpoint.
  run -0 an4 --corpus "$CORPUS" --work-dir "$work" --seed 2 --stop-stage 3
  [[ $(grep -c 'already done' <<<"$output") == 2 ]]
  run -1 cmp first.nnet "$work/exp/ctc/final.nnet"
}

@test "a copy of an4 works outside the checkout, with pipes in its wav.scp" {
  cp -r "$ROOT/egs/an4" copy
  local options=(--train-config "$CONFIG" --corpus "$CORPUS" --speeds 1)
  copy/run.sh "${options[@]}" --stop-stage 1
  local key file
  while read -r key file; do
    printf '%s cat %q |\n' "$key" "$file"
  done <copy/work/data/test/wav.scp >piped
  mv piped copy/work/data/test/wav.scp
  run -0 copy/run.sh "${options[@]}" --stage 2
  assert_final_wer 30
  [[ $output == *'one at a time'*'%WER'*'flat unigram'* ]]
}

@test "an4 names what a corpus lacks" {
  run -1 --separate-stderr an4 --corpus "$CORPUS/wav" --work-dir work
  assert_one_error etc/an4_train.fileids --corpus
  cp -r "$CORPUS" copy
  rm copy/wav/train/fbbh/an3-fbbh-b.wav
  run -1 --separate-stderr an4 --corpus copy --work-dir work
  assert_one_error an3-fbbh-b
}

@test "an4 downloads its corpus once" {
  mkdir site
  cp -r "$CORPUS" an4-main
  tar -czf site/an4.tar.gz an4-main
  serve
  an4 --url "$site/an4.tar.gz" --work-dir work --stop-stage 1
  [[ $(wc -l <work/data/test/wav.scp) == 8 ]]
  an4 --url "$site/an4.tar.gz" --work-dir work --stage 0 --stop-stage 1
  [[ $(grep -c GET requests) == 1 ]]
}

@test "a missing, cut or wrong download leaves nothing behind" {
  mkdir site
  tar -czf whole.tar.gz -C "$CORPUS" .
  head -c -100 whole.tar.gz >site/cut.tar.gz
  tar -czf site/wrong.tar.gz -C "$CORPUS" etc
  serve
  local case
  for case in missing:404 cut:'not a whole' wrong:'not AN4'; do
    run -1 --separate-stderr an4 --url "$site/${case%:*}.tar.gz" --work-dir work
    assert_one_error "${case#*:}" --corpus
    [[ -z $(ls -A work/download) ]]
  done
}

@test "a short run on the real AN4 recognises most words" {
  require_reference_data
  printf '%s\n' --layers=2 --cells=64 --epochs=8 >short.conf
  run -0 an4 --corpus "$REFERENCE/corpora/an4" --work-dir work --train-config short.conf --speeds 1
  assert_final_wer 40
  [[ ${lines[-1]} == *' / 773,'* ]]
  [[ $(wc -l <work/data/train/text) == 848 && $(wc -l <work/data/valid/text) == 100 ]]
}
