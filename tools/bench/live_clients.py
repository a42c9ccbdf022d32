"""A server on loopback and its WebSocket clients, for live.py. Audio is 16-bit samples at 16 kHz."""

import asyncio
import json
import os
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from robustness import HEARKEN
from websockets.asyncio.client import ClientConnection, connect

SECOND = 32000  # Bytes.
Reply = dict[str, Any]


@dataclass
class Server:
    pid: int
    url: str

    def connect(self) -> connect:
        return connect(self.url, proxy=None, compression=None, ping_interval=None)

    def mib(self) -> float:
        pages = int(Path(f"/proc/{self.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def cpu_seconds(self) -> float:
        user, system = Path(f"/proc/{self.pid}/stat").read_text().split()[13:15]
        return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")

    def open_files(self) -> int:
        return len(os.listdir(f"/proc/{self.pid}/fd"))


@contextmanager
def serve(model: Path, *options: str) -> Iterator[Server]:
    command = [str(HEARKEN), "serve", "--port=0", *options, str(model)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stderr
            line = process.stderr.readline()
            if not (found := re.search(r"listening on http(\S+)", line)):
                raise RuntimeError(line)
            yield Server(process.pid, "ws" + found[1])
        finally:
            process.terminate()
            process.communicate()


def blocks(audio: bytes, seconds: float) -> list[bytes]:
    size = round(seconds * SECOND)
    return [audio[at : at + size] for at in range(0, len(audio), size)]


async def ask(client: ClientConnection, message: bytes | str) -> Reply:
    await client.send(message)
    return dict(json.loads(await client.recv()))


async def converse(server: Server, audio: bytes, seconds: float) -> list[Reply]:
    """As fast as the server answers. The last reply is that to eof."""
    async with server.connect() as client:
        replies = [await ask(client, block) for block in blocks(audio, seconds)]
        return [*replies, await ask(client, '{"eof": 1}')]


async def talk(
    server: Server, audio: bytes, seconds: float, start: float, delays: list[float]
) -> list[Reply]:
    """In real time from `start` on. A delay runs from when a block was due to when its reply came."""
    parts = blocks(audio, seconds)
    async with server.connect() as client:

        async def send() -> None:
            for number, block in enumerate(parts):
                await asyncio.sleep(start + number * seconds - time.monotonic())
                await client.send(block)

        sender = asyncio.create_task(send())
        replies = []
        for number in range(len(parts)):
            replies.append(json.loads(await client.recv()))
            delays.append(time.monotonic() - start - number * seconds)
        await sender
        return [*replies, await ask(client, '{"eof": 1}')]


def final_words(replies: list[Reply]) -> list[Reply]:
    return [word for reply in replies for word in reply.get("result", [])]
