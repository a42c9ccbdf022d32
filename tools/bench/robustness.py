#!/usr/bin/env python3
"""Print the errors of hearken transcribe on changed audio, a column for each model.

None of the sounds come from Hearken's augmentation: the noise and the room are NumPy's, the melody
is SoX's, and the music is recorded. A test set is a Kaldi data directory of plain files.

Example: tools/bench/robustness.py --music moh work 'AN4 recipe' model data/test
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from changed_audio import (
    RATE,
    Clip,
    Samples,
    at_snr,
    clicks,
    in_a_row,
    melody,
    padded,
    read_audio,
    read_data,
    reverberant,
    rumble,
    telephoned,
    write_audio,
)

HEARKEN = Path(__file__).resolve().parents[2] / "build/bin/hearken"
SURE = 0.9
COMMANDS = 6

Heard = list[tuple[str, float]]  # Words and their confidences.
Row = tuple[str, str, bool]  # A condition, what was measured, and whether it is within its limit.


def transcribe(model: Path, paths: list[Path]) -> list[Heard]:
    command = [str(HEARKEN), "transcribe", "--format=json", str(model), *map(str, paths)]
    lines = subprocess.run(command, check=True, capture_output=True).stdout.splitlines()
    return [
        [(word["word"].lower(), word["confidence"]) for word in json.loads(line)["words"]]
        for line in lines
    ]


def align(said: list[str], heard: list[str]) -> tuple[int, set[int]]:
    """The edit distance, and the places of the words heard rightly."""
    row: list[tuple[int, tuple[int, ...]]] = [(j, ()) for j in range(len(heard) + 1)]
    for i, word in enumerate(said):
        above, row = row, [(i + 1, ())]
        for j, other in enumerate(heard):
            cost, right = above[j]
            ways = [
                (cost, (*right, j)) if word == other else (cost + 1, right),
                (above[j + 1][0] + 1, above[j + 1][1]),
                (row[j][0] + 1, row[j][1]),
            ]
            row.append(min(ways, key=lambda way: way[0]))
    return row[-1][0], set(row[-1][1])


@dataclass
class Score:
    errors: int = 0
    words: int = 0
    sure: int = 0
    sure_and_right: int = 0

    def rate(self) -> float:
        return 100 * self.errors / self.words

    def sure_share(self) -> float:
        return 100 * self.sure_and_right / self.sure if self.sure else 100


class Trial:
    def __init__(self, model: Path, work: Path) -> None:
        self.model = model
        self.work = work

    def write(self, clips: list[Clip]) -> list[Path]:
        paths = [self.work / f"{index:05}.wav" for index in range(len(clips))]
        for path, clip in zip(paths, clips, strict=True):
            write_audio(path, clip.samples)
        return paths

    def score(self, clips: list[Clip]) -> Score:
        score = Score()
        for clip, heard in zip(clips, transcribe(self.model, self.write(clips)), strict=True):
            errors, right = align(clip.words, [word for word, _ in heard])
            sure = {place for place, (_, confidence) in enumerate(heard) if confidence >= SURE}
            score.errors += errors
            score.words += len(clip.words)
            score.sure += len(sure)
            score.sure_and_right += len(sure & right)
        return score

    def try_phrases(self, clips: list[Clip], random: np.random.Generator) -> tuple[float, float]:
        """Each text is a command of one list. The percent of others accepted, and of it not."""
        paths = self.write(clips)
        model = self.work / "phrases"
        shutil.copytree(self.model, model, ignore=shutil.ignore_patterns("work"))
        lexicon = (model / "lexicon.txt").read_text().lower().splitlines()
        known = {line.split()[0] for line in lexicon}
        texts = list({" ".join(clip.words): 0 for clip in clips if set(clip.words) <= known})
        texts.sort(key=len)
        accepted: list[bool] = []
        missed: list[bool] = []
        for first in range(0, len(texts), COMMANDS):
            commands = texts[first : first + COMMANDS]
            (self.work / "commands.txt").write_text("\n".join(commands))
            command = [HEARKEN, "graph", "--phrases", self.work / "commands.txt", model]
            subprocess.run(list(map(str, command)), check=True, capture_output=True)
            right = [i for i, clip in enumerate(clips) if " ".join(clip.words) in commands]
            others = [i for i in random.permutation(len(clips)) if i not in right][:40]
            heard = transcribe(model, [paths[i] for i in right + others])
            missed += [not words for words in heard[: len(right)]]
            accepted += [bool(words) for words in heard[len(right) :]]
        return 100 * float(np.mean(accepted)), 100 * float(np.mean(missed))


def change_speech(
    clips: list[Clip], random: np.random.Generator
) -> Iterator[tuple[str, float | None, list[Clip]]]:
    """Each condition, with its limit as a factor on the clean errors."""

    def each(samples: Iterator[Samples]) -> list[Clip]:
        return [Clip(new, old.words, old.speaker) for new, old in zip(samples, clips, strict=True)]

    audio = [clip.samples for clip in clips]
    yield "0.1 to 2 s of zeros at each end", 1.25, each(padded(x, 0, random) for x in audio)
    yield "The same of faint noise, 35 dB down", 1.25, each(padded(x, 0.018, random) for x in audio)
    yield "50 dB quieter", 1.25, each(x * 10**-2.5 for x in audio)
    yield "Joined, every other speaker 20 dB quieter", 1.25, in_a_row(clips, (0.5, 1), 0.1, random)
    shuffled = [clips[i] for i in random.permutation(len(clips))]
    shuffled.sort(key=lambda clip: clip.speaker)
    yield "In a row, 0.1 to 1 s apart", 2, in_a_row(shuffled, (0.1, 1), 1, random)
    white = (at_snr(x, random.standard_normal(len(x)), 10) for x in audio)
    yield "White noise at 10 dB SNR", None, each(white)
    yield "A room with an RT60 of 0.5 s", None, each(reverberant(x, 0.5, random) for x in audio)
    yield "A telephone line", None, each(telephoned(x) for x in audio)


def measure(trial: Trial, clips: list[Clip], music: list[Path]) -> Iterator[Row]:
    random = np.random.default_rng(1)
    is_single_words = all(len(clip.words) == 1 for clip in clips)
    scores = [clean := trial.score(clips)]
    yield "As recorded", f"{clean.rate():.2f}", True
    for name, factor, changed in change_speech(clips, random):
        scores.append(score := trial.score(changed))
        holds = factor is None or score.errors <= factor * clean.errors + 3
        if name.startswith("White") and not is_single_words:
            holds = score.rate() <= 15
        yield name, f"{score.rate():.2f}", holds
    least = min(score.sure_share() for score in scores)
    yield f"Right at a confidence of {SURE} or more, at worst (%)", f"{least:.1f}", least >= 90
    share = 100 * clean.sure / clean.words
    yield "Words with such a confidence, as recorded (%)", f"{share:.1f}", True

    sounds = {
        "Recorded music": [read_audio(path)[10 * RATE : 70 * RATE] for path in music],
        "A melody": [melody(kind, random) for kind in ("sine", "pluck", "sawtooth")],
        "Clicks": [clicks(width, random) for width in (1, 30, 300)],
        "Gusts of noise": [rumble(slope, random) for slope in (0, 1, 2)],
    }
    for name, pieces in sounds.items():
        minutes = sum(map(len, pieces)) / RATE / 60
        pace = trial.score([Clip(piece, [], "") for piece in pieces]).errors / minutes
        yield f"{name} (words a minute)", f"{pace:.1f}", pace < 3

    accepted, missed = trial.try_phrases(clips, random)
    yield f"{COMMANDS} phrases: other speech accepted (%)", f"{accepted:.1f}", accepted <= 5
    yield f"{COMMANDS} phrases: commands rejected (%)", f"{missed:.1f}", missed <= 5


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--music", type=Path, required=True, help="a folder of WAV files")
    parser.add_argument("work", type=Path)
    parser.add_argument("columns", nargs="+", metavar="TITLE MODEL TEST-SET")
    args = parser.parse_args()
    music = sorted(args.music.glob("*.wav"))
    if not music or len(args.columns) % 3:
        parser.error("give a folder with music, and three arguments for each column")

    columns: list[list[Row]] = []
    for model, data in zip(args.columns[1::3], args.columns[2::3], strict=True):
        work = args.work / "audio"
        shutil.rmtree(work, ignore_errors=True)
        work.mkdir(parents=True)
        columns.append(list(measure(Trial(Path(model), work), read_data(Path(data)), music)))
    print(f"| WER (%), unless said | {' | '.join(args.columns[::3])} |")
    print("|---" * (1 + len(columns)) + "|")
    for rows in zip(*columns, strict=True):
        cells = [value + ("" if holds else " MISSED") for _, value, holds in rows]
        print(f"| {rows[0][0]} | {' | '.join(cells)} |")
    sys.exit(not all(holds for column in columns for _, _, holds in column))


if __name__ == "__main__":
    main()
