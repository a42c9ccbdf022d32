"""The rows of training, inference and CTC."""

import os
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from commands import Variables
from compare import Contest, Row
from network_sides import INT8_POSTERIOR_LIMIT, Sides
from workloads import Workload

# ONNX Runtime has no such switch.
HELD_TO_AVX2 = {
    "HEARKEN_SIMD": "avx2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "ATEN_CPU_CAPABILITY": "avx2",
}


TRAINING = Workload("train")
INFERENCE = {
    "batch 16": Workload("infer"),
    "one utterance": Workload("infer", batch=1, repeats=7),
}


def has_bf16() -> bool:
    """Say whether the CPU multiplies in bf16, without which PyTorch's autocast is only slower."""
    return bool(
        {"avx512_bf16", "amx_bf16", "bf16"} & set(Path("/proc/cpuinfo").read_text().split())
    )


@dataclass(frozen=True)
class NetworkRows:
    """Makes the contests."""

    folder: Path
    peak_gflops: float
    rehearse: bool = False
    variables: Variables | None = None

    def sides(self, work: Workload) -> Sides:
        """A rehearsal shrinks the work."""
        if self.rehearse:
            work = replace(work, cells=work.cells // 8, frames=max(work.frames // 10, 4))
        return Sides(work, self.folder, self.variables)

    def seconds_at_peak(self, sides: Sides) -> float:
        """Return the least time that fp32 allows on one core."""
        return sides.work.flops() / self.peak_gflops / 1e9

    def train(self, name: str, work: Workload, threads: int = 1, int16: bool = False) -> Contest:
        """Each step has a batch of its own. int16 is the default precision of training on audio."""
        sides = self.sides(work)
        fp32, peer = sides.trainer("Hearken fp32", threads), sides.torch(threads)
        check, limit = sides.training_check(), self.seconds_at_peak(sides)
        rows = [Row(f"{name}, fp32", fp32, [peer], check, limit)]
        if threads > 1:
            rows.append(replace(rows[0], peers=[sides.trainer("Hearken on 1 thread", 1)]))
        if int16:
            ours = sides.trainer("Hearken int16", threads, "--precision=int16")
            rows.append(Row(f"{name}, int16", ours, [peer], check))
            if self.variables is None and has_bf16():
                rows.append(Row(f"{name}, int16", ours, [sides.torch(threads, bf16=True)]))
        return Contest(rows, partial(sides.work.write, self.folder, 1 + work.repeats))

    def training(self) -> list[Contest]:
        """On two threads too, if there are two cores."""
        contests = [
            self.train("Train 4x320", TRAINING, int16=True),
            self.train("Train 5x320", replace(TRAINING, layers=5)),
            self.train("Train 3x128", replace(TRAINING, layers=3, cells=128, repeats=5)),
        ]
        if len(os.sched_getaffinity(0)) >= 2:
            contests.append(self.train("Train 4x320 on 2 threads", TRAINING, threads=2))
        return contests

    def infer(self, size: str) -> Contest:
        """In fp32 and int8."""
        sides = self.sides(INFERENCE[size])
        torch, int8 = sides.torch(), sides.steps("Hearken int8", "--int8=true")
        exact, loose = sides.posterior_check(), sides.posterior_check(INT8_POSTERIOR_LIMIT)
        # Each of two quantised models may be that far from the exact one.
        looser = sides.posterior_check(2 * INT8_POSTERIOR_LIMIT)
        peers, limit = [torch, sides.onnx()], self.seconds_at_peak(sides)
        rows = [
            Row(f"Infer 4x320, {size}", sides.steps(), peers, exact, limit),
            Row(f"Infer 4x320 int8, {size}", int8, [torch], loose),
            Row(f"Infer 4x320 int8, {size}", int8, [sides.onnx(int8=True)], looser),
        ]
        return Contest(rows, partial(sides.work.write, self.folder))

    def inference(self) -> list[Contest]:
        """Batched, and one utterance at a time."""
        return [self.infer(size) for size in INFERENCE]

    def against_torch(self, name: str, sides: Sides) -> Contest:
        """net-steps against PyTorch alone."""
        row = Row(name, sides.steps(), [sides.torch()], sides.ctc_check)
        if sides.work.task == "infer":
            limit = self.seconds_at_peak(sides)
            row = replace(row, check=sides.posterior_check(), seconds_at_peak=limit)
        return Contest([row], partial(sides.work.write, self.folder))

    def ctc(self) -> list[Contest]:
        """From logits to their gradient."""
        works = [Workload("ctc", frames=800, repeats=7), Workload("ctc", frames=800, outputs=5000)]
        return [
            self.against_torch(f"CTC and its gradient, {work.outputs:,} outputs", self.sides(work))
            for work in works
        ]

    def held_to_avx2(self, peak_gflops: float) -> list[Contest]:
        """For a CPU that has something better."""
        held = replace(self, peak_gflops=peak_gflops, variables=HELD_TO_AVX2)
        contests = [held.train("Train 4x320, held to AVX2", TRAINING, int16=True)]
        for size, work in INFERENCE.items():
            sides = held.sides(work)
            contest = held.against_torch(f"Infer 4x320, {size}, held to AVX2", sides)
            int8 = sides.steps("Hearken int8", "--int8=true")
            name, [row] = f"Infer 4x320 int8, {size}, held to AVX2", contest.rows
            rounded = Row(name, int8, row.peers, sides.posterior_check(INT8_POSTERIOR_LIMIT))
            contests.append(replace(contest, rows=[row, rounded]))
        return contests
