# shellcheck shell=bash
# Sourced by recipes, after common.sh: numbered stages that resume.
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

# A checksum of all the files under a folder, which may be given as empty.
folder_fingerprint() {
  { [[ -z $1 ]] || find -L -- "$1" -type f -exec cksum {} + 2>/dev/null || true; } | sort | cksum
}

# A checksum of net-train's option file, without what a run may change as it resumes.
training_fingerprint() {
  local free='checkpoint.interval|max.(rollbacks|frames|memory)|num.threads|use.gpu|rank.timeout'
  sed -E "s/[[:space:]]*(#.*)?$//; /^[[:space:]]*(--($free)=|$)/d" <"$1" | cksum
}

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
# If it holds a model, it takes the place of DIRECTORY.old.
clear_unless_resuming() {
  [[ -f $_markers/$_running.cleared ]] && return
  if [[ -f $1/checkpoint || -f $1/final.nnet ]]; then
    rm -rf "$1.old"
    mv "$1" "$1.old"
    say "training starts afresh; the earlier run is now $1.old"
  fi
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
