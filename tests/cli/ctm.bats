# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/decoder

# Three sentences, with the posteriors 0.4 (1 2), 0.3 (3 4) and 0.3 (3 5), in nine frames.
make_lattice() {
  printf '%s\n' s-a-1 '0 1 0 0,0,1' '1 2 1 0.9163,0,2_2' '1 3 3 0,0.5108,3_1_3' '2 4 0 0,0,1_1_1' \
    '4 6 2 0,0,4_4' '3 5 0 0,0,1' '5 6 4 0.6931,0,5_1_5' '5 6 5 0.6931,0,6_6_6' '6 0,0,1' '' >lat.txt
}

@test "word times are the planted ones, with either T, with and without spaces" {
  make_timing_task
  for type in phn:0 char:0.7; do
    plant_words dict "${type#*:}" 1 >scores.txt
    for rules in exact eesen; do
      make-lang --dict-type="${type%:*}" --token-fst=$rules dict lang
      make-tlg lang lm.arpa graph
      assert_planted_times graph/TLG.fst graph/words.txt scores.txt
    done
    assert_planted_times graph/TLG.fst graph/words.txt scores.txt --minimize=true
  done
}

@test "word times are the planted ones in a graph that Eesen built" {
  require_reference_data
  golden=$REFERENCE/eesen/golden
  mkdir dict
  cp "$golden/dict/units.txt" dict
  grep -v -w TOO "$golden/dict/lexicon.txt" >dict/lexicon.txt
  plant_words dict 0.7 2 >scores.txt
  assert_planted_times "$golden"/lang_char/{TLG.fst,words.txt} scores.txt
}

@test "word times are the planted ones in a graph of one sentence, which cannot end early" {
  make_timing_task
  make-lang --dict-type=char dict lang
  plant_words dict 0.7 5 | copy-matrix ark:- ark,scp:scores.ark,scores.scp
  for key in u14 u19 u24; do
    grep $key planted.ctm >expected.ctm
    awk '{ print NR - 1, NR, $5 } END { print NR }' expected.ctm |
      fstcompile --acceptor --isymbols=lang/words.txt | fstcompose lang/L.fst - | fstrmepsilon |
      fstdeterminize | fstarcsort | fstcompose lang/T.fst - >TLG.fst
    latgen-faster --acoustic-scale=1 TLG.fst "scp:grep $key scores.scp |" ark:- |
      nbest-to-ctm ark:- - | int2sym --field=5 lang/words.txt | assert_same - expected.ctm
  done
}

@test "the frame shift comes from the option or the environment, with the decimals it needs" {
  make_lattice
  lattice-1best ark:lat.txt ark:best.ark
  last() { nbest-to-ctm "$@" ark:best.ark - | tail -n 1; }
  [[ $(last) == "s-a-1 1 0.06 0.02 2" && $(last --frame-shift=0.03) == "s-a-1 1 0.18 0.06 2" ]]
  [[ $(last --frame-shift=0.011) == "s-a-1 1 0.066 0.022 2" ]]
  [[ $(last --frame-shift=0.011 --precision=2) == "s-a-1 1 0.07 0.02 2" ]]
  export HEARKEN_FRAME_SHIFT=0.02
  [[ $(last) == "s-a-1 1 0.12 0.04 2" && $(last --frame-shift=0.01) == "s-a-1 1 0.06 0.02 2" ]]
  [[ $(lattice-to-ctm-conf ark:best.ark - | tail -n 1) == "s-a-1 a 0.12 0.04 2 1.00" ]]
  HEARKEN_FRAME_SHIFT=20ms run -2 --separate-stderr nbest-to-ctm ark:best.ark -
  assert_one_error HEARKEN_FRAME_SHIFT 20ms
  run -2 --separate-stderr nbest-to-ctm --frame-shift=10 ark:best.ark -
  assert_one_error --frame-shift seconds
  run -2 --separate-stderr lattice-to-ctm-conf ark:best.ark ark:words
  assert_one_error "plain file"
}

@test "nbest-to-ctm can write the gaps, and skips a lattice of several paths" {
  make_lattice
  lattice-to-nbest ark:lat.txt ark,t:- | cat - lat.txt >both.txt
  run -0 --separate-stderr nbest-to-ctm --print-silence ark:both.txt -
  printf 's-a-1-1 1 0.0%d 0.0%d %d\n' 0 1 0 1 2 1 3 3 0 6 2 2 8 1 0 | diff - <(echo "$output")
  [[ $stderr == *"s-a-1: it is not a single path"*lattice-1best* ]]
  run -1 nbest-to-ctm ark:lat.txt ctm
  [[ ! -e ctm ]]
}

@test "lattice-to-ctm-conf finds the words of least risk, which no path need have" {
  make_lattice
  ctm() { lattice-to-ctm-conf "$@" - | cut -d' ' -f3- | paste -s -d,; }
  [[ $(ctm ark:lat.txt) == "0.01 0.03 3 0.60,0.06 0.02 2 0.40" ]]
  [[ $(ctm --decode-mbr=false --confidence-digits=3 ark:lat.txt) == *" 1 0.400,"*" 2 0.400" ]]
  [[ $(ctm --acoustic-scale=20 --ascale-factor=0.1 ark:lat.txt) == *" 1 0.53,"*" 2 0.53" ]]
  [[ $(ctm --lm-scale=0 --inv-acoustic-scale=1e9 ark:lat.txt) == *" 3 0.67,"* ]]
  [[ $(ctm --print-silence ark:lat.txt) == "0.00 0.01 0 1.00,0.01 0.03 3 0.60,0.04 0.02 0 1.00,"* ]]
  echo 's-a-1 9 5' >given
  [[ $(ctm --decode-mbr=false ark:lat.txt ark:given) == "0.01 0.03 9 0.00,0.05 0.03 5 0.30" ]]
  [[ $(ctm ark:lat.txt ark:given) == "0.01 0.03 3 0.60,0.06 0.02 2 0.40" ]]
  run -1 lattice-to-ctm-conf ark:lat.txt 'ark:echo other 1 |' -
  [[ $output == *"skipping lattice s-a-1"*"lacks it"* ]]
}

