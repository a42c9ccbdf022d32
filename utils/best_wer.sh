#!/usr/bin/env bash
# Print the lowest error rate among lines of compute-wer or sclite summaries, with its file.
#
# Usage:   utils/best_wer.sh
# Example: grep WER exp/model/decode/wer_* | utils/best_wer.sh
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/common.sh"

parse_args 0 "$@"

awk '
  function offer(rate, text, file) {
    sub(/:[ \t]*$/, "", file)
    if (best == "" || rate + 0 < lowest) {
      lowest = rate + 0
      best = text (file ~ /[^ \t]/ ? " " file : "")
    }
  }
  match($0, /%[WC]ER [0-9.]+ /) {
    split(substr($0, RSTART), fields)
    offer(fields[2], substr($0, RSTART), substr($0, 1, RSTART - 1))
  }
  # | Sum/Avg | sentences words | correct sub del ins error sentence-error |
  match($0, /\| *(Sum\/Avg|Mean) *\|/) {
    file = substr($0, 1, RSTART - 1)
    text = substr($0, RSTART + RLENGTH - 1)
    gsub(/[ \t]+/, " ", text)
    split(text, columns, "|")
    if (split(columns[3], fields) >= 5) offer(fields[5], "%WER " fields[5] " " text, file)
  }
  END { if (best == "") exit 1; print best }' || die "standard input holds no error rate"
