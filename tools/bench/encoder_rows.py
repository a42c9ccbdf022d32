"""The pretrained encoders against PyTorch and ONNX Runtime, on LibriSpeech's test-other.

The peers are run by tools/encoder_peers.py of the reference data, and their times leave out
loading. Ours are those of the whole process, less those of a run on silence.
"""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import soundfile
from commands import BIN, CACHE, environment, on_cores, run, run_measured
from compare import Contest, Row, Side, Timing
from huggingface_hub import snapshot_download
from results import Difference

MODELS = {
    "parakeet": "nvidia/parakeet-ctc-0.6b",
    "w2v": "facebook/wav2vec2-base-960h",
    "whisper-tiny": "openai/whisper-tiny",
    "whisper-base": "openai/whisper-base",
}
TITLES = {"parakeet": "Parakeet", "w2v": "wav2vec2-base"}
RUNTIMES = {"torch": "PyTorch", "ort": "ONNX Runtime", "ort-int8": "ONNX Runtime int8"}
RATE = 16000
COPIES = CACHE / "encoder-peers"
# Without VNNI, ONNX Runtime's sums of 8-bit products saturate, and Parakeet then gives no words.
QUANTISE_TO_7_BITS = """
import sys
from onnxruntime.quantization import quantize_dynamic
quantize_dynamic(*sys.argv[1:], ["MatMul"], per_channel=True, reduce_range=True)
"""


def word_errors(reference: list[str], found: list[str]) -> int:
    """Return the edit distance."""
    row = list(range(len(found) + 1))
    for said in reference:
        above, row = row, [row[0] + 1]
        for index, heard in enumerate(found):
            row.append(min(above[index] + (said != heard), above[index + 1] + 1, row[-1] + 1))
    return row[-1]


class Peers:
    """Installs, converts and runs the other runtimes."""

    def __init__(self, reference: Path) -> None:
        """Find the corpus; nothing is installed until it is needed."""
        self.script = reference / "tools/encoder_peers.py"
        self.corpus = reference / "corpora/librispeech-test-other"
        self.files = sorted(self.corpus.rglob("*.flac"))

    @cached_property
    def python(self) -> Path:
        """Return one that has every runtime."""
        venv = [sys.executable, "-m", "venv", "--system-site-packages"]
        packages = ["onnx", "onnxruntime", "faster-whisper", "pywhispercpp"]
        return environment("runtimes", packages, *venv) or sys.exit(1)

    @staticmethod
    def folder(model: str) -> Path:
        """Return a folder of links to a model's files, where conversions may be kept too."""
        folder = COPIES / model
        if not (folder / "model.safetensors").exists():
            wanted = ["*.json", "*.txt", "model.safetensors"]
            folder.mkdir(parents=True, exist_ok=True)
            for path in Path(snapshot_download(MODELS[model], allow_patterns=wanted)).iterdir():
                (folder / path.name).unlink(missing_ok=True)
                (folder / path.name).symlink_to(path)
        return folder

    def prepare(self, model: str, runtime: str) -> None:
        """Convert a model, once."""
        folder = self.folder(model)
        if runtime == "torch" or any((folder / runtime).glob("model.*")):
            return
        if runtime == "ort-int8" and "vnni" not in Path("/proc/cpuinfo").read_text():
            self.prepare(model, "ort")
            (folder / runtime).mkdir(exist_ok=True)
            paths = (folder / each / "model.onnx" for each in ("ort", runtime))
            run([self.python, "-c", QUANTISE_TO_7_BITS, *paths])
        else:
            run([self.python, self.script, "prepare", COPIES, self.corpus, f"{model}:{runtime}"])

    def start(self, model: str, runtime: str, stack: ExitStack) -> subprocess.Popen[str]:
        """Start a worker, which ends with the stack."""
        self.prepare(model, runtime)
        peer = f"{model}:{runtime}"
        command = on_cores([self.python, self.script, "serve", COPIES, "-", peer], 1)
        pipe = subprocess.PIPE
        worker = subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True)
        return stack.enter_context(worker)

    @staticmethod
    def ask(worker: subprocess.Popen[str], files: list[Path]) -> tuple[Timing, list[str], float]:
        """Return the timing, the texts and the CPU seconds since the worker started."""
        assert worker.stdout
        print(json.dumps(list(map(str, files))), file=worker.stdin, flush=True)
        answer = json.loads(worker.stdout.readline())
        return Timing(answer["seconds"], answer["mib"]), answer["texts"], answer["age"]


