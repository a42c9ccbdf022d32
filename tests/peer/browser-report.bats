#!/usr/bin/env bats
# The HTML report in a real browser.
load ../support/common
load ../support/report

@test "Chromium shows the report offline, wide and narrow, light and dark, and runs no text" {
  command -v chromium >/dev/null || skip_without Chromium
  make_tone_model
  make_tone_data
  hearken report --title "</title>$HOSTILE" --experiment "$ROOT/tests/fixtures/epochs-v1" \
    model data page.html
  PYTHONPATH=$ROOT/tests/support python3 "$BATS_TEST_DIRNAME/browser_report.py" page.html "$HOSTILE"
}
