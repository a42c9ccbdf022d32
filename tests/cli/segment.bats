#!/usr/bin/env bats
# Long recordings in hearken segment and hearken train, on a corpus in which each letter is a tone.
# shellcheck disable=SC2154 # Bats sets stderr, and speak_words sets sentence.

load ../support/common
load ../support/tone-corpora

QUICK=(--num-threads 1 --lm-weights 0.5 --word-penalties 0)
SENTENCES=80

# The long recording has a sentence for each line of truth.txt: its start, its end and its words.
setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  make_letter_tones
  local index start=0 length parts=()
  for ((index = 0; index < 40; index++)); do
    speak_words "corpus/$index.wav"
    echo "${sentence[*]}" >"corpus/$index.txt"
  done
  hearken train "${QUICK[@]}" --layers 1 --cells 32 --epochs 30 corpus model >log.txt 2>&1
  for ((index = 0; index < SENTENCES; index++)); do
    speak_words bare.wav
    length=$(soxi -D bare.wav)
    sox bare.wav "$index.wav" pad 0 0.9
    parts+=("$index.wav")
    echo "$start $(awk "BEGIN { print $start + $length }") ${sentence[*]}"
    start=$(awk "BEGIN { print $start + $length + 0.9 }")
  done >truth.txt
  mkdir long && sox "${parts[@]}" long/talk.wav
  cut -d ' ' -f 3- truth.txt | sed 's/$/./' >long/talk.txt
  export MODEL=$PWD/model LONG=$PWD/long TRUTH=$PWD/truth.txt
}

# has_sentences DATA-DIR <TRUTH: each segment holds just its sentence's sound and words.
has_sentences() {
  paste -d '|' - <(cut -d ' ' -f 3,4 "$1/segments") <(cut -d ' ' -f 2- "$1/text") | awk -F '|' '{
    split($1, truth, " "); split($2, cut, " "); sub(/^[^ ]+ [^ ]+ /, "", $1)
    early = truth[1] - cut[1]; late = cut[2] - truth[2]
    if ($1 != $3 || early < -0.06 || early > 0.9 || late < -0.06 || late > 0.9) { print; wrong = 1 }
  } END { exit wrong || NR == 0 }'
}

# as_subtitles DELAY <TRUTH
as_subtitles() {
  awk -v delay="$1" 'function clock(t) { return sprintf("00:%02d:%06.3f", t / 60, t % 60) }
    NR == 1 { print "WEBVTT" }
    { times = clock($1 + delay) " --> " clock($2 + delay); $1 = $2 = ""; print "\n" times "\n" substr($0, 3) }'
}

@test "a whole transcript is cut into its sentences, with or without marks" {
  hearken segment "$MODEL" "$LONG" data
  validate-data-dir --no-feats data
  has_sentences data <"$TRUTH"
  [[ $(wc -l <data/doubtful.tsv) == 1 && $(wc -l <data/wav.scp) == 1 ]]
  cp -r "$LONG" bare && tr -d . <"$LONG/talk.txt" | paste -sd ' ' >bare/talk.txt
  hearken segment "$MODEL" bare other
  cmp data/segments other/segments
}

@test "a missing sentence, a wrong one and one that was not said are left out and listed" {
  cp -r "$LONG" long
  sed -i '10d; 30s/.*/Babe ebb bob abba baobab./; 50a Nabob banana baboon ebb bob.' long/talk.txt
  run -0 hearken segment "$MODEL" long data
  [[ $output == *'doubtful stretches'*data/doubtful.tsv* ]]
  sed '10d; 30d' "$TRUTH" | has_sentences data
  grep -q $'\tspeech that the text lacks\t' data/doubtful.tsv
  grep -q 'BAOBAB' data/doubtful.tsv
  grep -q $'\twords that were not said\tNABOB BANANA BABOON EBB BOB\t' data/doubtful.tsv
}

@test "subtitles that come late are cut by their words" {
  mkdir long && cp "$LONG/talk.wav" long
  as_subtitles 0.7 <"$TRUTH" >long/talk.vtt
  hearken segment "$MODEL" long data
  has_sentences data <"$TRUTH"
  hearken train "${QUICK[@]}" --epochs 1 --init "$MODEL" long model
  combine-data trained model/work/data/{train,valid}
  has_sentences trained <"$TRUTH"
}

