# Tiny corpora in the recipes' layouts, in which each unit is a tone of its own.

# make_tones UNIT...: ./tones gets 90 ms of raw audio for each unit, and a pause.
make_tones() {
  local unit frequency=300 format=(-R -r 16000 -b 16 -c 1 -e signed -n -t raw)
  mkdir -p tones
  for unit; do
    sox "${format[@]}" "tones/$unit" synth 0.09 sine "$frequency" gain -10
    frequency=$((frequency * 3 / 2))
  done
  sox "${format[@]}" tones/pause synth 0.06 whitenoise gain -60
}

# speak FILE UNIT...
speak() {
  local units=(pause "${@:2}" pause)
  mkdir -p "$(dirname "$1")"
  cat "${units[@]/#/tones/}" | sox -t raw -r 16000 -b 16 -c 1 -e signed - "$1"
}

# draw_sentence WORD...: fills the array sentence with three or four of the words.
draw_sentence() {
  local choices=("$@") count=$((3 + RANDOM % 2))
  sentence=()
  while ((${#sentence[@]} < count)); do sentence+=("${choices[RANDOM % $#]}"); done
}

# write_flat_arpa WORD...
write_flat_arpa() {
  printf '\\data\\\nngram 1=%d\n\n\\1-grams:\n-99 <s>\n' $(($# + 2))
  printf -- '-0.699 %s\n' '</s>' "$@"
  printf '\n\\end\\\n'
}

make_letter_tones() {
  make_tones A B E N O
  RANDOM=1
}

# speak_words FILE: draws a sentence of the words A, BE, NO and ONE, and says its letters.
speak_words() {
  local units
  draw_sentence A BE NO ONE
  local letters=${sentence[*]}
  read -ra units < <(sed 's/ /_/g; s/./& /g; s/_/pause/g' <<<"$letters")
  speak "$1" "${units[@]}"
}

# make_an4 DIR: the test set is in FLAC, and the rest in WAV.
make_an4() {
  local -A phones=([A]=EY [B]='B IY' [ONE]='W AH N' [NO]='N OW')
  local corpus=$1 entry set speaker index id word units
  make_tones EY B IY W AH N OW
  mkdir -p "$corpus/etc"
  printf '%s\n' 'A  AH' 'A(2)  EY' 'B  B IY' 'NO  N OW' 'NO(2)  N AH' 'ONE  HH W AH N' \
    'ONE(2)  W AH N' >"$corpus/etc/an4.dic"
  write_flat_arpa A B NO ONE >"$corpus/etc/an4.lm"
  RANDOM=1
  for entry in train/{fash,fbbh,mwhw,mtxj,ffmm} test/fcaw; do
    set=${entry%/*} speaker=${entry#*/}
    for index in {1..8}; do
      id=an$index-$speaker-b units=()
      draw_sentence A B NO ONE
      for word in "${sentence[@]}"; do
        read -ra units <<<"${units[*]} ${phones[$word]} pause"
      done
      echo "$set/$speaker/$id" >>"$corpus/etc/an4_$set.fileids"
      if [[ $set == train ]]; then
        speak "$corpus/wav/$set/$speaker/$id.wav" "${units[@]}"
        echo "<s> ${sentence[*]} </s> ($id)"
      else
        speak "$corpus/wav/$set/$speaker/$id.flac" "${units[@]}"
        echo "${sentence[*]} ($id)"
      fi >>"$corpus/etc/an4_$set.transcription"
    done
  done
}

# make_festvox DIR: 50 utterances. Only the dictionary and the test set have the word "нота".
make_festvox() {
  local -A letters=([Да]='д а' [н+ет,]='н е т' [Тот]='т о т' [ДНЁ-]='д н е' [нота]='н о т а')
  local voice=$1/usr/share/festival/voices/russian/msu_ru_nsh_clunits
  local fortunes=$1/usr/share/games/fortunes/ru index id word units
  make_tones д а н е т о
  mkdir -p "$voice"/{etc,dict} "$fortunes"
  RANDOM=1
  for index in {1..50}; do
    printf -v id ru_%04d "$index"
    draw_sentence Да н+ет, Тот ДНЁ-
    if ((index == 10)); then sentence=(Да нота Тот); fi
    if ((index == 20)); then sentence=(Тот Тот Да Да 'н+ет,'); fi
    units=()
    for word in "${sentence[@]}"; do
      read -ra units <<<"${units[*]} ${letters[$word]} pause"
    done
    speak "$voice/wav/$id.wav" "${units[@]}"
    echo "( $id \"${sentence[*]}.\" )"
  done >"$voice/etc/txt.done.data"
  printf '%s\n' MNCL '("да" aux (1))("нота" n (1))' '("тон" n (1))' \
    >"$voice/dict/msu_ru_nsh_dict.scm"
  printf '%s\r\n' 'Нет, это' 'не тот! Да 2 да.' $'\t\t-- Автор' % 'Тот, тот: да-да, нет?' \
    >"$fortunes/sayings"
  ln -s sayings "$fortunes/sayings.u8"
  echo мусор >"$fortunes/sayings.dat"
}

# Options of net-train that learn the tones in a second or so.
write_tone_config() {
  printf '%s\n' --layers=1 --cells=32 --epochs=60 --batch-size=4 --learn-rate=0.01 --num-threads=1 >"$1"
}

# After `run`: the last line is a %WER line whose rate is below this many percent.
assert_final_wer() {
  # shellcheck disable=SC2154 # Bats sets lines.
  [[ ${lines[-1]} =~ ^%WER\ ([0-9]+)\.[0-9]+\ \[ ]] && ((BASH_REMATCH[1] < $1))
}
