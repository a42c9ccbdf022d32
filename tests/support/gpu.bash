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