@test "subtitles whose words the model cannot find keep their cues" {
  mkdir long && cp "$LONG/talk.wav" long
  sed 's/ [A-Z].*/ Nabob ebb./' "$TRUTH" | as_subtitles 0 >long/talk.vtt
  run -0 hearken train "${QUICK[@]}" --epochs 1 --init "$MODEL" long model
  [[ $output == *'text that fits poorly: 1, kept'*"at its cues' times"* ]]
  grep -q '^talk-0001 talk 0 ' model/work/data/*/segments
}

@test "each voice of the subtitles is a speaker" {
  mkdir long && cp "$LONG/talk.wav" long
  awk '{ $3 = (NR % 2 ? "<v Ann Lee>" : "<v Bob>") $3; print }' "$TRUTH" | as_subtitles 0 >long/talk.vtt
  hearken segment "$MODEL" long data
  validate-data-dir --no-feats data
  grep -qx 'Ann_Lee-talk-00079 Ann_Lee' data/utt2spk
  hearken train "${QUICK[@]}" --epochs 1 --init "$MODEL" long model
  grep -qx 'talk-00080 Bob' model/work/data/*/utt2spk
}

@test "without a model, cues that split a sentence are joined" {
  # With noise, no two cues have the same samples.
  mkdir long && sox -R "$LONG/talk.wav" long/talk.wav synth whitenoise mix
  awk '{ middle = ($1 + $2) / 2; print $1, middle, $3; $1 = middle; $3 = ""; print $0 "." }' "$TRUTH" |
    as_subtitles 0 >long/talk.vtt
  run -0 hearken train --dry-run long model
  [[ $output == *"found $((2 * SENTENCES)) utterances"*"joined $SENTENCES cues"*"using $SENTENCES utterances"* ]]
}

@test "hearken train cuts with the model of --init, once, and otherwise names hearken segment" {
  run -1 --separate-stderr hearken train "$LONG" model
  [[ $stderr == *'audio too long'*'hearken segment'* && ! -e model ]]
  run -0 hearken train --dry-run --init "$MODEL" "$LONG" model
  [[ $output == *'would align and cut 1 long recording'*plan:* && ! -e model ]]

  local train=(hearken train "${QUICK[@]}" --epochs 2 --init "$MODEL" "$LONG" model)
  run -0 "${train[@]}"
  [[ $output == *aligning*"into $SENTENCES utterances"*"using $SENTENCES utterances"* ]]
  [[ $(hearken transcribe model "$BATS_FILE_TMPDIR/0.wav") == "0 $(head -n 1 "$TRUTH" | cut -d ' ' -f 3-)" ]]
  run -0 "${train[@]}"
  [[ $output != *aligning* && $output != *'epoch 1/'* ]]
  echo '0 1 0 99999 0' >"$(echo model/work/cuts/*)"
  run -1 --separate-stderr "${train[@]}"
  assert_one_error work/cuts damaged
}

@test "stored cuts are used, until the transcript's punctuation or a pronunciation changes" {
  cp -r "$ROOT/tests/fixtures/train-cuts-v1" stored
  local train=(hearken train --dry-run --init "$ROOT/tests/fixtures/model-directory-v2" stored/corpus stored/model)
  run -0 "${train[@]}" --lexicon stored/lexicon.txt
  [[ $output == *'cut 1 recording into 2 utterances'* && $output != *'would align'* ]]
  sed 's/^NO N O/NO N O O/' stored/lexicon.txt >other.txt
  # Without the cuts, a dry run plans for one utterance, which is too few.
  run -1 "${train[@]}" --lexicon other.txt
  [[ $output == *'would align'* ]]
  sed -i 's/BE\./BE/' stored/corpus/talk.srt
  run -1 "${train[@]}" --lexicon stored/lexicon.txt
  [[ $output == *'would align'* ]]
}

@test "segment's mistakes get one error, and replace nothing" {
  hearken segment "$MODEL" "$LONG" data
  run -2 --separate-stderr hearken segment "$MODEL" "$LONG" data
  assert_one_error --overwrite
  run -2 --separate-stderr hearken segment --overwrite "$MODEL" data data
  assert_one_error 'is an input'
  cp -r "$LONG" other
  printf 'Nabob ebb baobab. %.0s' {1..60} >other/talk.txt
  run -1 --separate-stderr hearken segment "$MODEL" other none
  [[ $stderr == *talk*'no stretch of the text fits'* ]]
  [[ ! -e none ]]

  cp "$LONG/talk.txt" other && cp other/{talk,broken}.txt && echo nothing >other/broken.wav
  run -1 --separate-stderr hearken segment --overwrite "$MODEL" other data
  [[ $stderr == *broken*'1 of the recordings'* ]]
  has_sentences data <"$TRUTH"
}
