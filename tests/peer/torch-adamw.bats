#!/usr/bin/env bats
# net-train's schedule, clipping and optimiser against PyTorch's.
load ../support/common
load ../support/toy-corpus

@test "net-train takes the steps that PyTorch's AdamW takes" {
  [[ -x ${HEARKEN_TORCH:-}/bin/python ]] || skip_without "PyTorch (HEARKEN_TORCH)"
  make_toy_corpus
  printf '%s\n' '<Nnet>' '<AffineTransform> <InputDim> 3 <OutputDim> 4' \
    '<Softmax> <InputDim> 4 <OutputDim> 4' '</Nnet>' >nnet.proto
  net-initialize --binary=false nnet.proto first.nnet
  run -0 net-train --init-model=first.nnet --epochs=12 --batch-size=22 --learn-rate=0.1 \
    --warmup-epochs=3 --decay-fraction=0.5 --weight-decay=0.2 --max-grad-norm=4 --tempo=0 \
    --normalize=global --delta-order=0 --stack=1 --subsample=1 "${TOY[@]}" exp
  [[ $output =~ kept\ epoch\ ([0-9]+) ]]
  ((BASH_REMATCH[1] > 8))
  net-prepare-input exp train ark,t:input.txt
  "$HEARKEN_TORCH/bin/python" "$BATS_TEST_DIRNAME/torch_adamw.py" "${BASH_REMATCH[1]}" >expected.txt
  close_numbers 1e-4 <(posteriors exp train | grep -v '\[' | tr -d ']' | xargs) <(xargs <expected.txt)
}
