# Helpers for the tests of Eesen's network tools. They build on toy-corpus.bash.

# The trainers would take a GPU if there is one, and its rounding differs from run to run.
CPU=(--use-gpu=no --num-threads=1)

# make_toy_net [OPTION...]: the toy corpus, and first.nnet with every type of layer. The options go
# on the BiLSTM's line.
make_toy_net() {
  make_toy_corpus
  cat >nnet.proto <<END
<AffineTransform> <InputDim> 3 <OutputDim> 5 <ParamRange> 0.9
<Tanh> <InputDim> 5 <OutputDim> 5
<BiLstmParallel> <InputDim> 5 <CellDim> 12 <ParamRange> 0.7 <FgateBias> 1 $*
<LstmParallel> <InputDim> 12 <CellDim> 7 <ParamRange> 0.7
<Sigmoid> <InputDim> 7 <OutputDim> 7
<AffineTransform> <InputDim> 7 <OutputDim> 4 <ParamRange> 0.9
<Softmax> <InputDim> 4 <OutputDim> 4
END
  net-initialize nnet.proto first.nnet 2>/dev/null
}

# train SCP MODEL-IN MODEL-OUT [OPTION...]: one epoch on part of the toy corpus.
train() {
  train-ctc-parallel "${CPU[@]}" "${@:4}" "scp:$1" ark:labels.txt "$2" "$3"
}

# frame_classes prints a class for each frame of the toy training set: the unit that is lit, or 0.
frame_classes() {
  awk '/\[/ { printf "%s", $1; next }
    { printf " %d", ($1 >= 1) + 2 * ($2 >= 1) + 3 * ($3 >= 1) } /\]/ { print "" }' train/feats.txt
}

as_text() { net-copy --binary=false "$1" -; }

# weights MODEL prints the numbers of its arrays, one on each line.
weights() {
  as_text "$1" | tr -s ' ' '\n' | awk '/\]/ { inside = 0 } inside; /\[/ { inside = 1 }'
}

# close_models TOLERANCE MODEL MODEL
close_models() { close_numbers "$1" <(as_text "$2") <(as_text "$3"); }

# near TOLERANCE NUMBER NUMBER
near() {
  awk -v limit="$1" -v a="$2" -v b="$3" 'BEGIN {
    if (a !~ /^-?[0-9]/ || (a - b) ^ 2 > limit ^ 2) { print a " should be " b; exit 1 }
  }'
}

# least_memory COMMAND...: the smallest --max-memory that the command's first utterance fits in,
# by the command's own account.
least_memory() {
  [[ $("$@" --max-memory=100000 2>&1) =~ needs.*\(([0-9]+)\ bytes\).*\(([0-9]+)\ bytes\)\ is\ free ]] &&
    echo $((100000 + BASH_REMATCH[1] - BASH_REMATCH[2]))
}

# Prints the losses in the progress lines of a CTC trainer's log, which is on standard input.
logged_losses() { sed -n 's/.*Obj(log\[Pzx\]) = -\([^ ]*\) .*/\1/p'; }
