#!/usr/bin/env bats
# The runner of make release-check, in a checkout of its own with stand-in stages.
# shellcheck disable=SC2016,SC2154 # Single quotes hold other shells' code; Bats sets stderr.
load ../support/common

# Each stage notes in ../ran that it ran. Standard input has more stages.
make_checkout() {
  command -v git >/dev/null || skip_without git
  mkdir -p 'my checkout'/{tools,src,tests} && cd 'my checkout' || return
  cp -R "$ROOT/utils" .
  cp -R "$ROOT"/tools/{release,release-check.sh} tools
  echo /build >.gitignore
  echo first | tee src/a.cc src/README.md tests/a.bats >tests/b.bats
  git -c init.defaultBranch=main init --quiet
  git add .
  cat - >tools/release/stages.bash <<END
note() { echo "\$1" >>../ran; echo "output of \$1"; }
$(cat)
END
}

# expect STATUS STAGES OPTION...: the run ends with that status, having run those stages.
expect() {
  : >../ran
  run "-$1" tools/release-check.sh "${@:3}"
  [[ $(xargs <../ran) == "$2" ]]
}

state_of() { tools/release-check.sh --list --only "$1" | sed -nE "2s/^$1 +([a-zA-Z]+( run)?).*/\\1/p"; }

@test "a stage that has passed is skipped until its own sources or its command change" {
  make_checkout <<<'stage one src note one; stage two "src tests/a*" note two'
  [[ $(state_of one) == 'not run' && ! -e build ]]
  expect 0 'one two'
  [[ $(<build/release-check/logs/two.log) == 'output of two' && $output == *$'\ntwo '*' passed '*[0-9]:[0-9][0-9]* ]]
  echo second | tee src/README.md src/new.md >tests/b.bats
  touch src/a.cc
  git add .
  expect 0 ''
  echo second >tests/a.bats
  [[ $(state_of one) == passed && $(state_of two) == outdated ]]
  expect 0 two
  for change in 'touch src/new.cc' 'chmod +x src/a.cc' 'rm src/a.cc' 'sed -i s/output/text/ tools/release/stages.bash'; do
    bash -c "$change"
    expect 0 'one two'
  done
  sed -i 's/note one/note one more/' tools/release/stages.bash
  expect 0 one
}

@test "a failed stage stops no other, fails the run, and alone is run again" {
  make_checkout <<<'fragile() { note bad; test -e ../mended; note end; }; stage bad src fragile; stage good src note good'
  expect 1 'bad good'
  [[ $output == *'output of bad'*$'\nbad '*FAILED*$'\ngood '*passed*'1 of 2'* && $output != *'output of good'* ]]
  expect 0 '' --list
  expect 0 '' --skip bad
  touch ../mended
  expect 0 'bad end'
}

@test "a stage whose sources change while it runs has not passed" {
  make_checkout <<<'stage one src sed -i s/first/second/ src/a.cc'
  expect 1 ''
  [[ $(state_of one) == outdated ]]
}

@test "stages are chosen by name or by the start of a name, and a wrong name is refused" {
  make_checkout <<<'for name in a-1 a-2 ab b; do stage $name src note $name; done'
  expect 0 'a-1 b' --only b,a --skip a-2
  expect 0 'a-2 ab b' --redo b
  expect 0 'a-1 a-2' --only a --redo all
  for options in '--only a,c' '--skip c' '--only a --redo b' '--only a --skip all'; do
    # shellcheck disable=SC2086
    run -2 --separate-stderr tools/release-check.sh $options
    assert_one_error --
  done
  echo 'stage c gone note c' >>tools/release/stages.bash
  run -1 --separate-stderr tools/release-check.sh --list
  assert_one_error gone 'does not exist'
}

@test "the corpora and the work directory reach the stages, and the corpora are remembered" {
  make_checkout <<<'stage one src note "${an4_corpus##*/}+${festvox_corpus##*/}+${work_dir##*/}"'
  mkdir ../{an4,ru,other}
  expect 0 an4+ru+work --work-dir ../work --an4-corpus ../an4 --festvox-corpus ../ru
  expect 0 '' --work-dir ../work
  expect 0 an4+other+work --work-dir ../work --festvox-corpus ../other
  [[ ! -e build ]]
  run -1 --separate-stderr tools/release-check.sh --an4-corpus absent
  assert_one_error absent --an4-corpus
}

@test "runs go side by side, share a stage, and leave the cores to a timed stage" {
  make_checkout <<'END'
slow() { echo >../started; read -r <../go; note slow; }
stage slow src slow; stage quick src note quick; timed_stage timed src note timed
END
  mkfifo ../{started,go,messages}
  tools/release-check.sh --only slow 3>&- &
  local first=$! second line
  read -r <../started
  [[ $(state_of slow) == running ]]
  tools/release-check.sh 2>../messages 3>&- &
  second=$!
  exec 5<../messages
  read -r line <&5
  echo >../go
  wait "$first"
  wait "$second"
  [[ $line == *'waiting for another run'*cores* && $(xargs <../ran) == 'quick slow timed' ]]
}

@test "stopping a run stops its stage, which is then run again" {
  make_checkout <<<'wait_once() { [[ -e ../mended ]] || (echo; exec sleep 600) >../alive; note one; }; stage one src wait_once'
  mkfifo ../alive
  tools/release-check.sh 3>&- &
  local runner=$! status=0
  exec 5<../alive
  read -r <&5
  kill "$runner"
  wait "$runner" || status=$?
  # The pipe ends only when the stage that holds it open has gone.
  timeout 60 cat <&5
  flock --timeout 60 build/release-check/results/one.lock true
  [[ $status == 130 && $(state_of one) == stopped ]]
  touch ../mended
  expect 0 one
}

@test "trained models are kept for the same key only, and another's folder is never emptied" {
  use() { bash -ec 'source "$0/utils/common.sh"; source "$0/tools/release/common.bash"; use_cache_dir "$@"' "$ROOT" "$@"; }
  use models a
  touch models/trained
  use models a
  [[ -e models/trained ]]
  use models b
  [[ -d models && ! -e models/trained ]]
  mkdir mine && touch mine/file
  run -1 --separate-stderr use mine a
  assert_one_error 'not made by this script'
  [[ -e mine/file ]]
}

@test "the real stages name sources that exist, and the sanitizers' stages cover make test" {
  git -C "$ROOT" rev-parse 2>/dev/null || skip_without "a git checkout"
  run -0 "$ROOT/tools/release-check.sh" --list --work-dir work
  [[ $output == *$'\nrecipe-an4 '*$'\nreadme-demo '*$'\ntsan-unit '* ]]
  cd "$ROOT"
  # shellcheck disable=SC2046 # Lists of words.
  assert_same <(find $(sed -n 's/^TESTS := unit//p' tools/make/tasks.mk) -maxdepth 1 -name '*.bats' ! -path 'tests/docs/*' | sort) \
    <(find $(HEARKEN_ROOT=$ROOT bash -c 'stage() { [[ $1 != asan-* || $5 != tests/* ]] || echo $5; }; timed_stage() { :; }
      source tools/release/stages.bash') -maxdepth 1 -name '*.bats' | sort)
}

@test "the README has the commands of each step that try-readme.sh runs" {
  commands() { bash -ec 'source "$0/utils/common.sh"; source "$0/tools/install/readme-commands.bash"; readme_commands "$1"' "$ROOT" "$1"; }
  run -0 commands demo
  [[ $output == *'make demo' && $output != *@(hf:|make test|'#')* ]]
  [[ $(commands test) == 'make test' && $(commands pretrained) == *build/bin*' transcribe '*' hf:'* ]]
}