def transcribe(
    model: str, files: list[Path], precision: str, folder: Path, threads: int = 1
) -> tuple[Timing, list[str]]:
    """Run hearken transcribe, and return its texts too."""
    silence = folder / "silence.wav"
    soundfile.write(silence, np.zeros(RATE), RATE)
    command: list[str | Path] = [BIN / "hearken-transcribe", f"--precision={precision}"]
    command += [f"--output={folder / 'found.txt'}", f"hf:{MODELS[model]}"]
    run([*command, silence])  # The weights may yet have to be fetched or quantised.
    start = run_measured([*command, silence], threads)
    whole = run_measured([*command, *files], threads)
    lines = (folder / "found.txt").read_text().splitlines()
    texts = dict(line.partition(" ")[::2] for line in lines)
    timing = Timing(whole.seconds - start.seconds, whole.peak_mib)
    return timing, [texts[file.stem] for file in files]


class EncoderRows:
    """A minute of speech, as every twelfth utterance."""

    def __init__(self, folder: Path, reference: Path, stack: ExitStack) -> None:
        """Keep the peers' workers on the stack."""
        self.folder, self.peers = folder, Peers(reference)
        self.stack = stack.enter_context(ExitStack())
        self.files = self.peers.files[6::12]
        self.workers: dict[tuple[str, str], subprocess.Popen[str]] = {}
        self.texts: dict[str, list[str]] = {}

    def ours(self, model: str, precision: str, threads: int = 1, joined: bool = False) -> Side:
        """Make a side that transcribes the files, or one recording of them all."""
        name = f"Hearken {precision}" + (f" on {threads} thread" + "s" * (threads > 1)) * joined

        def time() -> Timing:
            files = [self.folder / "joined.wav"] if joined else self.files
            timing, self.texts[name] = transcribe(model, files, precision, self.folder, threads)
            seconds = sum(soundfile.info(file).duration for file in files)
            note = f"{seconds / timing.seconds:.1f} times real time"
            return Timing(timing.seconds, timing.peak_mib, note)

        return Side(name, time, threads)

    def theirs(self, model: str, runtime: str) -> Side:
        """Make a side whose worker starts at its first turn."""

        def time() -> Timing:
            if (model, runtime) not in self.workers:
                self.workers[model, runtime] = self.peers.start(model, runtime, self.stack)
                self.peers.ask(self.workers[model, runtime], self.files[:1])
            worker = self.workers[model, runtime]
            timing, self.texts[RUNTIMES[runtime]], _ = self.peers.ask(worker, self.files)
            return timing

        return Side(RUNTIMES[runtime], time)

    def first_transcript(self, model: str, runtime: str | None) -> Timing:
        """Time a new process on 5 s of speech."""
        clip = self.folder / "clip.wav"
        if runtime is None:
            measured = run_measured([BIN / "hearken-transcribe", f"hf:{MODELS[model]}", clip], 1)
            return Timing(measured.seconds, measured.peak_mib)
        with ExitStack() as stack:
            timing, _, age = self.peers.ask(self.peers.start(model, runtime, stack), [clip])
        return Timing(age, timing.peak_mib)

    def check(self, ours: Side, peer: Side) -> list[Difference]:
        """Count the words that differ. Our VAD cuts the audio, which changes a few."""
        pairs = [
            (theirs.split(), found.split())
            for theirs, found in zip(self.texts[peer.name], self.texts[ours.name], strict=True)
        ]
        share = sum(word_errors(*pair) for pair in pairs) / sum(
            max(map(len, pair)) for pair in pairs
        )
        return [Difference("words", share, 0.1)]

    def prepare(self) -> None:
        """Stop the last contest's workers, and write the recordings that are not the corpus's."""
        self.stack.close()
        self.workers.clear()
        audio = np.concatenate([soundfile.read(file)[0] for file in self.files])
        soundfile.write(self.folder / "joined.wav", audio, RATE)
        soundfile.write(self.folder / "clip.wav", audio[: 5 * RATE], RATE)

    def contests(self) -> list[Contest]:
        """List a contest for each model, if the corpus is there."""
        contests = []
        for model, title in TITLES.items() if self.files else []:
            int8, torch = self.ours(model, "int8"), self.theirs(model, "torch")
            alone = self.ours(model, "int8", joined=True)
            cold = [
                Side(name, partial(self.first_transcript, model, runtime))
                for name, runtime in (("Hearken", None), (RUNTIMES["ort-int8"], "ort-int8"))
            ]
            floats = [torch, self.theirs(model, "ort")]
            rows = [
                Row(title, int8, [self.theirs(model, "ort-int8")], check=self.check),
                Row(title, int8, [torch], check=self.check),
                Row(f"{title}, int16", self.ours(model, "int16"), floats, check=self.check),
                Row(f"{title}, first transcript of 5 s", cold[0], cold[1:]),
            ]
            if len(os.sched_getaffinity(0)) > 1:
                both = self.ours(model, "int8", 2, joined=True)
                rows.append(Row(f"{title}, one recording on 2 threads", both, [alone]))
            contests.append(Contest(rows, self.prepare))
        return contests
