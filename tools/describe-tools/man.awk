# Writes the man page, after read-helps.awk: the commands in full, and a line for each tool.

# Text that roff prints as it is.
function roff(text,    i, c, out) {
  for (i = 1; i <= length(text); i++) {
    c = substr(text, i, 1)
    if (c == "." && (i == 1 || substr(text, i - 1, 1) == "\n")) out = out "\\&"
    out = out (c == "\\" ? "\\e" : c == "-" ? "\\-" : c == "'" ? "\\(aq" : c == "`" ? "\\(ga" : c)
  }
  return out
}

function item(term, lines) { return ".TP\n\\fB" roff(term) "\\fR\n" roff(lines) }
function show_option(setting, lines) { return item(setting, lines) }

END {
  print ".TH HEARKEN 1 \"\" \"" version "\"\n.nh\n.ad l"
  print ".SH NAME\nhearken \\- train speech recognizers, and transcribe and align audio"
  print ".SH SYNOPSIS\n.nf"
  print roff("hearken <command, tool or script> [<arguments>...]")
  print roff("hearken help [<command, tool or script>]\nhearken --version") "\n.fi"
  print ".SH DESCRIPTION"
  print "The commands take recordings to a model, and a model to transcripts. The tools and the scripts"
  print "of steps/, utils/ and egs/ are the parts of recipes. Many have the names of Kaldi's or Eesen's"
  print "programs, so they are not on the PATH: hearken runs them, and hearken locate says where they are."
  printf ".PP\nOptions are shown with their defaults. All commands and tools take these:\n%s", options(1, 1)
  for (i = 1; i <= tools; i++) {
    if (heading[i] != heading[i - 1]) print ".SH " toupper(heading[i])
    if (heading[i] != "Commands") {
      printf "%s", item(word[i], summary[i] "\n")
      continue
    }
    printf ".SS %s\n%s\n%s", roff(usage[i]), roff(summary[i]), roff(details[i])
    printf ".PP\nExample: %s%s", roff(example[i]), options(i, 0)
  }
  print ".SH EXIT STATUS\n0 for success, 2 for bad usage, and 1 for any other error."
  print ".SH SEE ALSO\nThe manual, in the folder that\n.B hearken locate docs\nprints."
}
