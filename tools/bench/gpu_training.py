"""The rows of training on a GPU, against cuDNN's LSTM."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import torch
from commands import BENCH_BIN, run
from compare import Row, Side, Timing
from network_sides import Sides
from torch_files import read_network, to_model
from torch_peer import MOMENTUM
from torch_worker import read_batches
from workers import median_step
from workloads import Workload


@dataclass(frozen=True)
class Pairing:
    """Our precision, cuDNN's, and the limit on the error of the update."""

    ours: str
    peer: str
    limit: float


PAIRINGS = [
    Pairing("fp32", "fp32", 0.02),
    Pairing("tf32", "tf32", 0.05),
    Pairing("bf16", "fp16", 0.15),
]
SHAPES = [(4, 16), (4, 32), (4, 64), (5, 32)]  # Layers, and utterances in a batch.


def our_side(work: Workload, folder: Path, precision: str) -> Side:
    """net-steps."""
    name = f"Hearken {precision}"
    command: list[str | Path] = [
        BENCH_BIN / "net-steps",
        "--use-gpu=yes",
        f"--precision={precision}",
    ]
    command += [f"--folder={folder}", f"--result={folder / name}", f"--repeats={work.repeats}"]
    command.append(f"--learn-rate={work.rate_for_a_frame()}")
    return Side(name, lambda: Timing(float(run(command).split()[0])))


def peer_side(work: Workload, folder: Path, precision: str, device: str) -> Side:
    """PyTorch runs in this process, as it is slow to start."""
    name = f"cuDNN {precision}"

    def time() -> Timing:
        torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = (
            precision != "fp32"
        )
        network = read_network(folder / "model", "packed").to(device)
        optimizer = torch.optim.SGD(network.parameters(), work.rate(), MOMENTUM)
        [batch] = read_batches(folder, work.batch)
        batch = replace(batch, frames=batch.frames.to(device), labels=batch.labels.to(device))

        def step() -> None:
            optimizer.zero_grad()
            with torch.autocast(device, torch.float16, precision == "fp16" and device == "cuda"):
                scores = network(batch)
            batch.loss(scores.float()).sum().backward()
            optimizer.step()
            if device == "cuda":
                torch.cuda.synchronize()

        seconds = median_step(step, work.repeats)
        to_model(network.cpu(), folder / "model").write_without_peepholes(folder / name)
        torch.cuda.empty_cache()
        return Timing(seconds)

    return Side(name, time)


def training_rows(folder: Path, device: str, rehearse: bool) -> Iterator[list[Row]]:
    """Yield those of each shape, once its model and batch are in the folder."""
    for layers, batch in SHAPES[:1] if rehearse else SHAPES:
        work = Workload("train", layers, batch=batch, repeats=7)
        if rehearse:
            work = replace(work, layers=2, cells=8, frames=16, repeats=1)
        work.write(folder)
        yield [
            Row(
                f"Train {work.layers}x{work.cells}, batch {batch}, {each.ours}",
                our_side(work, folder, each.ours),
                [peer_side(work, folder, each.peer, device)],
                check=Sides(work, folder).training_check(each.limit),
            )
            for each in PAIRINGS
        ]
