#!/usr/bin/env bats
# Pretrained encoders, on tiny models with random weights. transformers made those and their expected
# posteriors, by tests/peer/transformers_models.py.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/posteriors

PARAKEET=$ROOT/tests/fixtures/tiny-parakeet
MMS=$ROOT/tests/fixtures/tiny-mms
STORED=$ROOT/tests/fixtures/encoder-directory-v2

# Random weights are sure of nothing.
transcribe() { hearken transcribe --speech-threshold=0 "$@"; }

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  export HEARKEN_CACHE=$PWD/cache
  cp "$MMS/sound.wav" .
  echo 'sound sound.wav' >wav.scp
}

forward() { encoder-forward "$@" scp:wav.scp ark,t:-; }

# within LIMIT FILE: the text archive on standard input has the file's numbers.
within() {
  paste -d ' ' <(tr -s '[:space:]' '\n') <(tr -s '[:space:]' '\n' <"$2") |
    awk -v limit="$1" 'NF != 2 || ($1 - $2) ^ 2 > limit ^ 2 { print; wrong = 1 } END { exit wrong || NR < 99 }'
}

# refused MODEL TEXT...
refused() {
  run -1 --separate-stderr transcribe "$1" sound.wav
  assert_one_error "${@:2}"
}

@test "each family gives transformers' posteriors in every precision, on any number of threads" {
  forward --precision=fp32 "$PARAKEET" | within 1e-3 "$PARAKEET/expected.txt"
  forward --precision=int16 "$PARAKEET" | within 0.01 "$PARAKEET/expected.txt"
  forward "$PARAKEET" | within 0.3 "$PARAKEET/expected.txt"
  HEARKEN_SIMD=portable forward "$PARAKEET" | within 0.3 "$PARAKEET/expected.txt"
  forward --precision=fp32 --language=fr "$MMS" | within 1e-3 "$MMS/expected.txt"
  forward --language=fra "$MMS" | within 0.3 "$MMS/expected.txt"
  assert_same <(forward --num-threads=1 "$MMS") <(forward --num-threads=3 "$MMS")
}

@test "stored model directories of version 2 still run" {
  forward "$STORED/parakeet" | within 0.3 "$PARAKEET/expected.txt"
  forward "$STORED/mms" | within 0.3 "$MMS/expected.txt"
  [[ $(transcribe "$STORED/mms" sound.wav) == 'sound '?* && ! -e cache ]]
  cp -r "$STORED/mms" newer
  sed -i 's/version=2/version=3/' newer/model.conf
  refused newer 'needs a newer Hearken'
}

@test "an imported model stands alone, and is never replaced" {
  cp -r "$PARAKEET" source
  hearken import source small
  hearken import --precision fp32 source large
  rm -r source
  assert_same <(forward small) <(forward "$PARAKEET")
  assert_same <(forward --precision=int8 large) <(forward small)
  forward large | within 1e-3 "$PARAKEET/expected.txt"
  run -1 --separate-stderr forward --precision=fp32 small
  assert_one_error 'only 8-bit weights'
  run -2 --separate-stderr hearken import "$MMS" small
  assert_one_error 'name a new directory'
  truncate -s -9 small/encoder.safetensors
  refused small 'cut short'
}

@test "the cache follows a folder that changes, and keeps one copy" {
  cp -r "$MMS" model
  forward --language=fr model >before
  run -0 forward --language=fr model
  [[ $output != *quantising* ]]
  printf '\0\0\0\100' | dd of=model/adapter.fra.safetensors bs=1 conv=notrunc status=none \
    seek=$(($(stat -c %s model/adapter.fra.safetensors) - 4))
  forward --language=fr model | assert_different before -
  [[ $(find cache -name encoder.safetensors | wc -l) == 1 ]]
}

