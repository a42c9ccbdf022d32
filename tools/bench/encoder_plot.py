"""Word error rate against speed for pretrained models, on every second utterance of the sample."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import soundfile
import whisper_cpp
from encoder_rows import TITLES, Peers, transcribe, word_errors

COLOURS = {"Hearken": "#0072b2", "ONNX": "#d55e00", "faster": "#009e73", "whisper": "#cc79a7"}
LEFT, RIGHT, TOP, BOTTOM = 60, 620, 20, 340


def plain_words(text: str) -> list[str]:
    """Drop Whisper's capitals and punctuation. Its numerals still count as errors."""
    titles = {"mr": "mister", "mrs": "missus"}
    words = re.findall(r"[a-z0-9']+", text.lower().replace("\u2019", "'"))
    return [titles.get(word, word) for word in words]


def run_each(peers: Peers, files: list[Path], work: Path) -> Iterator[tuple[str, float, list[str]]]:
    """Yield each system's name, seconds and texts."""

    def serve(model: str, runtime: str) -> tuple[float, list[str]]:
        with ExitStack() as stack:
            timing, texts, _ = peers.ask(peers.start(model, runtime, stack), files)
        return timing.seconds, texts

    for model, title in TITLES.items():
        timing, texts = transcribe(model, files, "int8", work)
        yield f"Hearken, {title}", timing.seconds, texts
        yield f"ONNX Runtime, {title}", *serve(model, "ort-int8")
    for size in ("tiny", "base"):
        model = f"whisper-{size}"
        yield f"faster-whisper, {size}", *serve(model, "ct2")
        yield (
            f"whisper.cpp, {size}",
            *whisper_cpp.transcribe(peers.python, peers.folder(model), files, work),
        )


def draw(points: dict[str, tuple[float, float]], path: Path) -> None:
    """Plot each system's times real time and error rate."""
    fastest, worst = (int(max(axis)) // 4 * 4 + 4 for axis in zip(*points.values(), strict=True))

    def x(speed: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * speed / fastest, 1)

    def y(wer: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * wer / worst, 1)

    middle = 'text-anchor="middle"'
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 390" font-size="13">',
        "<style>text { font-family: sans-serif }</style>",
        '<rect width="760" height="390" fill="white"/>',
        f'<text x="340" y="380" {middle}>Times real time, on one thread</text>',
        f'<text x="-180" y="18" {middle} transform="rotate(-90)">Word error rate (%)</text>',
    ]
    for speed in range(0, fastest + 1, 4):
        parts.append(f'<path d="M{x(speed)} {TOP}V{BOTTOM}" stroke="#ddd"/>')
        parts.append(f'<text x="{x(speed)}" y="{BOTTOM + 18}" {middle}>{speed}</text>')
    for wer in range(0, worst + 1, 4):
        parts.append(f'<path d="M{LEFT} {y(wer)}H{RIGHT}" stroke="#ddd"/>')
        parts.append(f'<text x="{LEFT - 16}" y="{y(wer) + 4}" {middle}>{wer}</text>')
    for name, (pace, rate) in points.items():
        colour = COLOURS[re.split(r"[ ,.-]", name)[0]]
        fill = f'fill="{colour}"'
        parts.append(f'<circle cx="{x(pace)}" cy="{y(rate)}" r="5" {fill}/>')
        crowded = any(a > pace and abs(y(b) - y(rate)) < 14 for a, b in points.values())
        place = f'x="{x(pace) - 9}" text-anchor="end"' if crowded else f'x="{x(pace) + 9}"'
        parts.append(f'<text {place} y="{y(rate) + 4}" {fill}>{name}</text>')
    path.write_text("\n".join([*parts, "</svg>\n"]))


def run_all(reference: Path, work: Path, picture: Path) -> None:
    """Print the table, and draw it."""
    peers = Peers(reference)
    files = peers.files[::2]
    listings = (path.read_text().splitlines() for path in peers.corpus.rglob("*.trans.txt"))
    said = dict(line.split(maxsplit=1) for listing in listings for line in listing)
    references = [plain_words(said[file.stem]) for file in files]
    audio = sum(soundfile.info(file).duration for file in files)
    work.mkdir(exist_ok=True)
    points = {}
    print("| In 8 bits | Times real time | WER (%) |\n|---|---|---|")
    for name, seconds, texts in run_each(peers, files, work):
        errors = sum(map(word_errors, references, map(plain_words, texts)))
        points[name] = audio / seconds, 100 * errors / sum(map(len, references))
        print(f"| {name} | {points[name][0]:.1f} | {points[name][1]:.2f} |", flush=True)
    draw(points, picture)
    print(f"\nThe plot is in {picture}\n")
