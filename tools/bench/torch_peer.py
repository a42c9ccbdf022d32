"""PyTorch's steps. As a program it times them on synthetic data, as net-steps.cc does."""

import argparse
import sys
from collections.abc import Callable

import torch
from torch_network import Batch, Layout, Network, use_threads
from workers import median_step

MOMENTUM = 0.9

# Does a step, and returns the losses (and for CTC the gradient), or else the log posteriors.
Step = Callable[[Batch], list[torch.Tensor]]


def layout_for(device: str, batch: int) -> Layout:
    """Choose the fastest exact layout."""
    if device == "cuda":
        return "packed"
    return "plain" if batch == 1 else "flip"


def ctc_step(batch: Batch) -> list[torch.Tensor]:
    """Take the frames as logits."""
    logits = batch.frames.detach().requires_grad_()
    losses = batch.loss(logits.log_softmax(-1))
    return [losses.detach(), *torch.autograd.grad(losses.sum(), logits)]


def network_step(task: str, network: Network, rate: float, bf16: bool = False) -> Step:
    """Return a step of inference, or of SGD with that rate for the summed gradient."""
    if task == "infer":
        network.eval()
        return torch.inference_mode()(lambda batch: [network(batch)])
    optimizer = torch.optim.SGD(network.parameters(), rate, MOMENTUM)

    def train(batch: Batch) -> list[torch.Tensor]:
        optimizer.zero_grad()
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            log_posteriors = network(batch)
        losses = batch.loss(log_posteriors.float())
        losses.sum().backward()
        optimizer.step()
        return [losses.detach()]

    return train


def random_batch(args: argparse.Namespace) -> Batch:
    """Lengths fall evenly to 80% of the longest, and labels in proportion."""
    shares = [1 - 0.2 * index / max(args.batch - 1, 1) for index in range(args.batch)]
    lengths = torch.tensor([int(args.frames * share + 0.5) for share in shares])
    width = args.outputs if args.task == "ctc" else args.inputs
    frames = torch.randn(args.frames, args.batch, width, device=args.device)
    labels = torch.randint(1, args.outputs, (args.batch, args.labels), device=args.device)
    return Batch(frames, lengths, labels, torch.clamp(lengths * args.labels // args.frames, min=1))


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
    use_threads(args.num_threads)
    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = args.tf32 == "true"
    batch = random_batch(args)
    frames = int(batch.lengths.sum())
    step: Step = ctc_step
    if args.task != "ctc":
        shape = args.layers, args.inputs, args.cells, args.outputs
        network = Network(layout_for(args.device, args.batch), *shape).to(args.device)
        step = network_step(args.task, network, 1e-4 / frames)

    def finish_step() -> None:
        step(batch)
        if args.device == "cuda":
            torch.cuda.synchronize()

    return median_step(finish_step, args.repeats), frames


if __name__ == "__main__":
    print(*measure(sys.argv[1:]))
