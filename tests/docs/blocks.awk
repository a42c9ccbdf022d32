# Turns a Markdown page into a Bash script that runs its code blocks in order.
# Python and C blocks go to run_python and run_c. Blocks of text and json are samples, not code.
# A block is left out if the line before it is "<!-- not run: REASON -->".
function refuse(why) {
  printf "%s:%d: %s\n", FILENAME, FNR, why >"/dev/stderr"
  refused = 1
}

/^ *```/ && !inside {
  inside = 1
  language = $0
  sub(/^ *```/, "", language)
  runs = language !~ /^(text|json)$/ && previous !~ /^<!-- not run: .+ -->$/
  if (runs && language !~ /^(bash|python|c)$/) refuse("a block must be bash, python, c, text or json")
  if (runs && language != "bash") print "run_" language " <<'END_OF_BLOCK'"
  next
}

/^ *```/ {
  inside = 0
  if (runs && language != "bash") print "END_OF_BLOCK"
  next
}

inside && runs { print }
{ previous = $0 }
END { exit refused }