@test "what is not supported is named" {
  local change
  while read -r change cause; do
    rm -rf model && cp -r "$MMS" model
    sed -i "$change" model/*config.json
    refused model "$cause"
  done <<'END'
s/"wav2vec2"/"whisper"/ model_type is "whisper"
s/"gelu"/"gelu_new"/ hidden_act is "gelu_new"
/"add_adapter"/s/false/true/ add_adapter is true
s/"layer",/"batch",/ feat_extract_norm is "batch"
/"hidden_size"/s/40/"wide"/ hidden_size is "wide"
/"num_attention_heads"/s/4/7/ is not a multiple
/"intermediate_size"/s/72/80/ configuration calls for [
/"num_hidden_layers"/s/2/3/ lack the tensor wav2vec2.encoder.layers.2.
/"vocab_size"/s/17/99/ lists 17 tokens
s/Wav2Vec2Feature/WhisperFeature/ feature_extractor_type
END
  rm -rf model && cp -r "$MMS" model
  echo 'version https://git-lfs.github.com/spec/v1' >model/model.safetensors
  refused model 'git lfs pull'
  mv model/model.safetensors model/pytorch_model.bin
  refused model 'Python pickle'
  rm model/preprocessor_config.json
  refused model 'has no preprocessor_config.json'
}

@test "the tokenizer's own delimiter, blank and letter case hold, whatever else its vocabulary has" {
  cp -r "$MMS" model
  cat >model/vocab.json <<'END'
{"fra": {"<pad>": 0, "_": 1, "\t": 2, " ": 3, "|": 4, "▁": 5, "\n": 6, "A": 7, "B": 8, "C": 10,
         "D": 11, "E": 12, "F": 13, "G": 14, "H": 15}}
END
  echo '{"do_lower_case": true}' >model/tokenizer_config.json
  echo '{"pad_token": {"content": "_"}}' >model/special_tokens_map.json
  TOKENS=({0..16})
  say one 1 7 1 7 9 4 8 16 4 7 2 8 | hearken decode model ark:- >found
  [[ $(<found) == 'one aa b a b' ]]
  run -1 --separate-stderr hearken import --language zul model zulu
  assert_one_error 'only the language fra'
}

@test "options that cannot work are refused" {
  run -2 --separate-stderr forward --language=fr "$PARAKEET"
  assert_one_error 'no adapters'
  run -1 --separate-stderr forward --language=de "$MMS"
  assert_one_error 'eng, fra'
  run -2 --separate-stderr forward --layer=3 "$MMS"
  assert_one_error 'from 0 to 2'
  run -2 --separate-stderr transcribe --lm-weight=1 "$MMS" sound.wav
  assert_one_error 'without a language model'
  run -1 --separate-stderr hearken train --init "$MMS" "$PWD" trained
  assert_one_error 'pretrained encoder'
}

@test "a long recording has one row for each frame, and a very short one is named" {
  sox -n -r 16000 -b 16 long.wav synth 79 pinknoise
  sox -n -r 16000 -b 16 short.wav synth 0.01 pinknoise
  printf '%s\n' 'long long.wav' 'short short.wav' >wav.scp
  [[ $(forward "$MMS" | feat-to-len ark:- ark,t:- | xargs) == 'long 3949' ]]
  [[ $(forward --layer=1 "$PARAKEET" | feat-to-len ark:- ark,t:- | xargs) == 'long 1975' ]]
  [[ $(forward --layer=1 "$PARAKEET" 2>log | feat-to-dim ark:- -) == 40 ]]
  grep -q 'skipping utterance short' log
}

@test "threads that take a recording's segments for themselves change no word" {
  sox sound.wav paused.wav pad 0 1
  sox paused.wav long.wav repeat 18
  transcribe --format ctm --num-threads 1 "$PARAKEET" long.wav >alone
  (($(wc -l <alone) >= 19))
  transcribe --format ctm --num-threads 2 "$PARAKEET" long.wav | assert_same alone -
}

@test "the card's language spells out numbers, and wav2vec2 gives no words for unsure sound by default" {
  cp -r "$PARAKEET" model
  printf '%s\n' --- language: '- de' results: '  language: fr' --- >model/README.md
  hearken import model imported
  grep -qx -- --language=de imported/graph/graph.conf
  echo 'a b' >phrases.txt
  hearken graph --phrases phrases.txt imported
  grep -qx -- --language=de imported/graph/graph.conf
  [[ $(transcribe --language=de model sound.wav) == 'sound '?* ]]
  [[ $(transcribe "$MMS" sound.wav) == 'sound '?* && $(hearken transcribe "$MMS" sound.wav) == sound ]]
}

@test "very quiet audio is heard as well as loud" {
  sox sound.wav -e float -b 32 a.wav gain -50
  sox sound.wav -e float -b 32 b.wav gain -70
  for model in "$PARAKEET" "$MMS"; do
    echo 'sound a.wav' >wav.scp
    forward --precision=fp32 "$model" >louder
    echo 'sound b.wav' >wav.scp
    forward --precision=fp32 "$model" | within 0.05 louder
  done
}

@test "hearken transcribe, the pipe and greedy decoding agree, wherever the blank is" {
  for model in "$PARAKEET" "$MMS"; do
    forward "$model" >posteriors
    hearken decode "$model" ark:posteriors >searched
    hearken decode --greedy "$model" ark:posteriors | assert_same searched -
    transcribe "$model" sound.wav | assert_same searched -
    assert_same <(hearken decode --format ctm "$model" ark:posteriors | cut -d ' ' -f 3,5) \
      <(transcribe --format ctm "$model" sound.wav | cut -d ' ' -f 3,5)
  done
  forward "$PARAKEET" >posteriors
  assert_same <(hearken decode --greedy "$PARAKEET/tokenizer.json" ark:posteriors) \
    <(hearken decode "$PARAKEET" ark:posteriors)
}

@test "an imported model takes an n-gram, a phrase list, or neither again" {
  hearken import "$PARAKEET" model
  transcribe model sound.wav >free
  printf '%s\n' 'bad cab' 'ace' | estimate-ngram - lm.arpa
  hearken graph --lm lm.arpa model/graph
  [[ $(transcribe model sound.wav) =~ ^sound(\ (bad|cab|ace))+$ ]]
  echo 'fade big' >phrases
  hearken graph --phrases phrases model
  [[ $(transcribe --reject-threshold=0 --beam=99 model sound.wav) == 'sound fade big' ]]
  echo '▁a b' | estimate-ngram - pieces.arpa
  hearken graph --lexicon-free --lm pieces.arpa model
  sed -i 's/word-penalty=.*/word-penalty=9/' model/graph/graph.conf
  hearken graph --lexicon-free model
  transcribe model sound.wav | assert_same free -
}

