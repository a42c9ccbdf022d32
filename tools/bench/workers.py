"""Peers that stay alive between timings, and answer a line of JSON with another."""

import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from commands import Command, Variables, on_cores, variables_with

Ask = Callable[..., Any]


@contextmanager
def worker(command: Command, cores: int, variables: Variables | None = None) -> Iterator[Ask]:
    """Start a peer, and yield a function that hands it keyword arguments and returns its answer."""
    words, pipe = on_cores(command, cores), subprocess.PIPE
    environment = variables_with(variables)
    with subprocess.Popen(words, stdin=pipe, stdout=pipe, text=True, env=environment) as process:

        def ask(**request: object) -> Any:
            assert process.stdin and process.stdout
            print(json.dumps(request, default=str), file=process.stdin, flush=True)
            answer = process.stdout.readline()
            if not answer:
                sys.exit(f"bench: error: {' '.join(words)} failed; its message is above")
            return json.loads(answer)

        yield ask


def serve(answer: Ask) -> None:
    """Be such a peer."""
    for line in sys.stdin:
        print(json.dumps(answer(**json.loads(line))), flush=True)


def median_step(step: Callable[[], object], repeats: int) -> float:
    """Return the median seconds of so many steps, after one to warm up."""
    step()
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        step()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def own_peak_mib() -> float:
    """Return the most memory that this process has held."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
