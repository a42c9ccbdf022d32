# What a cluster's runner must do on any scheduler. RUNNER is its path.
# shellcheck disable=SC2016,SC2153,SC2154 # Quotes hold the jobs' code; others set the names.

enter_odd_directory() {
  mkdir "$BATS_TEST_TMPDIR/it's my \$(recipe) 100%j"
  cd "$BATS_TEST_TMPDIR/it's my \$(recipe) 100%j" || return
}

check_words_stay_text() {
  local job words=("it's  \$(touch run)" '`touch run` "quoted" \ ' $'two\n#$ -q none\n#SBATCH -p none\r'
    '' '-n =1 <script> ; & *' 'déjà vu')
  echo 'export FROM_PATH_SH=yes' >path.sh
  "$RUNNER" JOB=0:2 'my log/%j.JOB.log' printf '%s/' "${words[@]}" JOB '$FROM_PATH_SH' '>' out.JOB
  for job in 0 1 2; do cmp "out.$job" <(printf %s/ "${words[@]}" "$job" yes); done
  [[ ! -e run && -z $(ls 'my log/q') && $(tail -n 1 'my log/%j.2.log') == '# Ended with status 0 '* ]]
}

check_failures_are_shown() {
  run -1 --separate-stderr "$RUNNER" JOB=1:3 log/JOB test JOB = 1 '||' copy-text absent.JOB
  assert_one_error absent.2
  [[ $stderr == *'2 of 3 jobs failed'*'see log/2' ]]
}

# start_runner COMMAND...: in the background, with its messages in ./messages.
start_runner() {
  "$@" >messages 2>&1 3>&- &
  runner=$!
}

# runner_ends_with STATUS
runner_ends_with() {
  local status=0
  wait "$runner" || status=$?
  cat messages
  ((status == $1))
}

# A job that holds a lock on ./held.<number> for as long as any process of it lives.
LASTING_JOB=(flock held.JOB sh -c 'touch started.JOB; exec sleep 1000')

has_ended() { flock --nonblock "held.$1" true; }

check_stopping_cancels() {
  start_runner "$RUNNER" --max-jobs-run 1 JOB=1:2 log/JOB "${LASTING_JOB[@]}"
  await test -e started.1
  kill "$runner"
  runner_ends_with 143
  await queue_is_empty
  await has_ended 1
  [[ ! -e started.2 ]]
}
