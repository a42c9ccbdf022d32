#!/usr/bin/env bats
# What commands never replace, what a failed item leaves, and when a corpus may run commands.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/posteriors
load ../support/tone-corpora

MODEL=$ROOT/tests/fixtures/model-directory-v1

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  make_letter_tones
  speak r/a.flac N O pause B E
  speak r/b.flac O N E pause A
  echo 'no be' >r/a.txt && echo 'one a' >r/b.txt
}

# refused PART COMMAND...: one error holds PART, and nothing under r has changed.
refused() {
  rm -rf before && cp -r r before
  run -2 --separate-stderr "${@:2}"
  assert_one_error "$1"
  diff -r before r
}

@test "no command replaces a recording" {
  refused 'r/a.flac is a recording' hearken transcribe "$MODEL" --output r/*.flac
  refused 'is a recording' hearken transcribe --overwrite --output r/a.flac "$MODEL" r/a.flac
  cp r/a.flac r/a.html && cp r/a.flac r/b.ctm
  refused 'is a recording' hearken transcribe --overwrite --format ctm --output-dir r "$MODEL" r/b.flac
  refused 'is a recording' hearken report "$MODEL" r r/a.html
  refused 'is a recording' wav-to-duration scp:<(echo b r/b.flac) ark,t:r/a.flac
  refused 'is a recording' estimate-ngram r/a.txt r/a.flac
  sox r/a.flac r/c.voc && cp r/c.voc r/unnamed
  refused 'is a recording' hearken transcribe --output r/unnamed "$MODEL" r/a.flac
  # Audio that a tool wrote may be written again, but not over what it reads.
  for _ in 1 2; do extract-segments scp:<(echo r r/a.flac) <(echo u r 0 0.3) scp:<(echo u u.wav); done
  refused 'r/a.flac' extract-segments scp:<(echo r r/a.flac) <(echo u r 0 0.3) scp:<(echo u r/a.flac)
}

@test "no command replaces one of its inputs" {
  echo 'a r/a.flac' >r/wav.scp
  ln -s r/wav.scp link
  refused 'is an input' compute-fbank-feats scp:r/wav.scp ark,scp:r/feats.ark,r/wav.scp
  refused 'is an input' wav-to-duration scp:r/wav.scp ark:link
  refused 'is an input' estimate-ngram r/a.txt r/a.txt
  refused 'is an input' hearken transcribe --hotwords r/b.txt --overwrite --output r/b.txt "$MODEL" r/a.flac
  cp "$MODEL/final.nnet" model && chmod u+w model
  net-copy --binary=false model model
}

@test "a transcript beside its recording needs --overwrite" {
  echo mine | tee r/a.{srt,en.vtt,TextGrid}
  refused --overwrite hearken transcribe --output r/a.txt "$MODEL" r/a.flac
  refused --overwrite hearken transcribe --output r/b.txt "$MODEL" r/a.flac
  refused --overwrite hearken transcribe --format vtt --output r/a.en.vtt "$MODEL" r/a.flac
  refused --overwrite hearken transcribe --format srt --output-dir r "$MODEL" r
  refused --overwrite hearken transcribe --format textgrid --output-dir r "$MODEL" r
  printf '%s\n' file,text 'a.flac,no be' 'b.flac,one a' >r/metadata.csv
  refused --overwrite hearken transcribe --output r/metadata.csv "$MODEL" r
  mkdir r/data && echo a r/a.flac >r/data/wav.scp && echo a no >r/data/text
  refused --overwrite hearken transcribe --output r/data/text "$MODEL" r/data
  echo junk >r/a.flac
  refused r/a.TextGrid hearken align "$MODEL" r/metadata.csv r
  hearken transcribe --overwrite --output r/b.txt "$MODEL" r/b.flac
  [[ $(<r/b.txt) == 'b ONE A' ]]
  for _ in 1 2; do hearken transcribe --output r/all.txt "$MODEL" r/b.flac; done
}

@test "hearken graph and pack leave a folder of someone's own files alone" {
  cp "$MODEL/tokens.txt" r && echo mine >r/tokens.model
  refused 'not part of a graph' hearken graph --tokens r/tokens.txt --phrases r/a.txt r
  refused 'not part of a graph' hearken graph --tokens "$MODEL/tokens.txt" --phrases r/a.txt r
  refused 'not part of a model' hearken pack exp lang r
  hearken graph --tokens r/tokens.txt --phrases r/a.txt graph
  hearken graph --tokens graph/tokens.txt --phrases r/b.txt graph
}

@test "a failed recording leaves no stale result, and costs the others nothing" {
  hearken transcribe --output-dir out "$MODEL" r
  hearken transcribe --output one.txt "$MODEL" r/a.flac
  hearken align "$MODEL" r aligned
  printf 'caf\xe9' >r/a.txt
  run -1 --separate-stderr hearken align "$MODEL" r aligned
  assert_one_error '1 of 2'
  [[ ! -e aligned/a.TextGrid && -e aligned/b.TextGrid && $(cut -d' ' -f1 aligned/words.ctm | uniq) == b ]]
  run -1 --separate-stderr hearken report "$MODEL" r page.html
  [[ $output == '%WER 0.00 [ 0 / 2,'* && -s page.html ]]
  rm r/b.flac
  run -1 hearken align "$MODEL" r aligned
  [[ -z $(ls aligned) ]]

  speak r/b.flac A && echo junk >r/a.flac
  run -1 hearken transcribe --output-dir out "$MODEL" r
  [[ $(echo out/*) == out/b.txt && $(<out/b.txt) == 'b A' ]]
  run -1 hearken transcribe --output one.txt "$MODEL" typo.flac
  [[ -e one.txt ]]
  run -1 hearken transcribe --output one.txt "$MODEL" r/a.flac
  [[ ! -e one.txt ]]
}

@test "a run in which everything fails leaves no stale result" {
  hearken report "$MODEL" r page.html
  echo junk | tee r/a.flac r/b.flac
  run -1 hearken report "$MODEL" r page.html
  echo junk >u.npy && echo 'u old words' >out
  run -1 hearken decode --output out "$MODEL/graph" u.npy
  [[ ! -e page.html && ! -e out ]]
}

@test "a FIFO or a very long path in a folder holds nothing up, and other files are counted" {
  local long
  long=r/$(printf '%0200d/%0200d' 1 2)
  mkdir -p "$long" && cp r/a.flac "$long"
  cp r/b.flac r/unnamed
  mkfifo r/fifo.wav r/fifo.txt
  run -1 --separate-stderr timeout 60 hearken transcribe --output-dir out "$MODEL" r
  [[ $stderr == *'passed over 3 other files'* && $stderr == *'r/fifo.wav: it is not a regular file'* ]]
  [[ $(cut -d' ' -f2- out/* | sort) == $'NO BE\nNO BE\nONE A\nONE A' ]]
  run -1 timeout 60 hearken align "$MODEL" r aligned
  [[ -e aligned/b.TextGrid ]]
}

@test "posteriors that share a stem or have the wrong width cost the others nothing" {
  make_letter_graph
  mkdir x y
  to_npy '<f4' C <one.ark | tee x/u.npy >y/u.npy
  # shellcheck disable=SC2034 # say reads it.
  TOKENS=(A B) && say bad A | to_npy '<f4' C >x/bad.npy
  run -1 --separate-stderr hearken decode graph x y
  [[ $output == $'x_u.npy THE CAT\ny_u.npy THE CAT' && $stderr == *'x/bad.npy: it has 2 columns'* ]]
}

@test "the commands of a wav.scp run only with --allow-commands" {
  mkdir data
  printf '%s\n' 'z touch ran; cat r/b.flac |' 'a cat r/a.flac |' >data/wav.scp
  printf '%s\n' 'a NO BE' 'z ONE A' >data/text
  needs_option() {
    run -1 --separate-stderr hearken "$@"
    assert_one_error wav.scp:1 "'touch ran; cat r/b.flac |'" --allow-commands
    [[ ! -e ran ]]
    hearken "$1" --allow-commands "${@:2}"
    rm ran
  }
  needs_option train --dry-run data model
  needs_option align "$MODEL" data out
  needs_option report "$MODEL" data page.html
  needs_option transcribe "$MODEL" data
  needs_option transcribe "$MODEL" scp:data/wav.scp
  [[ $(hearken transcribe --allow-commands "$MODEL" scp:data/wav.scp) == $'z ONE A\na NO BE' ]]
  printf '%s\n' 'z-2 z 0.35 -1' 'z-1 z 0 0.38' >data/segments
  [[ $(hearken transcribe --allow-commands "$MODEL" data) == $'z-2 A\nz-1 ONE' ]]
  printf '%s\n' 'z-1 ONE' 'z-2 A' >data/text
  "$ROOT/steps/score_model.sh" --nj 2 "$MODEL" data scores
  grep -q '^%WER 0.00 \[ 0 / 2' scores/best_wer
}

@test "a graph that is overwritten while in use is not felt" {
  cp -r "$MODEL" model && chmod -R u+w model
  mkfifo late
  hearken transcribe model late >words &
  # The FIFO opens once the model is loaded.
  { : >model/graph/graph.bin && cat r/a.flac; } >late
  wait $!
  [[ $(<words) == 'late NO BE' ]]
}
