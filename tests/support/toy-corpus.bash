# A corpus for net-train in which each of three units lights up its own feature for a few frames.
# It is the same under every awk, as the stored checkpoint needs.

# make_toy_corpus: writes train/, valid/, units.txt and labels.txt, and sets TOY to name them.
make_toy_corpus() {
  local set
  printf '%s\n' 'a 1' 'b 2' 'c 3' >units.txt
  for set in train:22 valid:6; do
    mkdir "${set%:*}"
    awk -v set="${set%:*}" -v count="${set#*:}" '
      function draw(limit) { state = (state * 75 + 74) % 65537; return state % limit }
      BEGIN {
        state = count
        for (i = 0; i < count; i++) {
          labels = key = sprintf("%s%02d", set, i)
          print key, set i % 2 >(set "/utt2spk")
          printf "%s [", key
          for (n = draw(3); n >= 0; n--) {
            unit = 1 + draw(3)
            labels = labels " " unit
            for (t = 0; t < 6; t++) {
              printf "\n"
              for (c = 1; c <= 3; c++) printf " %g", (c == unit && t % 5) + draw(9) / 64
            }
          }
          print " ]"
          print labels >>"labels.txt"
        }
      }' >"${set%:*}/feats.txt"
    index_features "${set%:*}"
  done
  # shellcheck disable=SC2034
  TOY=(train valid units.txt ark:labels.txt)
  # A rate that rises until any run must diverge.
  # shellcheck disable=SC2034
  WILD=(--epochs=20 --learn-rate=100 --warmup-epochs=20 --decay-fraction=0)
  printf '%s\n' --layers=1 --cells=8 --epochs=4 --batch-size=4 --learn-rate=0.05 --stack=2 \
    --subsample=2 --delta-order=1 --normalize=global --num-threads=1 >toy.conf
}

# index_features DIR: makes feats.scp from feats.txt.
index_features() { copy-feats "ark:$1/feats.txt" "ark,scp:$1/feats.ark,$1/feats.scp" 2>/dev/null; }

# posteriors MODEL-DIR DATA-DIR
posteriors() {
  net-prepare-input "$1" "$2" ark:- | net-output-extract "$1/final.nnet" ark:- ark,t:-
} 2>/dev/null

# close_numbers TOLERANCE FILE FILE: two texts differ only in their numbers, and by at most this.
close_numbers() {
  paste <(tr -s ' \t' '\n' <"$2") <(tr -s ' \t' '\n' <"$3") | awk -F '\t' -v tolerance="$1" '
    $1 != $2 && ($1 $2 !~ /^[-+.e0-9]+$/ || ($1 - $2) ^ 2 > tolerance ^ 2) { print; bad = 1 }
    END { exit bad || NR < 10 }'
}
