# The files that the guides take for granted. Each letter of their speech is a tone.
WORDS=(lights on off yes no)

make_word_tones() {
  local letter frequency=300 format=(-R -r 16000 -b 16 -c 1 -e signed -n -t raw)
  mkdir tones
  for letter in e f g h i l n o s t y; do
    sox "${format[@]}" "tones/$letter" synth 0.09 sine "$frequency" gain -10 pad 0 0.04
    frequency=$((frequency * 13 / 10))
  done
  sox "${format[@]}" tones/pause synth 0.12 whitenoise gain -60
  sox "${format[@]}" tones/silence synth 1.2 whitenoise gain -60
}

# record FILE TEXT: a full stop is a long pause.
record() {
  local units
  read -ra units < <(sed 's/ /_/g; s/./& /g; s/_/pause/g; s/\./silence/g' <<<"$2")
  speak "$1" "${units[@]}"
}

# make_recordings FOLDER COUNT DATA-DIR: the same utterances in both layouts.
# shellcheck disable=SC2154 # draw_sentence sets sentence.
make_recordings() {
  local index key
  mkdir -p "$3"
  for ((index = 10; index < 10 + $2; index++)); do
    key=${3##*/}$index
    draw_sentence "${WORDS[@]}"
    record "$1/$key.wav" "${sentence[*]}"
    echo "${sentence[*]}" >"$1/$key.txt"
    echo "$key $PWD/$1/$key.wav" >>"$3/wav.scp"
    echo "$key ${sentence[*]}" >>"$3/text"
    echo "$key ${key%?}" >>"$3/utt2spk"
  done
}

# cache_model OWNER/NAME FIXTURE VOCABULARY: as if it had been downloaded into hf/. Its weights are random, and
# its letters become those of WORDS.
cache_model() {
  local store=hf/hub/models--${1/\//--} commit
  commit=$(printf 'a%.0s' {1..40})
  mkdir -p "$store"/{refs,snapshots}
  printf %s "$commit" >"$store/refs/main"
  cp -r "$ROOT/tests/fixtures/$2" "$store/snapshots/$commit"
  sed -i 's/"a"/"l"/g; s/"b"/"n"/g; s/"c"/"o"/g; s/"d"/"s"/g; s/"j"/"t"/g; s/"k"/"y"/g' \
    "$store/snapshots/$commit/$3"
}

# The logits of a model that is not Hearken's, for "yes no".
# shellcheck disable=SC2034 # say reads TOKENS.
make_logits() {
  local TOKENS=('<pad>' '|' e f g h i l n o s t y) index entries=()
  for index in "${!TOKENS[@]}"; do entries+=("\"${TOKENS[index]}\": $index"); done
  (IFS=, && echo "{${entries[*]}}") >vocab.json
  mkdir -p logits dev
  say talk '<pad>' y e s '|' '<pad>' n o/e '<pad>' | to_npy '<f4' C >logits/talk.npy
  cp -r logits dev
  echo 'talk yes no' >dev/text
}

# Twenty of the recordings as one, with subtitles.
make_interview() {
  local index parts=()
  mkdir interviews parts
  for index in {0..19}; do
    parts+=("parts/$index.wav")
    sox "recordings/train$((10 + index)).wav" "${parts[-1]}" pad 0 5 trim 0 5
    printf '%d\n00:%02d:%02d,000 --> 00:%02d:%02d,000\n%s.\n\n' $((index + 1)) $((index / 12)) $((index % 12 * 5)) \
      $((index / 12)) $((index % 12 * 5 + 4)) "$(<"recordings/train$((10 + index)).txt")"
  done >interviews/ann.srt
  sox "${parts[@]}" interviews/ann.wav
}

make_inputs() {
  RANDOM=1
  make_word_tones
  make_recordings recordings 40 data/train
  make_recordings more-recordings 10 data/valid
  make_recordings test-recordings 4 data/test
  record talk.wav 'yes no lights off.'
  ffmpeg -v error -i talk.wav talk.mp4
  record command.wav 'lights on'
  record other.wav 'lights yes'
  record speech.wav 'lights on.yes no.'
  sox speech.wav -t s16 speech.raw
  make_interview
  mkdir noises
  sox -R -n -r 16000 -b 16 noises/fan.wav synth 2 brownnoise
  echo egg >names.txt
  printf '%s\n' 'lights l i g h t s' 'on o n' 'off o f f' 'yes y e s' 'no n o' >lexicon.txt
  { cat recordings/*.txt && echo 'see the egg'; } >sentences.txt
  estimate-ngram sentences.txt lm.arpa
  gzip <lm.arpa >big.arpa.gz
  make_logits
  cache_model nvidia/parakeet-ctc-0.6b tiny-parakeet tokenizer.json
  cache_model facebook/wav2vec2-base-960h tiny-mms vocab.json
  echo --num-mel-bins=40 >fbank.conf
  EPOCHS=60 hearken train recordings model
  rm -r model/work
}

# What the recipe guide leaves, for the guides that build on it.
make_features_and_lang() {
  local set
  for set in train valid test; do "$ROOT/steps/make_features.sh" --nj 1 --fbank-config fbank.conf "data/$set" feats; done
  "$ROOT/steps/make_lang.sh" --text data/train/text data/lang
}
