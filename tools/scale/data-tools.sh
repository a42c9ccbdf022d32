# shellcheck shell=bash
# Sourced by check-scale.sh: the tools and scripts of data directories, on a large one. A limit is
# CPU seconds for each million utterances.
# shellcheck disable=SC2034,SC2154 # The script defines the options, and measure reads figures.

readonly ONE_TOOL=10 WHOLE_SCRIPT=20

# Each speaker has a recording of a hundred utterances, of twenty words and one frame each.
make_large_directory() {
  mkdir all
  touch all/audio.wav
  echo 'one [ 1 2 ]' | quietly copy-feats ark:- "ark:$PWD/all/features.ark"
  DIR=$PWD/all awk -v count="$data_utterances" 'BEGIN {
    dir = ENVIRON["DIR"]
    for (i = 0; i < 997; i++) {
      print "W" i + 1000, i >"words.txt"
      for (j = 0; j < 20; j++) text[i] = text[i] " W" (i + j * j * 31) % 997 + 1000
    }
    for (i = 0; i < count; i++) {
      speaker = sprintf("speaker%06d", i / 100)
      key = sprintf("%s-%08d", speaker, i)
      print key, speaker >"all/utt2spk"
      print key text[i % 997] >"all/text"
      print key, speaker, i % 100 * 8, i % 100 * 8 + 7.5 >"all/segments"
      print key, dir "/features.ark:4" >"all/feats.scp"
      if (i % 100 == 0) print speaker, dir "/audio.wav" >"all/wav.scp"
    }
  }'
}

# Stands in for the feature jobs, by writing the logs, archives and indexes that they would.
write_idle_runner() {
  cat >idle.sh <<'END'
#!/usr/bin/env bash
mkdir -p "${2%/*}"
for ((job = 1; job <= ${1#*:}; job++)); do
  files=${!#} && files=${files#*:} && files=${files//__JOB__/$job}
  : >"${2//__JOB__/$job}"
  cp "all/split${1#*:}/$job/feats.scp.kept" "${files#*,}"
  cp all/features.ark "${files%,*}"
done
END
  chmod +x idle.sh
}

measure_data_tools() {
  local figures=figures.data half=$((data_utterances / 2)) name part
  local steps=$HEARKEN_ROOT/steps
  make_large_directory
  tool() { measure "$1" $ONE_TOOL "${@:2}"; }
  plain_tool() { tool "$1" "$@"; }

  plain_tool utt2spk-to-spk2utt all/utt2spk >all/spk2utt
  plain_tool spk2utt-to-utt2spk all/spk2utt | cmp - all/utt2spk
  plain_tool validate-data-dir all
  plain_tool fix-data-dir all
  plain_tool shuffle-list all/text >shuffled
  mv all/text text && mv shuffled all/text
  tool 'fix-data-dir, text shuffled' fix-data-dir all
  cmp text all/text
  rm -r text all/.backup
  plain_tool subset-scp "$half" all/utt2spk >chosen
  plain_tool filter-scp chosen all/text >/dev/null
  plain_tool split-scp --utt2spk=all/utt2spk all/text part.{1..4}
  rm part.*
  plain_tool sym2int --field=2- words.txt all/text >numbers
  plain_tool int2sym --field=2- words.txt numbers | cmp - all/text
  rm numbers
  plain_tool subset-data-dir all "$half" part
  rm -r part
  tool 'subset-data-dir --utt-list' subset-data-dir --utt-list=chosen all part
  rm -r part
  for name in speakers shortest; do
    tool "subset-data-dir --$name" subset-data-dir "--$name" all "$half" part
    rm -r part
  done
  plain_tool subset-data-dir-tr-cv all part.1 part.2
  rm -r part.*
  plain_tool split-data-dir --per-utt all 10

  for part in all/split10/*; do mv "$part"/feats.scp{,.kept}; done
  write_idle_runner
  touch empty
  measure 'make_fbank.sh, less its jobs' $WHOLE_SCRIPT \
    "$steps/make_fbank.sh" --cmd ./idle.sh --nj 10 --fbank-config empty all log fbank
  measure compute_cmvn_stats.sh $WHOLE_SCRIPT "$steps/compute_cmvn_stats.sh" all log fbank
  head -n 100 all/feats.scp >few.scp
  measure prep_scps.sh $WHOLE_SCRIPT prep_scps.sh --nj 4 all/feats.scp few.scp 10 25000 lists lists
}

report_data_tools() {
  awk -F '\t' -v count="$data_utterances" -v timed="$check_time" '
    BEGIN { printf "%-29s %11s %9s\n", count " utterances:", "CPU seconds", "Peak MiB" }
    {
      slow = timed == "true" && $3 + $4 > $2 * count / 1e6 + 1
      missed += slow
      printf "%-29s %11.1f %9d%s\n", $1, $3 + $4, $5 / 1024, (slow ? " MISSED" : "")
    }
    END { exit missed > 0 }' figures.data
}
