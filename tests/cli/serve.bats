#!/usr/bin/env bats
# hearken serve, with real clients on loopback.
load ../support/common

MODEL=$ROOT/tests/fixtures/streaming-model-v2

run_clients() {
  [[ -x ${HEARKEN_CLIENTS:-}/bin/python ]] || skip_without "the server's clients (HEARKEN_CLIENTS)"
  PYTHONPATH=$ROOT/tests/support "$HEARKEN_CLIENTS/bin/python" -m pytest -q -p no:cacheprovider \
    --basetemp=pytest "$ROOT/tests/server/$1"
}

@test "Vosk's WebSocket protocol" { run_clients test_vosk.py; }

@test "OpenAI's transcription endpoint" { run_clients test_openai.py; }

@test "access, limits, clients that misbehave, and SIGTERM" { run_clients test_clients.py; }

@test "the page gives captions from a microphone, and transcribes a dropped file" {
  command -v chromium >/dev/null || skip_without Chromium
  run_clients test_page.py
}

@test "an address that other machines could reach needs a token" {
  local host
  for host in 0.0.0.0 :: 192.0.2.1; do
    HEARKEN_TOKEN='' run -2 --separate-stderr hearken serve --host "$host" absent
    assert_one_error token
  done
}

@test "bad options and a port that is taken are named" {
  local option pid
  for option in --port=70000 --host=example.org --max-upload=big --allow-origin='*' \
    --allow-host=http://a --idle-timeout=0 --rate=16 --endpoint-silence=0; do
    run -2 --separate-stderr hearken serve "$option" absent
    [[ $option == --rate=* ]] || assert_one_error "${option%%=*}"
  done
  mkfifo log
  hearken serve --port 0 "$MODEL" 2>log 3>&- &
  pid=$!
  exec {log}<log
  read -r option <&"$log"
  run --separate-stderr timeout 60 hearken serve --port "${option##*:}" "$MODEL"
  kill "$pid"
  wait "$pid"
  [[ $option == *'listening on http://127.0.0.1:'* && $status == 1 ]]
  assert_one_error 'already in use' --port
}
