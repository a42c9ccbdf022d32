#!/usr/bin/env bats
# Perplexity, pruning and interpolation.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  printf '%s\n' 'call home' 'call the office' 'call the home office' | estimate-ngram - calls.arpa
  printf '%s\n' 'play the song' 'play a song' | estimate-ngram --order=2 - songs.arpa.gz
}

@test "perplexity follows the back-off rule, and counts unknown words apart" {
  printf '%s\n' "\\data\\" 'ngram 1=3' 'ngram 2=1' '\1-grams:' '-99 <s> -1' '-1 </s>' '-2 a -0.5' \
    '\2-grams:' '-0.5 <s> a' "\\end\\" >lm.arpa
  # -0.5 - 2.5 - 1.5, then -1 for the end after an unknown word, over four events.
  run -0 compute-perplexity lm.arpa <(printf '\xef\xbb\xbf<s> a\ta </s>\r\n\r\nb\r\n')
  [[ $output == $'2 sentences, 3 words, 1 unknown (33.33%)\nperplexity 23.714, log10 probability -5.500' ]]
  run -1 --separate-stderr compute-perplexity lm.arpa - <<<'A A'
  assert_one_error 'letter case'
}

@test "a mixture knows the words of both models, and fits its weight to a text" {
  printf '%s\n' 'call the song' 'call home' 'call the office' >held-out
  run -0 interpolate-ngram --fit=held-out calls.arpa songs.arpa.gz mixed.arpa
  [[ $output == *'weight is 0.'[7-9]* ]]
  [[ $(compute-perplexity mixed.arpa held-out) == *' 0 unknown'* ]]
  run -2 --separate-stderr interpolate-ngram --weight=1 calls.arpa songs.arpa.gz mixed.arpa
  assert_one_error --weight
}

@test "pruning stops at the size asked for, but never drops a word" {
  run -0 prune-ngram --max-ngrams=9 calls.arpa small.arpa
  [[ $output == *'wrote 9 n-grams'*'over 4 words' ]]
  run -1 --separate-stderr prune-ngram --max-ngrams=3 calls.arpa none.arpa
  assert_one_error calls.arpa '6 unigrams'
  [[ ! -e none.arpa ]]
}

@test "a no-break space separates words" {
  printf 'a\xc2\xa0b\nb\xe3\x80\x80a\n' | estimate-ngram - - | diff - <(printf 'a b\nb a\n' | estimate-ngram - -)
}
