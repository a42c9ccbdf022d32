#!/usr/bin/env bats
# hearken train, on a corpus in which each letter is a tone.
# shellcheck disable=SC2154 # Bats sets stderr, and speak_words sets sentence.

load ../support/common
load ../support/mpi
load ../support/tone-corpora

QUICK=(--layers 1 --cells 32 --num-threads 1 --lm-weights 0.5 --word-penalties 0)

# make_folder DIR COUNT
make_folder() {
  local index
  for ((index = 0; index < $2; index++)); do
    speak_words "$1/$index.wav"
    echo "${sentence[*]}." >"$1/$index.txt"
  done
}

# One trained model serves several tests. Its corpus has awkward names, and several kinds of audio.
setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  make_letter_tones
  make_folder corpus 40
  sox corpus/0.wav -r 44100 -c 2 corpus/0.flac && rm corpus/0.wav
  mkdir corpus/more
  local extension
  for extension in wav txt; do
    mv "corpus/1.$extension" "corpus/it's \"\$(touch run)\" |.$extension"
    mv "corpus/2.$extension" "corpus/more/3.$extension"
    mv "corpus/4.$extension" "corpus/two"$'\n'"lines"$'\xE9'".$extension"
  done
  speak test.wav N O pause B E pause O N E pause A
  hearken train "${QUICK[@]}" --epochs 30 corpus 'the, model' >out.txt 2>log.txt
  export CORPUS=$PWD/corpus MODEL="$PWD/the, model"
}

# A copy of the corpus's tones, for tests that speak.
borrow_tones() { ln -s "$BATS_FILE_TMPDIR/tones" .; }

@test "a folder of recordings gives a model that needs neither its place nor its work files" {
  grep -q '^Validation word error rate: 0.00%' "$BATS_FILE_TMPDIR/out.txt"
  grep -qF "hearken transcribe 'the, model' AUDIO" "$BATS_FILE_TMPDIR/out.txt"
  grep -q 'training will take about' "$BATS_FILE_TMPDIR/log.txt"
  grep -q '<svg' "$MODEL/report.html"
  cp -r "$MODEL" moved && rm -r moved/work
  [[ $(hearken transcribe moved "$BATS_FILE_TMPDIR/test.wav") == 'test NO BE ONE A' ]]
}

@test "the work files are a Kaldi data directory, and no file's name is run" {
  validate-data-dir --no-feats "$MODEL/work/data/train"
  wav-to-duration "scp:$MODEL/work/data/train/wav.scp" ark,t:durations
  grep -q "^two_lines_ " durations
  [[ ! -e run && ! -e $BATS_FILE_TMPDIR/run ]]
  diff "$MODEL/work/data/valid/text" "$MODEL/work/valid-hypotheses.txt"
}

@test "--dry-run names each problem and writes nothing" {
  cp -r "$CORPUS" corpus
  : >corpus/5.wav
  rm corpus/6.wav corpus/7.txt
  echo 'NO 1' >corpus/8.txt
  printf 'ONE %.0s' {1..40} >corpus/9.txt
  cp corpus/10.wav corpus/11.wav
  run -0 hearken train --dry-run corpus model
  [[ $output == *'unreadable audio: 1, left out'*corpus/5.wav* ]]
  [[ $output == *'missing audio: 1, left out'*corpus/6.txt* ]]
  [[ $output == *'missing transcript: 1, left out'*corpus/7.wav* ]]
  [[ $output == *'digits or signs: 1, kept'*corpus/8.txt* ]]
  [[ $output == *'text too long for its audio: 1, left out'*corpus/9.txt* ]]
  [[ $output == *'duplicate audio: '*'corpus/11.txt: it sounds exactly as corpus/10.txt'* ]]
  [[ $output == *'plan: 16000 Hz; 3 layers of 96 cells; 150 epochs'* && ! -e model ]]
}

@test "the counts add up, and each kind of problem is in line order" {
  local index
  for index in {10..21}; do echo "$CORPUS/$index.wav,$(<"$CORPUS/$index.txt")"; done >list.csv
  sed -i '2s/,.*/,/; 9s/21*\.wav\|1.\.wav/gone.wav/; 10s/1.\.wav/also-gone.wav/; 11s/,.*/,NO 1/' list.csv
  run -0 hearken train --dry-run list.csv model
  [[ $output == *'found 12 utterances'*'1, left out'*list.csv:2:*'2, left out'*list.csv:9:*list.csv:10:* ]]
  [[ $output == *list.csv:10:*'1, kept'*list.csv:11:*'using 9 utterances'* ]]
}

