#!/usr/bin/env bats
# How make chooses architectures and reports a bad list or toolkit, against a fake nvcc.
# shellcheck disable=SC2016 # Single quotes hold the mocks' code.
load ../support/common
load ../support/mocks

# The list from the report that Eesen's user filed.
BRACES='-gencode arch=compute_{70,72,75},code={70,72,75}'

# A checkout with no config.mk, no build and no GPU.
setup() {
  cd "$BATS_TEST_TMPDIR" || return
  ln -s "$ROOT"/{Makefile,src,tools} .
  unset MAKELEVEL MAKE_AGAIN CUDA CUDA_ARCH CUDA_CXX NVCC CXX VARIANT
  # The check for packages has tests of its own.
  export MAKEFLAGS=dependencies=true
  fake_nvcc 13.0 75 80 86 87 88 89 90 100 110 103 120 121
  mock nvidia-smi 'exit 9'
}

# fake_nvcc RELEASE CAPABILITY...: it logs the -gencode values of each file that it compiles.
fake_nvcc() {
  mock nvcc "release=$1 known='${*:2}'"'
    case "$*" in
      --version) echo "Cuda compilation tools, release $release, V$release.88" ;;
      --list-gpu-code) printf "sm_%s\n" $known ;;
      *--dryrun*) ;;
      *) grep -o "arch=[^ ]*" <<<"$*" | xargs >>compiled && touch "${@: -1}" ;;
    esac'
}

# The values that every kernel was compiled with, as in 80:sm_80.
compiled() { sort -u compiled | sed 's/arch=compute_//g; s/,code=/:/g'; }

# refused PART...: the command before stopped with these words, and compiled nothing.
refused() {
  local part
  for part; do [[ $output == *"$part"* ]] || return; done
  [[ ! -e compiled && -z $(find . -name '*.o' -o -name '*.gch') ]]
}

@test "make compiles for the cards that it detects, with PTX for newer ones" {
  mock nvidia-smi 'printf "%s\n" 8.6 7.5 8.6'
  run -0 make cuda-kernels
  [[ ${lines[0]} == 'CUDA 13.0: machine code for 75 86, PTX for 86 (for the GPUs here: 75 86)' ]]
  [[ $(compiled) == '75:sm_75 86:compute_86 86:sm_86' ]]
}

@test "with no card, or a driver too old to say, make compiles for every major" {
  mock nvidia-smi 'echo "Field \"compute_cap\" is not a valid field to query."; exit 2'
  run -0 make cuda-kernels
  [[ ${lines[0]} == *'machine code for 75 80 90 100 110 120, PTX for 120 (no GPU detected'* ]]
  [[ $(compiled) == '100:sm_100 110:sm_110 120:compute_120 120:sm_120 75:sm_75 80:sm_80 90:sm_90' ]]
}

@test "a card newer than nvcc gets PTX, and one that it dropped is named" {
  fake_nvcc 12.0 50 70 80 90
  mock nvidia-smi 'printf "%s\n" 12.0 3.5'
  run -0 make cuda-kernels
  [[ $output == *'leaving out a GPU'*'35 is older than any'*'machine code for 90, PTX for 90'* ]]
}

@test "with no nvcc the build is for the CPU, says so, and drops an old module" {
  local program
  mkdir -p basic build/lib
  for program in make bash grep rm; do ln -s "$(command -v "$program")" basic/; done
  touch build/lib/libhearken-cuda.so
  run -0 env PATH="$PWD/basic" make cuda-module
  [[ $output == 'CUDA: building for the CPU only, as nvcc is not on the PATH'* ]]
  [[ ! -e build/lib/libhearken-cuda.so ]]
  run -0 make cuda-module CUDA=no
  [[ $output == 'CUDA: building for the CPU only, as CUDA=no' ]]
  run -2 make NVCC=/nowhere/nvcc
  refused 'cannot find /nowhere/nvcc' 'make CUDA=no'
}

