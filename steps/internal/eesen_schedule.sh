# shellcheck shell=bash
# Sourced by train_ctc_parallel.sh: Eesen's learning-rate schedule and the files that resume it.
# shellcheck disable=SC2034,SC2154 # The step defines the options and dir, and reads the results.

# Each file with its variable. The epoch is last, since its new file marks the others as whole.
readonly SCHEDULE_STATE=(cvacc=cvacc halving=halving lrate=learn_rate epoch=start_epoch_num)

commit_schedule() {
  local file
  for file in "${SCHEDULE_STATE[@]%=*}"; do
    if [[ -f $dir/.$file.new ]]; then mv -- "$dir/.$file.new" "$dir/.$file"; fi
  done
}

save_schedule() {
  local entry name
  for entry in "${SCHEDULE_STATE[@]}"; do
    name=${entry#*=}
    publish "$dir/.${entry%=*}.new" echo "${!name}"
  done
  commit_schedule
}

# The files override the options.
load_schedule() {
  local entry value
  if [[ -f $dir/.epoch.new ]]; then commit_schedule; fi
  for entry in "${SCHEDULE_STATE[@]}"; do
    [[ -f $dir/.${entry%=*} ]] || continue
    value=$(read_number "$dir/.${entry%=*}")
    printf -v "${entry#*=}" %s "$value"
  done
  require_number cvacc learn_rate final_learn_rate start_halving_inc end_halving_inc halving_factor
  require_integer 0 halving halving_after_epoch max_iters ${min_iters:+min_iters}
  require_integer 1 start_epoch_num
}

# advance_schedule EPOCH ACCURACY: sets finished, or else moves on to the next epoch and saves that.
advance_schedule() {
  local gain
  gain=$(calculate "$2 - ($cvacc)")
  if ((halving && $(calculate "$gain < $end_halving_inc"))); then
    if (($1 >= ${min_iters:-0})); then
      echo "finished, too small rel. improvement $gain"
      finished=true
      return
    fi
    echo "the gain of $gain is too small, but --min-iters $min_iters asks for more epochs"
  else
    if (($1 > halving_after_epoch && $(calculate "$gain < $start_halving_inc"))); then halving=1; fi
    if ((halving)); then
      learn_rate=$(calculate "$learn_rate * $halving_factor")
      if (($(calculate "$learn_rate < $final_learn_rate"))); then learn_rate=$final_learn_rate; fi
    fi
  fi
  cvacc=$2 start_epoch_num=$(($1 + 1))
  save_schedule
}

# accuracy_in LOG: the pooled accuracy if the log has one, or else its last; nothing if it has none.
accuracy_in() {
  awk '/^(TOTAL )?(TOKEN|FRAME)_ACCURACY >> / && (!pooled || $1 == "TOTAL") {
         pooled = $1 == "TOTAL"
         accuracy = $(NF - 1)
       }
       END { sub(/%/, "", accuracy); print accuracy }' <"$1"
}

# best_epoch LAST: of the epochs up to LAST whose models are still there, the one with the highest
# validation accuracy; in a tie, the latest.
best_epoch() {
  local epoch log
  for ((epoch = 1; epoch <= $1; epoch++)); do
    log=$(epoch_log cv "$epoch" 1)
    if [[ -f $log && -f $dir/nnet/nnet.iter$epoch ]]; then echo "$epoch $(accuracy_in "$log")"; fi
  done | awk -v best="$1" 'NF == 2 && (!seen++ || $2 >= highest) { best = $1; highest = $2 + 0 }
                           END { print best }'
}
