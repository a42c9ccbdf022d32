#!/usr/bin/env bash
# Lay out three corpora as a user would have them, run `hearken train` on each with no option, and
# print the word error rate of `hearken transcribe` on its test files. AN4's is held to a limit;
# wall times are printed, not checked.
#
# Usage:   tools/check-train-command.sh [options]
# Example: tools/check-train-command.sh --corpora an4 --an4-corpus ~/corpora/an4
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
source "$HEARKEN_ROOT/tools/release/models.bash"

corpora='an4 festvox_ru asterisk'          # Which corpora to try, with spaces between.
work_dir=$HEARKEN_ROOT/build/release-check # Where everything is written.
an4_corpus=''                              # A copy of AN4; by default the reference data's, or a download.
festvox_corpus=''                          # Where festvox-ru and fortunes-ru are unpacked; by default a download.
asterisk_corpus=''                         # Where asterisk-core-sounds-en and -en-wav are unpacked; by default a download.
epochs=''                                  # Train for only this many epochs, to try this script.
parse_args 0 "$@"
readonly AN4_LIMIT=6
start_check

# Each list_<corpus> prints "train-or-test <tab> audio file <tab> name <tab> text" lines.

list_an4() {
  local root set
  root=$(find_corpus an4)
  for set in train test; do
    sed -E 's,</?s>|\(.*\),,g' "$root/etc/an4_$set.transcription" |
      paste "$root/etc/an4_$set.fileids" - | while read -r id text; do
      audio=("$root/wav/$id".*)
      printf '%s\t' "$set" "${audio[0]}" "${id##*/}" && echo "$text"
    done
  done
}

hold_out_every_tenth() { sort | awk '{ print (NR % 10 ? "train" : "test") "\t" $0 }'; }

list_festvox_ru() {
  local root
  root=$(find_corpus festvox_ru)
  local voice=$root/usr/share/festival/voices/russian/msu_ru_nsh_clunits
  # Lines are: ( ru_0001 "Text." ), and a plus sign marks a stressed vowel.
  tr -d '+\r' <"$voice/etc/txt.done.data" | sed -nE 's/^\( *([^ ]+) +"(.*)" *\) *$/\1 \2/p' |
    while read -r id text; do printf '%s\t%s\t%s\n' "$voice/wav/$id.wav" "$id" "$text"; done |
    hold_out_every_tenth
}

list_asterisk() {
  local root=${asterisk_corpus:-$work_dir/downloads/asterisk} package=asterisk-core-sounds-en
  if [[ ! -d $root ]]; then
    mkdir -p "$root.partial"
    (cd "$root.partial" && apt-get download "$package"{,-wav} >&2 &&
      for deb in *.deb; do dpkg -x "$deb" .; done) || die "could not download $package-wav"
    mv "$root.partial" "$root"
  fi
  local sounds=$root/usr/share/asterisk/sounds/en_US_f_Allison
  # Lines are "name: text". What is in brackets is not said.
  gunzip -c "$root/usr/share/doc/$package/core-sounds-en.txt.gz" |
    sed -nE 's/[[(<][^])>]*[])>]//g; s/^([^; ]+): *(.*[[:alnum:]].*)/\1 \2/p' |
    while read -r name text; do
      if [[ -f $sounds/$name.wav ]]; then
        printf '%s\t%s\t%s\n' "$sounds/$name.wav" "${name//\//-}" "$text"
      fi
    done | hold_out_every_tenth
}

# lay_out DIR <LIST: DIR/train and DIR/test are plain folders of audio and .txt files.
lay_out() {
  local set audio name text
  rm -rf "$1"/{train,test,model}
  mkdir -p "$1"/{train,test}
  while IFS=$'\t' read -r set audio name text; do
    ln -s "$(absolute_path "$audio")" "$1/$set/$name.${audio##*.}"
    echo "$text" >"$1/$set/$name.txt"
  done
}

# references DIR: the test set's text, by rules of this script's own. They are those of the
# documentation, as far as these corpora need them.
references() {
  local file
  for file in "$1"/test/*.txt; do
    printf '%s\t%s\n' "$(basename "$file" .txt)" "$(<"$file")"
  done >"$1/typed.txt"
  paste -d ' ' <(cut -f 1 "$1/typed.txt") <(cut -f 2 "$1/typed.txt" | lower_case |
    LC_ALL=C.UTF-8 sed -E "s/([[:alpha:]])'([[:alpha:]])/\1Q\2/g; s/[^[:alnum:]#]/ /g; s/Q/'/g")
}

lower_case() { LC_ALL=C.UTF-8 sed 's/.*/\L&/'; }

summary=() missed=false
for name in $corpora; do
  declare -F "list_$name" >/dev/null || die_of_usage "--corpora has no '$name'; see --help"
  dir=$work_dir/train-command/$name
  mkdir -p "$dir"
  "list_$name" >"$dir/list.txt"
  lay_out "$dir" <"$dir/list.txt"
  started=$SECONDS
  hearken train ${epochs:+--epochs "$epochs"} "$dir/train" "$dir/model"
  seconds=$((SECONDS - started))
  hearken transcribe "$dir/model" "$dir/test" >"$dir/hypotheses.txt"
  references "$dir" | lower_case >"$dir/references.txt"
  score=$(lower_case <"$dir/hypotheses.txt" | compute-wer "ark:$dir/references.txt" ark:- | grep %WER)
  summary+=("$name: $score; trained in $seconds s")
  read -r _ rate _ <<<"$score"
  if [[ $name == an4 ]] && (($(calculate "$rate > $AN4_LIMIT"))); then missed=true; fi
done
printf '%s\n' '' "${summary[@]}"
if $missed; then die "AN4's word error rate is above $AN4_LIMIT%"; fi
