#!/usr/bin/env python3
"""Measure live recognition. tools/check-live.sh runs this, and docs/results.md has the methods."""

import argparse
import asyncio
import json
import os
import resource
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from statistics import mean, median
from typing import IO

import numpy as np
from changed_audio import RATE, Samples, read_audio, read_table
from little_data import error_rate, hearken
from live_clients import SECOND, Server, ask, blocks, converse, final_words, serve, talk
from robustness import HEARKEN, align

PARAKEET = "hf:nvidia/parakeet-ctc-0.6b"

# Each row prints its figures, and yields its limits with whether they hold.
Limits = Iterator[tuple[str, bool]]


def to_bytes(samples: Samples) -> bytes:
    return np.round(samples * 32768).clip(-32768, 32767).astype("<i2").tobytes()


def with_pause(samples: Samples, seconds: float) -> bytes:
    """The pause repeats the utterance's own quietest tenth of a second."""
    tenths = samples[: len(samples) // 1600 * 1600].reshape(-1, 1600)
    quiet = tenths[tenths.std(axis=1).argmin()]
    return to_bytes(
        np.concatenate([samples, np.resize([quiet, quiet[::-1]], round(seconds * RATE))])
    )


def child_cpu_seconds(action: Callable[[], object]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    action()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


class Bench:
    def __init__(self, work: Path, an4: Path, librispeech: Path) -> None:
        self.work, self.an4, self.librispeech = work, an4, librispeech
        self.test = work / "an4/test"
        self.said = {key: line.split() for key, line in read_table(self.test / "text").items()}
        self.clips = {
            key: read_audio(Path(path)) for key, path in read_table(self.test / "wav.scp").items()
        }

    def model(self, corpus: str = "an4", kind: str = "streaming", seed: int = 1) -> Path:
        model, extra = self.work / f"runs/{corpus}-{kind}-{seed}", self.work / corpus / "extra.txt"
        if not (model / "model.conf").exists():
            options = ["--streaming"] * (kind == "streaming") + [
                f"--lm-text={extra}"
            ] * extra.exists()
            hearken("train", f"--seed={seed}", *options, self.work / corpus / "train", model)
        return model

    def an4_wer(self, heard: dict[str, list[str]]) -> float:
        errors = sum(align(words, heard[key])[0] for key, words in self.said.items())
        return 100 * errors / sum(map(len, self.said.values()))

    def tape(self, first: int, seconds: float) -> bytes:
        """The test set from that utterance on, with half a second more between utterances."""
        clips, audio = list(self.clips.values()), bytearray()
        while len(audio) < seconds * SECOND:
            audio += with_pause(clips[first % len(clips)], 0.5)
            first += 1
        return bytes(audio[: round(seconds * SECOND)])

    @cached_property
    def sphinx(self) -> tuple[dict[str, list[tuple[str, float]]], float]:
        """pocketsphinx's words with their ends, and its CPU time. It has our language model."""
        folder = self.work / "pocketsphinx"
        folder.mkdir(exist_ok=True)
        for key, samples in self.clips.items():
            (folder / f"{key}.raw").write_bytes(to_bytes(samples))
        (folder / "keys").write_text("".join(f"{key}\n" for key in self.clips))
        options = {
            "hmm": "/usr/share/pocketsphinx/model/en-us/en-us",
            "dict": self.an4.resolve() / "etc/an4.dic",
            "lm": self.model() / "work/lm/all.arpa",
            "ctl": "keys",
            "cepdir": ".",
            "cepext": ".raw",
            "adcin": "yes",
            "hypseg": "segments",
            "logfn": "log",
        }
        command = [
            "pocketsphinx_batch",
            *(x for k, v in options.items() for x in (f"-{k}", str(v))),
        ]
        seconds = child_cpu_seconds(lambda: subprocess.run(command, cwd=folder, check=True))
        heard = {}
        # After nine fields come a start frame, two scores and a name for each word, then the end.
        for fields in map(str.split, (folder / "segments").read_text().splitlines()):
            timed = zip(fields[12::4], fields[13::4], strict=True)
            heard[fields[0]] = [
                (w.split("(")[0], int(end) / 100) for w, end in timed if w[0].isalpha()
            ]
        return heard, seconds

    def wer(self) -> Limits:
        for corpus, seeds in (("an4", (1, 2, 3)), ("festvox_ru", (1,))):
            means = {}
            for kind in ("offline", "streaming"):
                rates = [
                    error_rate(self.model(corpus, kind, s), self.work / corpus / "test")
                    for s in seeds
                ]
                means[kind] = mean(rates)
                print(
                    f"{corpus}, {kind}: WER {means[kind]:.2f}", *(f"({rate:.2f})" for rate in rates)
                )
            yield f"WER on {corpus}", means["streaming"] <= 1.15 * means["offline"] + 0.5

    def latency(self) -> Limits:
        step = 0.02
        shown, final = [], []
        with serve(self.model()) as server:
            for key, timed in self.sphinx[0].items():
                if [word for word, _ in timed] != self.said[key]:
                    continue
                replies = asyncio.run(converse(server, with_pause(self.clips[key], 3), step))
                done: list[str] = []
                screens = []
                for reply in replies:
                    done = done + reply.get("text", "").split()
                    screens.append((done, done + reply.get("partial", "").split()))
                if done != self.said[key]:
                    continue
                for count, (_, end) in enumerate(timed, 1):
                    first = next(
                        i for i, (_, all_) in enumerate(screens, 1) if all_[:count] == done[:count]
                    )
                    shown.append(first * step - end)
                first = next(i for i, (words, _) in enumerate(screens, 1) if words == done)
                final.append(first * step - timed[-1][1])
        for name, values, most in (("first showing", shown, 0.5), ("being final", final, 1)):
            print(
                f"{name}: median {median(values):.2f} s, 90% within {np.percentile(values, 90):.2f} s, of {len(values)}"
            )
            yield name, median(values) <= most

    def streams(self) -> Limits:
        async def talk_at_once(
            server: Server, tapes: list[bytes], delays: list[float]
        ) -> list[object]:
            start = time.monotonic() + 3
            talks = (
                talk(server, tape, 0.1, start + i / len(tapes), delays)
                for i, tape in enumerate(tapes)
            )
            return [final_words(replies) for replies in await asyncio.gather(*talks)]

        tapes = [self.tape(first, 60) for first in range(100)]
        with serve(self.model(), "--max-streams=1000") as server:
            alone = [final_words(asyncio.run(converse(server, tape, 7))) for tape in tapes]
            for times in (1, 4):
                delays: list[float] = []
                before = server.cpu_seconds()
                same = asyncio.run(talk_at_once(server, times * tapes, delays)) == times * alone
                middle, high, most = 1000 * np.percentile(delays, [50, 95, 100])
                print(
                    f"{times * len(tapes)} streams: delay {middle:.1f} ms, 95% within {high:.1f}, at most {most:.0f}; "
                    f"{(server.cpu_seconds() - before) / 60:.2f} cores, {server.mib():.0f} MiB; "
                    f"{'the same' if same else 'OTHER'} words, times and confidences as alone"
                )
                yield f"{times * len(tapes)} streams", same and (times > 1 or high < 300)

    def day(self) -> Limits:
        tape = self.tape(0, 357) + bytes(3 * SECOND)  # Six minutes.

        async def loop(server: Server) -> tuple[list[float], list[list[tuple[str, float]]]]:
            sizes, rounds = [], []
            async with server.connect() as client:
                for number in range(240):
                    words = final_words([await ask(client, block) for block in blocks(tape, 1)])
                    rounds.append(
                        [(word["word"], round(word["start"] - 360 * number, 3)) for word in words]
                    )
                    sizes.append(server.mib())
            return sizes, rounds

        with serve(self.model()) as server:
            sizes, rounds = asyncio.run(loop(server))
        same = len(rounds[1]) > 0 and all(words == rounds[1] for words in rounds[1:])
        print(
            f"24 hours: {sizes[9]:.1f} MiB after 1, {sizes[119]:.1f} after 12 and {sizes[-1]:.1f} at the end; each round's "
            f"{len(rounds[1])} words have {'the same' if same else 'OTHER'} times, to the millisecond"
        )
        # Each of the server's threads takes its buffers when work first comes its way.
        yield "24 hours", same and sizes[-1] < sizes[119] + 1

    def connections(self) -> Limits:
        audio = self.tape(0, 2)

        async def come_and_go(server: Server, count: int) -> None:
            for number in range(count):
                async with server.connect() as client:
                    if number % 4 == 1:
                        await client.send(json.dumps({"config": {"phrase_list": ["yes", "no"]}}))
                    await client.send(audio)
                    if number % 3 == 0:
                        client.transport.abort()
                    else:
                        await client.recv()
                        await ask(client, '{"eof": 1}')

        async def crowd(server: Server, count: int) -> tuple[float, int]:
            await asyncio.gather(*(come_and_go(server, count // 10) for _ in range(10)))
            await asyncio.sleep(1)
            return server.mib(), server.open_files()

        with serve(self.model()) as server:
            sizes, files = zip(*(asyncio.run(crowd(server, 1000)) for _ in range(10)), strict=True)
        # A leak shows in every round. Now and then a larger batch than any before adds 2 MiB.
        growth = float(np.median(np.diff(sizes)))
        print(
            f"connections: {sizes[4]:.1f} MiB and {files[4]} open files after 5,000; {sizes[-1]:.1f} and "
            f"{files[-1]} after 10,000; a median of {growth:.2f} MiB more for each 1,000"
        )
        yield "10,000 connections", growth < 0.25 and len(set(files)) == 1

    def pocketsphinx(self) -> Limits:
        heard, seconds = self.sphinx
        audio = sum(map(len, self.clips.values())) / RATE
        rate = self.an4_wer({key: [word for word, _ in timed] for key, timed in heard.items()})
        print(f"pocketsphinx, on {audio:.0f} s: WER {rate:.2f}, {seconds:.2f} s of CPU")
        own = child_cpu_seconds(
            lambda: hearken("transcribe", "--num-threads=1", self.model(), self.test)
        )
        print(
            f"streaming model, files: WER {error_rate(self.model(), self.test):.2f}, {own:.2f} s ({seconds / own:.1f}x)"
        )
        for kind in ("streaming", "offline"):
            with serve(self.model(kind=kind), "--num-threads=1") as server:
                replies = {
                    key: asyncio.run(converse(server, to_bytes(clip), 0.1))
                    for key, clip in self.clips.items()
                }
                own = server.cpu_seconds()
            rate = self.an4_wer(
                {key: [w["word"] for w in final_words(r)] for key, r in replies.items()}
            )
            print(
                f"{kind} model, through the server: WER {rate:.2f}, {own:.2f} s ({seconds / own:.1f}x)"
            )
        yield from ()

    def parakeet(self) -> Limits:
        files = sorted(self.librispeech.rglob("*.flac"))
        text = {
            k: v
            for path in self.librispeech.rglob("*.trans.txt")
            for k, v in read_table(path).items()
        }
        joined = self.work / "joined.wav"
        subprocess.run(["sox", *files, joined], check=True)

        def score(words: list[str]) -> float:
            (self.work / "said").write_text(
                " ".join(["joined", *(text[f.stem] for f in files)]) + "\n"
            )
            (self.work / "heard").write_text(" ".join(["joined", *map(str.upper, words)]) + "\n")
            tables = (f"ark:{self.work / name}" for name in ("said", "heard"))
            return float(hearken("compute-wer", "--text", *tables).split()[1])

        offline = score(hearken("transcribe", PARAKEET, joined).split()[1:])
        with joined.open() as audio:
            live = score(
                subprocess.check_output(
                    [HEARKEN, "listen", PARAKEET, "-"], stdin=audio, text=True
                ).split()
            )
        print(f"Parakeet: WER {live:.2f} live, {offline:.2f} offline")
        yield "Parakeet's WER", live <= offline + 1

        gaps, lags = listen_in_real_time(to_bytes(read_audio(joined)[: 300 * RATE]))
        print(
            f"Parakeet on one core: a result every {median(gaps):.2f} s, and {max(gaps):.2f} at most; "
            f"behind by {median(lags):.2f} s, and {max(lags):.2f} at most"
        )
        yield "Parakeet in real time", max(gaps) <= 2 and max(lags) <= 3


def listen_in_real_time(audio: bytes) -> tuple[list[float], list[float]]:
    """The waits for a result while there is speech, and how old each result's last audio is."""
    command = [str(HEARKEN), "listen", "--format=json", f"--rate={RATE}", PARAKEET, "-"]
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0)))]
    with subprocess.Popen(
        one_core + command, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        assert process.stdin and process.stdout
        start = time.monotonic() + 10  # The model has loaded by then.

        def send(pipe: IO[bytes]) -> None:
            with pipe:
                for number, block in enumerate(blocks(audio, 0.1), 1):
                    time.sleep(max(0, start + number / 10 - time.monotonic()))
                    pipe.write(block)
                    pipe.flush()

        threading.Thread(target=send, args=[process.stdin]).start()
        results = [(time.monotonic() - start, json.loads(line)) for line in process.stdout]
    gaps = [
        now - (max(then, result["words"][0]["start"]) if earlier["endpoint"] else then)
        for (then, earlier), (now, result) in pairwise(results)
        if result["words"]
    ]
    return gaps, [now - result["duration"] for now, result in results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("work", "an4", "librispeech"):
        parser.add_argument(name, type=Path)
    rows = ("wer", "latency", "streams", "day", "connections", "pocketsphinx", "parakeet")
    parser.add_argument("rows", nargs="+", choices=rows)
    args = parser.parse_args()
    os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:2])
    bench = Bench(args.work, args.an4, args.librispeech)
    if missed := [
        limit for row in args.rows for limit, holds in getattr(bench, row)() if not holds
    ]:
        sys.exit("MISSED: " + "; ".join(missed))


if __name__ == "__main__":
    main()
