# Loaded by every Bats file: `load ../support/common`.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
export PATH="${HEARKEN_BIN:-$ROOT/build/bin}:$PATH" LC_ALL=C
# GCC 12's TSan guesses the size of a loaded library's thread-local block from its address, and dies if it is wrong.
export TSAN_OPTIONS=intercept_tls_get_addr=0${TSAN_OPTIONS:+:$TSAN_OPTIONS}

# Each test runs in an empty directory of its own.
setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

# Skips the test by name, except where HEARKEN_NO_SKIP says that everything must run.
skip_without() {
  if [[ -n ${HEARKEN_NO_SKIP:-} ]]; then
    echo "missing: $1" >&2
    return 1
  fi
  skip "needs $1"
}

# Sets REFERENCE to the folder of golden files, hard cases and corpora.
require_reference_data() {
  REFERENCE=${HEARKEN_REFERENCE:-}
  [[ -d $REFERENCE/cases ]] || skip_without "the reference data (HEARKEN_REFERENCE)"
}

require_kaldi() {
  [[ -x ${HEARKEN_KALDI:-}/bin/copy-feats ]] || skip_without "Kaldi (HEARKEN_KALDI)"
}

# Runs one of Kaldi's programs, whose names are the same as ours.
kaldi() {
  PATH="$HEARKEN_KALDI/bin:$PATH" "$HEARKEN_KALDI/bin/$1" "${@:2}"
}

# After `run --separate-stderr`: exactly one error line was printed, and it holds each argument.
assert_one_error() {
  local errors part
  # shellcheck disable=SC2154 # Bats sets stderr.
  errors=$(grep -a ': error: ' <<<"$stderr") || true
  if [[ -z $errors || $errors == *$'\n'* ]]; then
    printf 'expected one error, got:\n%s\n' "$stderr" >&2
    return 1
  fi
  for part; do
    if [[ $errors != *"$part"* ]]; then
      printf '%s\nlacks: %s\n' "$errors" "$part" >&2
      return 1
    fi
  done
}

# compare_outputs STATUS FILE FILE: neither is empty, and cmp has that status.
compare_outputs() {
  local copies status=0 fault=''
  copies=$(mktemp -d "$BATS_RUN_TMPDIR/compared.XXXXXX") || return
  cat -- "$2" >"$copies/first" && cat -- "$3" >"$copies/second" || return
  cmp -s "$copies"/{first,second} || status=$?
  if [[ ! -s $copies/first || ! -s $copies/second ]]; then
    fault='one side is empty, or both are'
  elif ((status != $1)); then
    fault=$(diff -s "$copies"/{first,second} | head -n 40)
  fi
  rm -r "$copies"
  [[ -z $fault ]] || { printf 'comparing %s with %s: %s\n' "$2" "$3" "$fault" >&2 && return 1; }
}

# Both take two files, pipes or -. A command that fails in <(...) or early in a pipeline does not
# fail a test, so cmp and [[ ]] would find two such commands equal.
assert_same() { compare_outputs 0 "$@"; }
assert_different() { compare_outputs 1 "$@"; }
