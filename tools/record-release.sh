#!/usr/bin/env bash
# Record what a release's docs promise, for tests/release to check in every later version: its
# commands with their options, other files, make targets, headers, exported symbols, Python names and
# fixtures. The checkout must be built, since the options come from --help.
#
# Usage:   tools/record-release.sh <checkout> <out-dir>
# Example: tools/record-release.sh . tests/release/0.2.0
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"

parse_args 2 "$@"
out=$(absolute_path "${args[1]}")
[[ ! -e $out ]] || die "$out exists, and a release's record is never changed; name a new folder"
cd "${args[0]}"
require_made_by make build/bin/hearken build/lib/libhearken.so.1
export HEARKEN_BIN=$PWD/build/bin
shopt -s globstar
pages=(README.md INSTALL docs/**/*.md egs/*/README.md)
reference=$(tools/describe-tools.sh markdown "$HEARKEN_BIN/hearken")

# Each tool of the reference, with every option at its default.
list_tools() {
  awk '
    function flush() { if (name != "") print name options common }
    /^### / { flush(); name = substr($0, 5); options = "" }
    /^--[a-z0-9-]+=/ { sub(/=\047\047$/, "="); if (name == "") common = common " " $0; else options = options " " $0 }
    END { flush() }' <<<"$reference"
}

# Whatever the docs name, and all of steps/ and utils/, which they describe as a whole.
list_files() {
  local file
  {
    grep -ohE '\b(steps|utils|egs|tools)/[A-Za-z0-9_/.-]+\.(sh|pl|py)' "${pages[@]}"
    printf '%s\n' steps/*.* utils/*.* egs/*/run*.sh
  } | sort -u | while read -r file; do [[ ! -f $file ]] || echo "$file"; done
}

# Each script whose help lists options. A default may be a path of this machine, so a script's own
# option gets 1 instead. One of a native tool gets its value as a word apart if it takes it so.
list_scripts() {
  local script help option value line
  while read -r script; do
    [[ -x $script && $script != tools/*.py ]] || continue
    help=$("./$script" --help </dev/null)
    [[ $help == *$'\nOptions, with their defaults:\n'* ]] || continue
    line=$script
    while read -r option value; do
      if [[ $option != *=* ]]; then
        [[ $value =~ ^(true|false)$ ]] || value=1
        line+=" $option $value"
      elif [[ $option =~ ^(.*)=(.+)$ ]] && takes_two_words "$script" "${BASH_REMATCH[1]}"; then
        value=${option#*=}
        line+=" ${option%%=*} ${value/\'\'/1}"
      else
        line+=" ${option%\'\'}"
      fi
    done < <(sed -n '/^Options, with/,$ { /^  --/p }' <<<"$help")
    echo "$line"
  done
}

# takes_two_words SCRIPT OPTION
takes_two_words() {
  local alone followed
  alone=$("./$1" "$2" --no-such-option=1 2>&1 </dev/null) || true
  followed=$("./$1" "$2" 2>&1 </dev/null) || true
  [[ $2 != --config && $followed == *'needs a value'* && $alone != *'needs a value'* ]]
}

# Lines of a tool, a short option and the option that it stands for.
list_short_options() {
  awk '/^### / { name = substr($0, 5) }
    /^--/ { option = $0; sub(/=.*/, "", option) }
    match($0, /; also -[a-zA-Z]\./) { print name, substr($0, RSTART + 7, 2), option }' <<<"$reference"
}

record=$(mktemp -d)
trap 'rm -rf "$record"' EXIT
list_files >"$record/files.txt"
list_tools >"$record/tools.txt"
list_scripts <"$record/files.txt" >"$record/scripts.txt"
list_short_options >"$record/short-options.txt"
make --no-print-directory help | awk '$1 == "make" { print $2 }' >"$record/targets.txt"
cp include/hearken/*.h "$record"
nm --dynamic --defined-only --format=just-symbols build/lib/libhearken.so.1 | sort >"$record/symbols.txt"
python3 "$HEARKEN_ROOT/tools/release/python_names.py" python/hearken >"$record/python.txt"
(cd tests/fixtures && find . -type f -printf '%P\n' | sort | xargs -d '\n' sha256sum) >"$record/fixtures.sha256"
for file in "$record"/*; do
  [[ -s $file ]] || die "nothing was found for ${file##*/}; has the form of the help or the docs changed?"
done
mkdir -p "$out"
cp "$record"/* "$out"
