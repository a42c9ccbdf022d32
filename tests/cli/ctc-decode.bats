#!/usr/bin/env bats
# hearken graph and hearken decode, on other models' tokens and posteriors.
# shellcheck disable=SC2154,SC2030,SC2031 # Bats sets stderr, and each test has its own TOKENS.
load ../support/common
load ../support/posteriors

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  make_letter_graph
}

decode() { hearken decode "$@" 2>decode.log; }

@test "the language model mends what greedy decoding gets wrong, whatever its letter case" {
  grep -q 'to upper case' graph.log
  [[ $(decode --greedy graph one.ark) == 'one THE COT' ]]
  [[ $(decode --greedy vocab.json one.ark) == 'one THE COT' ]]
  [[ $(decode graph one.ark) == 'one THE CAT' ]]
  [[ $(decode --lm-weight 0.01 graph one.ark) == 'one THE COT' ]]
}

@test "a doubled letter needs a blank, and silence gives no words" {
  { say a S E '<pad>' E S && say b '<pad>' '<pad>' && say c S E E S; } >all.ark
  [[ $(decode graph all.ark | head -n 2) == $'a SEES\nb' ]]
  [[ $(decode --greedy graph all.ark) == $'a SEES\nb\nc SES' ]]
}

@test "every type and order of .npy, logits or probabilities, gives the archive's times and confidences" {
  local expected kind order
  expected=$(decode --format=ctm graph one.ark)
  [[ $expected == 'one 1 0.020 0.060 THE 1.00'$'\n''one 1 0.120 0.080 CAT 0.'[6-9]? ]]
  mkdir 'a folder'
  for kind in '<f2' '<f4' '<f8' '>f4'; do
    for order in C F; do
      to_npy "$kind" "$order" <one.ark >'a folder/one.npy'
      [[ $(decode --format=ctm graph 'a folder') == "$expected" ]]
    done
  done
  to_npy '<f4' C '1, ' <one.ark >one.npy
  [[ $(decode --format=ctm graph one.npy) == "$expected" ]]
  awk 'NR == 1 { print; next }
       {
         for (sum = 0; ++i <= 10;) sum += exp($i)
         for (i = 10; i >= 1; i--) $i = exp($i) / sum
         print
       }' one.ark >probabilities.ark
  [[ $(decode --format=ctm graph - <probabilities.ark) == "$expected" ]]
  [[ $(decode --format=ctm --frame-shift=0.04 --greedy graph one.ark) == *' 0.240 0.160 COT 0.62' ]]
}

@test "each kind of token file, with the blank anywhere, gives the same words" {
  check() { # FILE BLANK TOKEN...
    TOKENS=("${@:3}")
    say one _ T H E + _ C O/A T T + _ >one.ark
    hearken graph --tokens "$1" ${2:+--blank "$2"} --lm lm.arpa graph
    [[ $(decode graph one.ark) == 'one THE CAT' ]]
  }
  printf '%s\n' 'A 0' 'C 1' '<blk> 2' 'E 3' 'H 4' 'O 5' 'S 6' 'T 7' '<space> 8' '#0 9' >middle.txt
  check middle.txt '' A C _ E H O S T +
  printf '%s\r\n' ' ' A C E H O S T >nemo.txt
  check nemo.txt last + A C E H O S T _
  check nemo.txt 8 + A C E H O S T _
  iconv -t UTF-16 nemo.txt >windows.txt
  check windows.txt first _ + A C E H O S T
  printf '%s\n' '<eps> 0' '<blk> 1' '<SPACE> 2' 'A 3' 'C 4' 'E 5' 'H 6' 'O 7' 'S 8' 'T 9' '#0 10' >eesen.txt
  check eesen.txt '' _ + A C E H O S T
  printf '%s\n' 'T 8' '  1' 'A 2' 'C 3' 'E 4' 'H 5' 'O 6' 'S 7' >units.txt
  check units.txt '' _ + A C E H O S T
  printf '%s\n' - '|' A C E H O S T >torchaudio.txt
  check torchaudio.txt - _ + A C E H O S T
  mkdir model
  printf '\xef\xbb\xbf["|", "A", "C", "E",\r\n"H", "O", "S", "T", "[PAD]"]' >model/vocab.json
  echo '{"<s>": 9}' >model/added_tokens.json
  check model/vocab.json '' + A C E H O S T _ start
}

