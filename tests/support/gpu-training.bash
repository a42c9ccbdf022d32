# Training on random features with Eesen's trainer, for tests/gpu.

choose_gpu
# Eesen's usual network. A batch of 64 long utterances needs over 3 GiB.
LAYERS=4 CELLS=320 BATCH=64 SHORT=40 LONG=900 RATE=2e-6
$ON_CARD || LAYERS=2 CELLS=8 BATCH=8 SHORT=10 LONG=90 RATE=2e-4

# utterances PREFIX COUNT FRAMES: prints random features, and adds their labels to ./labels.
utterances() {
  awk -v prefix="$1" -v count="$2" -v most="$3" 'BEGIN {
    srand(most)
    for (u = 0; u < count; u++) {
      frames = int(most * (0.8 + 0.2 * rand()))
      line = prefix u
      for (i = 0; i < frames / 8; i++) line = line " " 1 + int(45 * rand())
      print line >>"labels"
      printf "%s [", prefix u
      for (i = 0; i < 8 * frames; i++) printf "%s %.2f", i % 8 ? "" : "\n", 4 * rand() - 2
      print " ]"
    }
  }'
}

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  local layer inputs=8
  for ((layer = 0; layer < LAYERS; layer++, inputs = 2 * CELLS)); do
    echo "<BiLstmParallel> <InputDim> $inputs <CellDim> $((2 * CELLS)) <ParamRange> 0.1 <MaxGrad> 0"
  done >proto
  echo "<AffineTransform> <InputDim> $inputs <OutputDim> 46 <ParamRange> 0.1" >>proto
  echo '<Softmax> <InputDim> 46 <OutputDim> 46' >>proto
  net-initialize proto first.nnet
  utterances probe 2 "$SHORT" >probe.ark
  utterances short "$BATCH" "$SHORT" >short.ark
  utterances long "$BATCH" "$LONG" >long.ark
  cat short.ark long.ark >both.ark
}

setup() { cd "$BATS_FILE_TMPDIR" || return; }

# train NAME FEATS OPTION...: writes NAME.nnet.
train() {
  timeout --foreground 60 train-ctc-parallel --use-gpu=yes --num-sequence="$BATCH" --frame-limit=100000 \
    --learn-rate="$RATE" "${@:3}" "ark:$2" ark:labels first.nnet "$1.nnet"
}

# agree NAME OTHER SHARE: two trained models differ, in their outputs on the CPU, by at most that
# share of what the training changed.
agree() {
  local name
  for name in first "$1" "$2"; do
    net-output-extract --apply-log=true "$name.nnet" ark:probe.ark ark,t:- | tr -s ' ' '\n' >"$name.out"
  done
  paste first.out "$1.out" "$2.out" | awk -v share="$3" '
    /^-?[0-9]/ { moved += ($2 - $1) ^ 2; apart += ($3 - $2) ^ 2 }
    END {
      print "training moved the outputs by " sqrt(moved) ", and the two differ by " sqrt(apart)
      exit !(moved > 0 && sqrt(apart) <= share * sqrt(moved))
    }'
}