@test "lattices that are not aligned give rough times and one warning" {
  printf '%s\n' a '0 1 7 0,0,1_1_2_1' '1 2 8 0,0,1_3' '2 0,0,1_4_1' '' b '0 1 7 0,0,1_2' 1 '' >lat.txt
  lattice-copy --write-compact=false ark:lat.txt ark:plain.ark
  for file in lat.txt plain.ark; do
    for tool in nbest-to-ctm lattice-to-ctm-conf; do
      run -0 --separate-stderr $tool ark:$file -
      [[ $(cut -d' ' -f1-5 <<<"$output") == $'a 1 0.02 0.01 7\na 1 0.05 0.03 8\nb 1 0.01 0.01 7' ]]
      [[ $stderr == *"warning: lattices whose arcs are not aligned"*"the first of them a;"* ]]
    done
  done
}

@test "the CTMs have Eesen's words, channels and confidences, and the times of its alignments" {
  require_reference_data
  golden=$REFERENCE/eesen/golden/decode
  latgen-faster --beam=17 --lattice-beam=8 --max-active=5000 --acoustic-scale=0.9 \
    "$golden/../lang_char/TLG.fst" "ark:$golden/loglikes.ark" ark:lat.ark
  for lattices in "$golden/lat.ark" lat.ark; do
    lattice-1best --acoustic-scale=9 --ascale-factor=0.1 "ark:$lattices" ark:- |
      nbest-to-ctm ark:- 1best.ctm
    lattice-to-ctm-conf --acoustic-scale=9 --ascale-factor=0.1 "ark:$lattices" mbr.ctm
    for file in {1best,mbr}.ctm; do
      assert_same <(cut -d' ' -f1,2,5- "$file") <(cut -d' ' -f1,2,5- "$golden/$file")
    done
  done
  # From the first unit to the last, between the spaces (token 2) of Eesen's alignments.
  awk '{
    for (i = 2; i <= NF + 1; i++) {
      if ($i > 2) { last = i; if (!first) first = i }
      if (!first || ($i != 2 && i <= NF)) continue
      printf "%.2f %.2f\n", (first - 2) / 100, (last - first + 1) / 100
      first = 0
    }
  }' "$golden/latgen.ali" >expected
  for file in {1best,mbr}.ctm; do cut -d' ' -f3,4 "$file" | assert_same - expected; done
}

make_segments() {
  printf '%s\n' 'u2 tape 10.5 12' 'u1 tape 0.25 -1' 'u3 lost 0 1' >segments
  echo 'tape sw01 B' >reco2file
  printf '%s\n' ';; a comment' 'u1 x 0.10 0.20 да 0.5' 'u2 1 0.033 0.011 two' >ctm
}

@test "convert_ctm.pl moves words to their recordings, from files as Windows saves them too" {
  make_segments
  expected=$';; a comment\nsw01 B 0.35 0.20 да 0.5\nsw01 B 10.533 0.011 two'
  [[ $("$ROOT/utils/convert_ctm.pl" segments reco2file <ctm) == "$expected" ]]
  for file in segments reco2file ctm; do
    sed '/^;;/!s/ /\t/g; s/$/\r\n/' $file | iconv -f UTF-8 -t UTF-16 >$file.win
  done
  [[ $(convert-ctm {segments,reco2file,ctm}.win) == "$expected" ]]
  run -0 convert-ctm segments reco2file /dev/null
  [[ -z $output ]]
  run -0 convert-ctm segments reco2file <<<'u2 1 1.5 0.5 late'
  [[ $output == *"u2: a word ends 0.50 s after its segment"* ]]
}

@test "convert-ctm names the line that it cannot convert" {
  make_segments
  while IFS='|' read -r line cause; do
    run -1 --separate-stderr convert-ctm segments reco2file <(cat ctm && echo "$line")
    assert_one_error :4: "$cause"
  done <<'END'
u9 1 0 1 word|segments lacks utterance u9
u3 1 0 1 word|reco2file lacks lost
u1 1 0,5 1 word|'0,5' is not a time
u1 1 0 word|expected 'utterance channel
END
  echo 'u9 1 0 1 word' >>ctm
  run -0 --separate-stderr convert-ctm --skip-unknown segments reco2file ctm
  [[ ${#lines[@]} == 3 && $stderr == *"skipping utterance u9"* ]]
  echo 'u1 tape 3 4' >>segments
  run -1 --separate-stderr convert-ctm segments reco2file ctm
  assert_one_error segments:4 "duplicate key u1"
}

@test "times follow the frame_shift file beside the lattices, and otherwise say what is assumed" {
  make_lattice
  mkdir decode && gzip <lat.txt >decode/lat.1.gz && echo 0.03 >decode/frame_shift
  lattice-to-ctm-conf --frame-shift=0.03 ark:lat.txt expected
  lattice-to-ctm-conf ark:decode/lat.1.gz - | assert_same - expected
  lattice-to-ctm-conf 'ark:gunzip -c decode/lat.*.gz |' - | assert_same - expected
  nbest-to-ctm 'ark:lattice-1best ark:decode/lat.1.gz ark:- |' - | grep -q '^s-a-1 1 0.03 0.06 1$'
  run -0 --separate-stderr lattice-to-ctm-conf ark:lat.txt -
  [[ $stderr == *'assume 0.01 s'* ]]
}
