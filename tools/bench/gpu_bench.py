"""Time training on the GPU alternately with PyTorch's cuDNN LSTM. `make gpu-bench` runs this."""

import argparse
import array
import itertools
import random
import re
import struct
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from commands import run
from compare import Row, Side, Timing, measure
from results import print_table

try:
    import torch
    import torch_peer
except ImportError as error:
    sys.exit(f"bench: error: {error}; set HEARKEN_TORCH to an environment that has PyTorch")

SHAPES = list(itertools.product((4, 5), (16, 32, 64)))  # Layers, and utterances in a batch.
UNITS = 59


@dataclass(frozen=True)
class Plan:
    """The sizes of the work, and where each side runs it."""

    cells: int = 320
    frames: int = 400
    repeats: int = 7
    batches_in_epoch: int = 40
    use_gpu: str = "yes"
    peer_device: str = "cuda"


REHEARSAL = Plan(8, 16, 1, 2, "optional", "cpu")


def step_row(build: Path, plan: Plan, layers: int, batch: int, tf32: str) -> Row:
    """A row for one training step. PyTorch runs in this process, as it is slow to start."""
    sizes = {"layers": layers, "cells": plan.cells, "batch": batch, "frames": plan.frames}
    sizes |= {"labels": plan.frames // 8, "repeats": plan.repeats}
    words = [f"--tf32={tf32}", *(f"--{name}={size}" for name, size in sizes.items())]

    def peer() -> Timing:
        seconds, _ = torch_peer.measure([*words, f"--device={plan.peer_device}"])
        torch.cuda.empty_cache()
        return Timing(seconds)

    def ours() -> Timing:
        printed = run([build / "bench/net-steps", *words, f"--use-gpu={plan.use_gpu}"])
        return Timing(float(printed.split()[0]))

    work = f"Train {layers}x{plan.cells}, batch {batch}, TF32 {'on' if tf32 == 'true' else 'off'}"
    return Row(work, Side("Hearken", ours), [Side("PyTorch", peer)], target=1)


def write_corpus(folder: Path, plan: Plan, batch: int) -> None:
    """Write train/, valid/, labels and units.txt. The utterances share 16 matrices of noise."""
    draw = random.Random(1)
    places = []
    with (folder / "feats.ark").open("wb") as archive:
        for index in range(16):
            # net-train keeps every third frame.
            rows, cols = int(3 * plan.frames * draw.uniform(0.8, 1)), 40
            archive.write(f"m{index} ".encode())
            places.append(f"{archive.name}:{archive.tell()}")
            archive.write(b"\0BFM " + struct.pack("<bibi", 4, rows, 4, cols))
            array.array("f", (draw.random() for _ in range(rows * cols))).tofile(archive)
    keys = [f"u{index:05}" for index in range(batch * plan.batches_in_epoch)]
    for name, chosen in ("train", keys), ("valid", keys[:1]):
        (folder / name).mkdir()
        lines = (f"{key} {draw.choice(places)}\n" for key in chosen)
        (folder / name / "feats.scp").write_text("".join(lines))
    with (folder / "labels").open("w") as labels:
        for key in keys:
            print(key, *draw.choices(range(1, UNITS + 1), k=plan.frames // 8), file=labels)
    (folder / "units.txt").write_text("".join(f"p{n} {n}\n" for n in range(1, UNITS + 1)))


def trainer_seconds(build: Path, plan: Plan, layers: int, batch: int) -> tuple[float, float]:
    """Run net-train, and return the seconds that its second epoch waited, and took in all."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_corpus(folder, plan, batch)
        options = f"--use-gpu={plan.use_gpu} --tf32=true --epochs=2 --normalize=utterance "
        options += f"--layers={layers} --cells={plan.cells} --batch-size={batch}"
        paths = [f"{name}/{part}" for part in ("train", "valid", "units.txt")]
        paths += [f"ark:{name}/labels", f"{name}/model"]
        run([str(build / "bin/net-train"), *options.split(), f"--log-file={name}/log", *paths])
        report = re.findall(r"waiting for data (.*), validation", (folder / "log").read_text())[-1]
    seconds = [float(number) for number in re.findall(r"([0-9.]+) s", report)]
    return seconds[0], sum(seconds)


def main() -> None:
    """Print the two tables."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the folder with bin/ and bench/")
    parser.add_argument("--rounds", type=int, default=3, help="timings of each side (default 3)")
    parser.add_argument("--rehearse", action="store_true", help="tiny sizes, with no need of a GPU")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    plan = REHEARSAL if args.rehearse else Plan()

    device = run([str(args.build / "bin/net-check-device"), f"--use-gpu={plan.use_gpu}"]).strip()
    peer = "the CPU, so these figures mean nothing"
    if not args.rehearse:
        if not torch.cuda.is_available():
            sys.exit("bench: error: this PyTorch cannot use the GPU; set HEARKEN_TORCH to another")
        if torch.cuda.device_count() > 1:
            sys.exit("bench: error: both sides must use one card; set CUDA_VISIBLE_DEVICES=0")
        peer = f"cuDNN {torch.backends.cudnn.version()}"
    print(f"{device}; PyTorch {torch.__version__} with {peer}; medians of {args.rounds} rounds")
    print(flush=True)
    settings = itertools.product(("false", "true"), SHAPES)
    rows = [step_row(args.build, plan, *shape, tf32) for tf32, shape in settings]
    print_table([result for row in rows for result in measure([row], args.rounds)])

    print("net-train with TF32, which leaves the least time for data. The aim is under 2%.\n")
    print("| Work | Epoch (s) | Waiting for data |\n|---|---|---|", flush=True)
    for layers, batch in SHAPES:
        waiting, total = trainer_seconds(args.build, plan, layers, batch)
        share = f"{waiting / total:.1%}" if total > 0 else "too quick to tell"
        print(f"| {layers}x{plan.cells}, batch {batch} | {total:.2f} | **{share}** |", flush=True)


if __name__ == "__main__":
    main()
