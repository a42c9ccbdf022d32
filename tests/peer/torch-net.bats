#!/usr/bin/env bats
# The forward pass, both losses and an SGD update against PyTorch's.
load ../support/common
load ../support/toy-corpus
load ../support/net

@test "a network with every type of layer scores and learns as it does in PyTorch" {
  [[ -x ${HEARKEN_TORCH:-}/bin/python ]] || skip_without "PyTorch (HEARKEN_TORCH)"
  make_toy_net
  as_text first.nnet >first.txt
  frame_classes >classes.txt
  "$HEARKEN_TORCH/bin/python" "$BATS_TEST_DIRNAME/torch_net.py"

  net-output-extract --apply-log first.txt ark:train/feats.txt ark,t:- | sed '/\[/d; s/\]//' >scores
  close_numbers 1e-5 <(xargs -n 1 <scores) torch.scores
  train-ctc --cross-validate --verbose=1 --report-step=1 ark:train/feats.txt ark:labels.txt first.txt 2>log
  close_numbers 2e-4 <(logged_losses <log) torch.losses
  for tool in ctc:labels ce:classes; do
    "train-${tool%:*}-parallel" --num-sequence=22 --learn-rate=0.05 ark:train/feats.txt \
      "ark:${tool#*:}.txt" first.txt out.nnet
    close_numbers 2e-5 <(weights out.nnet) "torch.${tool%:*}"
  done
}
