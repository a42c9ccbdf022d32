#!/usr/bin/env bats
# The shell plumbing: options, the job runner, stages and the choice of weights.
# shellcheck disable=SC2016,SC2154 # Single quotes hold code for other shells; Bats sets stderr.
load ../support/common
load ../support/mocks

# Writes an executable that sources the script libraries and then runs standard input.
write_script() {
  {
    printf '#!/usr/bin/env bash\n# A summary.\nset -euo pipefail\n'
    printf 'source %q\n' "$ROOT/utils/common.sh" "$ROOT/utils/stages.sh"
    cat
  } >"$1"
  chmod +x "$1"
}

write_options_script() {
  write_script options.sh <<'END'
lattice_beam=8 # The beam.
nj=4
skip=false
parse_args 1 "$@"
require_integer 1 nj
printf '%s|' "$lattice_beam" "$nj" "$skip" "${args[@]}"
END
}

@test "options set variables, with - and _ alike" {
  write_options_script
  run -0 ./options.sh --lattice_beam 6.5 --skip true 'a b'
  [[ $output == '6.5|4|true|a b|' ]]
  run -0 ./options.sh --lattice-beam -1 -- -x
  [[ $output == '-1|4|false|./-x|' ]]
}

@test "a configuration file is applied before the other options" {
  write_options_script
  printf 'nj=2\nlattice_beam=3\n' >'my conf'
  run -0 ./options.sh --nj 9 --config 'my conf' x
  [[ $output == '3|9|false|x|' ]]
}

@test "a configuration file reads alike however it was saved" {
  write_options_script
  printf '\357\273\277nj=2 # Jobs.\r\n\r\n\tlattice_beam="да 3" \r\nskip=True' >crlf
  iconv -f UTF-8 -t UTF-16LE crlf >utf16
  for file in crlf utf16; do [[ $(./options.sh --config $file x) == 'да 3|2|true|x|' ]]; done
}

@test "a fault in a configuration file is named by line" {
  write_options_script
  for case in 'nj = 2:name=value' 'nj= 2:name=value' '--nj=2:name=value' 'lattice-beam=2:name=value' \
    'skip=yes:true or false' $'nj=\351:UTF-8' 'nj=):syntax'; do
    printf '# Settings.\n\n%s\n' "${case%:*}" >conf
    run -1 --separate-stderr ./options.sh --config conf x
    assert_one_error 'conf:3: ' "${case##*:}"
  done
}

@test "parse_options.sh serves a user's script, and leaves its names and settings alone" {
  ln -s "$ROOT/utils" .
  echo 'LM=b' >conf
  cat >mine.sh <<'END'
help_message='My help.' max_iters=1 LM=a JOB=7
die() { echo mine; }
. utils/parse_options.sh || exit 1
JOB=8
printf '%s|' "$max_iters" "$LM" "$(die)" "$-" "$@"
END
  [[ $(bash mine.sh --max-iters '2 3' --config conf 'a b' --c) == '2 3|b|mine|hB|a b|--c|' ]]
  [[ $(bash -u mine.sh) == '1|a|mine|huB|' && $(bash mine.sh --LM c -1) == '1|c|mine|hB|-1|' ]]
  [[ $(bash mine.sh --help) == 'My help.' ]]
  run -2 --separate-stderr bash mine.sh --max-iter 2
  assert_one_error 'mine.sh: error: unknown option --max-iter'
}

@test "an option's value is never run" {
  write_options_script
  run -0 ./options.sh --lattice-beam '$(touch made); `touch made` "' x
  [[ $output == '$(touch made); `touch made` "|4|false|x|' ]]
  run -2 --separate-stderr ./options.sh --nj 'a[$(touch made)]' x
  assert_one_error --nj 'whole number'
  [[ ! -e made ]]
}

@test "bad usage of a script is one error with status 2" {
  write_options_script
  run -2 --separate-stderr ./options.sh --beem 1 x
  assert_one_error 'unknown option --beem'
  run -2 --separate-stderr ./options.sh --PATH /tmp x
  assert_one_error 'unknown option --PATH'
  run -2 --separate-stderr ./options.sh --nj=2 x
  assert_one_error '--nj 2'
  run -2 --separate-stderr ./options.sh --skip yes x
  assert_one_error 'true or false'
  run -2 --separate-stderr ./options.sh --nj
  assert_one_error 'needs a value'
  run -2 --separate-stderr ./options.sh x --nj 2
  assert_one_error 'expected 1' 'got 3'
}

@test "a script's help has its summary and its options' defaults" {
  write_options_script
  run -0 ./options.sh --help
  [[ $output == 'A summary.'*'--lattice-beam 8'*'The beam.' ]]
}