@test "a token file that cannot be used is named, with the remedy, and the old graph stays" {
  refuse() { # FILE TEXT PART...
    printf %b "$2" >"$1"
    run -1 --separate-stderr hearken graph --tokens "$1" --lm lm.arpa graph
    assert_one_error "${@:3}"
  }
  refuse t.txt 'A\nC\n' t.txt --blank=last
  printf 'A 1\nC 2\n' >t.txt
  run -1 --separate-stderr hearken graph --tokens t.txt --blank=first --lm lm.arpa graph
  assert_one_error t.txt 'the id 0' 'drop --blank=first'
  refuse t.txt '<blk> 0\nA 1\nC 1\n' t.txt:3 'id 1'
  refuse t.txt '<blk> 0\nA 94802\n' t.txt 94802
  refuse t.txt '<blk> 0\nA 1\nA 2\n' t.txt twice
  refuse t.txt '<blk> 0\n\xe9 1\n' t.txt:2 UTF-8
  refuse t.txt '<blk> 0\nж 1\n' 'spell none'
  refuse t.txt '<blk> 0\nA 1\n| 2\n' t.txt 'cannot be spelled'
  refuse t.json '{"<pad>": 0,\n\n"A": }' t.json 'line 3'
  refuse t.json '{"eng": {"A": 1}, "fra": {"A": 1}}' t.json --language
  refuse t.model '\n\x0e\n\x05<unk' t.model SentencePiece
  [[ $(decode graph one.ark) == 'one THE CAT' ]]
}

@test "a matrix of the wrong width, or with another blank, is named before anything is written" {
  TOKENS+=(X)
  say wide T H E >wide.ark
  run -1 --separate-stderr hearken decode --output=words graph wide.ark
  assert_one_error wide '11 columns' '10 tokens' --blank=last
  [[ ! -e words ]]
  unset 'TOKENS[10]'
  say other '<s>'{,,,,,,,,,}{,,} T H E >other.ark
  decode graph other.ark
  grep -q 'warning: .*--blank=1' decode.log
}

@test "bad files are named and fail the run, empty and NaN utterances are skipped, and the rest are done" {
  to_npy '<f4' C <one.ark >good.npy
  head -c -5 good.npy >cut.npy
  cat good.npy good.npy >two.npy
  sed 's/<f4/<i4/' good.npy >ints.npy
  to_npy '<f4' C '2, ' <one.ark >batch.npy
  echo PK >zip.npy
  run -1 --separate-stderr hearken decode graph {cut,two,ints,good,batch,zip}.npy
  [[ $output == 'good THE CAT' ]]
  assert_one_error '5 of the utterances'
  for name in cut two ints batch zip; do [[ $stderr == *"$name.npy: "* ]]; done
  { echo 'empty [ ]' && sed 's/^one/nan/; 3s/6/nan/' one.ark && cat one.ark; } >some.ark
  run -1 --separate-stderr hearken decode graph some.ark
  [[ $output == 'one THE CAT' && $stderr == *'utterance empty'*'utterance nan'* ]]
  run -1 --separate-stderr hearken decode graph one.ark one.ark
  assert_one_error one.ark
}

@test "n-best lists, JSON and lattices agree, and keys stay text" {
  [[ $(decode --nbest=2 graph one.ark) == $'one-1 THE CAT\none-2 THE COT' ]]
  to_npy '<f4' C <one.ark >'say "it"\.npy'
  decode --format=json --nbest=2 graph say*.npy | python3 -c '
import json, math, sys
found = json.load(sys.stdin)
cat, cot = found["alternatives"]
assert found["key"] == "say_\"it\"\\" and found["text"] == cat["text"] == "THE CAT"
assert abs(cat["acoustic_cost"] - cot["acoustic_cost"] - 0.5) < 1e-3
odds = 2.718281828 ** (0.5 * (cot["graph_cost"] - cat["graph_cost"]) - 0.5)
peak_cost, misfit = math.log(1 + math.exp(0.5)) / 3, 0.5 / math.sqrt(3)
expected = odds / (1 + odds) * math.exp(-peak_cost - misfit / 10)
assert abs(found["words"][1]["confidence"] - expected) < 0.01'
  decode --lattices=ark:lat.gz --lattice-words=words.txt graph one.ark
  [[ $(lattice-best-path --lm-scale=0.5 ark:lat.gz ark,t:- | int2sym -f 2- words.txt) == 'one THE CAT' ]]
}

@test "threads and blank skipping change neither the order nor the times" {
  for n in {10..49}; do say "u$n" '<pad>'{,,} A '|' '<pad>'{,} "$( ((n % 3)) && echo H || echo C/H)" A/O T; done >many.ark
  decode --format=ctm --num-threads=1 --blank-threshold=1 graph many.ark >one.ctm
  decode --format=ctm --num-threads=3 graph many.ark | assert_same - one.ctm
  [[ $(wc -l <one.ctm) == 80 && $(head -n 1 one.ctm) == 'u10 1 0.060 0.020 A '* ]]
}

