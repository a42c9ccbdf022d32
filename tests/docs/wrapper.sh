#!/usr/bin/env bash
# Stands in for hearken and net-train, which are in REAL_BIN. It does what the reader of a guide
# would do by hand, and shrinks training, which would otherwise take minutes.
set -euo pipefail
real=$REAL_BIN/${0##*/}
quick=(--epochs="${EPOCHS:-25}" --learn-rate=0.02 --num-threads=1)
[[ $* == *--init* ]] || quick+=(--layers=1 --cells="${CELLS:-32}")
# After the other options, so that they win.
[[ ${0##*/} != net-train ]] || exec "$real" "${@:1:$#-5}" "${quick[@]}" "${@: -5}"

# await PID PATTERN FILE: fails if the process ends first. The limit only keeps a broken test
# from hanging.
await() {
  until grep -qs "$2" "$3"; do
    ((SECONDS < 120)) || kill "$1"
    kill -0 "$1" 2>/dev/null || { cat "$3" >&2 && return 1; }
    sleep 0.05
  done
}

case $1 in
  train) exec "$real" train "${quick[@]}" --lm-weights=0.5 --word-penalties=0 "${@:2}" ;;
  serve) # In another terminal.
    "$real" "$@" >server.log 2>&1 &
    echo $! >server.pid
    await $! http:// server.log
    ;;
  listen) # Ctrl-C after the first words from the microphone.
    [[ ${*: -1} != - ]] || exec "$real" "$@"
    "$real" "$@" >microphone.txt &
    await $! . microphone.txt
    kill $!
    wait $!
    ;;
  *) exec "$real" "$@" ;;
esac
