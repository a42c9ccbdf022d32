#!/usr/bin/env bash
# Run clang-tidy on each source named on standard input, unless it has passed with the same text,
# headers, flags, configuration and clang-tidy. tools/lint.sh calls this. Passes are remembered in
# ${XDG_CACHE_HOME:-~/.cache}/hearken/tidy, for all checkouts; failures never are.
#
# Usage:   tools/tidy.sh <compiler-flag>... <list-of-sources
# Example: echo src/base/strings.cc | tools/tidy.sh -std=c++20 -Isrc
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

case ${1:-} in --help | -h) show_help && exit 0 ;; esac
flags=("$@")
mapfile -t sources
cache=${XDG_CACHE_HOME:-$HOME/.cache}/hearken/tidy
tidy=$(readlink -f "$(command -v clang-tidy)") || die "cannot find clang-tidy"
scanner=${tidy%/*}/clang-scan-deps
[[ -x $scanner ]] || die "cannot find $scanner; install clang-tools"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$cache"

# Starts $work/<index>.key with all that decides a source's result besides the files that it reads.
# Prints the compilation database, whose outputs are the indexes.
describe_sources() {
  local index folder common words separator='['
  local -A config extra_flags
  common=$("$tidy" --version | grep version && cat "$tidy" "$0" | sha256sum && echo "${flags[@]@Q}")
  for index in "${!sources[@]}"; do
    folder=./${sources[index]} folder=${folder%/*}
    if [[ ! -v config[$folder] ]]; then
      config[$folder]=$("$tidy" --dump-config "${sources[index]}" --)
      extra_flags[$folder]=$(sed -nE "/^ExtraArgs/,/^[^ E]/s/^  - '?([^']*)'?$/\1/p" <<<"${config[$folder]}")
    fi
    printf '%s\n' "${sources[index]}" "$common" "${config[$folder]}" >"$work/$index.key"
    mapfile -t words < <(printf %s "${extra_flags[$folder]}")
    words=("${flags[@]}" "${words[@]}" -D__clang_analyzer__ -c "${sources[index]}" -o "$index")
    words=("${words[@]//\\/\\\\}")
    printf '%s{"directory": "%s", "file": "%s", "arguments": ["%s"' \
      "$separator" "$(pwd -P)" "${sources[index]}" "${tidy%/*}/clang++"
    printf ', "%s"' "${words[@]//\"/\\\"}"
    echo ']}'
    separator=,
  done
  echo ']'
}

# Prints "index<TAB>file" for each file that a source reads. A source that cannot be scanned has
# none, and clang-tidy will say why.
list_inputs() {
  { "$scanner" -j "$(core_count)" --compilation-database="$work/commands.json" 2>/dev/null || true; } |
    ROOT=$(pwd -P)/ awk '{
      gsub(/\\ /, "\001")
      for (i = 1; i <= NF; i++) {
        file = $i
        gsub(/\001/, " ", file)
        if (index(file, ENVIRON["ROOT"]) == 1) file = substr(file, length(ENVIRON["ROOT"]) + 1)
        if (i == 1 && /^[0-9]+:/) source = file + 0
        else if (file != "\\") print source "\t" file
      }
    }'
}

# Writes the checksums of each source's files to $work/<index>.sums.
sum_inputs() {
  list_inputs | sort -u >"$work/inputs"
  cut -f 2 "$work/inputs" | sort -u | xargs -d '\n' --no-run-if-empty sha256sum -- >"$work/sums"
  WORK=$work awk -F '\t' '
    FILENAME ~ /sums$/ { line[substr($0, 67)] = $0; next }
    $1 "" != source { close(out); source = $1 ""; out = ENVIRON["WORK"] "/" source ".sums" }
    { print line[$2] >out }' "$work/sums" "$work/inputs"
}

# check_source SOURCE SUMS STAMP FLAG...: a file edited meanwhile leaves the pass unrecorded.
check_source() {
  local report
  if ! report=$(clang-tidy --quiet "$1" -- "${@:4}" 2>&1); then
    # clang-tidy counts the warnings that it hid in system headers even with --quiet.
    grep -vE '^[0-9]+ warnings? generated\.$' <<<"$report"
    return 1
  fi
  if sha256sum --check --strict --status "$2" 2>/dev/null; then touch "$3"; fi
}

((${#sources[@]} > 0)) || die_of_usage "standard input names no source"
describe_sources >"$work/commands.json"
sum_inputs
pending=() stamps=()
for index in "${!sources[@]}"; do
  : >>"$work/$index.sums"
  key=$(cat "$work/$index".{key,sums} | sha256sum)
  stamp=$cache/${key%% *}
  if [[ -e $stamp ]]; then stamps+=("$stamp"); else pending+=("$index ${key%% *}"); fi
done
((${#stamps[@]} == 0)) || touch --no-create -- "${stamps[@]}"
find "$cache" -type f -mtime +30 -delete

say "${#stamps[@]} of ${#sources[@]} sources are unchanged since they passed"
export -f check_source
# Huge pages save clang-tidy about a tenth of its time.
export GLIBC_TUNABLES=glibc.malloc.hugetlb=1
for job in "${pending[@]}"; do
  index=${job% *}
  printf '%s\0' "${sources[index]}" "$work/$index.sums" "$cache/${job#* }" "${flags[@]}"
done | xargs -0 --no-run-if-empty -n $((3 + ${#flags[@]})) -P "$(core_count)" \
  bash -c 'check_source "$@"' - || exit 1