@test "hotwords win close calls and add new words, with no rebuild" {
  printf '\xef\xbb\xbfthe cot\r\n\r\nTaco : 9\r\n' >hot.txt
  say new T H E '|' T A C O >new.ark
  run -0 decode graph new.ark
  [[ $output == new* && $output != *TACO* ]]
  [[ $(decode --hotwords hot.txt graph one.ark new.ark) == $'one THE COT\nnew THE TACO' ]]
  [[ $(decode --hotwords hot.txt --hotword-boost 0 graph one.ark) == 'one THE CAT' ]]
  [[ $(decode --hotwords hot.txt --format ctm graph new.ark) == *' 0.080 0.080 TACO '* ]]
  echo zoo >>hot.txt
  run -1 --separate-stderr hearken decode --hotwords hot.txt graph one.ark
  assert_one_error hot.txt:4 ZOO
}

@test "--unknown-words spells what the lexicon lacks, and leaves known words to the model" {
  say new T H E '|' T A C '<pad>' C O '|' S A T >new.ark
  [[ $(decode --unknown-words graph one.ark new.ark) == $'one THE CAT\nnew THE TACCO SAT' ]]
  [[ $(decode --unknown-words --format=ctm graph new.ark) == *' 0.080 0.120 TACCO '* ]]
  [[ $(decode --unknown-words --nbest=1 --rescore-lm=lm.arpa graph new.ark) == 'new-1 THE TACCO SAT' ]]
  run -0 decode --unknown-words --unknown-penalty=100 graph new.ark
  [[ $output == new* && $output != *TACCO* ]]
  TOKENS=(_ ▁ ▁the ▁c at s)
  printf '%s\n' "${TOKENS[@]}" >pieces.txt
  echo 'the cat' | estimate-ngram - lm.arpa
  hearken graph --tokens pieces.txt --blank _ --lm lm.arpa graph
  say new ▁the ▁c at s ▁ s at ▁c at >new.ark
  [[ $(decode --unknown-words graph new.ark) == 'new the cats sat cat' ]]
}

@test "a sweep finds the weights that suit the references, and saves them if asked" {
  echo 'one the cot' >references
  run -0 decode --sweep references --lm-weights 0.01,1 --word-penalties 0 graph one.ark
  [[ ${lines[2]} == *' 50.00' && ${lines[3]} == '%WER 0.00 [ 0 / 2 ] with --lm-weight=0.01 '* ]]
  [[ $(decode graph one.ark) == 'one THE CAT' ]]
  decode --sweep references --lm-weights 0.01,1 --save-weights graph one.ark
  [[ $(decode graph one.ark) == 'one THE COT' ]]
}

@test "where all weights tie, a sweep takes the middle and advises no wider range" {
  echo 'one the cat' >references
  run -0 decode --sweep references --lm-weights 0.8,1,1.2 --word-penalties=-0.1,0,0.1 graph one.ark
  [[ $output == *'--lm-weight=1 --word-penalty=0'* && $output != *wider* ]]
}

@test "a lexicon, a phrase list or an acceptor sets what may be said" {
  printf '%s\n' 'the T H E |' 'feline C A T |' 'cat C A T S |' >lexicon.txt
  hearken graph --tokens vocab.json --lexicon lexicon.txt loop
  [[ $(decode loop one.ark) == 'one the feline' ]]
  printf '%s\n' 'the hat' 'a cat sat' >phrases
  hearken graph --tokens vocab.json --phrases phrases commands
  [[ $(decode --beam 30 commands one.ark) == 'one THE HAT' ]]
  printf '%s\n' '<eps> 0' 'the 1' 'cot 2' 'cat 3' >words.txt
  printf '%s\n' '0 1 1' '1 2 2 9' '1 2 3' 2 | fstcompile --acceptor >grammar.fst
  hearken graph --tokens vocab.json --grammar grammar.fst --grammar-words words.txt grammar
  [[ $(decode grammar one.ark) == 'one THE CAT' ]]
}

@test "lexicon-free decoding spells words that no text had" {
  spell-text vocab.json sentences - | tee spelled | estimate-ngram --order=4 - letters.arpa
  [[ $(head -n 1 spelled) == 'T H E | C A T | S A T' ]]
  hearken graph --tokens vocab.json --lexicon-free --lm letters.arpa free
  say new T H E '|' T A C O >new.ark
  [[ $(decode free one.ark new.ark) == $'one THE CAT\nnew THE TACO' ]]
  [[ $(decode --format=ctm free one.ark) == *' 0.120 0.080 CAT '* ]]
  echo cot:9 >hot.txt
  [[ $(decode --hotwords hot.txt free one.ark) == 'one THE COT' ]]
  run -1 --separate-stderr hearken graph --tokens vocab.json --lexicon-free --lm lm.arpa free
  assert_one_error spell-text
}

