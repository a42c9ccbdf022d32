# Sets MODULES to the folder of CUDA modules and helpers that make built for the tests.
require_gpu_tests() {
  MODULES=${HEARKEN_GPU_TESTS:-$ROOT/build/release/gpu-tests}
  [[ -e $MODULES/$1 ]] || skip_without "a build with the CUDA toolkit"
}

# says PART...: after `run --separate-stderr`, the messages hold each part.
# shellcheck disable=SC2154 # Bats sets stderr.
says() {
  local part
  for part; do
    [[ $stderr == *"$part"* ]] && continue
    printf '%s\nlacks: %s\n' "$stderr" "$part" >&2
    return 1
  done
}

# The command under "Fix:" in the messages.
fix_command() { sed -n '/^  Fix: /{n;s/^ *//p}' <<<"$stderr"; }

# For tests/gpu: takes the card under `make gpu-check`, and otherwise the emulator. Sets ON_CARD to
# true or false.
choose_gpu() {
  ON_CARD=false
  # shellcheck disable=SC2034
  if [[ ${HEARKEN_TEST_GPU:-} == 1 ]]; then ON_CARD=true; else use_emulator; fi
}

use_emulator() {
  export HEARKEN_CUDA_MODULE=${HEARKEN_EMULATED_MODULE:-$ROOT/build/release/emulator/plain/lib/libhearken-cuda.so}
  export HEARKEN_CACHE=$BATS_RUN_TMPDIR/emulator-cache
}

# apart LIMIT FILE FILE: two text archives have the same keys and shapes, and their numbers are no
# further apart than that.
apart() {
  paste -d ' ' <(tr -s '[:space:]' '\n' <"$2") <(tr -s '[:space:]' '\n' <"$3") | awk -v limit="$1" '
    NF != 2 || ($1 != $2 && ($1 $2 !~ /^[-+.e0-9]+$/ || ($1 - $2) ^ 2 > limit ^ 2)) { if (wrong++ < 9) print }
    END { exit wrong || NR < 99 }'
}
