#!/usr/bin/env bats
# Programs built for each release's hearken.h work with today's library.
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
