#!/usr/bin/env bash
# Run every static check on the files that git knows or would add. `make lint` calls this.
#
# Usage:   tools/lint.sh <compiler-flag>...
# Example: LINT_CHECKS="format shell" tools/lint.sh -std=c++20 -Isrc -Itests/unit
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
cd "$HEARKEN_ROOT"

case ${1:-} in --help | -h) show_help && exit 0 ;; esac
flags=("$@")
python_packages=(ruff==0.17.5 mypy==2.4.1 numpy==2.4.6)
venv=build/lint-venv

# for_files PATTERNS COMMAND...: gives xargs the matching files, which it adds to the command.
for_files() {
  local -a patterns
  read -ra patterns <<<"$1"
  git ls-files -z --cached --others --exclude-standard -- "${patterns[@]}" |
    while IFS= read -r -d '' file; do [[ -L $file || ! -e $file ]] || printf '%s\0' "$file"; done |
    xargs -0 --no-run-if-empty "${@:2}"
}

check_layers() { tools/check-layers.sh src; }

check_format() { for_files '*.c *.cc *.h *.cu *.cuh' clang-format --dry-run --Werror; }

check_shell() { for_files '*.sh *.bash *.bats .ci/run' -n 8 -P "$(core_count)" shellcheck; }

check_reference() {
  tools/describe-tools.sh markdown "$(command -v hearken)" | diff -u docs/tools.md - ||
    { say "docs/tools.md differs from the tools' help; run make docs" && return 1; }
}

check_python() {
  if [[ ! -f $venv/packages || $(<"$venv/packages") != "${python_packages[*]}" ]]; then
    say "installing ${python_packages[*]} in $venv"
    python3 -m venv --clear "$venv" || return
    "$venv/bin/pip" install --quiet --disable-pip-version-check "${python_packages[@]}" || return
    echo "${python_packages[*]}" >"$venv/packages"
  fi
  for_files '*.py' "$venv/bin/ruff" check --quiet &&
    for_files '*.py' "$venv/bin/ruff" format --quiet --diff &&
    for_files 'tools/*.py' "$venv/bin/mypy" --ignore-missing-imports --check-untyped-defs &&
    "$venv/bin/mypy" --strict python/hearken
}

check_tidy() {
  local sources='*.cc'
  # The emulator's headers then stand in for the toolkit's, but lack what these two need.
  if [[ ${LINT_CUDA:-} == no ]]; then
    say "skipping tests/cuda-stand-in and tests/gpu, which need the CUDA toolkit"
    sources+=' :!tests/cuda-stand-in :!tests/gpu'
  fi
  for_files "$sources" printf '%s\n' | tools/tidy.sh "${flags[@]}"
}

failed=()
for check in ${LINT_CHECKS:-layers reference format shell python tidy}; do
  say "checking $check"
  started=$SECONDS
  "check_$check" || failed+=("$check")
  say "$check took $((SECONDS - started)) s"
done
((${#failed[@]} == 0)) || die "these checks failed: ${failed[*]}"
