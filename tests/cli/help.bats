#!/usr/bin/env bats
load ../support/common

@test "every tool's --help has its usage and an example that runs it" {
  local source tool
  for source in "$ROOT"/src/bin/*/*.cc; do
    tool=$(basename "$source" .cc)
    echo "$tool"
    run -0 "$tool" --help
    [[ $output == *"Usage:   $tool "* ]]
    grep -q "^Example: .*${tool/#hearken-/hearken }" <<<"$output"
  done
}

@test "every script's --help has an example, from any directory and through links" {
  local script
  ln -s "$ROOT"/{steps,utils,egs} .
  ln -s "$ROOT/steps/make_fbank.sh" linked.sh
  for script in steps/*.sh utils/* linked.sh egs/*/{run.sh,local/*.sh}; do
    [[ -f $script && -x $script ]] || continue
    echo "$script"
    run -0 "./$script" --help
    [[ $output == *'Example: '* ]]
  done
}
