"""The AN4 recipe's training beside the same model and schedule in PyTorch."""

import os
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

from commands import BIN, HERE, ROOT, Command, run, run_measured
from compare import Contest, Row, Side, Timing
from network_sides import LOSS_LIMIT, reported_losses
from results import Difference
from workers import worker

RECIPE = ROOT / "egs/an4"
WORK = ROOT / "build/bench-an4"
DATA, LABELS = WORK / "data", f"ark:{WORK}/exp/ctc/labels.txt"
CORES = min(len(os.sched_getaffinity(0)), 2)
SPEEDS = "0.9,1,1.1"
# Room for the kernels that PyTorch makes for each length of batch.
KERNEL_CACHES = {"ONEDNN_PRIMITIVE_CACHE_CAPACITY": "8192", "LRU_CACHE_CAPACITY": "8192"}
# The sides start from the same weights and see the same batches, but draw their own dropout, and
# only ours has peepholes.
FIRST_LOSS_LIMIT = 0.05


@dataclass(frozen=True)
class RecipeRows:
    """Makes the contest."""

    folder: Path
    corpus: Path
    rehearse: bool
    losses: dict[str, float] = field(default_factory=dict)

    def prepare(self) -> None:
        """Have the recipe make the features, labels and graphs, around a token training."""
        WORK.mkdir(parents=True, exist_ok=True)
        (WORK / "train.conf").write_text("--layers=1\n--cells=8\n--epochs=1\n")
        options: list[str | Path] = ["--work-dir", WORK, "--train-config", WORK / "train.conf"]
        options += ["--corpus", self.corpus] if self.corpus.is_dir() else []
        run([RECIPE / "run.sh", *options, "--speeds", SPEEDS, "--stop-stage", "4"])
        features: list[str | Path] = ["--fbank-config", RECIPE / "conf/fbank.conf"]
        features += ["--speeds", SPEEDS, DATA / "train", WORK / "fbank"]
        run([ROOT / "steps/make_features.sh", *features])

    def arguments(self, model: Path) -> list[str | Path]:
        """Return those of net-train on the recipe's features."""
        options = [f"--config={ROOT}/tools/bench/an4.conf", "--seed=1", f"--speeds={SPEEDS}"]
        options += ["--epochs=2"] * self.rehearse
        data = [DATA / name for name in ("train", "valid", "lang/units.txt")]
        return [*options, *data, LABELS, model]

    def error_rates(self, model: Path) -> str:
        """Decode the test set as the recipe does, with weights from the validation set."""
        config, rates = RECIPE / "conf/decode.conf", []
        if self.rehearse:  # A barely trained model would make huge lattices.
            config = self.folder / "decode.conf"
            config.write_text("beam=4\nlattice_beam=0.5\n")
        for lm, name in ("ngram", "the trigram"), ("flat", "the flat unigram"):
            options: list[str | Path] = ["--decode-config", config]
            options += [DATA / each for each in (f"graph_{lm}", "valid", "test")]
            run([ROOT / "steps/evaluate.sh", *options, model / lm])
            rates.append(f"{(model / f'{lm}_test/best_wer').read_text().split()[1]}% with {name}")
        return f"test WER {' and '.join(rates)}"

    def ours(self) -> Timing:
        """Time the whole process."""
        model = self.folder / "hearken"
        shutil.rmtree(model, ignore_errors=True)  # Or it would resume.
        command = [BIN / "net-train", f"--num-threads={CORES}", *self.arguments(model)]
        done = run_measured(command, CORES)
        first_epoch = (model / "epochs.tsv").read_text().splitlines()[2]
        self.losses["our first"] = float(first_epoch.split()[1])
        return Timing(done.seconds, done.peak_mib, self.error_rates(model))

    def torch(self) -> Timing:
        """Time the steps and the validation."""
        model = self.folder / "torch"
        model.mkdir(exist_ok=True)
        with worker([sys.executable, HERE / "torch_recipe.py"], CORES, KERNEL_CACHES) as ask:
            report = ask(arguments=self.arguments(model), cores=CORES)
        for name in "input.conf", "label.counts":
            shutil.copy(self.folder / "hearken" / name, model)
        self.losses["its first"] = report["first_loss"]
        self.losses["its best"] = report["best_validation_loss"]
        note = f"{self.error_rates(model)}; fastest on {report['threads']} of {CORES} cores"
        return Timing(report["seconds"], report["peak_mib"], note)

    def check(self, *_: Side) -> list[Difference]:
        """Compare the first epochs, and PyTorch's validation loss with that of its export."""
        model, inputs = self.folder / "torch", f"ark:{self.folder}/valid.ark"
        run([BIN / "net-prepare-input", model, DATA / "valid", inputs])
        options = "--cross-validate=true --use-gpu=no --verbose=1 --num-sequence=1 --report-step=1"
        files: Command = [inputs, LABELS, model / "final.nnet"]
        done = run_measured([BIN / "train-ctc-parallel", *options.split(), *files])
        exported = sum(loss for _, loss in reported_losses(done))
        first = self.losses["our first"] / self.losses["its first"]
        return [
            Difference("first epoch's loss", abs(first - 1), FIRST_LOSS_LIMIT),
            Difference("exported loss", abs(exported / self.losses["its best"] - 1), LOSS_LIMIT),
        ]

    def contest(self) -> Contest:
        """Ours runs first, and leaves the files that decoding needs beside a model."""
        ours, peer = Side("Hearken", self.ours), Side("PyTorch", self.torch)
        name = f"AN4 recipe's training, {CORES} core{'s' * (CORES > 1)}"
        row = Row(name, ours, [peer], self.check)
        return Contest([row], self.prepare, rounds=1)
