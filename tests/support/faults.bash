# Kills and full disks at exact points, by way of fault-shim.cc.

# Arguments for env.
FAULTY=(LD_PRELOAD="$BATS_FILE_TMPDIR/fault-shim.so" "ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0")

# For setup_file.
build_fault_shim() {
  g++ -shared -fPIC "$ROOT/tests/support/fault-shim.cc" -o "$BATS_FILE_TMPDIR/fault-shim.so"
}

# with_fault kill|full CALL COMMAND...: its messages go to ./fault.log, and its status to `ended`.
# Fails if the command ended before it came to that call.
# shellcheck disable=SC2034
with_fault() {
  ended=0
  # The subshell keeps Bash's own report of the kill out of the test's output.
  (
    env "${FAULTY[@]}" FAULT="$1" FAULT_AT="$2" "${@:3}"
    exit
  ) &>fault.log || ended=$?
  grep -q '^fault in' fault.log
}

# await_pause PID: waits until the process has stopped, and fails if it ends instead.
await_pause() {
  local state=R
  until [[ $state == T ]]; do
    sleep 0.01
    read -r _ _ state _ <"/proc/$1/stat"
    [[ $state != Z ]]
  done
}
