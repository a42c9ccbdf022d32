#!/usr/bin/env bats
# What the Markdown pages point to exists.
load ../support/common

check_links() { python3 "$BATS_TEST_DIRNAME/check_links.py" "$@"; }

@test "every relative link and anchor resolves" {
  check_links "$ROOT"/{*.md,docs/*.md,docs/*/*.md,egs/*/README.md}
}

@test "a missing file or anchor is named" {
  # shellcheck disable=SC2016 # Markdown's code.
  printf '%s\n' '# The `--init` option' '[a](#the---init-option) [b](page.md#other)' '[two' 'lines](absent.md)' >page.md
  run -1 check_links page.md
  [[ $output == $'page.md: page.md#other does not resolve\npage.md: absent.md does not resolve' ]]
}

@test "the files and pages that the manual and the code name exist" {
  cd "$ROOT"
  local path missing=''
  while read -r path; do
    [[ -e $path ]] || missing+=" $path"
  done < <(
    grep -ohE '\b(src|tests|tools|steps|utils|egs)/[A-Za-z0-9_/.-]+\.(h|cc|sh|pl|py|bats)\b' README.md INSTALL docs/*.md docs/*/*.md
    grep -rohIE '\bdocs/[a-z0-9/-]+\.md' INSTALL include python src steps tools utils
  )
  [[ -z $missing ]] || { echo "missing:$missing" && false; }
}
