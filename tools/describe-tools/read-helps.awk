# Reads the helps into arrays by the tool's number: word, heading, name, summary, details, usage,
# example and option_count. option[tool, n] is "--name=default", and meaning[tool, n] its lines.

/^@ / {
  word[++tools] = $2
  heading[tools] = substr($0, length($2) + 4)
  name[tools] = (heading[tools] == "Commands" ? "hearken " : "") $2
  part = "summary"
  next
}
part == "summary" { summary[tools] = $0; part = "details"; next }
part == "details" && sub(/^Usage: +/, "") { usage[tools] = $0; next }
part == "details" && sub(/^Example: /, "") { example[tools] = $0 "\n"; part = "example"; next }
/^Options, with their defaults:$/ { part = "options"; next }
!NF { next }
part == "details" { details[tools] = details[tools] $0 "\n" }
part == "example" { example[tools] = example[tools] $0 "\n" }
part == "options" && sub(/^  --/, "--") { option[tools, ++option_count[tools]] = $0; next }
part == "options" { sub(/^ +/, ""); meaning[tools, option_count[tools]] = meaning[tools, option_count[tools]] $0 "\n" }

function is_common(tool, n,    t, m) {
  if (!counted++) {
    for (t = 1; t <= tools; t++) {
      for (m = 1; m <= option_count[t]; m++) users[option[t, m] meaning[t, m]]++
    }
  }
  return users[option[tool, n] meaning[tool, n]] == tools
}

# The tool's options that all tools have, or the others, each as the format's show_option gives it.
function options(tool, common,    n, text) {
  for (n = 1; n <= option_count[tool]; n++) {
    if (is_common(tool, n) == common) text = text show_option(option[tool, n], meaning[tool, n])
  }
  return text
}