@test "plain numbers and -gencode text both work, and only a changed list rebuilds" {
  run -0 make cuda-kernels CUDA_ARCH='75 8.6 sm_90'
  [[ $(compiled) == '75:sm_75 86:sm_86 90:compute_90 90:sm_90' ]]
  rm compiled
  CUDA=/usr/local/cuda run -0 make cuda-kernels CUDA_ARCH=90,86,7.5
  [[ $output == 'CUDA 13.0: machine code for 75 86 90, PTX for 90 (from CUDA_ARCH)' ]]
  run -0 make cuda-kernels \
    CUDA_ARCH='-gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=compute_90'
  [[ ${lines[0]} == *'machine code for 80, PTX for 90'* && $(compiled) == '80:sm_80 90:compute_90' ]]
  [[ $(wc -l <compiled) == $(find src/ -name '*.cu' | wc -l) ]]
}

@test "the list of the report stops the build with its right spelling, under bash and dash" {
  fake_nvcc 12.9 50 70 72 75 80
  local shell
  for shell in bash dash; do
    run -2 "$shell" -c "make CUDA_ARCH='$BRACES'"
    refused 'is malformed' 'expands braces' 'make CUDA_ARCH="70 72 75"'
    # Bash expands the braces here, and dash does not.
    run -2 "$shell" -c "make CUDA_ARCH=\"\$(echo $BRACES)\""
    refused 'is malformed' 'make CUDA_ARCH="70 72 75"'
    run -2 "$shell" -c "make CUDA_ARCH=$BRACES"
    refused 'put the whole list in quotes'
    echo "CUDA_ARCH += $BRACES" >config.mk
    run -2 make SHELL="$shell"
    refused 'is malformed' 'make CUDA_ARCH="70 72 75"'
    rm config.mk
  done
  run -0 make cuda-kernels CUDA_ARCH="70 72 75"
}

@test "other slips in a list are spelled rightly" {
  local case
  for case in '-gencode arch=compute_80,code=80/80' 'sm_90a/90' 'arch=compute_86,code=sm_86/86' \
    '-arch=sm_75/75' 'native/75 86'; do
    run -2 make cuda-kernels CUDA_ARCH="${case%/*}"
    refused 'is malformed' "CUDA_ARCH=\"${case#*/}\""
  done
}

@test "an architecture that nvcc lacks is given the toolkit that has it" {
  run -2 make CUDA_ARCH="$BRACES"
  refused 'nvcc 13.0 cannot' '70 needs CUDA 12.0 to 12.9' 'the others: make CUDA_ARCH="75"'
  mock nvidia-smi 'echo 7.0'
  run -2 make
  refused "this machine's GPU" '70 needs CUDA 12.0 to 12.9' 'make CUDA=no'
  fake_nvcc 12.0 50 90
  run -2 make CUDA_ARCH='120 95'
  refused '120 needs CUDA 12.8 or newer' '95 is no capability that it knows; it has 50 90'
}

@test "a toolkit that is too old or broken says how to go on with the same target" {
  fake_nvcc 10.2 30 75
  run -2 make
  refused 'CUDA 10.2, but Hearken needs 12.0' 'NVCC=' 'CPU alone: make CUDA=no'
  run -2 make demo
  refused 'CPU alone: make demo CUDA=no'

  fake_nvcc 12.0 80
  mock c++ '! grep -q cublas'
  run -2 make demo CXX=c++
  refused 'lacks cuBLAS' 'make demo CUDA=no'
  mock c++ true
  sed -i 's/\*) grep.*/*) echo "unsupported GNU version" \&\& exit 1 ;;/' bin/nvcc
  run -2 make demo CXX=c++
  refused 'unsupported GNU version' 'CUDA_CXX=' 'make demo CUDA=no'
  [[ $(grep -c CUDA=no <<<"$output") == 1 ]]
}
