# Inputs and comparisons for the tests of the decoders.

# Writes graph.txt and graph.fst: CTC over blank (1) and the units 2 and 3, with the words "2 3"
# (word 1, cost 0.5) and "3" (word 2, cost 1). Exactly one word is accepted.
make_small_graph() {
  printf '%s\n' '0 0 1 0' '0 1 2 1 0.5' '1 1 2 0' '1 2 1 0' '2 2 1 0' '1 3 3 0' '2 3 3 0' \
    '0 3 3 2 1' '3 3 3 0' '3 4 0 0' '4 4 1 0' '4 0.25' >graph.txt
  fstcompile graph.txt graph.fst
}

# random_graph STATES TOKENS SEED prints a graph whose epsilon arcs form no cycle.
random_graph() {
  awk -v states="$1" -v tokens="$2" -v seed="$3" 'BEGIN {
    srand(seed)
    for (s = 0; s < states; s++) {
      for (i = 0; i < 4; i++) {
        to = int(rand() * states)
        token = to > s && rand() < 0.3 ? 0 : 1 + int(rand() * tokens)
        print s, to, token, (rand() < 0.3 ? 1 + int(rand() * 5) : 0), 3 * rand()
      }
      if (s % 3 == 0) print s, rand()
    }
  }'
}

# random_scores UTTERANCES FRAMES TOKENS SEED prints a text archive.
random_scores() {
  awk -v count="$1" -v frames="$2" -v tokens="$3" -v seed="$4" 'BEGIN {
    srand(seed)
    for (u = 1; u <= count; u++) {
      printf "u%02d [", u
      for (t = 0; t < frames; t++) {
        printf "\n"
        for (k = 0; k < tokens; k++) printf " %.4f", -8 * rand()
      }
      print " ]"
    }
  }'
}

# list_paths ACOUSTIC_SCALE BEAM reads compact text lattices that start at state 0, and prints
# "key words tokens graph-cost acoustic-cost" for each path within the beam, sorted.
list_paths() {
  awk -v scale="$1" -v beam="$2" '
    function cost(weight, part) { split(weight, part, ","); return part[1] + scale * part[2] }
    function rest(s, i, c) {
      if (s in to_end) return to_end[s]
      to_end[s] = s in final ? cost(final[s]) : 1e30
      for (i = 1; i <= count[s]; i++) {
        c = cost(weights[s, i]) + rest(target[s, i])
        if (c < to_end[s]) to_end[s] = c
      }
      return to_end[s]
    }
    function walk(s, words, tokens, graph, acoustic, weight, part, i) {
      split(weight, part, ",")
      graph += part[1]; acoustic += part[2]
      if (part[3] != "") tokens = tokens "_" part[3]
      if (graph + scale * acoustic + (s == "end" ? 0 : rest(s)) > rest(0) + beam) return
      if (s == "end") { printf "%s %s %s %.4f %.4f\n", key, words, tokens, graph, acoustic; return }
      if (s in final) walk("end", words, tokens, graph, acoustic, final[s])
      for (i = 1; i <= count[s]; i++) {
        walk(target[s, i], words word[s, i], tokens, graph, acoustic, weights[s, i])
      }
    }
    key == "" { key = $1; next }
    NF == 0 { walk(0, "_", "", 0, 0, ""); key = ""; split("", count); split("", final); split("", to_end) }
    NF == 1 || NF == 2 { final[$1] = $2 }
    NF > 2 { n = ++count[$1]; target[$1, n] = $2; word[$1, n] = $3 ? $3 "_" : ""; weights[$1, n] = $4 }
  ' | sort
}

# Two outputs of list_paths have the same paths, with costs within 0.01.
assert_same_paths() {
  [[ -s $1 ]]
  assert_same <(cut -d' ' -f1-3 "$1") <(cut -d' ' -f1-3 "$2")
  paste -d' ' "$1" "$2" | awk '($4 - $9) ^ 2 > 1e-4 || ($5 - $10) ^ 2 > 1e-4 { print; bad = 1 }
    END { exit bad }'
}

