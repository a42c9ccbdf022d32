"""The AN4 recipe's training on two ranks beside that on one, with a thread for each."""

import os
import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from commands import BIN, Command, run_measured
from compare import Contest, Row, Side, Timing
from recipe_rows import RecipeRows
from results import Difference

EPOCHS = 4
BATCH_SIZES = 16, 64
LOSS_LIMIT = 1e-3
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
MPIRUN += ["--stdin", "none", "-n", "2"]
# This machine alone. Hardware threads are cores enough, so ranks need not yield.
SETTINGS = {"plm": "isolated", "pml": "ob1", "btl": "self,vader", "oob_tcp_if_include": "lo"}
VARIABLES = {f"OMPI_MCA_{k}": v for k, v in (SETTINGS | {"mpi_yield_when_idle": "0"}).items()}


@dataclass(frozen=True)
class RankRows:
    """Makes the contest."""

    recipe: RecipeRows

    def model(self, ranks: int, batch_size: int) -> Path:
        """Return a side's model directory."""
        return self.recipe.folder / f"{ranks}x{batch_size}"

    def train(self, ranks: int, batch_size: int) -> Timing:
        """Time an epoch with its validation, as the mean of those after the first."""
        shutil.rmtree(model := self.model(ranks, batch_size), ignore_errors=True)
        options = ["--num-threads=1", f"--batch-size={batch_size}", f"--epochs={EPOCHS}"]
        command: Command = [BIN / "net-train", *self.recipe.arguments(model), *options]
        done = run_measured([*MPIRUN * (ranks > 1), *command], ranks, VARIABLES)
        ends = [time for time, line in done.lines if ": train loss " in line]
        return Timing((ends[-1] - ends[0]) / (EPOCHS - 1))

    def check(self, batch_size: int, *_: Side) -> list[Difference]:
        """Compare the validation losses after the first epoch."""
        tables = [(self.model(ranks, batch_size) / "epochs.tsv").read_text() for ranks in (1, 2)]
        one, two = (float(table.splitlines()[2].split()[2]) for table in tables)
        return [Difference("validation loss", abs(two / one - 1), LOSS_LIMIT)]

    def row(self, batch_size: int) -> Row:
        """Both sides have the same global batches."""
        two = Side("2 ranks", partial(self.train, 2, batch_size), threads=2)
        one = Side("1 rank", partial(self.train, 1, batch_size))
        name = f"AN4 epoch on 2 ranks, batch {batch_size}"
        return Row(name, two, [one], partial(self.check, batch_size))

    def contests(self) -> list[Contest]:
        """Return none without MPI or a second core."""
        has_mpi = (BIN.parent / "lib/libhearken-mpi.so").exists() and shutil.which("mpirun")
        if not has_mpi or len(os.sched_getaffinity(0)) < 2:
            print("The rows of ranks are left out: they need a build with Open MPI, and two cores")
            return []
        return [Contest([self.row(size) for size in BATCH_SIZES], self.recipe.prepare)]
