"""Repeat the run of torch-adamw.bats for so many updates, and print the posteriors."""

import re
import sys
from pathlib import Path

import torch


def arrays(path):
    texts = re.findall(r"\[([^]]*)\]", Path(path).read_text())
    rows = [text.strip().splitlines() for text in texts]
    return [torch.tensor([[float(x) for x in row.split()] for row in each]) for each in rows]


def rate_factor(step):
    return min((step + 1) / 3, 0.01 + 0.99 * (11 - step) / 6, 1)


weights, bias = (array.requires_grad_() for array in arrays("first.nnet"))
inputs = arrays("input.txt")
lines = [line.split() for line in Path("labels.txt").read_text().splitlines()]
labels = [torch.tensor([int(x) for x in line[1:]]) for line in lines if "train" in line[0]]

optimizer = torch.optim.AdamW([weights, bias], lr=0.1, betas=(0.9, 0.98), weight_decay=0.2)
schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, rate_factor)
clipped = []
for _ in range(int(sys.argv[1])):
    optimizer.zero_grad()
    for frames, units in zip(inputs, labels, strict=True):
        scores = (frames @ weights.T + bias).log_softmax(-1)
        lengths = (len(frames),), (len(units),)
        loss = torch.nn.functional.ctc_loss(scores, units, *lengths, reduction="sum")
        (loss / len(inputs)).backward()
    clipped.append(bool(torch.nn.utils.clip_grad_norm_([weights, bias], 4) > 4))
    optimizer.step()
    schedule.step()
assert any(clipped) and not all(clipped), clipped

print(*(torch.cat(inputs) @ weights.T + bias).softmax(-1).flatten().tolist())