@test "the runner substitutes the job's number and understands pipes and redirection" {
  "$ROOT/utils/run.pl" --mem 4G JOB=2:4 log/echo.JOB.log echo "it's  job JOB" '|' tr j J '>' out.JOB
  [[ $(cat out.*) == $'it\'s  Job 2\nit\'s  Job 3\nit\'s  Job 4' ]]
  [[ $(tail -n 1 log/echo.3.log) == '# Ended with status 0 '* ]]
}

@test "the runner reads a word with spaces as scripts for Kaldi's runner mean it" {
  "$ROOT/utils/run.pl" -l 'arch=*64' --gpu=1 log echo a b '|' awk '{ print \$2 }' '|' \
    awk '{ print $1 "\\$" }' '>' out
  [[ $(<out) == 'b\$' ]]
}

@test "the runner's jobs run at the same time" {
  mkfifo meeting
  timeout 60 "$ROOT/utils/run.sh" --max-jobs-run 2 N=1:2 log.N \
    bash -c 'if ((N == 1)); then echo hello >meeting; else cat meeting; fi'
  grep -qx hello log.2
}

@test "the runner keeps to --max-jobs-run" {
  "$ROOT/utils/run.sh" --max-jobs-run 1 N=1:4 log.N mkdir busy '&&' sleep 0.05 '&&' rmdir busy \
    '&&' echo N '>>' order
  [[ $(xargs <order) == '1 2 3 4' ]]
}

@test "a failed job shows its own error and names its log" {
  run -1 --separate-stderr "$ROOT/utils/run.sh" JOB=1:3 log.JOB \
    bash -c 'printf "%s\n" chatter a cause; ((JOB == 1)) && exit
      printf "%s: error: bad input JOB\n" tool downstream; exit 3'
  assert_one_error 'tool: error: bad input 2'
  [[ $stderr == *cause*'2 of 3 jobs failed (status 3); see log.2' && $stderr != *chatter* ]]
}

@test "a job with no error line shows the end of its log, and a pipeline's start can fail it" {
  run -1 "$ROOT/utils/run.sh" log ls no-such-file '|' cat
  [[ $output == 'ls: '*no-such-file*'the job failed'* ]]
}

@test "the runner refuses an empty range and a shared log" {
  run -2 --separate-stderr "$ROOT/utils/run.sh" JOB=1:0 log.JOB true
  assert_one_error JOB=1:0
  run -2 --separate-stderr "$ROOT/utils/run.sh" JOB=1:2 log true
  assert_one_error 'share the log'
}

@test "stopping the runner stops its jobs" {
  mkfifo alive
  "$ROOT/utils/run.sh" log bash -c 'echo started; exec sleep 600' '>' alive 3>&- &
  local runner=$! line status=0
  exec 5<alive
  read -r line <&5
  [[ $line == started ]]
  kill "$runner"
  wait "$runner" || status=$?
  ((status == 143))
  # The pipe ends only when the job that holds it open has gone.
  timeout 60 cat <&5
}

@test "run_jobs passes any text to a job unchanged" {
  write_script jobs.sh <<'END'
run_jobs run.pl 2 "JOB's logs/$JOB" printf '<%s>' "$@" "$JOB" '|' tee "JOB's out $JOB"
END
  local words=('a  b' "it's" '"$(touch made)"' '*' '' '>' $'tab\tline\nend' 'да' 'a&b\c' JOB)
  ./jobs.sh "${words[@]}"
  [[ $(<"JOB's out 2") == "$(printf '<%s>' "${words[@]}" 2)" && ! -e made ]]
}

@test "run_jobs shows the first warnings of jobs that succeed" {
  write_script jobs.sh <<'END'
run_jobs run.pl 5 "log.$JOB" echo "tool: warning: skipping u$JOB"
END
  run -0 ./jobs.sh
  [[ $output == *u1*u2*u3*'2 more warnings are in log.*' && $output != *u4* ]]
}

@test "best_wer.sh picks the lowest rate from compute-wer's and sclite's lines" {
  run -0 "$ROOT/utils/best_wer.sh" <<'END'
d/wer_5:%WER 10.50 [ 21 / 200, 1 ins, 2 del, 18 sub ]
d/wer_6:%WER 9.50 [ 19 / 200, 1 ins, 2 del, 16 sub ]
END
  [[ $output == '%WER 9.50 [ 19 / 200, 1 ins, 2 del, 16 sub ] d/wer_6' ]]
  run -0 "$ROOT/utils/best_wer.sh" <<'END'
a.sys: | Sum/Avg |  20  200 | 90.0  8.0  2.0  1.0  11.0  50.0 |
b.sys: | Sum/Avg |  20  200 | 92.0  7.0  1.0  1.0   9.0  55.0 |
END
  [[ $output == '%WER 9.0 | 20 200 | 92.0 7.0 1.0 1.0 9.0 55.0 | b.sys' ]]
  run -1 --separate-stderr "$ROOT/utils/best_wer.sh" <<<nothing
  assert_one_error 'no error rate'
}

