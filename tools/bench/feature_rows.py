"""The rows of the feature tools, which get Kaldi's command lines and are timed whole."""

import shlex
import wave
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from arrays import read_archive
from commands import BIN, Command, run, run_measured
from compare import Contest, Row, Side, Timing
from results import Difference

RATE = 16000
RECORDINGS = 1000
STARTS = 100
FBANK = "compute-fbank-feats --num-mel-bins=40"

Compare = Callable[[np.ndarray, np.ndarray], Difference]


def gaps(ours: np.ndarray, theirs: np.ndarray) -> np.ndarray:
    """Differences are relative for values above 1, and absolute below."""
    return np.abs(ours - theirs) / np.maximum(np.abs(theirs), 1)


def same_values(ours: np.ndarray, theirs: np.ndarray) -> Difference:
    """Take the largest difference."""
    return Difference("features", float(gaps(ours, theirs).max()), 1e-3)


def same_pitch(ours: np.ndarray, theirs: np.ndarray) -> Difference:
    """Where two paths tie, rounding chooses between them, so a few frames may differ."""
    agreeing = (gaps(ours, theirs) <= 1e-3).all(axis=1)
    return Difference("share of frames", float(1 - agreeing.mean()), 0.01)


def same_statistics(ours: np.ndarray, theirs: np.ndarray) -> Difference:
    """Compare each column's mean and deviation, in deviations."""
    spread = theirs.std(axis=0)
    shifts = np.abs([ours.mean(axis=0) - theirs.mean(axis=0), ours.std(axis=0) - spread]) / spread
    return Difference("statistics", float(shifts.max()), 0.1)


def write_voice(path: Path, seconds: float, amplitude: float, draw: np.random.Generator) -> str:
    """Write a sawtooth of wavering pitch in noise, and return its line of wav.scp."""
    # Whole frame shifts, since at a few other lengths Kaldi's pitch has a surplus frame.
    time = np.arange(round(seconds * 100) * RATE // 100, dtype=np.float32) / RATE
    cycles = draw.uniform(90, 250) * (time + 0.02 * np.sin(draw.uniform(3, 8) * time))
    samples = amplitude * (cycles - np.floor(cycles) - draw.random(len(time), np.float32))
    with wave.open(str(path), "wb") as audio:
        audio.setparams((1, 2, RATE, 0, "NONE", ""))
        audio.writeframes(samples.round().astype("<i2").tobytes())
    return f"{path.stem} {path.name}\n"


@dataclass(frozen=True)
class FeatureRows:
    """Makes the contest. A command line reads scp:{list} and writes ark:{out}."""

    folder: Path
    kaldi: Path
    rehearse: bool

    def shell(self, tools: Path, line: str) -> Command:
        """Run a line in the folder, with only those tools."""
        place = f"cd {shlex.quote(str(self.folder))}; PATH={shlex.quote(str(tools))}"
        return ["bash", "-eo", "pipefail", "-c", f"{place}; {line}"]

    def prepare(self) -> None:
        """Write recordings of 1 to 5 seconds with their features, a faint one and a brief one."""
        draw = np.random.default_rng(1)
        count = RECORDINGS // 50 if self.rehearse else RECORDINGS
        paths = [self.folder / f"{index:04}.wav" for index in range(count)]
        lines = [write_voice(path, draw.uniform(1, 5), 8000, draw) for path in paths]
        lists = {
            "all": "".join(lines),
            "some": "".join(lines[: count // 10]),
            # So faint that the dither shapes its features as much as the voice does.
            "faint": write_voice(self.folder / "faint.wav", 200, 2, draw),
            "brief": write_voice(self.folder / "brief.wav", 0.1, 8000, draw),
        }
        for name, text in lists.items():
            (self.folder / name).write_text(text)
        run(self.shell(BIN, f"{FBANK} scp:all ark,scp:feats.ark,feats.scp"))
        run(self.shell(BIN, "compute-cmvn-stats scp:feats.scp ark,scp:cmvn.ark,cmvn.scp"))

    def row(
        self,
        work: str,
        line: str,
        compare: Compare = same_values,
        lists: tuple[str, str] = ("all", "some"),
        times: int = 1,
    ) -> Row:
        """Time a line on the first list, with its output discarded, and check it on the second."""
        timed = line.format(list=lists[0], out="/dev/null")
        # Messages go to a file, since reading each as it came would take time from the tool.
        timed = f"for ((i = 0; i < {times}; i++)); do {timed}; done 2>messages"
        timed = f"trap 'echo \"$(<messages)\"' ERR; {timed}"

        def side(name: str, tools: Path) -> Side:
            def time() -> Timing:
                done = run_measured(self.shell(tools, timed), 1)
                return Timing(done.seconds / times, done.peak_mib)

            return Side(name, time)

        def features(tools: Path) -> np.ndarray:
            run(self.shell(tools, line.format(list=lists[1], out="checked.ark")))
            return np.concatenate(list(read_archive(self.folder / "checked.ark").values()))

        def check(*_: Side) -> list[Difference]:
            return [compare(features(BIN), features(self.kaldi))]

        return Row(work, side("Hearken", BIN), [side("Kaldi", self.kaldi)], check)

    def contest(self) -> Contest:
        """List the rows."""
        files, faint = "scp:{list} ark:{out}", ("all", "faint")
        plain = f"--dither=0 {files}"
        pipeline = "copy-feats scp:{list} ark:- | apply-cmvn --norm-vars=true scp:cmvn.scp ark:- "
        pipeline += "ark:- | add-deltas ark:- ark:{out}"
        feats, brief = ("feats.scp", "feats.scp"), ("brief", "brief")
        rows = [
            self.row("Fbank, no dither", f"{FBANK} {plain}"),
            self.row("Fbank, dither", f"{FBANK} {files}", same_statistics, faint),
            self.row("MFCC, no dither", f"compute-mfcc-feats {plain}"),
            self.row("MFCC, dither", f"compute-mfcc-feats {files}", same_statistics, faint),
            self.row("PLP, dither", f"compute-plp-feats {files}", same_statistics, faint),
            self.row("Pitch", f"compute-kaldi-pitch-feats {files}", same_pitch),
            self.row("copy-feats | apply-cmvn | add-deltas", pipeline, lists=feats, times=5),
            self.row("Start-up of a feature tool", f"{FBANK} {plain}", lists=brief, times=STARTS),
        ]
        return Contest(rows, self.prepare)
