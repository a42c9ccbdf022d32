#!/usr/bin/env bats
# Inputs of the kinds that people have reported against other speech tools.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common

MODEL=$ROOT/tests/fixtures/model-directory-v1

# Goes into a copy of the case. Where a case is about text, the audio only fills the place.
enter() {
  require_reference_data
  cp -r --no-preserve=mode "$REFERENCE/cases/reports/$1" .
  cd "$1" || return
}

clips() { cp "$REFERENCE"/corpora/an4/wav/an4test_clstk/f{caw,jlp}/*.flac .; }

# decodes WORDS [OPTION...]
decodes() {
  run -0 --separate-stderr hearken decode "${@:2}" g u.npy
  [[ $output == "u $1" ]]
}

@test "a Montreal Forced Aligner dictionary's probabilities are not phones" {
  enter lexicon-probabilities && clips
  run -0 hearken train --dry-run --lexicon words.dict list.tsv m
  [[ $output == *'12 units: iː n ow s v w ɐ ə ɛ ɡ ɹ θ'* ]]
  mkdir d && cp words.dict d/lexicon.txt
  make-lang d lang
  [[ $(wc -l <lang/units.txt) == 13 ]]
  hearken graph --tokens tokens.txt --lexicon words.dict g
  decodes 'one three go'
}

@test "padded frames give no words" {
  enter padded-frames
  hearken graph --tokens vocab.json --lm lm.arpa g
  decodes 'we walk'
  decodes 'we walk' --word-penalty=-1.5
  decodes 'we walk' --greedy
}

@test "Chinese words need no space token between them" {
  enter rare-space-token
  hearken graph --tokens units.txt --lm lm.arpa g
  decodes '今天 天气 很 好'
}

@test "Turkish keeps its two letters i, and English its one" {
  enter turkish-case && clips
  local language
  for language in '' tr; do
    hearken graph --language="$language" --tokens vocab.json --lm lm.arpa g
    decodes 'ırmak derin'
    rm -r g
    hearken train --language="$language" --epochs 1 --layers 1 --cells 8 list.tsv "m$language"
    [[ $(cut -d' ' -f2- "m$language"/work/data/*/text | sort) == $'bu ışık çok sıcak\nizmir kapalı değil\nışık söndü' ]]
    grep -qx -- --language=tr "m$language/text.conf"
  done
  printf '%s\n' 'I hid It' >english.txt
  hearken graph --tokens vocab.json --phrases english.txt --export-tlg g
  [[ $(cut -d' ' -f1 g/tlg/words.txt | paste -sd' ') == '<eps> hid i it' ]]
}

@test "pieces that start with ## or end in @@ make words" {
  enter continuation-pieces
  sed 's/^\(cat\|jump\)$/&@@/; s/^##//' vocab.txt >unfinished.txt
  local tokens
  for tokens in vocab.txt unfinished.txt; do
    [[ $(hearken decode --greedy "$tokens" u.npy) == 'u the cats jumped' ]]
    hearken graph --tokens "$tokens" --lm lm.arpa g
    decodes 'the cats jumped'
  done
}

@test "each container in a folder is transcribed" {
  enter folder-containers
  run -0 --separate-stderr hearken transcribe "$MODEL" talks
  [[ ${lines[0]} == browser* && ${lines[1]} == desk* && $stderr == *'done 2 files'* ]]
}

@test "opposite channels are not silence" {
  enter opposite-channels
  run -0 hearken train --dry-run clips m
  [[ $output == *'using 2 utterances'* ]]
  hearken transcribe "$MODEL" clips >mixed.txt
  hearken transcribe --channel 0 "$MODEL" clips >first.txt
  assert_same mixed.txt first.txt
}

@test "byte pieces spell what the other pieces cannot" {
  enter byte-pieces
  hearken graph --tokens tokens.txt --lm lm.arpa g
  decodes 'the naïve cook'
  hearken graph --tokens tokens.txt --lm small.arpa g
  decodes 'the naïve cook' --unknown-words
}

