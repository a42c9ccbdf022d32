"""Our GEMM kernel beside OpenBLAS, at the shapes of training and of a Transformer."""

import statistics
from dataclasses import dataclass, field
from functools import partial

from commands import BENCH_BIN, run
from compare import Contest, Row, Side, Timing

# What our kernel must gain to keep a shape.
LEAST_GAIN = 1.05

# The task, then rows, inputs and outputs. Training makes a layer's three products.
SHAPES = {
    "4x320, batch 16": ("train", 5760, 640, 1280),
    "its first layer": ("train", 5760, 120, 1280),
    "its output layer": ("train", 5760, 640, 60),
    "4x320, batch 1": ("train", 400, 640, 1280),
    "3x128, batch 16": ("train", 1440, 256, 512),
    "a recurrent step": ("step", 16, 320, 1280),
    "4x320 inference, batch 16": ("infer", 5760, 640, 1280),
    "4x320 inference, batch 1": ("infer", 400, 640, 1280),
    "wav2vec2 attention, 10 s": ("infer", 500, 768, 768),
    "wav2vec2 feed-forward, 10 s": ("infer", 500, 768, 3072),
    "wav2vec2 feed-forward, 40 s": ("infer", 2000, 3072, 768),
    "Conformer feed-forward, 10 s": ("infer", 125, 1024, 4096),
    "Conformer feed-forward, 160 s": ("infer", 2000, 1024, 4096),
}


@dataclass
class Shape:
    """One run of gemm-shapes alternates the engines, and serves both sides of a round."""

    task: str
    sizes: list[int]
    unread: dict[int, Timing] = field(default_factory=dict)

    def measure(self) -> tuple[str, list[float]]:
        """Return the engine in use, and the median seconds of each of the three ways."""
        names = "rows", "inputs", "outputs"
        options = [f"--{name}={size}" for name, size in zip(names, self.sizes, strict=True)]
        options.append(f"--task={self.task}")
        engine, *lines = run([BENCH_BIN / "gemm-shapes", *options], 1).splitlines()
        columns = zip(*(map(float, line.split()) for line in lines), strict=True)
        return engine, [statistics.median(column) for column in columns]

    def time(self, side: int) -> Timing:
        """Side 0 is our kernel, and side 1 OpenBLAS as Hearken would call it."""
        if side not in self.unread:
            engine, (ours, blas, plain) = self.measure()
            verdict = f"{engine} is in use"
            if engine == "our kernel" and blas / ours < LEAST_GAIN:
                verdict += ", **though it gains less than 5% here**"
            note = f"{plain / ours:.2f} times our time on unpacked weights; {verdict}"
            self.unread = {0: Timing(ours), 1: Timing(blas, note=note)}
        return self.unread.pop(side)


def row(name: str, rehearse: bool) -> Row:
    """The program itself checks that the results agree."""
    task, *sizes = SHAPES[name]
    work = f"GEMM {'x'.join(map(str, sizes))}: {name}"
    shape = Shape(task, [size // 8 for size in sizes] if rehearse else sizes)
    ours, blas = Side("Hearken", partial(shape.time, 0)), Side("OpenBLAS", partial(shape.time, 1))
    return Row(work, ours, [blas])


def contest(rehearse: bool) -> Contest:
    """Return all the rows."""
    return Contest([row(name, rehearse) for name in SHAPES], lambda: None)
