#!/usr/bin/env bats
# shellcheck disable=SC2016 # Single quotes hold the mocks' code.
load ../support/common
load ../support/mocks
load ../support/tone-corpora

@test "festvox_ru learns tones, and keeps held-out text out of the language model" {
  make_festvox "the voice's copy"
  write_tone_config train.conf
  run -0 "$ROOT/egs/festvox_ru/run.sh" --corpus "the voice's copy" --work-dir 'my work' \
    --train-config train.conf
  assert_final_wer 25
  [[ $output == *optimistic*'REF: да нота тот'* ]]
  run -0 --separate-stderr "$ROOT/egs/festvox_ru/run.sh" --corpus "the voice's copy" \
    --work-dir 'my work' --train-config train.conf --demo true
  [[ ${lines[-2]} == '$ hearken transcribe '* && ${lines[-1]} == 'ru_0010 да '*' тот' ]]

  cd 'my work/data'
  [[ $(cut -d ' ' -f 1 test/text | xargs) == 'ru_0010 ru_0020 ru_0030 ru_0040 ru_0050' ]]
  [[ $(wc -l <valid/text) == 3 && $(wc -l <train/text) == 42 ]]
  [[ $(<local/fortunes.txt) == $'нет это не тот\nтот тот да да нет' ]]
  grep -qx 'нет это не тот' lm/sentences.txt
  [[ -s valid/text && -s test/text && -s lm/sentences.txt ]]
  run -1 grep -xFf <(cut -d ' ' -f 2- {valid,test}/text) lm/sentences.txt
  run -1 grep нота lm/sentences.txt
  grep -q нота lm/lm.arpa
}

@test "Russian text is lower-cased and stripped under the C locale" {
  run -0 awk -v keys=1 -f "$ROOT/egs/festvox_ru/local/normalize.awk" <<'END'
ru_1 "+Окна — ЁЖ, ещё вол+ос; кто-то «д'Артуа»… №5 АБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ!" )
END
  [[ $output == 'ru_1 окна еж еще волос кто то дартуа абвгдежзийклмнопрстуфхцчшщъыьэюя' ]]
}

@test "the packages are fetched once, with private package lists if the system's fail" {
  mock apt-get 'echo "$*" >>"$BATS_TEST_TMPDIR/apt.log"
    [[ $* == *Lists=* ]] || exit 100
    [[ $* != *download* ]] || touch festvox-ru_1_all.deb fortunes-ru_1_all.deb'
  mock dpkg 'mkdir -p "$3" && cp "$2" "$3"'
  "$ROOT/egs/festvox_ru/local/download.sh" cache/corpus
  "$ROOT/egs/festvox_ru/local/download.sh" cache/corpus
  [[ $(echo cache/*/*) == 'cache/corpus/festvox-ru_1_all.deb cache/corpus/fortunes-ru_1_all.deb' ]]
  [[ $(wc -l <apt.log) == 3 ]]
}

@test "a failed download or a wrong corpus says what to do" {
  mock apt-get 'echo "E: no network"; exit 100'
  mock dpkg false
  run -1 --separate-stderr "$ROOT/egs/festvox_ru/run.sh" --work-dir work
  assert_one_error 'no network' --corpus
  [[ -z $(ls -A work/download) ]]
  run -1 --separate-stderr "$ROOT/egs/festvox_ru/run.sh" --work-dir work --corpus .
  assert_one_error fortunes-ru 'dpkg -x'
}