@test "rescoring gives the costs of the model that the graph left out" {
  hearken graph --tokens vocab.json --lm lm.arpa --max-order 1 small
  costs() { decode --format=json --nbest=1 "$@" one.ark | grep -o '"graph_cost": -*[0-9]*\...'; }
  assert_different <(costs small) <(costs graph)
  assert_same <(costs --rescore-lm lm.arpa small) <(costs graph)
}

@test "the exported TLG decodes to the same words" {
  hearken graph --tokens vocab.json --lm lm.arpa --export-tlg graph
  fstinfo graph/tlg/TLG.fst
  [[ $(decode-faster --acoustic-scale=2 graph/tlg/TLG.fst ark:one.ark ark,t:- |
    int2sym -f 2- graph/tlg/words.txt) == 'one THE CAT' ]]
  run -0 decode-faster graph/tlg/TLG.fst ark:- ark:/dev/null <<<'sure [ 1 0 0 0 0 0 0 0 0 0 ]'
  [[ $output == *'warning: '*--apply-log=true* ]]
}

@test "word pieces work from a SentencePiece model or its bare list, and make training labels" {
  local file pieces
  make-piece-lexicon --pieces=14 sentences pieces
  mapfile -t TOKENS < <(echo _ && cut -d ' ' -f 1 pieces/units.txt)
  read -ra pieces < <(echo she sees the cat | spell-text --blank=first pieces/tokens.model - -)
  ((${#pieces[@]} < 13))
  # shellcheck disable=SC2046 # A blank follows each piece.
  say one $(printf '%s _ ' "${pieces[@]}") >one.ark
  for file in tokens.model units.txt; do
    # shellcheck disable=SC2046
    hearken graph --tokens "pieces/$file" $([[ $file == *.txt ]] || echo --blank=first) --lm lm.arpa graph
    [[ $(decode graph one.ark) == 'one she sees the cat' ]]
    [[ $(decode --greedy graph one.ark) == 'one she sees the cat' ]]
  done
  [[ $(echo one she sees the cat | text-to-labels pieces - ark,t:- | int2sym -f 2- pieces/units.txt) == "one ${pieces[*]}" ]]
  run -1 --separate-stderr make-piece-lexicon --pieces=3 sentences few
  assert_one_error sentences 'more pieces than'
}

@test "a graph directory of each version decodes, and one of mixed parts is refused" {
  [[ $(decode "$ROOT/tests/fixtures/graph-directory-v2" one.ark) == 'one THE CAT' ]]
  [[ $(decode "$ROOT/tests/fixtures/graph-directory-v1" one.ark) == 'one THE CAT' ]]
  sed -i 's/^A /B /' graph/tokens.txt
  run -1 --separate-stderr hearken decode graph one.ark
  assert_one_error graph.bin tokens.txt
}

@test "a token list is spelled by its SentencePiece model, whatever its ids" {
  make-piece-lexicon --pieces=20 sentences pieces
  mkdir list
  { echo '<blank>' && cut -d' ' -f1 pieces/units.txt | tac && echo '<sos/eos>'; } >list/units.txt
  spell-text --blank=first pieces/tokens.model sentences expected
  spell-text --sentencepiece=pieces/tokens.model list/units.txt sentences - | assert_same - expected
  cp pieces/tokens.model list/bpe.model
  hearken graph --tokens list/units.txt --lm lm.arpa beside
  cmp beside/tokens.model pieces/tokens.model
  run -1 --separate-stderr hearken graph --tokens vocab.json --sentencepiece pieces/tokens.model --lm lm.arpa other
  assert_one_error 'other pieces'
}

@test "--unknown-penalty counts where the graph allows unknown words" {
  sed -i 's/--unknown-words=false/--unknown-words=true/' graph/graph.conf
  say new T H E '|' T E A '|' >new.ark
  [[ $(decode --unknown-penalty=0 graph new.ark) == 'new THE TEA' ]]
  run -0 decode --unknown-penalty=100 graph new.ark
  [[ $output == new* && $output != *TEA ]]
}

@test "an option that would have no effect is refused" {
  run -2 --separate-stderr hearken decode --greedy --beam 5 graph one.ark
  assert_one_error --beam --greedy
  run -2 --separate-stderr hearken decode --save-weights graph one.ark
  assert_one_error --save-weights --sweep
  run -2 --separate-stderr hearken graph --tokens vocab.json --lm lm.arpa --phrases sentences graph
  assert_one_error 'only one'
}
