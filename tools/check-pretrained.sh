#!/usr/bin/env bash
# Score Parakeet and wav2vec2-base on LibriSpeech's test-other in each precision, as one long
# recording and with hotwords, and compare their posteriors with transformers'. Fails past a limit.
#
# Usage:   tools/peers.sh tools/check-pretrained.sh [options]
# Example: tools/peers.sh tools/check-pretrained.sh --models facebook/wav2vec2-base-960h
set -euo pipefail
source "$(dirname "$(readlink -f "$0")")/../utils/common.sh"
source "$HEARKEN_ROOT/tools/release/common.bash"

models='nvidia/parakeet-ctc-0.6b facebook/wav2vec2-base-960h' # On Hugging Face, with spaces between.
work_dir=$HEARKEN_ROOT/build/release-check/pretrained         # Where everything is written.
parse_args 0 "$@"
corpus=$HEARKEN_REFERENCE/corpora/librispeech-test-other
[[ -d $corpus ]] || die "$corpus is missing; set HEARKEN_REFERENCE to the reference data"
[[ -n ${HEARKEN_TORCH:-} ]] || die "HEARKEN_TORCH is not set; run this through tools/peers.sh"
corpus=$(absolute_path "$corpus") python=$HEARKEN_TORCH/bin/python faults=0
work_dir=$(absolute_path "$work_dir")

# The transcripts are in capitals.
capitals() { awk '{ key = $1; $1 = ""; print key toupper($0) }'; }

# wer REFERENCES HYPOTHESES
wer() { compute-wer --text --mode=strict "ark:$1" "ark:$2" 2>/dev/null | awk 'NR == 1 { print $2 }'; }

# report WHAT VALUE LIMIT
report() {
  local verdict=''
  awk "BEGIN { exit !($2 <= $3) }" || { verdict=", over $3" && faults=$((faults + 1)); }
  echo "  $1: $2$verdict"
}

# transcribe NAME OPTION... AUDIO
transcribe() {
  /usr/bin/time --format=%M --output="$1.kib" hearken transcribe "hf:$model" "${@:2}" | capitals >"$1.txt"
}

mapfile -t files < <(find "$corpus" -name '*.flac' | sort)

write_corpus() {
  local file
  for file in "${files[@]}"; do echo "$(basename "$file" .flac) $file"; done >wav.scp
  find "$corpus" -name '*.trans.txt' -exec cat {} + | sort >text
  sox "${files[@]}" joined.wav
  awk '{ $1 = ""; all = all $0 } END { print "joined" all }' text >joined-text
}

for model in $models; do
  echo "$model"
  mkdir -p "$work_dir/$model"
  cd "$work_dir/$model"
  write_corpus
  if [[ $model == *parakeet* ]]; then most=4.6 loss=0.3 mib=800; else most=11.6 loss=0.5 mib=300; fi
  if ! hearken transcribe "hf:$model" "${files[0]}" >/dev/null; then
    warn "$model cannot be downloaded or run here, so it is not checked; leave it out with --models"
    faults=$((faults + 1))
    continue
  fi
  "$python" "$HEARKEN_ROOT/tests/peer/transformers_models.py" real "hf:$model" "${files[@]:1:2}"
  for precision in fp32 int16 int8; do transcribe "$precision" --precision="$precision" scp:wav.scp; done
  transcribe joined joined.wav
  fp32=$(wer text fp32.txt) int8=$(wer text int8.txt)
  report "WER in fp32" "$fp32" "$most"
  report "words that int16 changes, %" "$(wer fp32.txt int16.txt)" 0.11
  report "WER in int8" "$int8" "$fp32 + $loss"
  report "WER in int8 as one recording" "$(wer joined-text joined.txt)" "$int8 + 0.5"
  report "MiB for that" "$(($(<joined.kib) / 1024))" "$mib"

  encoder-forward "hf:$model" scp:wav.scp "ark,scp:$PWD/posteriors.ark,posteriors.scp"
  # The boosts were chosen on the other three speakers.
  grep -vE '^(367|1688|2033)-' posteriors.scp >untuned.scp
  for set in untuned posteriors; do
    "$python" "$HEARKEN_ROOT/tools/bench/biasing.py" "hf:$model" "$set.scp" "$corpus/biasing-100.tsv" |
      tee biasing.txt | sed "s/^/  hotwords, $(wc -l <"$set.scp") utterances, /"
  done
  { read -r _ _ listed _ _ _ _ _ _ others _ && read -r _ _ now_listed _ _ _ _ _ _ now_others _; } <biasing.txt
  report "WER on listed words" "$now_listed" "0.55 * $listed"
  report "WER on the others" "$now_others" "$others + 0.3"
done
((faults == 0)) || die "checks that failed: $faults"