@test "each epoch has one line, and the time's breakdown is shown once" {
  [[ $(grep -c 'epoch [0-9]*/30' "$BATS_FILE_TMPDIR/log.txt") == 30 ]]
  [[ $(grep 'waiting for data' "$BATS_FILE_TMPDIR/log.txt" | grep -vc bottleneck) -le 1 ]]
  grep -q 'waiting for data' "$BATS_FILE_TMPDIR/log.txt"
}

@test "an interrupted run resumes, and ends with the model of an unbroken one" {
  local pid status=0
  hearken train "${QUICK[@]}" --epochs 30 --checkpoint-interval 0 "$CORPUS" model 2>log &
  pid=$!
  while kill -0 "$pid" && [[ ! -e model/work/net/checkpoint ]]; do sleep 0.01; done
  kill -STOP "$pid"
  run --separate-stderr hearken train "${QUICK[@]}" "$CORPUS" model
  kill -TERM "$pid"
  kill -CONT "$pid"
  assert_one_error 'model/work is in use' "process $pid"
  status=0
  wait "$pid" || status=$?
  [[ $status == 1 && ! -e model/model.conf ]]
  grep -q 'the same command resumes' log
  run -0 hearken train "${QUICK[@]}" --epochs 30 "$CORPUS" model
  [[ $output == *'resuming at epoch'* ]]
  cmp model/final.nnet "$MODEL/final.nnet"
}

@test "two ranks make a model as one does" {
  require_mpi
  run -0 "${MPIRUN[@]}" -n 2 hearken train "${QUICK[@]}" --epochs 30 "$CORPUS" model
  [[ $output == *'2 ranks sum'* && $(grep -c 'checking their audio' <<<"$output") == 1 ]]
  assert_same <(head -n 5 model/work/net/epochs.tsv | cut -f 1,4,5) \
    <(head -n 5 "$MODEL/work/net/epochs.tsv" | cut -f 1,4,5)
  [[ $(hearken transcribe model "$BATS_FILE_TMPDIR/test.wav") == 'test NO BE ONE A' ]]
}

@test "--lm-text adds words to a finished model without training it again" {
  borrow_tones
  cp -r "$MODEL" model
  printf '%s\n' 'No bone.' 'A bone!' >more.txt
  run -0 hearken train "${QUICK[@]}" --epochs 30 --lm-text more.txt "$CORPUS" model
  [[ $output != *'epoch 1/'* ]]
  speak bone.wav A pause B O N E
  [[ $(hearken transcribe model bone.wav) == 'bone A BONE' ]]
  # Nor does a rerun lose a word that was added by hand, or stop at a graph that was replaced.
  echo 'NEON N E O N' >>model/lexicon.txt
  hearken graph --phrases more.txt model
  hearken train "${QUICK[@]}" --epochs 30 "$CORPUS" model
  grep -q NEON model/lexicon.*.txt
  run -1 --separate-stderr hearken train "${QUICK[@]}" --epochs 31 "$CORPUS" model
  assert_one_error work/net/checkpoint --epochs=30 'remove it'
}

@test "a run on features, of checkpoint version 2, is finished and takes --lm-text wherever it lies" {
  local fixture=$ROOT/tests/fixtures/train-work-v2
  cp -r "$fixture" moved
  echo 'No bone.' >more.txt
  run -0 hearken train --layers 1 --cells 1 --epochs 2 --num-threads 1 --lm-text more.txt moved/corpus moved/model
  [[ $output != *'epoch 1/'* ]]
  cmp moved/model/final.nnet "$fixture/model/work/net/final.nnet"
  cmp moved/model/global.cmvn "$fixture/model/work/feats/global.cmvn"
  grep -qx -- --normalize=speaker moved/model/model.conf
  grep -q BONE moved/model/work/lm/all.arpa
  run -1 --separate-stderr hearken train --augment=false moved/corpus moved/model
  assert_one_error 'stored features' work/net
  sox moved/corpus/0.wav moved/corpus/4.wav reverse && cp moved/corpus/{0,4}.txt
  run -1 --separate-stderr hearken train moved/corpus moved/model
  assert_one_error 'the corpus differs'
}

