#!/usr/bin/env bash
# Check the CUDA toolkit, settle the architectures to compile for, and print them. Writes nvcc's
# flags to <out-dir>/architectures and the module's manifest to <out-dir>/manifest.cc, each only if
# it changes. Reads NVCC and CUDA_ARCH from the environment, so that no shell expands a list,
# and MAKE_AGAIN, the command that remedies begin with.
#
# Usage:   tools/cuda-config.sh <out-dir>
# Example: CUDA_ARCH="75 8.6 sm_90" tools/cuda-config.sh build/release/cuda
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

parse_args 1 "$@"
out=${args[0]} nvcc=${NVCC:-nvcc} list=${CUDA_ARCH:-} make=${MAKE_AGAIN:-make}
set -f

# Capabilities are whole numbers here: 86 for 8.6. Machine code is "virtual:real".
machine_code=() ptx=()

refuse() { die "$*"$'\n'"  or build for the CPU alone: $make CUDA=no"; }
sorted() { printf '%s\n' "$@" | sort -nu | xargs; }
is_supported() { [[ " $supported " == *" $1 "* ]]; }

# The toolkit for a capability that this nvcc lacks, if there is one.
toolkit_for() {
  case $1 in
    50 | 52 | 53 | 60 | 61 | 62 | 70 | 72) echo '12.0 to 12.9' ;;
    101) echo '12.8 or 12.9' ;;
    100 | 120) echo '12.8 or newer' ;;
    103 | 121) echo '12.9 or newer' ;;
    88 | 110) echo '13.0 or newer' ;;
  esac
}

# Prints why this nvcc cannot compile for some of the capabilities, or nothing.
objections() {
  local capability needed
  for capability; do
    is_supported "$capability" && continue
    needed=$(toolkit_for "$capability")
    if [[ -n $needed ]]; then
      echo "  $capability needs CUDA $needed: install that and pass NVCC=<its folder>/bin/nvcc"
    elif ((capability < 50)); then
      echo "  $capability is older than any toolkit that Hearken supports"
    else
      echo "  $capability is no capability that it knows; it has $supported"
    fi
  done
}

