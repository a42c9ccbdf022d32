# shellcheck shell=bash
# Sourced by check-scale.sh: features, training and decoding on corpora of two sizes. A limit is the
# bytes of memory that a further utterance may cost.
# shellcheck disable=SC2034,SC2154 # The script defines the options, and measure reads figures.

readonly RECORDINGS=8 STREAMING=200 INDEXING=600 TRANSCRIPTS=2500
readonly TINY_NET=(--layers=1 --cells=8 --delta-order=0 --num-threads=1)

# Each word is a pause and three letters, and each of those a tone of a tenth of a second.
make_recordings() {
  local letter recording word frequency=250 format=(-R -r 8000 -b 16 -c 1 -e signed -t raw)
  local -a vocabulary=(ABE BAN NOB ONE EON BEA) sentence sounds
  mkdir tones audio
  sox -n "${format[@]}" tones/_ synth 0.1 whitenoise gain -60
  for letter in A B E N O; do
    sox -n "${format[@]}" "tones/$letter" synth 0.1 sine "$((frequency = frequency * 3 / 2))" gain -10
  done
  for ((recording = 0; recording < RECORDINGS; recording++)); do
    RANDOM=$recording sentence=() sounds=()
    while ((${#sentence[@]} < length)); do
      word=${vocabulary[(recording + ${#sentence[@]} * RANDOM) % 6]}
      sentence+=("$word") sounds+=(tones/{_,"${word:0:1}","${word:1:1}","${word:2}"})
    done
    cat "${sounds[@]}" | sox "${format[@]}" - "audio/$recording.wav" gain "-$recording"
    echo "$recording $PWD/audio/$recording.wav" >>audio/wav.scp
    echo "$recording ${sentence[*]}" >>audio/text
  done
  quietly compute-fbank-feats --config=fbank.conf --compress=true scp:audio/wav.scp \
    "ark,scp:$PWD/audio/feats.ark,audio/feats.scp"
}

# make_corpus COUNT: the data directory ./COUNT, with a speaker for every hundred utterances.
make_corpus() {
  local name
  mkdir "$1"
  for name in wav.scp text feats.scp; do
    awk -v count="$1" '{ rest[$1] = substr($0, length($1) + 2) } END {
      for (i = 0; i < count; i++) printf "speaker%05d-%08d %s\n", i / 100, i, rest[i % NR]
    }' "audio/$name" >"$1/$name"
  done
  awk '{ print $1, substr($1, 1, 12) }' "$1/text" >"$1/utt2spk"
  utt2spk-to-spk2utt "$1/utt2spk" >"$1/spk2utt"
  quietly text-to-labels --space-char='<SPACE>' lang "$1/text" "ark,t:$1/labels"
}

# Models that have learnt the tones, since a search through random scores would say little.
prepare_models() {
  local steps=$HEARKEN_ROOT/steps count=$((3000 / length))
  printf '%s\n' --sample-frequency=8000 --num-mel-bins=10 --dither=0 >fbank.conf
  make_recordings
  quietly "$steps/make_lang.sh" --text audio/text lang
  make_corpus "$count"
  mv "$count" seed
  quietly "$steps/compute_cmvn_stats.sh" seed seed/log seed/cmvn
  quietly "$steps/train_lm.sh" --order 2 seed lm
  quietly "$steps/make_graph.sh" lang lm/lm.arpa graph
  quietly hearken graph --tokens=lang/units.txt --lm=lm/lm.arpa compact-graph
  quietly net-train "${TINY_NET[@]}" --epochs=6 --batch-size="$(((count + 49) / 50))" \
    --learn-rate=0.02 seed seed lang/units.txt ark:seed/labels net
  model-topo --input-feat-dim=10 --lstm-layer-num=1 --lstm-cell-dim=8 \
    --target-num="$(($(count_lines lang/units.txt) + 1))" | quietly net-initialize - first.nnet
}

measure_features() {
  measure compute-fbank-feats $STREAMING compute-fbank-feats --config=fbank.conf --compress=true \
    "scp:$data/wav.scp" ark:/dev/null
}

measure_training() {
  # It validates on the whole corpus too.
  measure net-train $STREAMING net-train "${TINY_NET[@]}" --epochs=1 \
    "$data" "$data" lang/units.txt "ark:$data/labels" "net.$data"
}

measure_eesen_training() {
  measure apply-cmvn $STREAMING apply-cmvn --norm-vars=true --utt2spk="ark:$data/utt2spk" \
    "scp:$data/cmvn.scp" "scp:$data/feats.scp" ark:- | quietly subsample-feats --n=3 ark:- ark:- |
    measure train-ctc-parallel $STREAMING train-ctc-parallel --use-gpu=no --num-threads=1 \
      --num-sequence=8 --learn-rate=0.0001 ark:- "ark:$data/labels" first.nnet second.nnet
}

measure_decoding() {
  measure net-prepare-input $STREAMING net-prepare-input net "$data" ark:- |
    measure net-output-extract $STREAMING net-output-extract --num-threads=1 --apply-log=true \
      --class-frame-counts=net/label.counts net/final.nnet ark:- ark:- |
    measure latgen-faster $STREAMING latgen-faster --beam=10 --lattice-beam=4 --min-active=1 \
      --acoustic-scale=1 --allow-partial=true graph/TLG.fst ark:- ark:- |
    measure lattice-best-path $STREAMING lattice-best-path ark:- ark,t:- |
    int2sym --field=2- graph/words.txt >hypotheses
  measure compute-wer $INDEXING compute-wer "ark:$data/text" ark:hypotheses | grep WER >&2
}

measure_compact_decoding() {
  quietly net-prepare-input net "$data" ark:- |
    quietly net-output-extract --num-threads=1 net/final.nnet ark:- ark:- |
    measure 'hearken decode' $STREAMING hearken decode --num-threads=1 compact-graph ark:- |
    quietly compute-wer "ark:$data/text" ark:- | grep WER >&2
}

measure_tools() {
  local data=$1 figures=figures.$1 task running=()
  measure validate-data-dir $INDEXING validate-data-dir "$data"
  measure compute-cmvn-stats $STREAMING compute-cmvn-stats --spk2utt="ark:$data/spk2utt" \
    "scp:$data/feats.scp" "ark,scp:$data/cmvn.ark,$data/cmvn.scp"
  for task in features training eesen_training decoding compact_decoding; do
    "measure_$task" &
    running+=($!)
  done
  for task in "${running[@]}"; do wait "$task"; done
}

measure_commands() {
  local figures=figures.$1 corpus=corpus.$1 folder
  # hearken train leaves out repeated audio, so each copy is cut by a few samples of its own.
  mkdir "$corpus"
  cp "$1"/{wav.scp,text,utt2spk} "$corpus"
  awk -v recordings=$RECORDINGS -v seconds="$(calculate "$length * 0.4")" '{
    copy = int((NR - 1) / recordings)
    printf "%s %s %.7f %.7f\n", $1, $1, copy % 200 / 8000, seconds - int(copy / 200) / 8000
  }' "$1/text" >"$corpus/segments"
  measure extract-segments $STREAMING extract-segments "scp:$1/wav.scp" "$corpus/segments" \
    ark:/dev/null
  # At this weight most words are wrong, so nothing is decoded with noise. A lattice of noisy tones
  # may fill the memory that determinization is allowed, whatever the size of the corpus.
  measure 'hearken train' $TRANSCRIPTS hearken train --num-threads=1 --layers=1 --cells=8 \
    --epochs=1 --lm-weights=8 --word-penalties=0 "$corpus" "model.$1" | grep 'error rate' >&2
  rm -r "model.$1/work"
  # A folder that several symbolic links lead to would be read only once.
  for ((folder = 0; folder < $1 / RECORDINGS; folder++)); do
    mkdir -p "links/$folder"
    ln audio/*.wav "links/$folder"
  done
  measure 'hearken transcribe' $TRANSCRIPTS hearken transcribe --num-threads=1 \
    --output=transcripts "model.$small" links
  (($(count_lines transcripts) == folder * RECORDINGS)) || die "hearken transcribe left recordings out"
  rm -r links
}

# Time may grow by half as much again as the corpus does, plus a second.
report_growth() {
  awk -F '\t' -v small="$small" -v large="$large" -v words="$length" -v timed="$check_time" '
    BEGIN {
      printf "From %.3g to %.3g hours:\n", small * words / 9000, large * words / 9000
      printf "%-29s %17s %15s %s\n", "", "CPU seconds", "Peak MiB", "Bytes for each utterance"
    }
    NR == FNR { seconds[$1] = $3 + $4; memory[$1] = $5; next }
    {
      growth = ($5 - memory[$1]) * 1024 / (large - small)
      slow = timed == "true" && $3 + $4 > 1.5 * seconds[$1] * large / small + 1
      missed += slow || growth > $2
      printf "%-29s %8.2f %8.2f %7.1f %7.1f %5d (limit %d)%s%s\n", $1, seconds[$1], $3 + $4,
        memory[$1] / 1024, $5 / 1024, growth, $2, (growth > $2 ? " MISSED" : ""),
        (slow ? "; linear time MISSED" : "")
    }
    END { exit missed > 0 }' "figures.$small" <(sort "figures.$large")
}
