#!/usr/bin/env bash
# Name the Debian packages that a task lacks, or install them. It looks for headers and programs,
# not for packages, so any system that has those passes. --libraries only prints the packages of
# all the libraries that a task needs.
#
# Usage:   tools/dependencies.sh [--install | --libraries] <group>...
# Example: tools/dependencies.sh --install build test
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

read -ra compiler <<<"${CXX:-g++} ${CPPFLAGS:-}"

# Group, Debian package, kind of evidence, evidence.
requirements="\
build   g++             program ${compiler[0]}
build   libfst-dev      header  fst/fst.h
build   libhwy-dev      header  hwy/highway.h
build   libopenblas-dev header  openblas_config.h
build   libsndfile1-dev header  sndfile.h
build   libsoxr-dev     header  soxr.h
build   libsentencepiece-dev header sentencepiece_trainer.h
build   libavformat-dev header  libavformat/avformat.h
build   libavcodec-dev  header  libavcodec/avcodec.h
build   libicu-dev      header  unicode/brkiter.h
build   nlohmann-json3-dev header nlohmann/json.hpp
build   libfmt-dev      header  fmt/core.h
build   libcurl4-openssl-dev header curl/curl.h
build   libssl-dev      header  openssl/evp.h
build   libasound2-dev  header  alsa/asoundlib.h
build   libboost-dev    header  boost/beast/websocket.hpp
build   zlib1g-dev      header  zlib.h
deb     dpkg-dev        program dpkg-shlibdeps
wheel   python3-venv    module  ensurepip
install git             program git
install pkgconf         program pkg-config
downloads ca-certificates file /etc/ssl/certs/*
recipes curl            program curl
release debootstrap     program debootstrap
release ffmpeg          program ffmpeg
release pocketsphinx    program pocketsphinx_batch
release pocketsphinx-en-us file /usr/share/pocketsphinx/model/en-us/en-us/mdef
release python3         program python3
release sox             program sox
release time            program /usr/bin/time
gpu     libgtest-dev    header  gtest/gtest.h
gpu     bats            program bats
test    libgtest-dev    header  gtest/gtest.h
test    bats            program bats
test    curl            program curl
test    ffmpeg          program ffmpeg
test    flac            program flac
test    groff-base      program groff
test    iproute2        program ss
test    libfst-tools    program fstinfo
test    libopenmpi-dev  mpi     mpi.h
test    openmpi-bin     program mpirun
test    python3         program python3
test    sox             program sox
test    time            program /usr/bin/time
fast    ccache          program ccache
fast    parallel        program parallel
arm     g++-aarch64-linux-gnu program aarch64-linux-gnu-g++
arm     qemu-user       program qemu-aarch64
fuzz    clang           program ${FUZZ_CXX:-clang++}
fuzz    libclang-rt-dev runtime libclang_rt.fuzzer
peer    sctk            program sctk
peer    chromium        program chromium
bench   irstlm          program irstlm
bench   python3-venv    module  ensurepip
bench   time            program /usr/bin/time
lint    clang-format    program clang-format
lint    clang-tidy      program clang-tidy
lint    git             program git
lint    python3-venv    module  ensurepip
lint    shellcheck      program shellcheck"

is_present() {
  case $1 in
    program) command -v "$2" ;;
    file) compgen -G "$2" ;;
    runtime) compgen -G "$("${FUZZ_CXX:-clang++}" --print-runtime-dir)/$2*" ;;
    module) python3 -c "import $2" ;;
    mpi) "${MPICC:-mpicc}" -E -x c - <<<"#include <$2>" ;;
    header) "${compiler[@]}" -E -x c++ - <<<"#if !__has_include(<$2>)"$'\n#error\n#endif' ;;
  esac >/dev/null 2>&1
}

# Fills the array missing.
find_missing() {
  local group package kind evidence
  missing=()
  while read -r group package kind evidence; do
    if [[ " $* " == *" $group "* && " ${missing[*]} " != *" $package "* ]]; then
      is_present "$kind" "$evidence" </dev/null || missing+=("$package")
    fi
  done <<<"$requirements"
}

install=false libraries=false
case ${1:-} in
  --help | -h) show_help && exit 0 ;;
  --install) install=true && shift ;;
  --libraries) libraries=true && shift ;;
esac
groups=$(awk '!seen[$1]++ { printf " %s", $1 }' <<<"$requirements")
for group in "${@:-}"; do
  [[ "$groups " == *" $group "* ]] || die_of_usage "'$group' is not a group; choose from$groups"
done

if $libraries; then
  awk -v groups=" $* " '$3 == "header" && index(groups, " " $1 " ") { print $2 }' <<<"$requirements"
  exit 0
fi

find_missing "$@"
((${#missing[@]} > 0)) || exit 0

if $install && [[ $(id -u) == 0 ]] && command -v apt-get >/dev/null; then
  say "installing missing packages: ${missing[*]}"
  apt-get -qq update || warn "apt-get update failed; trying the package lists that are here"
  DEBIAN_FRONTEND=noninteractive apt-get -qq install -y --no-install-recommends "${missing[@]}" \
    >/dev/null || die "apt-get could not install ${missing[*]}"
  find_missing "$@"
  ((${#missing[@]} > 0)) || exit 0
  die "still cannot find what ${missing[*]} should provide; check CXX, CPPFLAGS and PATH"
fi

say "error: missing packages: ${missing[*]}"
if command -v apt-get >/dev/null; then
  echo "Install them with:"
else
  echo "Install your system's equivalents (see INSTALL). On Debian the command is:"
fi >&2
if [[ $(id -u) == 0 ]]; then sudo=''; else sudo='sudo '; fi
echo "  ${sudo}apt-get update && ${sudo}apt-get install ${missing[*]}" >&2
exit 1
