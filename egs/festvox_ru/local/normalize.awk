# Reduces Russian text to lower-case words. With -v keys=1, each line's first field stays.
#
# The stress mark + and apostrophes go. Ё becomes е, since print and the stress dictionary use
# both for the same word. A hyphen has no sound, so it parts words like a space.
# UTF-8 is handled as bytes, as every awk does under LC_ALL=C: a Russian letter is two of them.

BEGIN {
  upper = "АБВГДЕЖЗИЙКЛМНОПРСТУФХЦЧШЩЪЫЬЭЮЯ"
  lower = "абвгдежзийклмнопрстуфхцчшщъыьэюя"
  for (i = 1; i < length(lower); i += 2) {
    letters[substr(upper, i, 2)] = letters[substr(lower, i, 2)] = substr(lower, i, 2)
  }
  letters["Ё"] = letters["ё"] = "е"
}

{
  words = ""
  if (keys) {
    words = $1
    $1 = ""
  }
  text = $0
  gsub(/[+']/, "", text)
  separator = keys ? " " : ""
  size = length(text)
  for (i = 1; i <= size; i++) {
    pair = substr(text, i, 2)
    if (pair in letters) {
      words = words separator letters[pair]
      separator = ""
      i++
    } else if (words != "") {
      separator = " "
    }
  }
  if (words != "") print words
}
