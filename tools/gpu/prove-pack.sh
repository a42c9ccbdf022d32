#!/usr/bin/env bash
# Prove that make gpu-check and make gpu-bench need only the checkout and gpu-pack/: run them with
# no network in a new Debian root that has g++ and make, and is lent the CUDA toolkit and PyTorch.
# That root has no GPU, so the first must get as far as saying so, and then both are rehearsed.
# What is built there is kept until the sources or the pack change.
#
# Usage:   tools/gpu/prove-pack.sh [options]
# Example: make gpu-pack && tools/peers.sh tools/gpu/prove-pack.sh --suite trixie --gcc 13
#
# The steps are: build, for make gpu-check as far as it goes with no GPU; and check and bench, which
# rehearse the two targets on the emulator.
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"
source "$HEARKEN_ROOT/tools/release/debian-root.bash"

steps='build check bench'               # Which steps to run, with spaces between.
suite=bookworm                          # Debian's release.
gcc=12                                  # A release of g++ that Debian's release has.
work_dir=$HEARKEN_ROOT/build/prove-pack # Where its root is made.
parse_args 0 "$@"
require_steps build check bench
require_made_by 'make gpu-pack' "$HEARKEN_ROOT/gpu-pack/files.tar.gz"
nvcc=$(command -v "${NVCC:-nvcc}") || die "cannot find nvcc; put the CUDA toolkit on the PATH"
toolkit=$(dirname "$(dirname "$(readlink -f "$nvcc")")")
[[ $toolkit != /usr ]] || die "the toolkit must have a folder of its own, such as /usr/local/cuda"
[[ -d ${HEARKEN_TORCH:-} ]] || die "HEARKEN_TORCH is not set; run this through tools/peers.sh"
require_integer 12 gcc
root=$(absolute_path "$work_dir")/$suite-gcc-$gcc

use_debian_root "$root" "$suite g++-$gcc" "$suite" --include="g++-$gcc,make"
ln -sf "g++-$gcc" "$root/usr/bin/g++"
mkdir -p "$root"/{cuda,torch}
key=$(source_checksum "$PRODUCT_SOURCES" && checksum <"$HEARKEN_ROOT/gpu-pack/files.tar.gz")
use_cache_dir "$root/checkout" "$key"
copy_checkout "$root/checkout"
cp -R "$HEARKEN_ROOT/gpu-pack" "$root/checkout"

# on_the_node STEP. The limit on time is loose, since this machine may have two busy cores.
on_the_node() {
  local stage options='--minutes 400'
  set -euo pipefail
  cd /checkout
  case $1 in
    build)
      make gpu-check CHECK_ARGS="$options" 2>&1 | tee gpu-check.log || true
      for stage in build build-tests build-others; do grep -q "^$stage .* passed" gpu-check.log; done
      grep -q 'error: .*no NVIDIA driver' build/gpu/logs/gpu-check-self-check.log
      ;;
    check) make gpu-check CHECK_ARGS="$options --rehearse true" ;;
    bench) make gpu-bench BENCH_ARGS="$options --rehearse true" ;;
  esac
}

for step in $steps; do
  # The mounts end with the namespace.
  # shellcheck disable=SC2016 # For the inner shell.
  unshare --mount --net bash -ec '
    mount --bind -o ro "$2" "$1/cuda"
    mount --bind -o ro "$3" "$1/torch"
    mount --rbind /dev "$1/dev"
    mount --rbind /proc "$1/proc"
    exec chroot "$1" env -i PATH=/cuda/bin:/usr/bin HOME=/root HEARKEN_TORCH=/torch CUDA_ARCH=80 \
      bash -c "$4"' - "$root" "$toolkit" "$HEARKEN_TORCH" "$(declare -f on_the_node); on_the_node $step" ||
    die "the checkout and gpu-pack are not enough for the step '$step'; what failed is above"
  say "the checkout and gpu-pack are enough for the step '$step'"
done
