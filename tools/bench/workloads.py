"""The folder that every side of a network's row reads: model, feats.ark and labels.txt."""

import math
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from arrays import ModelFile, write_archive
from commands import BIN, run

INPUTS = 120


@dataclass(frozen=True)
class Workload:
    """Steps of training, inference or CTC."""

    task: str  # train, infer or ctc
    layers: int = 4
    cells: int = 320
    outputs: int = 60
    batch: int = 16
    frames: int = 400  # Of the longest utterance, which has an eighth as many labels.
    repeats: int = 3  # Timed steps, after one to warm up.

    def lengths(self) -> list[int]:
        """Those of a batch fall evenly to 80% of the longest."""
        return [round(self.frames * share) for share in np.linspace(1, 0.8, self.batch)]

    def flops(self) -> float:
        """Count the operations in a step's matrix products, without any padding."""
        gates = 2 * 4 * self.cells
        first = gates * INPUTS
        rest = gates * self.cells * (3 * self.layers - 2) + 2 * self.cells * self.outputs
        # Training multiplies by each weight three times, but the features need no gradient.
        products = 2 * first + 3 * rest if self.task == "train" else first + rest
        return 2.0 * products * sum(self.lengths())

    def rate_for_a_frame(self) -> float:
        """Move the weights by far more than rounding, yet keep our peepholes near zero."""
        return 0.01 / (1 + self.repeats)

    def rate(self) -> float:
        """Return the same rate for a batch's summed gradient."""
        return self.rate_for_a_frame() / sum(self.lengths())

    def write(self, folder: Path, batches: int = 1) -> None:
        """Write so many batches of noise, and a random model."""
        draw = np.random.default_rng(1)
        lengths = {f"u{index:05}": n for index, n in enumerate(self.lengths() * batches)}
        width = self.outputs if self.task == "ctc" else INPUTS
        noise = ((key, draw.standard_normal((n, width), np.float32)) for key, n in lengths.items())
        write_archive(folder / "feats.ark", noise)
        with (folder / "labels.txt").open("w") as labels:
            for key, length in lengths.items():
                print(key, *draw.integers(1, self.outputs, max(length // 8, 1)), file=labels)
        if self.task == "ctc":
            return
        # With 320 cells the range is Eesen's usual 0.1.
        options = f"--input-feat-dim={INPUTS} --target-num={self.outputs} --max-grad=0 "
        options += f"--lstm-layer-num={self.layers} --lstm-cell-dim={self.cells} "
        options += f"--param-range={1.8 / math.sqrt(self.cells):.3f}"
        prototype = run([BIN / "model-topo", *options.split()])
        run([BIN / "net-initialize", "-", folder / "model"], text=prototype)
        ModelFile(folder / "model").write_without_peepholes(folder / "model")
