# shellcheck shell=bash
# Sourced by recipes, after common.sh: numbered stages that resume, and the closing report.
#
#   start_recipe
#   if begin_stage 2 "features" "$speeds" "$(fingerprint conf/fbank.conf)"; then
#     ...
#     end_stage "$work_dir/data/train/feats.scp"
#   fi
#
# In $work_dir/stages, N.settings holds what stage N was last begun with, and N.done, which
# exists only once it has finished, lists its main outputs.

# shellcheck disable=SC2154 # The recipe defines the options stage, stop_stage and work_dir.
start_recipe() {
  if [[ -n $stage ]]; then require_integer 0 stage; fi
  if [[ -n $stop_stage ]]; then require_integer "${stage:-0}" stop_stage; fi
  command -v net-train >/dev/null || die "the tools are not built; $_hearken_remedy"
  if [[ $_hearken_tools == "$HEARKEN_ROOT/bin" && $work_dir == "$HEARKEN_ROOT"/* ]]; then
    die_of_usage "an installed recipe does not write beside itself; give --work-dir a folder of yours"
  fi
  work_dir=$(make_archive_dir "$work_dir")
  _markers=$work_dir/stages _running=
  lock_directory "$work_dir"
  mkdir -p "$_markers"
  trap '[[ -z $_running ]] || say "stage $_running did not finish; a rerun resumes there"' EXIT
}

# A checksum of the files' contents. A missing file is left for its stage to report.
fingerprint() { { cat -- "$@" 2>/dev/null || true; } | cksum; }

_is_finished() {
  local output
  [[ -f $_markers/$1.done ]] || return
  while IFS= read -r output; do
    [[ -e $work_dir/$output ]] || return
  done <"$_markers/$1.done"
}

# begin_stage NUMBER TITLE SETTING...: succeeds if the stage is to run, and then forgets all later
# stages.
begin_stage() {
  local number=$1 title=$2 settings marker unchanged=false
  if [[ -n $stop_stage ]] && ((number > stop_stage)); then exit 0; fi
  settings=$(printf '%s\n' "$work_dir" "${@:3}")
  marker=$_markers/$number.settings
  if [[ -f $marker && $(<"$marker") == "$settings" ]]; then unchanged=true; fi

  if [[ -n $stage ]] && ((number < stage)); then
    _is_finished "$number" ||
      die "stage $number ($title) has not finished in $work_dir; leave out --stage to resume"
    $unchanged || warn "stage $number ($title) has changed since it ran, but --stage skips it"
    return 1
  fi
  if [[ -z $stage ]] && $unchanged && _is_finished "$number"; then
    echo "== Stage $number: $title: already done" >&2
    return 1
  fi

  # A condition runs without errexit, so each step here is checked.
  if ! $unchanged || [[ -f $_markers/$number.done ]]; then
    # This goes first and comes last, so that a kill in between leads here again.
    rm -f "$marker" || exit
    for marker in "$_markers"/*; do
      if [[ ${marker##*/} =~ ^[0-9]+ ]] && ((BASH_REMATCH[0] >= number)); then
        rm -rf "$marker" || exit
      fi
    done
    publish "$_markers/$number.settings" printf '%s\n' "$settings" || exit
  fi
  _running=$number _title=$title _started=$SECONDS
  echo "== Stage $number: $title" >&2
}

# Empties a directory when its stage starts afresh, but not when an interrupted run resumes.
clear_unless_resuming() {
  [[ -f $_markers/$_running.cleared ]] && return
  rm -rf "$1"
  : >"$_markers/$_running.cleared"
}

# end_stage OUTPUT...: the stage will be redone if one of these files in $work_dir disappears.
end_stage() {
  if (($# > 0)); then
    publish "$_markers/$_running.done" printf '%s\n' "${@#"$work_dir/"}"
  else
    : >"$_markers/$_running.done"
  fi
  echo "== Stage $_running: $_title: $((SECONDS - _started)) s" >&2
  _running=
}

# pack_model TRAIN-DATA VALID-DATA LANG-DIR ARPA: makes $work_dir/model of the experiment $model,
# and its report on the validation data.
# shellcheck disable=SC2154 # The recipe sets cmd, here and model.
pack_model() {
  run_job "$cmd" "$model/log/pack.log" hearken pack --fbank-config="$here/conf/fbank.conf" \
    --train-data="$1" --valid-data="$2" --lm="$4" "$model" "$3" "$work_dir/model"
  tail -n 20 "$model/log/pack.log" | grep '^hearken pack: wrote' >&2
  run_job "$cmd" "$model/log/report.log" hearken report --experiment="$model" \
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