# Writes dict/ and lm.arpa: words that begin others, homophones, repeated units, a word of one
# unit, and variants that extend or shorten one another.
make_timing_task() {
  mkdir -p dict
  printf '%s\n' '<SPACE> 1' 'A 2' 'B 3' 'C 4' 'D 5' 'E 6' >dict/units.txt
  printf '%s\n' 'a A' 'ab A B' 'abba A B B A' 'abbey A B B A' 'abcd A B C D' 'bad B A D' \
    'cab C A B' 'cab C A B E' 'cab C A B E C E' 'dad D A D' 'dad C A D' 'dac D A C D B' \
    'dab D A C D C' >dict/lexicon.txt
  printf '%s\n' 'a bad cab' 'ab abba dad' 'abbey abcd a a' 'cab dac dab dad' 'dad a cab ab' \
    'bad abba a' 'dac abba' >sentences.txt
  estimate-ngram sentences.txt lm.arpa
}

# Usage: plant_words DICT-DIR SPACES SEED. Prints the scores of 40 random sentences, each spread
# over frames at random, and writes to planted.ctm where the words went. SPACES is the share of
# the gaps that have a <SPACE>.
plant_words() {
  awk -v spaces="$2" -v seed="$3" '
    function frames(unit, count, k) {
      for (; count > 0; count--) {
        printf "\n"
        for (k = 0; k <= units; k++) printf " %d", (k == unit ? 0 : -15)
        last = unit
        time++
      }
    }
    function say(unit) {
      if (unit == last) frames(0, 1)
      if (begin < 0) begin = time
      frames(unit, 1 + int(3 * rand()))
    }
    function gap() {
      frames(0, int(3 * rand()))
      if (rand() < spaces) { say(id["<SPACE>"]); frames(0, int(3 * rand())) }
    }
    NR == FNR { id[$1] = $2; units++; next }
    $1 !~ /^</ { entry[entries++] = $0 }
    END {
      srand(seed)
      for (u = 10; u < 50; u++) {
        printf "u%d [", u
        time = last = 0
        for (left = 1 + u % 5; left > 0; left--) {
          gap()
          begin = -1
          size = split(entry[int(entries * rand())], field)
          for (i = 2; i <= size; i++) {
            if (i > 2 && rand() < 0.5) frames(0, 1 + int(4 * rand()))
            say(id[field[i]])
          }
          printf "u%d 1 %.2f %.2f %s\n", u, begin / 100, (time - begin) / 100, field[1] >"planted.ctm"
        }
        gap()
        print " ]"
      }
    }' "$1/units.txt" "$1/lexicon.txt"
}

# Usage: assert_planted_times TLG WORDS SCORES [OPTION...]. Each sentence of planted.ctm whose words
# are found has its times too. Homophones, and other ways to split the units, excuse some.
assert_planted_times() {
  latgen-faster --acoustic-scale=1 --beam=40 --lattice-beam=18 "${@:4}" "$1" "ark:$3" ark:lat.ark
  lattice-1best ark:lat.ark ark:- | nbest-to-ctm ark:- - 2>ctm.log | int2sym --field=5 "$2" >found.ctm
  awk '{
      side = NR == FNR
      words[side, $1] = words[side, $1] " " $5
      lines[side, $1] = lines[side, $1] $0 "\n"
      keys[$1]
    }
    END {
      for (key in keys) {
        if (words[0, key] != words[1, key]) continue
        if (lines[0, key] != lines[1, key]) { printf "%s%s", lines[1, key], lines[0, key]; exit 1 }
        compared++
      }
      print compared, "sentences compared"
      exit compared < 20
    }' planted.ctm found.ctm
  [[ $(<ctm.log) != *warning* ]]
}
