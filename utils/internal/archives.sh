# shellcheck shell=bash
# Sourced by the steps that make archives. Their jobs write STEM.new.ark and STEM.new.scp, so that
# the old archives and their index last until all the new ones are whole.

_index_after_move() {
  STEM=$1 awk 'match($0, /:[0-9]+$/) { print $1, ENVIRON["STEM"] ".ark" substr($0, RSTART) }' \
    <"$1.new.scp"
}

# replace_archives INDEX OUTDATED STEM...: moves the new archives into place, and lists all their
# entries in INDEX. OUTDATED, unless empty, is a file that was made from the old ones.
replace_archives() {
  local index=$1 stem stems=("${@:3}")
  for stem in "${stems[@]}"; do _index_after_move "$stem" >"$stem.scp.tmp"; done
  sort -k1,1 -- "${stems[@]/%/.scp.tmp}" >"$index.tmp"
  # Nothing from here on needs room, and no index is there while the archives change.
  rm -f -- "$index" ${2:+"$2"} "${stems[@]/%/.scp}"
  for stem in "${stems[@]}"; do
    mv -f -- "$stem.new.ark" "$stem.ark"
    mv -f -- "$stem.scp.tmp" "$stem.scp"
  done
  mv -f -- "$index.tmp" "$index"
}

# discard_new_archives INDEX STEM...: for a trap on exit.
discard_new_archives() {
  local stem files=("$1.tmp")
  for stem in "${@:2}"; do files+=("$stem".{new.ark,new.scp,scp.tmp}); done
  rm -f -- "${files[@]}"
}
