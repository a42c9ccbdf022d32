# shellcheck shell=bash
# Sourced by recipes, after common.sh: the model directory and the closing report.

# pack_model TRAIN-DATA VALID-DATA LANG-DIR ARPA: makes $work_dir/model of the experiment $model,
# and its report on the validation data.
# shellcheck disable=SC2154 # The recipe sets cmd, here, model and work_dir.
pack_model() {
  run_job "$cmd" "$model/log/pack.log" hearken pack --fbank-config="$here/conf/fbank.conf" \
    --allow-commands --train-data="$1" --valid-data="$2" --lm="$4" "$model" "$3" "$work_dir/model"
  awk '/^hearken pack: wrote/' <"$model/log/pack.log" >&2
  run_job "$cmd" "$model/log/report.log" hearken report --allow-commands --experiment="$model" \
    --condition-seconds=150 \
    --title="${here##*/} on its validation set" "$work_dir/model" "$2" "$work_dir/model/report.html"
  say "the errors and their causes are in $work_dir/model/report.html"
}

# show_examples DATA-DIR DECODE-DIR: a few references and hypotheses, spread over the set.
show_examples() {
  HYPOTHESES=$2/hyp.txt awk -v wanted=4 '
    BEGIN { while ((getline < ENVIRON["HYPOTHESES"]) > 0) { key = $1; $1 = ""; heard[key] = $0 } }
    { keys[NR] = $1; $1 = ""; said[NR] = $0 }
    END {
      if (wanted > NR) wanted = NR
      for (i = 0; i < wanted; i++) {
        line = 1 + int(i * NR / wanted)
        printf "%s\n  REF:%s\n  HYP:%s\n", keys[line], said[line], heard[keys[line]]
      }
    }' <"$1/text"
}

# show_result TITLE VALID-DECODE-DIR TEST-DECODE-DIR: ends with the test set's %WER line.
show_result() {
  local scale penalty valid_rate
  read -r scale penalty <"$2/weights"
  read -r _ valid_rate _ <"$2/best_wer"
  echo "$1, at acoustic scale $scale and word penalty $penalty (validation: $valid_rate%):"
  cat "$3/best_wer"
}
