# Sourced by try-readme.sh and the release check.

# readme_commands all|demo|pretrained|test: the README's commands for that step. Its first block of
# commands is the demo, but for make test. pretrained is the first transcription with a model from
# Hugging Face, in any block. Each comes with the exports before it.
readme_commands() {
  awk -v wanted="$1" '
    /^```/ { fences++; next }
    fences % 2 == 0 { next }
    sub(/\\$/, "") { line = line $0; next }
    {
      line = line $0
      sub(/(^|[ \t]+)#.*/, "", line)
      if (line ~ /^export /) {
        exports = exports line "\n"
      } else if (line != "") {
        step = fences > 1 ? "" : line ~ /make test/ ? "test" : "demo"
        if (line ~ /transcribe.* hf:/ && !downloads++) step = "pretrained"
        if (step != "" && (wanted == "all" || wanted == step)) {
          print exports line
          exports = ""
          count++
        }
      }
      line = ""
    }
    END { exit count == 0 }' "$HEARKEN_ROOT/README.md" || die "the README has no commands for the step '$1'"
}