@test "Japanese is split into words and scored by characters" {
  enter unspaced-text && clips
  run -0 hearken train --epochs 1 --layers 1 --cells 8 list.tsv m
  [[ $output == *'Validation character error rate'* ]]
  grep -q ' 今日 は 雨 が ' m/work/data/*/text
  hearken report m list.tsv page.html | grep -q '^%CER .* / 75,'
  hearken align --format srt m list.tsv o
  grep -qx '今日は雨が降っています' o/cen1-fcaw-b.srt
  hearken align --as-typed --format srt m list.tsv o
  grep -qx '今日は雨が降っています。' o/cen1-fcaw-b.srt
  hearken graph --tokens tokens.txt --lm lm.arpa g
  run -0 --separate-stderr hearken decode --sweep reference.txt g u.npy
  [[ ${lines[-1]} == '%CER 0.00 [ 0 / 6 ] with --lm-weight=0.65 --word-penalty=0' && $stderr != *wider* ]]
}

@test "a second end of sentence in an ARPA file is passed over" {
  enter repeated-sentence-end
  hearken graph --tokens vocab.json --lm lm.arpa g
  decodes 'turn left'
  grep -v $'^0\t</s>' lm.arpa >clean.arpa
  assert_same <(echo here turn | compute-perplexity lm.arpa -) <(echo here turn | compute-perplexity clean.arpa -)
  grep -v $'^-0.5441\t</s>' lm.arpa >only.arpa
  hearken graph --tokens vocab.json --lm only.arpa g
  decodes 'turn left'
}

@test "added tokens need no columns" {
  enter unused-added-tokens
  hearken graph --tokens vocab.json --lm lm.arpa g
  decodes 'goede morgen'
}

@test "a vocabulary may be nested by language" {
  enter nested-vocabulary
  hearken graph --tokens vocab.json --lm lm.arpa g
  decodes 'hyvää päivää'
  sed -i 's/^{/{"eng": {"<pad>": 0, "a": 1}, /' vocab.json
  run -1 --separate-stderr hearken graph --tokens vocab.json --lm lm.arpa g
  assert_one_error 'eng, fin' --language
  hearken graph --language=fi --tokens vocab.json --lm lm.arpa g
  decodes 'hyvää päivää'
  [[ $(hearken decode --greedy --language fin vocab.json u.npy) == 'u hyvää päivää' ]]
}

@test "NeMo's n-gram of tokens is read" {
  enter nemo-token-lm
  hearken graph --tokens tokenizer.vocab --blank last --lexicon-free --lm lm.arpa g
  decodes 'the red bus stops'
  decodes 'the red bus stops' --rescore-lm lm.arpa
  run -1 --separate-stderr hearken graph --tokens tokenizer.vocab --blank last --lm lm.arpa g
  assert_one_error NeMo --lexicon-free
}

@test "words are aligned as typed, and from a TextGrid" {
  enter as-typed && clips
  hearken train --epochs 1 --layers 1 --cells 8 list.tsv m
  hearken align --as-typed --format srt m list.tsv o
  # shellcheck disable=SC2016
  [[ $(grep -hv -e '^[0-9]' -e '^$' o/*.srt | paste -sd' ') == 'Enter: $8.97! « Eleven », Twenty-Seven, Fifty-Seven !' ]]
  cd .. && enter textgrid-transcripts
  cp ../as-typed/cen8-fcaw-b.flac .
  hearken align ../as-typed/m . o
  [[ $(awk '$3 >= 0.2 { print $1, $5 }' o/words.ctm | paste -sd' ') == "$(echo 'cen8-fcaw-b '{eleven,twenty,seven,fifty,seven})" ]]
}

@test "WeNet's list is a corpus" {
  enter wenet-list && clips
  run -0 hearken train --dry-run data.list m
  [[ $output == *'using 2 utterances'* ]]
}
