#!/usr/bin/env bats
# What a user does with the installation in $INSTALLED. tools/install/check.sh runs this.
# shellcheck disable=SC2016 # Single quotes hold other shells' code.
load ../support/common
load ../support/tone-corpora

@test "a model trained on a folder transcribes a new file, by the command and by the example" {
  local index flags
  make_letter_tones
  for index in {1..40}; do
    speak_words "corpus/$index.wav"
    # shellcheck disable=SC2154 # speak_words sets it.
    echo "${sentence[*]}" >"corpus/$index.txt"
  done
  speak new.wav N O pause B E pause O N E
  hearken train --layers 1 --cells 32 --epochs 30 --num-threads 1 corpus model
  run -0 --separate-stderr hearken transcribe model new.wav
  [[ ${output,,} == 'new no be one' ]]

  # pkg-config escapes spaces as a shell does, and read undoes that.
  # shellcheck disable=SC2162
  read -a flags < <(PKG_CONFIG_PATH=$INSTALLED/lib/pkgconfig pkg-config --cflags --libs hearken)
  g++ -std=c++11 -Wall -Wextra -Werror "$ROOT/examples/transcribe.cc" "${flags[@]}" -o example
  sox new.wav -t s16 new.raw
  run -0 ./example model 16000 <new.raw
  [[ ${lines[0],,} == 'no be one' ]]
  run -1 ./example absent 16000 <new.raw
  [[ $output == *absent* ]]
  gcc -std=c99 -pedantic -Wall -Wextra -Werror "$ROOT/examples/listen.c" "${flags[@]}" -o listen
  run -0 ./listen model 16000 <new.raw
  [[ ${lines[-1],,} == 'final: no be one' ]]
}

@test "only hearken is on the PATH, and it is whole" {
  [[ $(command -v hearken) == "$INSTALLED/bin/hearken" ]]
  local tool
  for tool in "$(hearken locate tools)"/*; do
    [[ ${tool##*/} == hearken || ! -e $INSTALLED/bin/${tool##*/} ]]
  done
  CUDA_VISIBLE_DEVICES='' run -0 hearken doctor
  [[ $output == *"are in $INSTALLED/lib/hearken/bin"* ]]
  [[ $output != *'Fix:'*make* || $output == *'hearken-sources '@(deb|install\ PREFIX=)* ]]
}

@test "a recipe finds the tools through path.sh, with links or without" {
  cp "$(hearken locate path.sh)" .
  run -0 bash -c '. ./path.sh && command -v copy-feats'
  [[ $output == "$INSTALLED/lib/hearken/bin/copy-feats" ]]
  ln -s "$(hearken locate steps)" "$(hearken locate utils)" .
  [[ $(utils/utt2spk_to_spk2utt.pl <<<'u s') == 's u' ]]
  run -127 bash -c '. ./path.sh && absent-tool'
  [[ $output == *'install Hearken again' ]]
}

@test "an installed recipe runs in a folder of the user's" {
  make_an4 corpus
  run -2 --separate-stderr hearken egs/an4/run.sh --corpus corpus
  assert_one_error --work-dir
  hearken egs/an4/run.sh --corpus corpus --work-dir work --speeds 1 --stop-stage 2
  [[ -s work/data/test/feats.scp ]]
}

@test "the library exports the headers' functions and nothing else" {
  local library=$INSTALLED/lib/libhearken.so declared exported
  [[ $(objdump -p "$library") == *SONAME*' libhearken.so.1'$'\n'* ]]
  declared=$(awk '/^class / { class = $2 }
    /^  [a-zA-Z]/ && match($0, /[A-Za-z_]+\(/) { print "hearken::v1::" class "::" substr($0, RSTART, RLENGTH - 1) }
    ' "$INSTALLED/include/hearken/hearken.h" | sort -u)
  declared=$({ echo "$declared" && grep -oP '\bhearken_\w+(?=\()' "$INSTALLED/include/hearken/hearken-c.h"; } | sort -u)
  exported=$(nm -DC --defined-only "$library" | cut -d ' ' -f 3- | sed '/^HEARKEN_/d; s/[(@].*//' | sort -u)
  [[ -n $declared ]]
  diff <(echo "$declared") <(echo "$exported")
}
