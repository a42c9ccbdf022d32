# Helpers for tests of audio and features: `load ../support/features`.

# make_audio FILE SECONDS [RATE]: a sweep over noise, 16-bit mono, the same every time.
make_audio() {
  sox -R -D -r "${3:-16000}" -c 2 -n -b 16 -c 1 "$1" \
    synth "$2" sine 200-3000 whitenoise remix 1v0.2,2v0.1
}

# fbank AUDIO [OPTION...]: undithered features of one file or command, as text with the key u1.
fbank() {
  compute-fbank-feats --dither=0 "${@:2}" scp:- ark,t:- <<<"u1 $1"
}

# Puts a text table on one line, with single spaces.
flat() {
  tr -s ' \n' ' ' | sed 's/ $//'
}

# assert_near TEXT1 TEXT2 [TOLERANCE]: two text tables have the same keys and shapes, and values
# within TOLERANCE (1e-3) times max(1, |value|). Prints the largest such difference.
assert_near() {
  awk -v other="$2" -v tolerance="${3:-1e-3}" '
    function abs(x) { return x < 0 ? -x : x }
    function fail(why) { print FILENAME ":" NR ": " why; failed = 1; exit 1 }
    {
      if ((getline line < other) <= 0 || split(line, expected) != NF) fail("shapes differ")
      for (i = 1; i <= NF; i++) {
        numbers = $i ~ /^-?[0-9]/ && expected[i] ~ /^-?[0-9]/
        scale = abs(expected[i]) > 1 ? abs(expected[i]) : 1
        difference = numbers ? abs($i - expected[i]) / scale : 0
        if (numbers ? difference > tolerance : $i != expected[i]) fail($i " should be " expected[i])
        if (difference > largest) largest = difference
      }
    }
    END {
      if (failed) exit 1
      if (NR == 0 || (getline line < other) > 0) fail("too few lines")
      printf "largest difference %.2g\n", largest
    }
  ' "$1"
}
