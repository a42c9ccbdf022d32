# Turns the lines of WSJ's .dot files, "Text with marks (011c0201)", into "011c0201 TEXT".

function plain(word) {
  gsub(/\\/, "", word)
  # A noise beside or over a word, a pause, or a cut at the recording's edge.
  if (word ~ /^\[([<\/].*|.*[>\/])\]$/ || word == "." || word ~ /^~+$/) return ""
  if (word ~ /^\[.*\]$/) return "<NOISE>"
  # A word that the speaker took back, or mispronounced, was still said.
  gsub(/^<|>$/, "", word)
  gsub(/^\*|\*$/, "", word)
  if (word == "%PERCENT" || word == ".POINT" || word == "--DASH") return substr(word, 2)
  # Within a word, ! marks emphasis and : length. Spoken punctuation, such as :COLON, keeps its own.
  if (word !~ /^(!EXCLAMATION|:COLON)/) gsub(/[!:]/, "", word)
  return word
}

{ sub(/\r$/, "") }

$NF ~ /^\(.*\)$/ {
  line = tolower(substr($NF, 2, length($NF) - 2))
  for (i = 1; i < NF; i++) if ((word = plain(toupper($i))) != "") line = line " " word
  print line
}
