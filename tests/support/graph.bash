# Helpers for the graph tests, over OpenFst's command-line tools.

# Writes dict/, sentences.txt and lm.arpa, with homophones, prefixes, repeats and a variant.
make_toy_task() {
  mkdir -p dict
  printf '%s\n' 'bus B U S' 'see S E' 'sea S E' 'e E' 'us U S' 'use U S E' 'use U S S' \
    'bee B E E' >dict/lexicon.txt
  printf '%s\n' 'see us' 'see us use e' 'bus see us' 'use sea bus' 'bee' 'see bee' >sentences.txt
  estimate-ngram sentences.txt lm.arpa
}

# Usage: best_path FST INPUT-SYMBOLS OUTPUT-SYMBOLS SYMBOL...
# Prints "cost word..." for the cheapest path that reads the symbols, or "none".
best_path() {
  awk 'BEGIN { for (i = 1; i < ARGC; i++) print i - 1, i, ARGV[i]; print ARGC - 1 }' "${@:4}" |
    fstcompile --acceptor --isymbols="$2" | fstcompose - "$1" | fstshortestpath | fsttopsort |
    fstprint --osymbols="$3" | awk '
      NF >= 4 { cost += $5; if ($4 != "<eps>") words = words " " $4; next }
      { cost += $2 }
      END { if (NR) printf "%.4f%s\n", cost, words; else print "none" }'
}

# The two strings have the same fields, with numbers within 0.002.
assert_near() {
  awk 'BEGIN {
    n = split(ARGV[1], actual)
    if (n == 0 || n != split(ARGV[2], expected)) exit 1
    for (i = 1; i <= n; i++) {
      if (actual[i] == expected[i]) continue
      if ((actual[i] "," expected[i]) !~ /^[-0-9.]+,[-0-9.]+$/) exit 1
      if ((actual[i] - expected[i]) ^ 2 > 0.002 ^ 2) exit 1
    }
  }' "$1" "$2" && return
  printf 'expected: %s\n     got: %s\n' "$2" "$1" >&2
  return 1
}

# Random paths of either FST have the same labels and best cost in the other.
assert_equivalent() {
  fstequivalent --random --npath=300 --seed=1 --delta=0.01 "$1" "$2"
}

# Usage: without_disambiguation SYMBOLS <FST. Turns the input labels #0, #1... into epsilon.
without_disambiguation() {
  fstrelabel --relabel_ipairs=<(awk '$1 ~ /^#[0-9]+$/ { print $2, 0 }' "$1") | fstarcsort
}

# Copies a lexicon case of the reference data into dict/.
copy_lexicon_case() {
  rm -rf dict
  mkdir dict
  cp "$REFERENCE/cases/lexicon/units.txt" "$REFERENCE/cases/lexicon/$1"/lexicon*.txt dict
}

# The cost and words of the best path through graph/ for frames such as "B _ E".
decode() {
  local frames
  read -ra frames <<<"${1//_/<blk>}"
  best_path graph/TLG.fst lang/tokens.txt graph/words.txt "${frames[@]}"
}

# Prints an FST's numbers of states and arcs.
fst_size() {
  fstinfo "$1" | awk '/^# of states/ { s = $NF } /^# of arcs/ { a = $NF } END { print s, a }'
}

# Usage: retype FORM <TEXT. The form is clean; windows, with a byte-order mark, CRLF, tabs, blank
# lines and no last line end; or the name of a UTF-16 encoding, in which that is then written.
retype() {
  case $1 in
    clean) cat ;;
    windows)
      awk '{ gsub(/ /, "\t "); printf "%s%s ", NR == 1 ? "\357\273\277" : "\r\n\r\n", $0 }'
      ;;
    *) retype windows | iconv -f UTF-8 -t "$1" ;;
  esac
}
