#!/usr/bin/env bats
# align-text and lattice-oracle.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common
load ../support/features

@test "align-text pairs words, in any order of keys and with any line ends" {
  printf '\xef\xbb\xbfu1 a b c\r\nu2\r\nu3 x\r\nu4 caf\xc3\xa9 b' >ref
  printf '%s\n' $'u4 cafe\xcc\x81' 'u2 y' 'u1 a d' >hyp
  run -0 --separate-stderr align-text ark:ref ark:hyp ark,t:-
  [[ ${lines[0]} == 'u1 a a ; b <eps> ; c d ' && ${lines[1]} == 'u2 <eps> y ' ]]
  [[ ${lines[2]} == 'u4 café caf'*' ; b <eps> ' && $stderr == *'u3: it is not in hyp'* ]]
  run -0 --separate-stderr align-text --special-symbol='***' --separator=/ ark:ref ark:hyp ark,t:-
  [[ ${lines[0]} == 'u1 a a / b *** / c d ' ]]
}

@test "align-text refuses a transcript with the mark of a gap" {
  echo 'u a' >ref
  echo 'u <eps>' >hyp
  run -1 --separate-stderr align-text ark:ref ark:hyp ark:out
  assert_one_error 'hyp: utterance u' --special-symbol
  run -2 align-text --separator='a b' ark:ref ark:ref ark:out
  [[ ! -e out ]]
}

# The paths are (1 | 2) 9 (3 | 4), and those with 2 and 4 are cheaper.
make_lattices() {
  for key; do
    printf '%s\n' "$key" '0 1 1 5,1,7' '0 1 2 1,1,7' '1 2 9 0,1,8' '2 3 3 2,1,7_7' '2 3 4 1,1,8_8' '3 1,0,' ''
  done >lat
  printf '%s\n' '<eps> 0' 'a 1' 'b 2' 'c 3' 'd 4' 'e 5' '<NOISE> 9' >words.txt
}

@test "lattice-oracle finds the fewest errors, and the cheapest such path" {
  make_lattices u v w
  printf '%s\n' 'u 1 3' 'v 5 9 3 5 5' >ref
  run -0 --separate-stderr lattice-oracle --write-lattices=ark:paths ark:lat ark:ref ark,t:{words,errors}
  [[ $(flat <words) == 'u 1 9 3 v 2 9 3' && $(flat <errors) == 'u 1 v 3' ]]
  [[ $stderr == *'w: it is not in ref'*'%WER 57.14 [ 4 / 7, 1 insertions, 2 deletions, 1 substitutions ]' ]]
  [[ $(lattice-copy ark:paths ark,t:- | xargs) == 'u 0 1 1 5,1,7 1 2 9 0,1,8 2 3 3 2,1,7_7 3 1,0, v '* ]]
}

@test "lattice-oracle counts wildcards on neither side" {
  make_lattices u
  echo 'u 9 1 3' >ref
  printf '<NOISE>\r\n' >noises
  for option in --wildcard-symbols=9:5 --wildcard-symbols-list=noises; do
    run -0 --separate-stderr lattice-oracle --word-symbol-table=words.txt $option ark:lat ark:ref ark,t:-
    [[ $output == 'u 1 3 ' && $stderr == 'u (oracle) a c'*'%WER 0.00 [ 0 / 2,'* ]]
  done
  echo cough >>noises
  run -1 --separate-stderr lattice-oracle --word-symbol-table=words.txt --wildcard-symbols-list=noises \
    ark:lat ark:ref ark:out
  assert_one_error noises:2 cough
  run -2 lattice-oracle --wildcard-symbols-list=noises ark:lat ark:ref ark:out
  run -2 lattice-oracle --wildcard-symbols=9,5 ark:lat ark:ref ark:out
}
