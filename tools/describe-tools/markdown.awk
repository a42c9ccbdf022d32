# Writes docs/tools.md, after read-helps.awk.

function show_option(setting, lines) {
  sub(/\n$/, "", lines)
  gsub(/\n/, "\n    ", lines)
  return setting "\n    " lines "\n"
}

function escaped(text) {
  gsub(/[<*_|]/, "\\\\&", text)
  return text
}

function show_section(first,    tool, anchor, own) {
  printf "\n## %s\n\n| Name | Purpose |\n|---|---|\n", heading[first]
  for (tool = first; heading[tool] == heading[first]; tool++) {
    anchor = name[tool]
    sub(/ /, "-", anchor)
    printf "| [%s](#%s) | %s |\n", name[tool], anchor, escaped(summary[tool])
  }
  for (tool = first; heading[tool] == heading[first]; tool++) {
    own = options(tool, 0)
    printf "\n### %s\n\n```text\n%s\n%s\nUsage:   %s\nExample: %s%s```\n", name[tool], summary[tool],
      details[tool], usage[tool], example[tool], own == "" ? "" : "\n" own
  }
}

END {
  print "# Tool reference\n"
  print "`make docs` writes this page from the tools' `--help`. Run a tool as `hearken NAME`, or by its"
  print "name alone in a recipe. Options are shown with their defaults. All tools take these:\n"
  printf "```text\n%s```\n", options(1, 1)
  for (i = 1; i <= tools; i++) if (heading[i] != heading[i - 1]) show_section(i)
}
