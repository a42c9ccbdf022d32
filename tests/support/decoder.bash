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
  diff <(cut -d' ' -f1-3 "$1") <(cut -d' ' -f1-3 "$2")
  paste -d' ' "$1" "$2" | awk '($4 - $9) ^ 2 > 1e-4 || ($5 - $10) ^ 2 > 1e-4 { print; bad = 1 }
    END { exit bad }'
}
