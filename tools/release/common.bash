# Sourced by the release checks, after utils/common.sh: locks, checksums of sources, and folders of
# results that are kept only while what made them is unchanged.
shopt -s inherit_errexit

export HEARKEN_REFERENCE=${HEARKEN_REFERENCE:-$(absolute_path "$HEARKEN_ROOT/../shared")}

# What the tools, the library and the recipes are made from.
# shellcheck disable=SC2034 # For the checks.
readonly PRODUCT_SOURCES='Makefile tools/make tools/cuda-config.sh src include steps utils egs'

checksum() { sha1sum | cut -d ' ' -f 1; }

# source_checksum PATHSPECS: of the names, contents and modes of the files that git knows or would
# add, apart from Markdown. The pathspecs have spaces between them.
source_checksum() {
  local path paths
  read -ra paths <<<"$1"
  for path in "${paths[@]}"; do
    [[ $path == :* ]] || (cd "$HEARKEN_ROOT" && compgen -G "$path" >/dev/null) ||
      die "$path is listed among the sources of a check, but does not exist; correct that list"
  done
  git -C "$HEARKEN_ROOT" ls-files -z --cached --others --exclude-standard -- "${paths[@]}" ':!*.md' |
    sort -zu | tar -c -C "$HEARKEN_ROOT" --null --no-recursion --hard-dereference --mtime=@0 --mode=go= \
    --owner=0 --group=0 --numeric-owner --ignore-failed-read --warning=no-failed-read --files-from=- | checksum
}

# wait_for_lock DESCRIPTOR WHAT [--shared]
wait_for_lock() {
  flock --nonblock "${@:3}" "$1" && return
  say "waiting for another run, which is using $2"
  flock "${@:3}" "$1"
}

# hold_lock PATH [--shared]: holds PATH.lock until this shell and all that it starts have ended, and
# sets lock_descriptor.
hold_lock() {
  mkdir -p -- "$(dirname -- "$1")"
  exec {lock_descriptor}>>"$1.lock"
  wait_for_lock "$lock_descriptor" "$1" "${@:2}"
}

# with_lock PATH COMMAND...: runs the command in a subshell that holds PATH.lock.
with_lock() (
  hold_lock "$1"
  "${@:2}"
)

# use_cache_dir DIR KEY: makes the folder, and empties it unless it was last used with that key. No
# other run empties it before this one ends.
use_cache_dir() {
  local entry users
  [[ -f $1.key || ! -e $1 ]] || die "$1 was not made by this script; move it, or choose another --work-dir"
  # One run at a time comes in, so none waits to empty a folder that another has just renewed.
  hold_lock "$1.entry"
  entry=$lock_descriptor
  hold_lock "$1" --shared
  users=$lock_descriptor
  if [[ ! -d $1 || $(<"$1.key") != "$2" ]]; then
    wait_for_lock "$users" "$1"
    [[ ! -d $1 ]] || say "emptying $1, as what made it has changed"
    : >"$1.key"
    rm -rf --one-file-system -- "$1"
    mkdir -- "$1"
    echo "$2" >"$1.key"
    flock --shared "$users"
  fi
  exec {entry}>&-
}

# recall_corpora: the options an4_corpus and festvox_corpus, where empty, take the values that
# remember_corpora last stored in work_dir. All three become absolute paths.
recall_corpora() {
  local name
  work_dir=$(absolute_path "$work_dir")
  for name in an4_corpus festvox_corpus; do
    if [[ -z ${!name:-} && -f $work_dir/$name ]]; then printf -v "$name" %s "$(<"$work_dir/$name")"; fi
    [[ -n ${!name:-} ]] || continue
    [[ -d ${!name} ]] ||
      die "${!name}: no such folder; correct --${name//_/-}, or remove any $work_dir/$name to forget it"
    printf -v "$name" %s "$(absolute_path "${!name}")"
  done
}

remember_corpora() {
  local name
  mkdir -p -- "$work_dir"
  for name in an4_corpus festvox_corpus; do
    if [[ -n ${!name:-} ]]; then with_lock "$work_dir/$name" publish "$work_dir/$name" echo "${!name}"; fi
  done
}
