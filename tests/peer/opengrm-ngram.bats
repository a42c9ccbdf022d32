#!/usr/bin/env bats
# The n-gram tools against OpenGrm NGram's, on LibriSpeech's transcripts.
load ../support/common

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  require_reference_data
  [[ -x ${HEARKEN_NGRAM:-}/bin/ngrammake ]] || skip_without "OpenGrm NGram (HEARKEN_NGRAM)"
  PATH=$PATH:$HEARKEN_NGRAM/bin
  local text=$REFERENCE/corpora/librispeech-sample/lm-text.txt
  awk 'NR % 10' "$text" >train
  awk 'NR == FNR { for (i = 1; i <= NF; i++) known[$i]; next }
       FNR % 10 == 0 { for (i = 1; i <= NF; i++) if (!($i in known)) $i = ""; print }' \
    train "$text" >held-out
  ngramsymbols train words
  for set in train held-out; do
    "$HEARKEN_NGRAM/bin/farcompilestrings" --symbols=words --keep_symbols "$set" "$set.far"
  done
}

perplexity() { compute-perplexity "$1" held-out | awk '/^perplexity/ { print $2 + 0 }'; }

# within SHARE A B
within() { awk -v share="$1" -v a="$2" -v b="$3" 'BEGIN { exit !(a > 0 && (a / b - 1) ^ 2 < share ^ 2) }'; }

@test "a modified Kneser-Ney 5-gram has OpenGrm's n-grams, back-off weights and perplexity" {
  estimate-ngram --order=5 train ours.arpa
  ngramcount --order=5 train.far | ngrammake --method=kneser_ney --bins=3 | ngramprint --ARPA >theirs.arpa
  awk -F '\t' 'NF < 2 { next }
    NR == FNR { backoff[$2] = $3; count++; next }
    !($2 in backoff) || (backoff[$2] - $3) ^ 2 > 1e-8 { print; bad = 1 }
    { count-- }
    END { exit bad || count }' ours.arpa theirs.arpa
  # OpenGrm does not discount unigrams, which favours it on a text with no unknown words.
  within 0.02 "$(perplexity ours.arpa)" "$(perplexity theirs.arpa)"
  within 1e-4 "$(perplexity ours.arpa)" \
    "$(ngramread --ARPA ours.arpa | ngramperplexity - held-out.far | awk '/perplexity =/ { print $NF }')"
}

@test "pruning keeps as many n-grams as OpenGrm's, at the same perplexity" {
  estimate-ngram train full.arpa
  prune-ngram --threshold=1e-5 full.arpa ours.arpa
  ngramread --ARPA full.arpa | ngramshrink --method=relative_entropy --theta=1e-5 |
    ngramprint --ARPA >theirs.arpa
  assert_same <(grep '^ngram 3' ours.arpa) <(grep '^ngram 3' theirs.arpa)
  within 0.03 "$(wc -l <ours.arpa)" "$(wc -l <theirs.arpa)"
  within 0.01 "$(perplexity ours.arpa)" "$(perplexity theirs.arpa)"
}
