# The stages of gpu-check and gpu-bench. Each has a time limit and a log, and a failure stops no
# other. The caller has sourced utils/common.sh, and has set minutes and rehearse.
# shellcheck disable=SC2154

# start_stages NAME
start_stages() {
  require_integer 1 minutes
  cd "$HEARKEN_ROOT" || exit
  build=$HEARKEN_ROOT/build/gpu
  logs=$(absolute_path "${GPU_LOGS:-$build/logs}") run_name=$1
  mkdir -p "$logs" || die "cannot make $logs; set GPU_LOGS to a folder that can be written"
  rm -f "$logs/$run_name"-*.log
  outcomes=() stages=() failures=0
  # Each run should meet the card as a new user does.
  HEARKEN_CACHE=$(mktemp -d)
  trap 'rm -rf "$HEARKEN_CACHE"' EXIT
  export HEARKEN_BIN=$build/bin HEARKEN_BENCH_BIN=$build/bench HEARKEN_CACHE
  export HEARKEN_GPU_TESTS=$build/gpu-tests HEARKEN_EMULATED_MODULE=$build/emulator/plain/lib/libhearken-cuda.so
  # Both sides of a comparison must meet on one card.
  local visible=${CUDA_VISIBLE_DEVICES-0}
  export CUDA_VISIBLE_DEVICES=${visible%%,*}
  if $rehearse; then export HEARKEN_CUDA_MODULE=$HEARKEN_EMULATED_MODULE; else offer_pytorchs_nccl; fi
}

# The toolkit comes without NCCL, but PyTorch's wheels bring one.
offer_pytorchs_nccl() {
  local folder
  folder=$("${HEARKEN_TORCH:+$HEARKEN_TORCH/bin/}python3" -c \
    'import nvidia.nccl; print(nvidia.nccl.__path__[0])' 2>/dev/null) || return 0
  export CPLUS_INCLUDE_PATH=${CPLUS_INCLUDE_PATH:+$CPLUS_INCLUDE_PATH:}$folder/include
  export LD_LIBRARY_PATH=${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}$folder/lib
}

log_of() { echo "$logs/$run_name-$1.log"; }

# stage NAME SECONDS COMMAND...: the seconds are its limit, in a run of 8 minutes. They are some
# twice what it should need, so the stages that tell most come first. Returns 0 even if it fails.
stage() {
  local name=$1 limit=$(($2 * minutes / 8)) left=$((60 * minutes - 15 - SECONDS)) start=$SECONDS
  local status=0 outcome=passed
  limit=$(smaller "$limit" "$left")
  if ((limit < 5)); then
    outcome='FAILED: no time was left'
    : >"$(log_of "$name")"
  else
    echo "== $name"
    timeout --kill-after=5 "$limit" "${@:3}" &>"$(log_of "$name")" </dev/null &
    # timeout makes a process group, which the terminal's signals miss.
    trap 'kill $!; exit 130' INT TERM
    wait $! || status=$?
    case $status in
      0) ;;
      124 | 137) outcome="FAILED: stopped after $((SECONDS - start)) s of $limit" ;;
      *) outcome="FAILED with status $status" ;;
    esac
  fi
  [[ $outcome == passed ]] || failures=$((failures + 1))
  stages+=("$name") outcomes+=("$(printf '%-12s %4d s  %s' "$name" $((SECONDS - start)) "$outcome")")
}

# build_stage NAME SECONDS GOAL...
build_stage() { stage "$1" "$2" make --no-print-directory --keep-going gpu-build GPU_GOALS="${*:3}"; }

# finish_stages PATTERN: prints each log's lines that match, the end of each that failed, and then
# the outcomes. Exits.
finish_stages() {
  local index log
  {
    echo "== Summary of $run_name$($rehearse && echo ', rehearsed on the emulator')"
    for index in "${!stages[@]}"; do
      log=$(log_of "${stages[index]}")
      grep -aE -m 40 "$1" "$log" | cut -c -300 || true
      [[ ${outcomes[index]} != *FAILED* ]] || tail -n 6 "$log" | cut -c -200 | sed "s/^/${stages[index]}: /"
    done
    printf '%s\n' "${outcomes[@]}"
    echo "$failures of ${#stages[@]} stages failed, in $SECONDS s. The logs are in $logs."
  } | tee "$(log_of summary)"
  exit $((failures > 0))
}
