#!/usr/bin/env bats
# hearken report. tests/peer/browser-report.bats looks at the page itself.
load ../support/common
load ../support/report
load ../support/toy-corpus

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  make_tone_model
  make_tone_data
}

page_text() { sed 's/<[^>]*>/ /g' "$1" | tr -s ' \n' ' '; }

@test "the report's error rate is compute-wer's for hearken transcribe's words" {
  run -0 --separate-stderr hearken report model data page.html
  hearken transcribe model data/[1-4].wav >heard
  cut -d' ' -f2- data/text | awk '{ print NR, $0 }' >said
  [[ $output == %WER* && $output == "$(compute-wer ark:said ark:heard | head -n 1)" ]]
  [[ $output == '%WER 44.44 [ 4 / 9,'* ]]
  text=$(page_text page.html)
  [[ $text == *'Vocabulary 1 utterance'*'c-unknown 1/2 Search error 0 utterances'* ]]
  [[ $text == *'Language model 1 utterance'*'b-homophone 1/2 Acoustics 1 utterance, 2 errors'* ]]
  [[ $text == *'bo 1 2 1 50.0% ann 2 4 1 25.0%'* ]]
  run -1 grep -E '<script|<img' page.html
}

@test "the report has letters' errors, conditions, and the very audio of what it shows" {
  rm -r data
  add_tones a ann 'do me' 450 1140
  hearken report model data page.html
  text=$(page_text page.html)
  [[ $text == *'Character error rate 25.00% 1 in 4'* ]]
  [[ $text == *'As recorded 50.0%'*'50 dB quieter 50.0%'*'Music alone '*' words a minute'*'by confidence'* ]]
  sed -n 's/.*audio\/wav;base64,\([^"]*\)".*/\1/p' page.html | base64 -d >heard.wav
  [[ $(soxi -D heard.wav) == 0.800000 && $(hearken transcribe model heard.wav) == 'heard do mi' ]]
  hearken report --audio-seconds=0 --condition-seconds=0 model data page.html
  run -1 grep -E '<audio|id="robustness"' page.html
}

@test "a long recording is scored whole, and shown as parts" {
  # Every 2.8 s holds "do mi" and a pause. The text has a wrong, a missing and a further word.
  mkdir long
  sox data/1.wav one.wav pad 1 1
  sox one.wav long/talk.wav repeat 49
  yes 'do mi' | head -n 50 | sed '11s/mi/me/; 21s/mi//; 41s/do/do do/' >long/talk.txt
  run -0 --separate-stderr hearken report --condition-seconds=10 model long page.html
  echo "talk $(tr '\n' ' ' <long/talk.txt)" >said
  hearken transcribe model long/talk.wav >heard
  [[ $output == '%WER 3.00 [ 3 / 100, 1 ins, 1 del, 1 sub ]' ]]
  [[ $output == "$(compute-wer ark:said ark:heard | head -n 1)" ]]
  text=$(page_text page.html)
  [[ $text == *'2 min 20 s of audio'*'parts of 1 long recording,'*'95% interval'* ]]
  [[ $text == *'Language model 1 utterance, 1 error'*' talk@28.'?'s 1/4 '*'As recorded'* ]]
  # The players hold the parts' audio.
  grep -o 'audio/wav;base64,[^"]*' page.html | head -n 1 | cut -d, -f2 | base64 -d >part.wav
  [[ $(hearken transcribe model part.wav) == 'part do mi do mi' ]]
}

@test "options set the title, the weights and how much is shown" {
  hearken report --title 'A & B' --lm-weight 2 --worst 1 --spectrograms 0 model data page.html
  [[ $(page_text page.html) == *'A &#38; B'*'model weight 2,'* ]]
  [[ $(grep -c '<article' page.html) == 1 ]]
  run -1 grep '<image' page.html
}

@test "a folder's typed transcripts are normalised, and a perfect result still has a figure" {
  mkdir folder
  cp data/1.wav folder
  echo 'Do, MI!' >folder/1.txt
  run -0 --separate-stderr hearken report model folder page.html
  [[ $output == '%WER 0.00 [ 0 / 2,'* ]]
  grep -q 'Examples' page.html
  grep -q '<image' page.html
}

@test "bad utterances are named on the page, and a corpus of nothing else writes none" {
  echo 'not audio' >data/1.wav
  rm data/2.wav
  run -1 --separate-stderr hearken report model data page.html
  [[ $output == '%WER 60.00 [ 3 / 5,'* ]]
  [[ $(page_text page.html) == *'2 more utterances left out'*'2.wav does not exist'*'a-right: '* ]]
  rm data/[34].wav page.html
  run -1 --separate-stderr hearken report model data page.html
  assert_one_error
  [[ ! -e page.html ]]
}

@test "mistakes in the command get one error" {
  run -2 --separate-stderr hearken report model data data/text
  assert_one_error 'must end in .html'
  run -2 --separate-stderr hearken report --worst=-1 model data page.html
  assert_one_error --worst
  run -2 --separate-stderr hearken report --unknown-penalty=1 model data page.html
  assert_one_error --unknown-words
  run -1 --separate-stderr hearken report --experiment lang model data page.html
  assert_one_error lang epochs.tsv
}

@test "version 1 of epochs.tsv gives the curves and the times" {
  hearken report --experiment "$ROOT/tests/fixtures/epochs-v1" model data page.html
  text=$(page_text page.html)
  [[ $text == *'At epoch 2, the best: training 20.00 validation 21.50'*'validation 12.50'* ]]
  [[ $text == *'Training: 1 min 50 s forward 30 s backward 1 min 00 s CTC 3.00 s'* ]]
}

@test "net-train's record has what it logs, and a rerun leaves each epoch once" {
  make_toy_corpus
  net-train --config=toy.conf "${TOY[@]}" net 2>log
  logged=$(sed -n 's/.*epoch \([0-9]\).4: train loss \(.*\), token error \(.*\)%; valid \(.*\), \(.*\)%.*/\1 \2 \4 \3 \5/p' log)
  close_numbers 0.006 <(xargs <<<"$logged") <(tail -n +3 net/epochs.tsv | cut -f1-5 | xargs)
  cp net/epochs.tsv first.tsv
  # As if a run had gone beyond its last checkpoint.
  tail -n 1 first.tsv | sed 's/^4/5/' >>net/epochs.tsv
  net-train --config=toy.conf "${TOY[@]}" net
  cmp first.tsv net/epochs.tsv
}
