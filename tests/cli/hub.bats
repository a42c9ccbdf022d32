#!/usr/bin/env bats
# hf:OWNER/NAME, against a stand-in for the hub.
# shellcheck disable=SC2154 # Bats sets stderr.
load ../support/common

# Random weights are sure of nothing.
transcribe() { hearken transcribe --speech-threshold=0 "$@"; }

setup() {
  cd "$BATS_TEST_TMPDIR" || return
  cp -r "$ROOT/tests/fixtures/tiny-mms" served
  printf '%s\n' --- 'language: en' 'license: cc-by-nc-4.0' --- 'license: none' >served/README.md
  : >faults
  python3 "$ROOT/tests/support/mock_hub.py" served 2>server.log 3>&- &
  server=$!
  until [[ -s port ]]; do kill -0 "$server" && sleep 0.05; done
  unset HF_TOKEN HF_HUB_CACHE HF_HUB_OFFLINE
  HF_ENDPOINT=http://127.0.0.1:$(<port)/
  export HF_ENDPOINT HF_HOME=$PWD/hf HEARKEN_CACHE=$PWD/cache no_proxy=127.0.0.1
  STORE=hf/hub/models--test--model COMMIT=$(printf 'a%.0s' {1..40})
  transcribe served served/sound.wav >expected 2>/dev/null
}

teardown() { kill "$server" || true; }

hear() { transcribe "${1:-hf:test/model}" served/sound.wav; }

# fails FAULT MODEL TEXT...
fails() {
  echo "$1" >faults
  run -1 --separate-stderr hear "$2"
  assert_one_error "${@:3}"
  [[ ! -e $STORE/snapshots/$COMMIT/model.safetensors ]]
}

@test "a model is fetched once, into the hub's own layout, and its licence is shown" {
  run -0 --separate-stderr hear
  assert_same expected - <<<"$output"
  [[ $stderr == *'hf:test/model has the licence cc-by-nc-4.0; see'* ]]
  [[ $(<"$STORE/refs/main") == "$COMMIT" ]]
  [[ $(readlink "$STORE/snapshots/$COMMIT/model.safetensors") == "../../blobs/$(sha256sum <served/model.safetensors | cut -c -64)" ]]
  run -1 grep adapter requests.log
  rm requests.log
  hear | assert_same expected -
  transcribe --precision=fp32 hf:test/model served/sound.wav
  transcribe "hf:test/model@$COMMIT" served/sound.wav
  [[ ! -e requests.log ]]
}

@test "only the prefix touches the network" {
  run -1 --separate-stderr hear test/model
  assert_one_error 'write hf:test/model'
  for name in hf:model hf:a/b/c hf:../model 'hf:test/model@../x' 'hf:test/mo del' hf:test/model@; do
    run -2 --separate-stderr hear "$name"
    assert_one_error hf:OWNER/NAME
  done
  [[ ! -e requests.log ]]
}

@test "files that another client left in the cache are used, offline too" {
  HF_HUB_OFFLINE=1 fails '' hf:test/model 'HF_HUB_OFFLINE is set'
  mkdir -p "$STORE"/{refs,snapshots}
  printf %s "$COMMIT" >"$STORE/refs/main"
  cp -r served "$STORE/snapshots/$COMMIT"
  HF_HUB_OFFLINE=1 hear | assert_same expected -
  [[ ! -e requests.log ]]
  rm -r cache
  hear | assert_same expected -
  run -1 grep GET requests.log
}

@test "the token goes to the hub, through its own redirects, and nowhere else" {
  fails gated hf:test/model 'status 401' HF_TOKEN
  HF_TOKEN=secret run -0 transcribe --verbose=2 hf:test/renamed served/sound.wav
  [[ $output != *secret* ]]
  grep -q '^hub GET /test/model/.*model.safetensors - Bearer secret' requests.log
  [[ $(grep ^store requests.log) == 'store GET /model.safetensors - -' ]]
  run -1 grep -r secret hf cache
  echo secret >hf/token
  hear | assert_same expected -
}

@test "a download goes on after a broken connection, or in a later run" {
  fails stops hf:test/model 'run the command again'
  echo breaks >faults
  rm requests.log
  hear | assert_same expected -
  [[ $(grep -m 2 ^store requests.log | cut -d ' ' -f 4 | xargs) == 'bytes=30000- bytes=60000-' ]]
  [[ -z $(find hf -name '*.incomplete') ]]
}

@test "a download starts again if the server knows no ranges, or what was kept is wrong" {
  fails stops hf:test/model 'run the command again'
  echo no-ranges >faults
  hear | assert_same expected -
  rm -r hf cache
  fails stops hf:test/model 'run the command again'
  echo damage >>"$(find hf -name '*.incomplete')"
  : >faults
  hear | assert_same expected -
}

@test "wrong answers are refused, and nothing of them is kept" {
  fails bad-commit hf:test/model 'no commit, checksum or size'
  fails down hf:test/model 'status 503'
  fails corrupt hf:test/model 'does not match its checksum'
  [[ -z $(find hf -name '*.incomplete') ]]
  fails to-file hf:test/model 'is not an http or https address'
  fails endless hf:test/model 'sends more than'
  fails '' hf:test/absent "check the model's name"
  fails '' hf:test/model@v2 'no such branch, tag or commit'
  fails '' hf:test/circular 'redirects more than'
  hear | assert_same expected -
}

@test "a named revision is looked up, and the stored one serves if the hub is down" {
  hear hf:test/model@main
  echo 'moved corrupt' >faults
  cp "$STORE/snapshots/$COMMIT/model.safetensors" kept
  echo >>served/model.safetensors
  run -1 hear hf:test/model@main
  HF_HUB_OFFLINE=1 hear | assert_same expected -
  mv kept served/model.safetensors
  echo moved >faults
  hear
  [[ $(<"$STORE/refs/main") == a* ]]
  hear hf:test/model@main
  [[ $(<"$STORE/refs/main") == b* && $(grep -c ^store requests.log) == 2 ]]
  kill "$server"
  run -0 --separate-stderr hear hf:test/model@main
  [[ $stderr == *'using the stored copy'* ]]
}

@test "a proxy's 404 is not remembered" {
  fails lost hf:test/model 'has no model.safetensors'
  : >faults
  hear | assert_same expected -
}

@test "a pickle is refused without being fetched" {
  mv served/model.safetensors served/pytorch_model.bin
  fails '' hf:test/model 'Python pickle' save_pretrained
  run -1 grep 'GET.*pytorch' requests.log
}

@test "runs that start together share one download" {
  local pids=() i
  for i in 1 2 3; do
    hear >"found.$i" 3>&- &
    pids+=($!)
  done
  for i in 1 2 3; do
    wait "${pids[i - 1]}"
    assert_same expected "found.$i"
  done
  [[ $(grep -c ^store requests.log) == 1 ]]
}

@test "import, graph and decode take the name too" {
  hearken import --language fr hf:test/model french
  cmp served/README.md french/model-card.md
  echo abc >phrases
  hearken graph --tokens hf:test/model --phrases phrases graph
  assert_same graph/tokens.txt "cache/models/test/model/$COMMIT/tokens.txt"
  encoder-forward hf:test/model 'scp:echo sound served/sound.wav |' ark:- |
    hearken decode hf:test/model ark:- | assert_same expected -
  run -2 --separate-stderr hearken graph --phrases phrases hf:test/model
  assert_one_error 'hearken import'
}