# Each argument is a row of error counts.
choose() { printf '%s\n' '[' "$@" ']' | select-best-weights -; }

@test "the weights are those with the fewest errors, and in a tie the middle of the plateau" {
  [[ $(choose '9 10 10' '10 10 10') == '0 0' ]]
  [[ $(choose '5 5 5' '5 5 5' '5 5 5') == '1 1' ]]
  [[ $(choose '3 9 9 3 3 3 3 3 9') == '0 5' ]]
  [[ $(choose '1 2 2 2 2' '2 2 1 1 1' '2 2 1 1 1' '2 2 1 1 1') == '2 3' ]]
  [[ $(choose 7) == '0 0' ]]
}

# A recipe whose three stages note in the file `ran` that they ran.
write_recipe() {
  write_script recipe.sh <<'END'
stage='' stop_stage='' work_dir=work setting=a
parse_args 0 "$@"
start_recipe
: >ran
if begin_stage 1 one "$(fingerprint input)"; then
  printf 1 >>ran && : >"$work_dir/one"
  end_stage "$work_dir/one"
fi
if begin_stage 2 two "$setting"; then
  printf 2 >>ran
  clear_unless_resuming "$work_dir/model"
  mkdir -p "$work_dir/model"
  printf x >>"$work_dir/model/steps"
  [[ ! -e broken ]]
  end_stage "$work_dir/model"
fi
if begin_stage 3 three; then
  printf 3 >>ran
  end_stage "$work_dir/model"
fi
END
  echo first >input
}

# expect_stages STAGES OPTION...
expect_stages() {
  ./recipe.sh "${@:2}"
  [[ $(<ran) == "$1" ]]
}

@test "a recipe skips finished stages, and redoes a changed one with all that follow" {
  write_recipe
  expect_stages 12 --stop-stage 2
  expect_stages 3
  expect_stages ''
  expect_stages 2 --setting b --stop-stage 2
  expect_stages 3 --setting b
  echo second >input
  expect_stages 123 --setting b
  rm -r work/model
  expect_stages 23 --setting b
  expect_stages 23 --setting b --stage 2
  [[ $(<work/model/steps) == x ]]
}

@test "a stage that starts afresh sets the last model aside" {
  write_recipe
  expect_stages 123
  echo trained >work/model/checkpoint
  expect_stages 23 --setting b
  expect_stages 23 --setting c
  [[ $(<work/model.old/checkpoint) == trained && ! -e work/model/checkpoint ]]
}

@test "only options that change the model start training afresh" {
  write_script sum.sh <<'END'
training_fingerprint "$1"
END
  echo --cells=8 >a.conf
  printf '%s\n' '# Small' '--cells=8 # each way' '' --max-rollbacks=20 >b.conf
  echo --cells=9 >c.conf
  for name in a b c; do ./sum.sh $name.conf >$name.sum; done
  assert_same a.sum b.sum
  assert_different a.sum c.sum
}

@test "a second run of a recipe refuses, and a killed one leaves no lock" {
  write_script twice.sh <<'END'
stage='' stop_stage='' work_dir=work
start_recipe
if (($# > 0)); then "$0" 2>second.log || kill -9 $$; fi
END
  run -137 ./twice.sh again
  stderr=$(<second.log) assert_one_error 'work is in use by another run (process '
  ./twice.sh
}

@test "a stage is not done if the disk is full, or if a kill comes while it is begun again" {
  write_recipe
  run ! bash -c 'ulimit -f 0 && ./recipe.sh'
  expect_stages 123
  mock rm '[[ $* != *"${LAST_REMOVED:-none}" ]] || { "$(command -pv rm)" "$@" && kill -9 $PPID; }
    exec "$(command -pv rm)" "$@"'
  for marker in 2.settings 2.cleared 2.done 3.done; do
    LAST_REMOVED=$marker run -137 ./recipe.sh --stage 2
    LAST_REMOVED=none expect_stages 23
  done
}

@test "an interrupted stage keeps its work only while its settings stay" {
  write_recipe
  touch broken
  run -1 ./recipe.sh
  [[ $output == *'stage 2 did not finish'* ]]
  run -1 ./recipe.sh --stage 2
  [[ $(<work/model/steps) == xx ]]
  run -1 --separate-stderr ./recipe.sh --stage 3
  assert_one_error 'stage 2 (two) has not finished'
  rm broken
  expect_stages 23 --setting b
  [[ $(<work/model/steps) == x ]]
}
