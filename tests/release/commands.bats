#!/usr/bin/env bats
# What each release's docs tell people to type still works. tools/record-release.sh made the lists.
# The job runners describe their options in prose, and tests/cli/cluster.bats gives them each one.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common

RELEASES=("$BATS_TEST_DIRNAME"/*/)

# accepts PREFIX <LIST: each line is a command with options. Options are read in order, so a
# command that blames an unknown one at the end has taken all the others, and does no work.
accepts() {
  local words last errors count=0 faults=0
  while read -ra words; do
    # Only a tool's own options have an =.
    if [[ ${words[*]} == *=* ]]; then last=(--no-such-option=1); else last=(--no-such-option 1); fi
    errors=$("$1${words[0]}" "${words[@]:1}" "${last[@]}" 2>&1 </dev/null) || true
    if [[ $errors != *'error: unknown option --no-such-option;'* ]]; then
      echo "${words[0]}: $errors"
      faults=$((faults + 1))
    fi
    count=$((count + 1))
  done
  ((count > 0 && faults == 0))
}

@test "every released tool takes its options, by its own name and through hearken" {
  for release in "${RELEASES[@]}"; do
    accepts '' <"$release/tools.txt"
    sed -n '/^hearken /!s/^/hearken /p' "$release/tools.txt" | accepts ''
  done
}

@test "every released short option stands for the same long one" {
  local tool short long
  cat "${RELEASES[@]/%/short-options.txt}" >list
  [[ -s list ]]
  while read -r tool short long; do
    run -2 --separate-stderr "$tool" "$short" </dev/null
    assert_one_error "$long needs a value"
  done <list
}

@test "every released script is there, and takes its options" {
  local file
  for release in "${RELEASES[@]}"; do
    while read -r file; do
      [[ -f $ROOT/$file ]] || { echo "$file is gone" && false; }
    done <"$release/files.txt"
    awk 'NR == FNR { gone[$1, $2]; next }
         { for (i = 2; i < NF; i++) if (($1, $i) in gone) $i = $(i + 1) = ""; print }' \
      "$BATS_TEST_DIRNAME/removed-options.txt" "$release/scripts.txt" | accepts "$ROOT/"
  done
}

@test "every option that was removed has an upgrade step" {
  local script option
  while read -r script option; do
    grep -F "$script" "$ROOT/CHANGELOG.md" | grep -qF -- "$option"
  done <"$BATS_TEST_DIRNAME/removed-options.txt"
}

@test "every released make target has a rule" {
  MAKEFLAGS='' make --no-print-directory -C "$ROOT" help | awk '$1 == "make" { print $2 }' | sort >today
  sort -u "${RELEASES[@]/%/targets.txt}" >released
  comm -12 released today | assert_same - released
}

@test "the check notices a tool, an option or a kind of value that has gone" {
  run -1 accepts '' <<<'absent-tool --verbose=0'
  [[ $output == *'absent-tool: command not found' ]]
  run -1 accepts '' <<<'copy-feats --absent=1 --verbose=0'
  [[ $output == *'unknown option --absent;'* ]]
  run -1 accepts '' <<<'copy-feats --verbose=loud'
  [[ $output == *'--verbose must be a whole number'* ]]

  cp -R "$ROOT"/{steps,utils} .
  grep -h '^steps/make_fbank.sh ' "${RELEASES[@]/%/scripts.txt}" >list
  HEARKEN_BIN=$(hearken locate tools) accepts ./ <list
  sed -i '/^compress=/d' steps/make_fbank.sh
  HEARKEN_BIN=$(hearken locate tools) run -1 accepts ./ <list
  [[ $output == *'unknown option --compress;'* ]]
}
