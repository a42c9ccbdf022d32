#!/usr/bin/env bats
# Oversized and endless input gets one clear error within 1 GiB of memory. A reader without a
# limit would never end here, and one that is quadratic would pass the limit on CPU time.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common

MODEL=$ROOT/tests/fixtures/model-directory-v1

# Sanitizers reserve terabytes of addresses.
capped() {
  [[ ${HEARKEN_BIN:-} == */[at]san/bin ]] || ulimit -v 1048576 -t 60
  exec "$@"
}

# refused TEXT COMMAND...
refused() {
  run -1 --separate-stderr capped "${@:2}"
  assert_one_error "$1"
}

# endless START [REPEATED]: without the latter, zero bytes follow. Both are as for printf's %b.
endless() {
  printf %b "$1"
  if (($# == 1)); then exec cat /dev/zero; fi
  REPEATED=$(printf '%b.' "$2") exec awk 'BEGIN {
    block = substr(ENVIRON["REPEATED"], 1, length(ENVIRON["REPEATED"]) - 1)
    while (length(block) < 60000) block = block block
    while (1) printf "%s", block
  }'
} 2>/dev/null 3>&-

# bomb FILE START [REPEATED]: gzip data that inflates to START and 2 GB of what is repeated.
bomb() {
  local copies=()
  endless '' "${@:3}" | head -c 12000000 | gzip >member
  while ((${#copies[@]} < 170)); do copies+=(member); done
  printf %b "$2" | gzip | cat - "${copies[@]}" >"$1"
}

WAV='RIFF\0\0\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x80\x3e\0\0\0\x7d\0\0\x02\0\x10\0'

@test "every reader of text refuses an endless line" {
  mkdir dict
  ln -s /dev/zero dict/lexicon.txt
  local command
  for command in 'copy-text /dev/zero' 'copy-feats scp:/dev/zero ark:out' 'arpa2fst /dev/zero out' \
    'make-lang dict lang' 'sym2int /dev/zero' 'hearken train /dev/zero model'; do
    # shellcheck disable=SC2086
    refused 'a line of over 64 MiB' $command
  done
  refused 'a word of over 65536 bytes' copy-feats ark:/dev/zero ark:out
  refused 'a line of over 64 MiB' lattice-copy ark:- ark:out < <(endless 'u\n' x)
  refused 'too large to be an option file' copy-feats --config=/dev/zero ark:in ark:out
  [[ ! -e out ]]
}

@test "a line may be long, but not have more words than the limit" {
  { printf 'u ' && yes a | head -n 8388607 | tr '\n' ' '; } >line
  run -0 capped utt2spk-to-spk2utt <(printf '%060000d s\n' 1)
  (capped copy-text line) | assert_same - <(sed 's/ $/\n/' line)
  refused 'limit is 1048576; score it in parts' compute-wer ark:line ark:line
  echo b c >>line
  refused 'a line of over 8388608 words' compute-wer ark:line ark:line
}

@test "endless white space is refused" {
  refused 'bytes of white space' copy-feats ark:- ark:out < <(endless '' ' ')
  refused 'bytes of white space' copy-feats ark:- ark:out < <(endless 'u [' ' ')
  refused 'bytes of white space' arpa2fst - out < <(endless '' '               \n')
  refused 'bytes of white space' hearken train <(endless '' '               \n') model
}

@test "matrices and vectors past the limits are refused, and binary ones by their headers" {
  refused '33554433x1, and the limits' copy-feats ark:- ark:out < <(endless 'u \0BFM \x04\x01\0\0\x02\x04\x01\0\0\0')
  refused '0x4194305, and the limits' copy-feats ark:- ark:out < <(endless 'u \0BFM \x04\0\0\0\0\x04\x01\0\x40\0')
  refused '65536x65536, and the limits' copy-feats ark:- ark:out < <(endless 'u \0BCM3 12345678\0\0\x01\0\0\0\x01\0')
  refused '33554432 integers' copy-int-vector ark:- ark:out < <(endless 'u \0B\x04\x01\0\0\x02')
  refused '4194304 numbers in a row' copy-feats ark:- ark:out < <(endless 'u [' ' 1')
  refused '1000 layers' net-copy - out < <(endless '' '<Tanh> <InputDim> 1 <OutputDim> 1\n')
}

@test "a header's claim takes no memory before its bytes are there" {
  local fst='\xd6\xfd\xb2\x7e\x06\0\0\0vector\x08\0\0\0standard\x02\0\0\0\0\0\0\0' zero='\0\0\0\0\0\0\0\0'
  printf %b "$fst$zero$zero" '\x01\0\0\0\0\0\0\0' "$zero" '\0\0\0\0\0\0\0\x10\0\0\0\0' >arcs.fst
  refused 'cut short' fstisstochastic arcs.fst
  refused 'cut short' decode-faster arcs.fst ark:/dev/null ark:out
  refused 'cut short' copy-feats ark:- ark:out < <(printf 'u \0BFM \x04\0\0\0\x01\x04\x40\0\0\0')
  refused 'cut short' net-copy - out < <(printf '<AffineTransform> <InputDim> 40000 <OutputDim> 40000 [')
  refused 'cut short' wav-to-duration ark:- ark:out < <(printf 'u %bJUNK\0\0\0\x70' "$WAV")

  mkdir dict && echo 'a x' >dict/lexicon.txt && make-lang dict lang
  printf '%s\n' "\\data\\" 'ngram 1=3' 'ngram 2=900000000' '\1-grams:' '-1 <s>' '-1 </s>' '-1 a' \
    '\2-grams:' "\\end\\" >lm.arpa
  run -0 capped make-compact-graph --max-memory=100G lang lm.arpa graph
  [[ $output == *'promises 900000000 2-grams but there are 0'* ]]
  echo 'b 2000000000' >>lang/words.txt
  refused 'ids up to 2000000000' make-compact-graph lang lm.arpa graph
}

@test "a gzip bomb is refused where it passes a limit" {
  bomb zeros.gz ''
  refused 'a line of over 64 MiB' arpa2fst zeros.gz out
  refused 'not a binary FST' fstisstochastic zeros.gz
  refused 'expected a binary graph' decode-faster zeros.gz ark:/dev/null ark:out
  bomb wide.npy.gz '\x93NUMPY\x02\0\0\0\0\x70'
  run -1 capped hearken decode --greedy "$MODEL/tokens.txt" wide.npy.gz
  [[ $output == *'skipping utterance wide'*'65536 bytes in the header'* ]]
  bomb chunks.gz "$WAV"
  refused '1000 chunks' wav-to-duration scp:- ark:out <<<'u chunks.gz'
  bomb tokens.gz '' 'a\n'
  refused '1048576 tokens' hearken decode --greedy tokens.gz wide.npy.gz
}

@test "data within the limits but not the memory is named" {
  [[ ${HEARKEN_BIN:-} != */[at]san/bin ]] || skip "a sanitizer allows no cap on memory"
  bomb matrix.gz 'u \0BFM \x04\0\0\0\x01\x04\x1c\0\0\0'
  refused 'out of memory after reading from matrix.gz' copy-feats ark:matrix.gz ark:out
  refused 'out of memory after reading from standard input' compute-fbank-feats ark:- ark:out \
    < <(endless "u ${WAV}data\0\0\0\0")
}

@test "audio of more than a day is refused" {
  # At 1 Hz.
  endless "${WAV/\\x80\\x3e/\\x01\\0}data\0\0\0\0" | head -c 200000 >slow.wav
  refused 'limit of 24 hours' extract-segments 'scp:echo u slow.wav|' - ark:out <<<'s u 0 -1'
}

@test "rows with too many fields are refused, and long ones take linear time" {
  endless 'file,text\na' , | head -c 9000000 >cells.csv
  refused '1048576 cells on line 2' hearken train cells.csv model
  endless '{"a":' '[' | head -c 9000000 >deep.json
  refused '1048576 JSON values' hearken train deep.json model
  refused '1048576 JSON values' hearken decode --greedy deep.json "$ROOT/README.md"

  touch a.wav
  endless 'file,text\na.wav' ',[<abcd' | head -c 7000000 >long.csv
  refused 'training needs at least 2' hearken train --dry-run long.csv model
  awk 'BEGIN { for (i = 0; i < 400000; i++) print "word", i % 100, int(i / 100) % 100, int(i / 1e4) }' >lexicon.txt
  run -0 capped add-lex-disambig lexicon.txt out
  [[ $(wc -l <out) == 400000 ]]
}
