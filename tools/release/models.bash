# Sourced by the checks that train, after utils/common.sh: their corpora and models. Checks with the
# same work_dir share both. A model is trained once, and again only when the programs that made it
# change. A run that was cut short resumes, and one that needs a model in training waits for it.
# shellcheck disable=SC2154 # The check defines the options work_dir, an4_corpus and festvox_corpus.
source "$HEARKEN_ROOT/tools/release/common.bash"

readonly BENCH=$HEARKEN_ROOT/tools/bench

# Call this after parse_args.
start_check() {
  command -v hearken-train >/dev/null || die "the tools are not built; run make in $HEARKEN_ROOT"
  recall_corpora
  remember_corpora
}

require_peers() {
  [[ -n ${HEARKEN_TORCH:-} && -n ${HEARKEN_CLIENTS:-} ]] ||
    die "this needs Python with NumPy and the server's clients; run it as tools/peers.sh $0"
  python=("$HEARKEN_TORCH/bin/python" -B)
}

# find_corpus an4|festvox_ru: prints its folder: the option's, the reference data's, or a download.
find_corpus() {
  local option=${1%_ru}_corpus dir=$work_dir/downloads/$1
  if [[ -n ${!option} ]]; then
    echo "${!option}"
  elif [[ -d $HEARKEN_REFERENCE/corpora/$1 ]]; then
    absolute_path "$HEARKEN_REFERENCE/corpora/$1"
  else
    with_lock "$dir" "$HEARKEN_ROOT/egs/$1/run.sh" --work-dir "$dir" --stop-stage 0 >&2
    echo "$dir/download/$1"
  fi
}

# Prints a folder of recorded music.
find_music() { with_lock "$work_dir/downloads/music" "$BENCH/download-music.sh" "$work_dir/downloads/music"; }

# program_checksum [NAME...]: of those tools, or of all.
program_checksum() (
  cd "$(hearken locate tools)" || exit
  if (($# == 0)); then set -- *; fi
  cat -- "$@" | checksum
)

# Sets recipe_runs to the folder of the recipes' runs, and recipes_key to what they depend on.
use_recipe_runs() {
  recipe_runs=$work_dir/recipes
  recipes_key=$(program_checksum && source_checksum 'steps utils egs')
  use_cache_dir "$recipe_runs" "$recipes_key"
}

# run_recipe NAME SEED [PRECISION]: in $recipe_runs/NAME-SEED[-PRECISION]. The file seconds there has the
# wall time, unless the run was resumed.
run_recipe() (
  local dir=$recipe_runs/$1-$2${3:+-$3} corpus started is_new=true
  corpus=$(find_corpus "$1")
  hold_lock "$dir"
  if [[ -d $dir ]]; then is_new=false; fi
  started=$SECONDS
  "$HEARKEN_ROOT/egs/$1/run.sh" --work-dir "$dir" --corpus "$corpus" --seed "$2" --precision "${3:-}"
  if $is_new; then echo $((SECONDS - started)) >"$dir/seconds"; fi
)

gather_corpora() {
  [[ ! -f $models/gathered ]] || return 0
  "$BENCH/gather-corpora.sh" "$an4_corpus" "$festvox_corpus" "$models"
  touch "$models/gathered"
}

# Sets models to the folder of hearken train's runs. It has the corpora an4 and festvox_ru, each with the
# data directories train and test. Call use_recipe_runs first, if at all.
use_models() {
  local key
  models=$work_dir/models
  an4_corpus=$(find_corpus an4)
  festvox_corpus=$(find_corpus festvox_ru)
  key=$(
    printf '%s\n' "$an4_corpus" "$festvox_corpus"
    program_checksum hearken hearken-train hearken-transcribe
    source_checksum 'egs/an4/local egs/an4/conf/valid_speakers egs/festvox_ru/local tools/bench/gather-corpora.sh'
    source_checksum 'tools/bench/changed_audio.py tools/bench/robustness.py tools/release/train_run.py'
    # Its main() has only the rows and their limits.
    sed '/^def main/,$d' "$BENCH/little_data.py" | checksum
  )
  use_cache_dir "$models" "$key"
  with_lock "$models/gathered" gather_corpora
}

# train_runs RUN...: each is named as tools/release/train_run.py says, and leaves $models/runs/RUN/model.
train_runs() {
  local run
  for run; do
    with_lock "$models/runs/$run" env PYTHONPATH="$BENCH" "${python[@]}" \
      "$HEARKEN_ROOT/tools/release/train_run.py" "$models" "$run"
  done
}
