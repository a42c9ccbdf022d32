"""The programs that run a workload, and the checks of what they leave in its folder."""

import itertools
import re
import statistics
import sys
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from arrays import ModelFile, posterior_error, read_archive, relative_error
from commands import (
    BENCH_BIN,
    BIN,
    HERE,
    Command,
    Measured,
    Variables,
    environment,
    run,
    run_measured,
)
from compare import Check, Side, Timing
from results import Difference
from workers import Ask, worker
from workloads import Workload

TORCH_WORKER: Command = [sys.executable, HERE / "torch_worker.py"]
ONNX_PACKAGES = ["onnxruntime==1.32.0", "onnx==1.24.0"]

LOSS_LIMIT = 1e-4
POSTERIOR_LIMIT = 1e-3
INT8_POSTERIOR_LIMIT = 0.1
# PyTorch's CTC adds logarithms in fp32, and over thousands of frames the gradients differ by 0.5%.
GRADIENT_LIMIT = 0.02


def reported_losses(done: Measured) -> list[tuple[float, float]]:
    """Return the time and the mean loss of each progress line of train-ctc-parallel."""
    found = ((when, re.search(r"Obj\(log\[Pzx]\) = (\S+)", line)) for when, line in done.lines)
    return [(when, -float(match[1])) for when, match in found if match]


@dataclass(frozen=True)
class Sides:
    """Makes the sides of one workload. Each writes its result to a file that has its name."""

    work: Workload
    folder: Path
    variables: Variables | None = None
    last_losses: dict[str, float] = field(default_factory=dict)

    def steps(self, name: str = "Hearken", *options: str) -> Side:
        """net-steps, which repeats one batch."""
        command: list[str | Path] = [BENCH_BIN / "net-steps", f"--task={self.work.task}", *options]
        command += [f"--folder={self.folder}", f"--result={self.folder / name}", "--num-threads=1"]
        command.append(f"--repeats={self.work.repeats}")
        if self.work.task == "train":
            command.append(f"--learn-rate={self.work.rate_for_a_frame()}")

        def time() -> Timing:
            done = run_measured(command, 1, self.variables)
            return Timing(float(done.lines[-1][1].split()[0]), done.peak_mib)

        return Side(name, time)

    def trainer(self, name: str, threads: int, *options: str) -> Side:
        """train-ctc-parallel, timed from each batch's progress line to the next."""
        size = self.work.batch
        command: list[str | Path] = [BIN / "train-ctc-parallel", "--use-gpu=no", *options]
        command += [f"--num-threads={threads}", f"--num-sequence={size}", f"--report-step={size}"]
        command += ["--verbose=1", "--momentum=0.9", f"--learn-rate={self.work.rate()}"]
        command += [f"ark:{self.folder}/feats.ark", f"ark:{self.folder}/labels.txt"]
        command += [self.folder / "model", self.folder / name]

        def time() -> Timing:
            done = run_measured(command, threads, self.variables)
            reports = reported_losses(done)
            if len(reports) != 1 + self.work.repeats:
                sys.exit(f"bench: error: train-ctc-parallel reported {len(reports)} batches")
            self.last_losses[name] = reports[-1][1]
            gaps = (end - start for (start, _), (end, _) in itertools.pairwise(reports))
            return Timing(statistics.median(gaps), done.peak_mib)

        return Side(name, time, threads)

    def torch(self, threads: int = 1, running: Ask | None = None, bf16: bool = False) -> Side:
        """PyTorch in a new process, or in a running one, whose peak memory then says nothing."""
        name, work = "PyTorch" + " bf16 autocast" * bf16, self.work
        request = {"task": work.task, "batch": work.batch, "repeats": work.repeats}
        request |= {"threads": threads, "rate": work.rate(), "bf16": bf16}

        def time() -> Timing:
            fresh = worker(TORCH_WORKER, threads, self.variables)
            with nullcontext(running) if running else fresh as ask:
                report = ask(folder=self.folder, result=self.folder / name, **request)
            if "last_loss" in report:
                self.last_losses[name] = report["last_loss"]
            return Timing(report["seconds"], None if running else report["peak_mib"])

        return Side(name, time, threads)

    def onnx(self, int8: bool = False) -> Side:
        """ONNX Runtime, which is installed when it is first needed."""
        name = "ONNX Runtime" + " int8" * int8
        model, choice = self.folder / f"{name}.onnx", self.folder / f"{name}.choice"

        def time() -> Timing:
            python = environment("onnxruntime", ONNX_PACKAGES, sys.executable, "-m", "venv")
            if python is None:
                sys.exit("bench: error: the inference rows need ONNX Runtime; see pip's message")
            if not model.exists():
                options = [f"--int8-limit={INT8_POSTERIOR_LIMIT}"] * int8
                maker: Command = [python, HERE / "onnx_models.py", self.folder, model, *options]
                choice.write_text(run(maker, 1).strip())
            with worker([python, HERE / "onnx_worker.py"], 1) as ask:
                files = {"model": model, "folder": self.folder, "result": self.folder / name}
                report = ask(**files, repeats=self.work.repeats)
            note = ", ".join(filter(None, [f"version {report['version']}", choice.read_text()]))
            return Timing(report["seconds"], report["peak_mib"], note)

        return Side(name, time)

    def training_check(self, limit: float = GRADIENT_LIMIT) -> Check:
        """Compare the last batch's loss, and the worst array's change over all the steps."""

        def check(ours: Side, peer: Side) -> list[Difference]:
            names = ours.name, peer.name
            models = (ModelFile(self.folder / name).shared_arrays() for name in (*names, "model"))
            changes = ((a - first, b - first) for a, b, first in zip(*models, strict=True))
            worst = np.max(list(itertools.starmap(relative_error, changes)))
            found = [Difference("update", float(worst), limit)]
            if ours.name in self.last_losses:
                own, theirs = (self.last_losses[name] for name in names)
                found.append(Difference("loss", abs(own / theirs - 1), LOSS_LIMIT))
            return found

        return check

    def posterior_check(self, limit: float = POSTERIOR_LIMIT) -> Check:
        """Compare the log posteriors."""

        def check(*sides: Side) -> list[Difference]:
            archives = (read_archive(self.folder / side.name) for side in sides)
            scores = (np.concatenate(list(archive.values())) for archive in archives)
            return [Difference("posteriors", posterior_error(*scores), limit)]

        return check

    def ctc_check(self, *sides: Side) -> list[Difference]:
        """Compare the losses and the gradient."""
        ours, theirs = (read_archive(self.folder / side.name) for side in sides)
        return [
            Difference("loss", relative_error(ours["0"], theirs["0"]), LOSS_LIMIT),
            Difference("gradient", relative_error(ours["1"], theirs["1"]), GRADIENT_LIMIT),
        ]