@test "--noise-dir and --augment=false each give another model" {
  mkdir noises
  sox -R -n noises/fan.wav synth 2 pinknoise
  local quick=(hearken train "${QUICK[@]}" --epochs 1)
  "${quick[@]}" "$CORPUS" plain
  "${quick[@]}" --noise-dir noises "$CORPUS" noisy
  "${quick[@]}" --augment=false "$CORPUS" bare
  [[ $(cksum {plain,noisy,bare}/final.nnet | cut -d ' ' -f 1 | sort -u | wc -l) == 3 ]]
  run -2 --separate-stderr "${quick[@]}" --augment=false --noise-dir noises "$CORPUS" model
  assert_one_error '--noise-dir has no use'
  run -1 --separate-stderr "${quick[@]}" --noise-dir absent "$CORPUS" model
  assert_one_error absent 'not a folder'
  run -1 --separate-stderr "${quick[@]}" --noise-dir "$CORPUS" "$CORPUS" model
  assert_one_error 'speech of the corpus'
  [[ ! -e model ]]
}

@test "a rerun keeps --lm-text, and refuses other recordings or another corpus" {
  borrow_tones
  cp -r "$MODEL" model && cp -r "$CORPUS" corpus
  echo 'No bone.' >more.txt
  hearken train "${QUICK[@]}" --epochs 30 --lm-text more.txt corpus model
  hearken train "${QUICK[@]}" --epochs 30 corpus model
  grep -q BONE model/work/lm/all.arpa
  hearken train "${QUICK[@]}" --epochs 30 --lm-text='' corpus model
  run -1 grep -q BONE model/work/lm/all.arpa

  sox -R "$CORPUS/39.wav" corpus/39.wav gain -3
  run -1 --separate-stderr hearken train "${QUICK[@]}" --epochs 30 corpus model
  assert_one_error 'the corpus differs' model/work/net
  rm corpus/3?.*
  run -1 --separate-stderr hearken train "${QUICK[@]}" corpus model
  assert_one_error 'the corpus differs'
  cmp model/final.nnet "$MODEL/final.nnet"
}

