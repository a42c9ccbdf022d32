#!/usr/bin/env bash
# Prove that make gpu-check and make gpu-bench need only the checkout and gpu-pack/: run them with
# no network in a new Debian root that has g++ and make, and is lent the CUDA toolkit and PyTorch.
# That root has no GPU, so the first must get as far as saying so, and then both are rehearsed.
#
# Usage:   tools/gpu/prove-pack.sh [options]
# Example: make gpu-pack && tools/peers.sh tools/gpu/prove-pack.sh --suite trixie --gcc 13
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../../utils/common.sh"

suite=bookworm                          # Debian's release.
gcc=12                                  # A release of g++ that it has.
work_dir=$HEARKEN_ROOT/build/prove-pack # Where its root is made.
parse_args 0 "$@"
[[ $(id -u) == 0 ]] || die "making a Debian root needs the root user"
require_made_by 'make gpu-pack' "$HEARKEN_ROOT/gpu-pack/files.tar.gz"
nvcc=$(command -v "${NVCC:-nvcc}") || die "cannot find nvcc; put the CUDA toolkit on the PATH"
toolkit=$(dirname "$(dirname "$(readlink -f "$nvcc")")")
[[ $toolkit != /usr ]] || die "the toolkit must have a folder of its own, such as /usr/local/cuda"
[[ -d ${HEARKEN_TORCH:-} ]] || die "HEARKEN_TORCH is not set; run this through tools/peers.sh"
require_integer 12 gcc
root=$(absolute_path "$work_dir")/$suite-gcc-$gcc

if [[ ! -f $root/complete ]]; then
  say "installing Debian $suite in $root"
  mkdir -p "$root"
  unshare --mount debootstrap --variant=minbase --include="g++-$gcc,make" "$suite" "$root" >"$root.log" ||
    die "debootstrap failed; see $root.log"
  ln -s "g++-$gcc" "$root/usr/bin/g++"
  touch "$root/complete"
fi
rm -rf "$root/checkout"
mkdir -p "$root"/{checkout,cuda,torch}
(cd "$HEARKEN_ROOT" && { git ls-files --cached --others --exclude-standard && echo gpu-pack; } |
  tar -c --ignore-failed-read --files-from=-) | tar -x -C "$root/checkout"

on_the_node() {
  set -euo pipefail
  cd /checkout
  make gpu-check CHECK_ARGS='--minutes 80' 2>&1 | tee gpu-check.log || true
  grep -q '^build .* passed' gpu-check.log
  grep -q 'error: cannot use a GPU: this machine has no NVIDIA driver' build/gpu/logs/gpu-check-self-check.log
  make gpu-check CHECK_ARGS='--minutes 80 --rehearse true'
  make gpu-bench BENCH_ARGS='--minutes 80 --rehearse true'
}

# The mounts end with the namespace.
# shellcheck disable=SC2016 # For the inner shell.
unshare --mount --net bash -ec '
  mount --bind -o ro "$2" "$1/cuda"
  mount --bind -o ro "$3" "$1/torch"
  mount --rbind /dev "$1/dev"
  mount --rbind /proc "$1/proc"
  exec chroot "$1" env -i PATH=/cuda/bin:/usr/bin HOME=/root HEARKEN_TORCH=/torch CUDA_ARCH=80 \
    bash -c "$4; on_the_node"' - "$root" "$toolkit" "$HEARKEN_TORCH" "$(declare -f on_the_node)" ||
  die "the checkout and gpu-pack are not enough; what failed is above"
say "the checkout and gpu-pack are enough"
