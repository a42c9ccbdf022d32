# shellcheck shell=bash
# Sourced by the steps that score.

# shellcheck disable=SC2034 # For the steps.
readonly EESEN_IGNORED_WORDS='<UNK> <NOISE> <SPOKEN_NOISE>'

# without_words WORDS FIRST-FIELD: copies standard input, less those words from that field on.
without_words() {
  WORDS=$1 awk -v first="$2" '
    BEGIN { for (i = split(ENVIRON["WORDS"], words); i > 0; i--) ignored[words[i]] }
    NF {
      line = $1
      for (i = 2; i <= NF; i++) if (i < first || !($i in ignored)) line = line " " $i
      print line
    }'
}

# scored_words WORDS TEXT: a data directory's transcripts without those words.
scored_words() { copy-text -- "$2" | without_words "$1" 2; }
