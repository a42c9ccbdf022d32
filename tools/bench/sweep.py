"""Training and inference over many shapes, beside PyTorch."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import replace
from functools import cache, partial
from typing import Any

from compare import Contest, Row
from network_rows import NetworkRows
from network_sides import TORCH_WORKER
from workers import Ask, worker
from workloads import Workload

LAYERS_BY_CELLS = {37: 2, 100: 2, 512: 1, 1024: 1}
SHORT, USUAL, LONG = 5, 200, 3000
# Utterances in a batch, and the frames of the longest if there is time for them.
SHAPES = [(batch, USUAL) for batch in (1, 2, 5, 16, 33, 64)]
SHAPES += [(1, SHORT), (16, SHORT), (1, LONG), (8, LONG)]
NEVER_SHORTENED = (1, USUAL), (16, USUAL)
LEAST_FRAMES = 16
STEP_FLOPS = 1.5e10  # About a quarter of a second.


def cost(work: Workload) -> float:
    """Estimate a step in operations. A small batch is bound by memory bandwidth."""
    return work.flops() * max(5 / work.batch, 1)


def workloads(task: str) -> Iterator[Workload]:
    """Shorten the slow points and repeat the quick ones. The sizes are the same on any machine."""
    for cells, layers in LAYERS_BY_CELLS.items():
        for batch, frames in SHAPES:
            work = Workload(task, layers, cells, batch=batch, frames=frames)
            budget = STEP_FLOPS * (4 if frames == LONG else 1)
            affordable = max(int(frames * budget / cost(work)), LEAST_FRAMES)
            if (batch, frames) not in NEVER_SHORTENED:
                work = replace(work, frames=min(frames, affordable))
            yield replace(work, repeats=min(max(int(STEP_FLOPS / 2 / cost(work)), 1), 25))


def contests(maker: NetworkRows, stack: ExitStack) -> list[Contest]:
    """One PyTorch process serves every point, from the first request until the stack closes."""

    @cache
    def started() -> Ask:
        return stack.enter_context(worker(TORCH_WORKER, 1))

    def ask(**request: object) -> Any:
        return started()(**request)

    def contest(work: Workload) -> Contest:
        name = f"Sweep {work.task} {work.layers}x{work.cells}, batch {work.batch}, "
        name += f"{work.frames} frames"
        sides = maker.sides(work)
        check = sides.training_check() if work.task == "train" else sides.posterior_check()
        peer = sides.torch(running=ask)
        row = Row(name, sides.steps(), [peer], check, maker.seconds_at_peak(sides))
        return Contest([row], partial(sides.work.write, maker.folder), rounds=2)

    return [contest(work) for task in ("train", "infer") for work in workloads(task)]