@test "train, report and transcribe give one error rate" {
  cp -r "$MODEL" model && rm -r model/graph && cp -r model/work/graph model/graph
  mkdir data
  local key file
  # Silence that only a voice activity detector takes away.
  for file in "$CORPUS"/1?.wav; do
    key=${file##*/}
    sox -R "$file" "$key" pad 3 3
    echo "$key $key" >>data/wav.scp
    echo "$key $(tr -d . <"${file%.wav}.txt") A" >>data/text
  done
  hearken transcribe model data | compute-wer --text ark:data/text ark:- | head -n 1 >expected
  hearken report model data page.html | assert_same - expected
  hearken transcribe --allow-commands model model/work/data/valid | assert_same - model/work/valid-hypotheses.txt
}

@test "the errors that train prints are those of report and transcribe, whatever precision trained" {
  # Each transcript ends in a word that is not said, so that there are errors to count.
  cp -r "$CORPUS" corpus
  local file index=0 words=(A BE NO ONE) precision model valid
  for file in corpus/*.txt; do echo "${words[index++ % 4]}" >>"$file"; done
  for model in fp32 int16; do
    hearken train "${QUICK[@]}" --epochs 2 --precision "$model" corpus "$model" >out.txt 2>log.txt
    [[ $(<out.txt) =~ rate:\ ([0-9.]+)%\ \(([1-9][0-9]*)\ errors\ in\ ([0-9]+)\ words ]]
    echo "%WER ${BASH_REMATCH[1]} [ ${BASH_REMATCH[2]} / ${BASH_REMATCH[3]}" >trained.txt
    # The model's own graph knows the validation text too.
    rm -r "$model/graph" && cp -r "$model/work/graph" "$model/graph"
    valid=$model/work/data/valid
    for precision in auto int16 int8; do
      hearken transcribe --allow-commands --precision "$precision" "$model" "$valid" |
        compute-wer --text "ark:$valid/text" ark:- | head -n 1 >"$precision.txt"
      hearken report --allow-commands --precision "$precision" "$model" "$valid" page.html |
        assert_same - "$precision.txt"
    done
    cut -d , -f 1 auto.txt | assert_same - trained.txt
  done
  run -2 --separate-stderr hearken train --precision int8 corpus other
  assert_one_error 'cannot train'
}

@test "a new graph keeps the model's weights, and follows its text rules" {
  cp -r "$MODEL" model
  sed -i 's/--lm-weight=.*/--lm-weight=0.75/; s/--unknown-words=.*/--unknown-words=true/' model/graph/graph.conf
  printf '%s\n' 'No, be-one a!' 'Bone.' >commands.txt
  kept() {
    hearken graph "$@"
    grep -qx -- --lm-weight=0.75 model/graph/graph.conf
    [[ $(hearken transcribe model "$BATS_FILE_TMPDIR/test.wav") == 'test NO BE ONE A' && ! -e model/graph.bin ]]
  }
  kept --tokens model/tokens.txt --lexicon model/lexicon.txt --phrases commands.txt model/graph
  rm model/lexicon.txt
  kept --tokens model/tokens.txt --lexicon model/lexicon.txt --phrases commands.txt model/graph
  kept --lm model/work/lm/all.arpa model
  printf '%s\n' 'No-Bee' 'Ab. Oboe' >hot.txt
  hearken transcribe --unknown-penalty 3 --hotwords hot.txt model "$BATS_FILE_TMPDIR/test.wav"
  run -2 --separate-stderr hearken transcribe --unknown-words=false --unknown-penalty 3 model nothing.wav
  assert_one_error --unknown-penalty
}

@test "--init keeps the base model's words and language model" {
  borrow_tones
  local index
  for index in 1 2 3; do
    speak bare.wav N O pause N O
    mkdir -p few && sox -R bare.wav "few/$index.wav" pad "0.$index"
    echo 'no no' >"few/$index.txt"
  done
  cp -r "$MODEL" base && rm -r base/work
  hearken train --epochs 1 --init base few model
  [[ $(hearken transcribe model "$BATS_FILE_TMPDIR/test.wav") == 'test NO BE ONE A' ]]
  # Every trigram that the base model had.
  trigrams() { awk -F '\t' '$2 ~ / .* / { print $2 }' "$1" | sort; }
  trigrams "$MODEL/work/lm/all.arpa" >base.trigrams
  trigrams model/work/lm/all.arpa | comm -12 - base.trigrams | assert_same - base.trigrams
  diff base/graph/graph.conf model/graph/graph.conf
}

@test "--language spells digits for training and alignment, and subtitles keep them" {
  cp -r "$CORPUS" corpus
  sed -i 's/ONE/1/g' corpus/*.txt corpus/more/*.txt
  hearken train "${QUICK[@]}" --epochs 30 --language en corpus model
  cmp model/final.nnet "$MODEL/final.nnet"
  mkdir talk && cp "$BATS_FILE_TMPDIR/test.wav" talk
  printf '%s\n' 1 '00:00:05,000 --> 00:00:06,000' 'NO BE' '' 2 '00:00:07,000 --> 00:00:08,000' '1 A' >talk/test.srt
  hearken align --format srt,ctm model talk out
  grep -qx 'NO BE 1 A' out/test.srt
  [[ $(cut -d' ' -f5 out/words.ctm | paste -sd' ') == 'NO BE ONE A' ]]
}

@test "--init keeps a word that the text rules would split" {
  borrow_tones
  cp -r "$CORPUS" corpus
  sed -i 's/NO/NO-NO/' corpus/*.txt
  hearken train "${QUICK[@]}" --epochs 1 --strip-punctuation=false corpus base
  hearken train --epochs 1 --strip-punctuation=true --init base "$CORPUS" model
  grep -q NO-NO model/work/lm/all.arpa
}

@test "--init learns a new letter, and keeps the old model's letter case" {
  borrow_tones
  cp -r "$CORPUS" corpus
  sed -i 's/A/Я/g; s/NO/no/g' corpus/*.txt corpus/more/*.txt
  run -0 hearken train "${QUICK[@]:4}" --epochs 30 --init "$MODEL" corpus model
  [[ $output == *'with 1 new unit;'* ]]
  grep -q '^A ' model/tokens.txt
  [[ $(hearken transcribe model "$BATS_FILE_TMPDIR/test.wav") == 'test NO BE ONE Я' ]]
}

@test "a table of 8 kHz audio and a --lexicon give an 8 kHz model of phones" {
  local file
  echo 'file;text' >list.csv
  for file in "$CORPUS"/[0-9]*.wav; do
    sox "$file" -r 8000 "${file##*/}"
    echo "${file##*/};$(<"${file%.wav}.txt")" >>list.csv
  done
  sed -i '2s/$/ OBOE/' list.csv
  printf '%s\n' 'a ei' 'be b i' 'no n ou' 'one ou n i' >lexicon.txt
  run -0 hearken train "${QUICK[@]}" --epochs 30 --lexicon lexicon.txt list.csv model
  [[ $output == *"word not in the lexicon: 1"*"list.csv:2: add 'OBOE'"* ]]
  [[ $output == *'5 units: b ei i n ou'* ]]
  grep -qx -- --sample-frequency=8000 model/fbank.conf
  rm model/lexicon.txt
  run -0 hearken train --dry-run --init model list.csv adapted
  [[ $output == *'5 units: b ei i n ou'*'with 0 new units'* ]]
  echo 'No, be one a' >commands.txt
  hearken graph --phrases commands.txt model
  [[ $(hearken transcribe model "$BATS_FILE_TMPDIR/test.wav") == 'test NO BE ONE A' ]]
}