# The command for those of the capabilities that this nvcc has, if any.
offer_the_rest() {
  local capability rest=()
  for capability; do
    if is_supported "$capability"; then rest+=("$capability"); fi
  done
  ((${#rest[@]} == 0)) || echo "  or build for the others: $make CUDA_ARCH=\"${rest[*]}\""
}

# require_supported WHOSE CAPABILITY...
require_supported() {
  local reasons
  reasons=$(objections "${@:2}")
  [[ -z $reasons ]] ||
    refuse "nvcc $toolkit cannot compile for $1"$'\n'"$(echo "$reasons" && offer_the_rest "${@:2}")"
}

# Stops, and spells the list rightly from the numbers in it.
malformed() {
  local -a meant
  local reasons advice
  read -ra meant <<<"$(grep -oE '[1-9][0-9]?\.?[0-9]' <<<"$list" | tr -d . | sort -nu | xargs)"
  if ((${#meant[@]} == 0)); then
    advice="  name capabilities, as in $make CUDA_ARCH=\"75 86\", or leave it out to detect them"
  else
    advice="  the right spelling is: $make CUDA_ARCH=\"${meant[*]}\""
    reasons=$(objections "${meant[@]}")
    if [[ -n $reasons ]]; then
      advice+=$'\n'"  but nvcc $toolkit cannot compile for all of those"$'\n'
      advice+=$(echo "$reasons" && offer_the_rest "${meant[@]}")
    fi
  fi
  die "CUDA_ARCH='$list' is malformed: $1"$'\n'"$advice"
}

# One value of -gencode, such as arch=compute_80,code=[sm_80,compute_80].
parse_gencode() {
  [[ ${1//[\"\\\[\]]/} =~ ^arch=compute_([1-9][0-9]{1,2}),code=(.+)$ ]] ||
    malformed "'$1' is not of the form arch=compute_80,code=sm_80"
  local virtual=${BASH_REMATCH[1]} codes=${BASH_REMATCH[2]} code
  for code in ${codes//,/ }; do
    if [[ $code == "compute_$virtual" ]]; then
      ptx+=("$virtual")
    elif [[ $code =~ ^sm_([1-9][0-9]{1,2})$ ]] && ((BASH_REMATCH[1] >= virtual)); then
      machine_code+=("$virtual:${BASH_REMATCH[1]}")
    else
      malformed "arch=compute_$virtual takes code=sm_$virtual or code=compute_$virtual, not code=$code"
    fi
  done
}

# Machine code for each capability, and the PTX of the newest for the cards that follow.
add_with_ptx() {
  local capability
  for capability in $(sorted "$@"); do machine_code+=("$capability:$capability"); done
  ptx+=("$capability")
}

parse_list() {
  local word plain=() words
  [[ $list != *[{}]* ]] || malformed 'neither make nor nvcc expands braces'
  read -rd '' -a words <<<"$list" || true
  set -- "${words[@]}"
  while (($# > 0)); do
    case $1 in
      -gencode | --generate-code)
        (($# > 1)) || malformed "nothing follows $1; put the whole list in quotes"
        parse_gencode "$2" && shift
        ;;
      -gencode=* | --generate-code=*) parse_gencode "${1#*=}" ;;
      arch=*) malformed "'$1' needs a -gencode of its own" ;;
      *)
        for word in ${1//[,;]/ }; do
          if [[ $word =~ ^(sm_)?([1-9][0-9]?)\.?([0-9])$ ]]; then
            plain+=("${BASH_REMATCH[2]}${BASH_REMATCH[3]}")
          elif [[ $word =~ ^compute_([1-9][0-9]{1,2})$ ]]; then
            ptx+=("${BASH_REMATCH[1]}")
          else
            malformed "'$word' is not a capability such as 86, 8.6 or sm_86"
          fi
        done
        ;;
    esac
    shift
  done
  ((${#plain[@]} == 0)) || add_with_ptx "${plain[@]}"
  ((${#machine_code[@]} + ${#ptx[@]} > 0)) || malformed 'it names nothing'
  # shellcheck disable=SC2046 # Numbers.
  require_supported "all of CUDA_ARCH='$list'" \
    $(sorted "${machine_code[@]%:*}" "${machine_code[@]#*:}" "${ptx[@]}")
}

# Old drivers reject the query, and say so on standard output.
detect() {
  command -v nvidia-smi >/dev/null || return 0
  { nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null || true; } |
    awk '/^[1-9][0-9]?\.[0-9] *$/ { sub(/\./, ""); print $1 }' | sort -nu | xargs
}

# A card that nvcc does not know yet runs the code of the nearest capability below it.
choose_for_cards() {
  local card capability nearest chosen=() too_old=()
  for card; do
    nearest=''
    for capability in $supported; do
      if ((capability <= card)); then nearest=$capability; fi
    done
    if [[ -n $nearest ]]; then chosen+=("$nearest"); else too_old+=("$card"); fi
  done
  ((${#chosen[@]} > 0)) || require_supported "this machine's GPU" "$@"
  ((${#too_old[@]} == 0)) || warn "leaving out a GPU here"$'\n'"$(objections "${too_old[@]}")"
  add_with_ptx "${chosen[@]}"
}

# Machine code for X.y runs on X.z if z >= y, so the lowest minor serves its whole major.
choose_every_major() {
  # shellcheck disable=SC2046 # Numbers.
  add_with_ptx $(tr ' ' '\n' <<<"$supported" | awk '!seen[int($1 / 10)]++')
}

write_if_changed() {
  [[ -f $1 && $(<"$1") == "$2" ]] || printf '%s\n' "$2" >"$1"
}

command -v "$nvcc" >/dev/null ||
  refuse "cannot find $nvcc; install the CUDA toolkit, and put its bin folder on the PATH or pass" \
    "NVCC=<its folder>/bin/nvcc"
[[ $("$nvcc" --version 2>&1) =~ release\ ([0-9]+)\.([0-9]+) ]] ||
  refuse "$nvcc --version names no release; correct NVCC"
toolkit=${BASH_REMATCH[1]}.${BASH_REMATCH[2]}
((BASH_REMATCH[1] >= 12)) ||
  refuse "$(command -v "$nvcc") is from CUDA $toolkit, but Hearken needs 12.0 or newer"$'\n' \
    " install a newer toolkit (INSTALL says which suits your card) and pass" \
    "NVCC=<its folder>/bin/nvcc"
supported=$("$nvcc" --list-gpu-code | sed -nE 's/^sm_([0-9]+)$/\1/p' | sort -nu | xargs) || true
[[ -n $supported ]] || refuse "$nvcc --list-gpu-code names no architecture; install the toolkit again"

if [[ $list == *[![:space:]]* ]]; then
  reason='from CUDA_ARCH'
  parse_list
elif cards=$(detect) && [[ -n $cards ]]; then
  reason="for the GPUs here: $cards"
  # shellcheck disable=SC2086 # Numbers.
  choose_for_cards $cards
else
  reason='no GPU detected, so every major; CUDA_ARCH chooses others'
  choose_every_major
fi

flags=$(
  for pair in "${machine_code[@]}"; do echo "-gencode arch=compute_${pair%:*},code=sm_${pair#*:}"; done
  for capability in "${ptx[@]}"; do echo "-gencode arch=compute_$capability,code=compute_$capability"; done
)
machine_list=$(sorted "${machine_code[@]#*:}") ptx_list=$(sorted "${ptx[@]}")
echo "CUDA $toolkit: machine code for ${machine_list:-none}, PTX for ${ptx_list:-none} ($reason)"

mkdir -p "$out"
write_if_changed "$out/architectures" "$(sort -u <<<"$flags")"
write_if_changed "$out/manifest.cc" "\
// Made by tools/cuda-config.sh. Tools read this text from the file, without loading the module.
extern \"C\" const char hearken_cuda_manifest[] = R\"manifest(<hearken-cuda-manifest>
toolkit $toolkit
supported $supported
machine-code $machine_list
ptx $ptx_list
nvcc $nvcc
)manifest\";"
