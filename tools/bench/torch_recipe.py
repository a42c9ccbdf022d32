"""net-train's schedule in PyTorch, on the batches that epoch-inputs writes.

The clock runs only during the steps and the validation, so making and padding the inputs is free.
"""

import copy
import itertools
import math
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
from arrays import read_archive, read_labels
from commands import BENCH_BIN, run
from torch_files import make_batch, read_network, to_model, trainable
from torch_network import Batch, Network, use_threads
from workers import own_peak_mib, serve

TRIAL_STEPS = 20


def edit_distance(first: list[int], second: list[int]) -> int:
    """Count substitutions, insertions and deletions."""
    row = list(range(len(second) + 1))
    for index, label in enumerate(first, 1):
        above, row = row, [index]
        for place, other in enumerate(second):
            row.append(min(above[place] + (label != other), above[place + 1] + 1, row[-1] + 1))
    return row[-1]


def greedy_errors(batch: Batch, scores: torch.Tensor) -> int:
    """Compare the best token of each frame with the labels."""
    paths, references = (
        scores.argmax(-1).T.tolist(),
        batch.labels.split(batch.label_counts.tolist()),
    )
    return sum(
        edit_distance([t for t, _ in itertools.groupby(path[:length]) if t], labels.tolist())
        for path, length, labels in zip(paths, batch.lengths.tolist(), references, strict=True)
    )


class Run:
    """A training from net-train's first weights."""

    def __init__(self, arguments: list[str], threads: int) -> None:
        """Take net-train's arguments."""
        use_threads(threads)
        self.arguments, self.folder = arguments, Path(arguments[-1])
        self.labels = read_labels(Path(arguments[-2].removeprefix("ark:")))
        start = self.inputs(0)
        self.scales, self.rates = start.pop("scales"), start.pop("rates").tolist()
        self.validation = [batch for _, batch in self.batches(start)]
        lines = (self.folder / "settings").read_text().split()
        settings = dict(line.removeprefix("--").split("=") for line in lines)
        if settings["bidirectional"] != "true" or float(settings["cell-dropout"]) > 0:
            raise ValueError("PyTorch's side has no one-way layers and no cell dropout")
        torch.manual_seed(int(settings["seed"]))
        self.network = read_network(self.folder / "first.nnet", "flip", float(settings["dropout"]))
        self.most_norm = float(settings["max-grad-norm"]) or math.inf
        decay = float(settings["weight-decay"])
        self.parameters = trainable(self.network)
        self.optimizer = torch.optim.AdamW(
            self.parameters, betas=(0.9, 0.98), weight_decay=decay, fused=True
        )
        self.seconds = 0.0

    def inputs(self, epoch: int) -> dict[str, np.ndarray]:
        """Have an epoch's matrices made."""
        run([BENCH_BIN / "epoch-inputs", f"--epoch={epoch}", *self.arguments])
        return read_archive(self.folder / "inputs.ark")

    def batches(self, inputs: dict[str, np.ndarray]) -> Iterator[tuple[int, Batch]]:
        """Yield them with their numbers."""
        for number, group in itertools.groupby(inputs, lambda name: name.partition("/")[0]):
            names = list(group)
            labels = [self.labels[name.partition("/")[2]] for name in names]
            yield int(number), make_batch([inputs[name] for name in names], labels)

    def train(self, epoch: int, most_steps: int | None = None) -> float:
        """Return the mean loss of an utterance."""
        self.network.train()
        seen = []
        for number, batch in itertools.islice(self.batches(self.inputs(epoch)), most_steps):
            start = time.perf_counter()
            self.optimizer.param_groups[0]["lr"] = self.rates[epoch - 1][number]
            self.optimizer.zero_grad()
            losses = batch.loss(self.network(batch))
            losses.mean().backward()
            torch.nn.utils.clip_grad_norm_(self.parameters, self.most_norm, foreach=True)
            self.optimizer.step()
            self.seconds += time.perf_counter() - start
            seen.append(losses.detach())
        return float(torch.cat(seen).mean())

    @torch.inference_mode()
    def validate(self) -> tuple[int, float]:
        """Return the token errors and the summed loss, by which the best epoch is chosen."""
        self.network.eval()
        start = time.perf_counter()
        outputs = [(batch, self.network(batch)) for batch in self.validation]
        loss = sum(float(batch.loss(scores).sum()) for batch, scores in outputs)
        self.seconds += time.perf_counter() - start
        return sum(itertools.starmap(greedy_errors, outputs)), loss

    def export(self, network: Network) -> None:
        """Write final.nnet, which takes unscaled inputs."""
        model = to_model(network, self.folder / "first.nnet")
        for weights, _, _ in model.directions[:2]:
            weights *= self.scales
        model.write_without_peepholes(self.folder / "final.nnet")


def trial_seconds(arguments: list[str], threads: int) -> float:
    """Time a few steps, after others of other lengths."""
    trial = Run(arguments, threads)
    trial.train(1, TRIAL_STEPS // 2)
    trial.seconds = 0
    trial.train(len(trial.rates), TRIAL_STEPS)
    return trial.seconds


def answer(arguments: list[str], cores: int) -> dict[str, float]:
    """Train with the faster number of threads, and keep the best epoch."""
    threads = min(range(1, cores + 1), key=lambda count: trial_seconds(arguments, count))
    training = Run(arguments, threads)
    losses, least, best = [], (math.inf, math.inf), training.network
    for epoch in range(1, len(training.rates) + 1):
        losses.append(training.train(epoch))
        score = training.validate()
        progress = f"PyTorch's epoch {epoch}: {score[0]} validation errors"
        print(f"{progress}, {training.seconds:.0f} s so far", file=sys.stderr)
        if score < least:
            least, best = score, copy.deepcopy(training.network)
    report = {"seconds": training.seconds, "peak_mib": own_peak_mib(), "threads": threads}
    training.export(best)
    return report | {"first_loss": losses[0], "best_validation_loss": least[1]}


if __name__ == "__main__":
    serve(answer)
