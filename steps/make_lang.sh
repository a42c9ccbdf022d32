#!/usr/bin/env bash
# Make a lang directory for the words of transcripts or of a language model.
#
# Usage:   steps/make_lang.sh [options] <lang-dir>
# Example: steps/make_lang.sh --arpa lm.arpa.gz --units data/lang_train/units.txt data/lang
#
# Words are spelled with characters, and <SPACE> between them, unless --lexicon is given. A word in
# angle brackets is one unit. With a lexicon, <UNK> is added to stand for the words that it lacks.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

text=''    # Take the words of these transcripts, which have keys.
arpa=''    # Take the words of this language model.
lexicon='' # Lines of a word and its phones. Letter case, probabilities and stress digits are ignored; tones are kept.
units=''   # A trained model's units.txt. Words that need other units are left out.
parse_args 1 "$@"
lang=${args[0]} dict=${args[0]}/dict
[[ -n $text$arpa ]] || die_of_usage "give --text or --arpa"
require_files ${text:+"$text"} ${arpa:+"$arpa"} ${lexicon:+"$lexicon"} ${units:+"$units"}

all_words() {
  copy-text -- "${text:-/dev/null}" | awk '{ for (i = 2; i <= NF; i++) print $i }' || return
  # Only the unigrams are read here; building the graph checks the whole file.
  awk '/^\\(2-grams:|end\\)$/ && listing { exit }
       listing && NF > 1 && $2 != "<s>" && $2 != "</s>" { print $2 }
       /^\\1-grams:$/ { listing = 1 }' < <(copy-text -- "${arpa:-/dev/null}")
}

# Changes the first word of each line, in any alphabet.
first_to_capitals() { LC_ALL=C.UTF-8 sed -E 's/^[[:space:]]*[^[:space:]]+/\U&/'; }

pronounce() {
  awk '{ print $1, $1 }' <"$dict/words.list" | first_to_capitals >"$dict/capitals.list"
  copy-text -- "$lexicon" | first_to_capitals | WORDS=$dict/capitals.list NAME=${0##*/} awk '
    NF > 1 && !/^;;;/ {
      word = $1
      sub(/\([0-9]+\)$/, "", word)
      # Probabilities, as in lexiconp.txt and the dictionaries of the Montreal Forced Aligner.
      for (i = 2; i < NF && ($i ~ /^[0-9]*\.[0-9]+(e-?[0-9]+)?$/ || $i ~ /^[0-9]e-[0-9]+$/); i++) continue
      for (phones = ""; i <= NF && $i !~ /^#/; i++) phones = phones " " $i
      known[word, ++count[word]] = phones
      # Stress has only the digits 0, 1 and 2.
      if (phones ~ /[^ 0-9][3-9]( |$)/) has_tones = 1
    }
    END {
      print "<UNK> <UNK>"
      while ((getline < ENVIRON["WORDS"]) > 0) {
        if ($2 ~ /^<.*>$/) {
          if ($2 != "<UNK>") print $2, $2
        } else if (!($1 in count)) {
          if (!lost++) first = $2
        } else for (i = 1; i <= count[$1]; i++) {
          phones = known[$1, i] " "
          if (!has_tones) gsub(/[012] /, " ", phones)
          sub(/ $/, "", phones)
          if (!seen[$2 phones]++) print $2 phones
        }
      }
      if (lost) printf "%s: words left out for lack of a pronunciation: %d (the first is %s)\n",
        ENVIRON["NAME"], lost, first >"/dev/stderr"
    }'
}

within_units() {
  UNITS=$dict/units.txt NAME=${0##*/} awk '
    BEGIN { while ((getline < ENVIRON["UNITS"]) > 0) trained[$1] }
    {
      for (i = 2; i <= NF; i++) if (!($i in trained)) {
        if (!lost++) first = $1 " needs " $i
        next
      }
      print
    }
    END {
      if (lost) printf "%s: entries left out for lack of a unit: %d (%s)\n",
        ENVIRON["NAME"], lost, first >"/dev/stderr"
    }' <"$dict/lexicon.txt"
}

rm -rf -- "$dict"
mkdir -p -- "$dict"
all_words | sort -u >"$dict/words.list"
[[ -s $dict/words.list ]] || die "there is no word in ${text:-$arpa}; check --text and --arpa"
if [[ -n $lexicon ]]; then
  type=phn
  publish "$dict/lexicon.txt" pronounce
  [[ -n $(awk '$1 !~ /^<.*>$/ { print; exit }' <"$dict/lexicon.txt") ]] ||
    die "$lexicon has none of the words of ${text:-$arpa}; it needs lines of a word and its phones"
else
  type=char
  make-char-lexicon "$dict/words.list" "$dict"
fi
if [[ -n $units ]]; then
  publish "$dict/units.txt" copy-text -- "$units"
  publish "$dict/lexicon.txt" within_units
fi
ctc_compile_dict_token.sh --dict-type "$type" -- "$dict" "$lang/tmp" "$lang"
