#!/usr/bin/env bash
# Make the benchmarks' language model: IRSTLM's unpruned Witten-Bell trigram of Debian's dict-gcide,
# limited to CMUdict's words. Writes lm.arpa, smaller models of the same text (lm.tenth.arpa and
# lm.third.arpa, by their n-grams) and CMUdict's pronunciations of its words (dict/lexicon.txt).
#
# Usage:   tools/bench/make-big-lm.sh <out-dir>
# Example: tools/bench/make-big-lm.sh build/bench/lm
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"

parse_args 1 "$@"
mkdir -p "${args[0]}/dict"
cd "${args[0]}"
[[ ! -f lm.arpa ]] || exit 0

for package in dict-gcide pocketsphinx-en-us; do
  apt-get -qq -o APT::Sandbox::User=root download "$package"
  dpkg -x "$package"_*.deb unpacked
done
cmudict=unpacked/usr/share/pocketsphinx/model/en-us/cmudict-en-us.dict

# A paragraph at a time: drop spellings between backslashes, bracketed notes and credits.
gzip -dc unpacked/usr/share/dictd/gcide.dict.dz | awk -v cmudict="$cmudict" '
  BEGIN {
    while ((getline < cmudict) > 0) known[$1]
    RS = ""
  }
  {
    gsub(/\\[^\\]*\\|\[[^][]*\]|--[A-Z][^\n]*/, " ")
    count = split(tolower($0), sentences, /[.?!;:]/)
    for (i = 1; i <= count; i++) {
      gsub(/[^a-z\047]+/, " ", sentences[i])
      if ((size = split(sentences[i], words, " ")) < 3) continue
      line = "<s>"
      for (w = 1; w <= size; w++) line = line " " (words[w] in known ? words[w] : "<unk>")
      print line, "</s>"
    }
  }' >text

# estimate NAME N: from every Nth sentence.
estimate() {
  awk -v n="$2" 'NR % n == 0' text >part
  irstlm tlm -tr=part -n=3 -lm=wb -ps=no -o=model >irstlm.log 2>&1 || die "see $PWD/irstlm.log"
  mv model "$1"
}
estimate lm.tenth.arpa 15
estimate lm.third.arpa 4
awk 'NR == FNR { for (i = 1; i <= NF; i++) used[$i]; next }
     { sub(/\([0-9]+\)$/, "", $1) } $1 in used' text "$cmudict" >dict/lexicon.txt
estimate lm.arpa 1
rm -rf unpacked ./*.deb part
