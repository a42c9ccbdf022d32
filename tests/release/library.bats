#!/usr/bin/env bats
# Programs written for each release's headers and Python package work with today's.
load ../support/common
load ../support/posteriors
load ../support/tone-corpora

RELEASES=("$BATS_TEST_DIRNAME"/*/)
LIBRARY=${HEARKEN_BIN:-$ROOT/build/bin}/../lib/libhearken.so.1

@test "the library has its released name, and every released symbol under the same version" {
  [[ $(objdump -p "$LIBRARY") == *SONAME*' libhearken.so.1'$'\n'* ]]
  # A program finds its symbol whether or not that version is still the default, which @@ marks.
  nm --dynamic --defined-only "$LIBRARY" | awk '{ sub(/@@/, "@"); print $3 }' | sort >today
  sed s/@@/@/ "${RELEASES[@]/%/symbols.txt}" | sort -u >released
  comm -12 released today | assert_same - released
}

@test "a program compiled against a released header transcribes and decodes" {
  local flags
  read -ra flags <<<"${HEARKEN_VARIANT_FLAGS:-}"
  make_letter_tones
  speak talk.wav N O pause B E pause O N E
  sox talk.wav -t s16 talk.raw
  # shellcheck disable=SC2034 # say reads it.
  TOKENS=('<blk>' '<s>' '|' A C E H O S T)
  say one '<blk>' T H E '|' '<blk>' C O/A T T '|' '<blk>' | tail -n +2 | tr -d ']' >scores.txt
  for release in "${RELEASES[@]}"; do
    install -D -m 644 "$release/hearken.h" include/hearken/hearken.h
    g++ -std=c++11 "${flags[@]}" -Iinclude "$BATS_TEST_DIRNAME/program.cc" "$LIBRARY" \
      -Wl,-rpath,"${LIBRARY%/*}" -o program
    ./program "$ROOT"/tests/fixtures/{model,graph}-directory-v1 talk.raw scores.txt >actual
    diff - actual <<'END'
rate: 16000
integers: NO BE ONE = [NO] [BE] [ONE]
floats: NO BE ONE = [NO] [BE] [ONE]
scores: THE CAT = [THE] [CAT]
absent model: refused by name
absent graph: refused by name
its result: refused by name
END
  done
}

# The headers of the releases that have a C interface, and today's.
c_headers() { find "${RELEASES[@]}" "$ROOT/include" -name hearken-c.h; }

# c_declarations HEADER: its functions with their types, and its constants with their values.
c_declarations() {
  gcc -fsyntax-only -aux-info prototypes -x c "$1"
  { sed -n 's,^/\* .*hearken-c\.h:.* \*/ ,,p' prototypes && grep -oE 'HEARKEN_\w+ = [0-9]+' "$1"; } | sort
}

@test "every function and constant of a released hearken-c.h is declared as it was" {
  local header
  c_declarations "$ROOT/include/hearken/hearken-c.h" >today
  while IFS= read -r header; do
    c_declarations "$header" >released
    comm -12 released today | assert_same - released
  done < <(c_headers)
  sed 's/model_sample_rate(const /model_sample_rate(/; s/ENDPOINT = 2/ENDPOINT = 8/' \
    "$ROOT/include/hearken/hearken-c.h" >hearken-c.h
  [[ $(c_declarations hearken-c.h | comm -13 - today | wc -l) == 2 ]]
}

@test "a C program compiled against a released header transcribes" {
  local flags header
  read -ra flags <<<"${HEARKEN_VARIANT_FLAGS:-}"
  make_letter_tones
  speak talk.wav N O pause B E pause O N E
  while IFS= read -r header; do
    install -D -m 644 "$header" include/hearken/hearken-c.h
    gcc -std=c99 "${flags[@]}" -Iinclude "$BATS_TEST_DIRNAME/program.c" "$LIBRARY" \
      -Wl,-rpath,"${LIBRARY%/*}" -o program
    ./program "$ROOT/tests/fixtures/model-directory-v1" talk.wav >actual
    diff - actual <<'END'
absent: bad input
unknown option: bad argument
file: NO BE ONE = [NO] [BE] [ONE], final
END
  done < <(c_headers)
  [[ -s actual ]]
}

@test "every released Python name is there, with its parameters in their places" {
  python3 "$ROOT/tools/release/python_names.py" "$ROOT/python/hearken" | sort >today
  printf '%s\n' 'Model.transcribe 1 audio' 'Model.sample_rate' 'Word.start 1' 'OptionError base ValueError' >known
  find "${RELEASES[@]}" -name python.txt -exec cat {} + | sort -u - known >released
  comm -12 released today | assert_same - released
}