@test "text rules of each format version are read" {
  cp -r "$MODEL" old
  cp "$ROOT/tests/fixtures/text-rules-v1/text.conf" old
  run -0 hearken train --dry-run --init old "$CORPUS" model
  [[ $output == *'units: . <space> A B E N O'* ]]
  cp "$ROOT/tests/fixtures/text-rules-v2/text.conf" old
  cp -r "$CORPUS" corpus && echo 'I 2' >corpus/5.txt
  run -0 hearken train --dry-run --init old corpus model
  [[ $output == *' a b e i k n o ı'* ]]
}

@test "mistakes get one error, and nothing is written" {
  mkdir empty
  run -1 --separate-stderr hearken train empty model
  assert_one_error 'no transcript' a.txt
  run -1 --separate-stderr hearken train "$MODEL" "$CORPUS"
  assert_one_error 'name a new directory'
  run -1 --separate-stderr hearken train --init "$MODEL" "$CORPUS" "$MODEL"
  assert_one_error 'is the model of --init'
  run -2 --separate-stderr hearken train --init "$MODEL" --cells 8 "$CORPUS" model
  assert_one_error 'leave out --layers and --cells'
  run -2 --separate-stderr hearken train --letter-case title "$CORPUS" model
  assert_one_error --letter-case
  run -1 --separate-stderr hearken train --lm-text nowhere.txt "$CORPUS" model
  assert_one_error nowhere.txt
  cp "$CORPUS"/5.* empty
  run -1 --separate-stderr hearken train empty model
  assert_one_error 'needs at least 2'
  [[ ! -e model ]]
}

@test "a corpus of single words is also tuned on words in a row" {
  borrow_tones
  local index word letters words=(A BE NO ONE)
  for index in {1..120}; do
    word=${words[index % 4]}
    read -ra letters < <(fold -w 1 <<<"$word" | paste -s)
    speak "corpus/$index.wav" "${letters[@]}"
    echo "$word" >"corpus/$index.txt"
    # No two files may sound the same.
    sox -R "corpus/$index.wav" padded.wav pad "${index}s" && mv padded.wav "corpus/$index.wav"
  done
  run -0 hearken train "${QUICK[@]}" --epochs 30 corpus model
  [[ $output == *'also tuned on words in a row'* ]]
  local held_out
  held_out=$(wc -l <model/work/data/valid/text)
  [[ $output == *"errors in $held_out words)"* ]]
  grep -q "^%WER .* / $((2 * held_out)) " model/work/valid-weights.txt
  diff model/work/data/valid/text model/work/valid-hypotheses.txt
  run -1 grep 'in a row' "$BATS_FILE_TMPDIR/log.txt"
}