@test "align and report work with a pretrained model" {
  mkdir corpus
  cp sound.wav corpus
  transcribe "$PARAKEET" sound.wav | cut -d ' ' -f 2- >corpus/sound.txt
  hearken align --format ctm "$PARAKEET" corpus aligned
  [[ $(cat aligned/*.ctm) == 'sound 1 '* ]]
  run -0 --separate-stderr hearken report --condition-seconds=1 "$PARAKEET" corpus report.html
  [[ $output == '%WER'* && -s report.html ]]
}

@test "hotwords need no language model, and a short one gets less of the boost" {
  TOKENS=('<pad>' ▁the ▁c ▁k at a t e e1 h ▁)
  printf '%s\n' "${TOKENS[@]}" >tokens.txt
  hearken graph --tokens tokens.txt --lexicon-free graph
  # The rival is 11 below the likeliest token.
  say long ▁the ▁c/▁k at '<pad>' at '<pad>' at | sed 's/5\.5/-5/' >long.ark
  say short ▁the ▁c/▁k at | sed 's/5\.5/-5/' >short.ark
  printf '%s\n' Katatat Kat >hot
  [[ $(hearken decode graph ark:long.ark) == 'long the catatat' ]]
  [[ $(hearken decode --hotwords hot graph ark:long.ark) == 'long the katatat' ]]
  [[ $(hearken decode --hotwords hot graph ark:short.ark) == 'short the cat' ]]
  [[ $(hearken decode --hotwords hot --hotword-boost 12 graph ark:short.ark) == 'short the kat' ]]
}

@test "decode writes subtitles and TextGrids" {
  make_letter_graph
  [[ $(hearken decode --format srt graph ark:one.ark) == $'1\n00:00:00,020 --> 00:00:00,'*$'\nTHE CAT' ]]
  [[ $(hearken decode --format vtt --greedy graph ark:one.ark) == WEBVTT*'THE COT' ]]
  sed 's/^one/two/' one.ark | cat one.ark - >both.ark
  run -2 --separate-stderr hearken decode --format srt graph ark:both.ark
  assert_one_error --output-dir
  [[ -z $output ]]
  hearken decode --format textgrid --output-dir grids graph ark:both.ark
  grep -q 'xmax = 0.24' grids/one.TextGrid
  grep -q '"CAT"' grids/two.TextGrid
}

@test "wav-add-noise gives the ratio that is asked for" {
  sox -n -r 16000 -b 16 sound.wav synth 2 sine 440 gain -17
  wav-add-noise --snr=10 scp:wav.scp 'scp:echo sound noisy.wav |'
  [[ $(sox -m -v 1 noisy.wav -v -1 sound.wav -n stats 2>&1 | awk '/RMS lev/ { printf "%.0f", $4 }') == -30 ]]
}

@test "Parakeet keeps the words that it is unsure of" {
  local model=$ROOT/tests/fixtures/tiny-parakeet audio=$ROOT/tests/fixtures/tones.mp3
  run -0 --separate-stderr hearken transcribe "$model" "$audio"
  [[ $output == 'tones '?* && $output == "$(transcribe "$model" "$audio")" ]]
  [[ $(hearken transcribe --speech-threshold=5 "$model" "$audio") == tones ]]
}
