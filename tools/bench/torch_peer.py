"""PyTorch's side of net-steps.cc: print the median seconds and the frames of a step.

On a CPU the fastest exact BiLSTM is a pair of fused one-way LSTMs, with each utterance mirrored
within its own length for the second; packed sequences are many times slower there. On a GPU it
is cuDNN's, on packed sequences. Neither has peepholes, so both do a little less work than ours.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

Forward = Callable[[Tensor], Tensor]


def mirrored_stack(args: argparse.Namespace, lengths: Tensor) -> tuple[nn.Module, Forward]:
    """Return the layers for a CPU, and a function of [time, batch, inputs] that runs them."""
    order = torch.arange(args.frames * args.batch).view(args.frames, args.batch)
    for utterance, length in enumerate(lengths.tolist()):
        order[:length, utterance] = order[:length, utterance].flip(0)
    widths = [args.inputs] + [2 * args.cells] * (args.layers - 1)
    pairs = [(nn.LSTM(width, args.cells), nn.LSTM(width, args.cells)) for width in widths]

    def mirror(frames: Tensor) -> Tensor:
        rows = frames.reshape(order.numel(), -1)
        return torch.index_select(rows, 0, order.view(-1)).view(frames.shape)

    def forward(frames: Tensor) -> Tensor:
        for onward, backward in pairs:
            frames = torch.cat((onward(frames)[0], mirror(backward(mirror(frames))[0])), -1)
        return frames

    return nn.ModuleList(lstm for pair in pairs for lstm in pair), forward


def packed_stack(args: argparse.Namespace, lengths: Tensor) -> tuple[nn.Module, Forward]:
    """The same for a GPU."""
    lstm = nn.LSTM(args.inputs, args.cells, args.layers, bidirectional=True).to(args.device)
    return lstm, lambda frames: pad_packed_sequence(lstm(pack_padded_sequence(frames, lengths))[0])[
        0
    ]


def make_step(args: argparse.Namespace, lengths: Tensor) -> Callable[[], object]:
    """Return the work to be timed."""
    labels = torch.randint(1, args.outputs, (args.batch, args.labels), device=args.device)
    label_counts = torch.clamp(lengths * args.labels // args.frames, min=1)
    ctc = nn.CTCLoss(reduction="sum")

    def differentiate(logits: Tensor) -> None:
        (ctc(logits.log_softmax(-1), labels, lengths, label_counts) / lengths.sum()).backward()

    width = args.outputs if args.task == "ctc" else args.inputs
    frames = torch.randn(args.frames, args.batch, width, device=args.device)
    if args.task == "ctc":
        return lambda: differentiate(frames.detach().requires_grad_())

    layers, stack = (mirrored_stack if args.device == "cpu" else packed_stack)(args, lengths)
    head = nn.Linear(2 * args.cells, args.outputs).to(args.device)
    if args.task == "infer":
        layers.eval()
        return torch.inference_mode()(lambda: head(stack(frames)).log_softmax(-1))

    optimizer = torch.optim.SGD([*layers.parameters(), *head.parameters()], 1e-4, 0.9)

    def train() -> None:
        optimizer.zero_grad()
        differentiate(head(stack(frames)))
        optimizer.step()

    return train


def measure(words: list[str]) -> tuple[float, int]:
    """Take the options of net-steps, and return the median seconds and the frames of a step."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", choices=["train", "infer", "ctc"], default="train")
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--tf32", choices=["true", "false"], default="false")
    sizes = {"layers": 4, "cells": 320, "inputs": 120, "outputs": 60, "batch": 16}
    sizes |= {"frames": 400, "labels": 50, "repeats": 3, "num-threads": 1}
    for name, default in sizes.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args(words)

    torch.manual_seed(1)
    torch.set_num_threads(args.num_threads)
    torch.set_flush_denormal(True)
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = args.tf32 == "true"
    shares = [1 - 0.2 * index / max(args.batch - 1, 1) for index in range(args.batch)]
    lengths = torch.tensor([int(args.frames * share + 0.5) for share in shares])
    step = make_step(args, lengths)
    seconds = []
    for _ in range(1 + args.repeats):
        start = time.perf_counter()
        step()
        if args.device == "cuda":
            torch.cuda.synchronize()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds[1:]), int(lengths.sum())


if __name__ == "__main__":
    print(*measure(sys.argv[1:]))
