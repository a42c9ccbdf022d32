"""Live recognition."""

import ctypes
import threading
from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hearken._arguments import Option, c_options, c_samples
from hearken._library import Handle, InputError, OptionError, library
from hearken.result import Result, read_result

Block = ArrayLike | bytes | bytearray | memoryview


class Stream:
    """What `Model.stream` gives. Its methods return the results that they bring about, in order.

    A final result has the next words that will never change. A partial one has the words after
    those, and the next result of either kind replaces it.
    """

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self._lock = threading.Lock()
        self._odd_byte = b""
        self._results: list[Result] = []

    def accept(self, samples: Block) -> list[Result]:
        """Takes the next audio: an array, or the bytes of 16-bit little-endian mono samples."""
        with self._lock:
            self._queue(*self._convert(samples))
            return self._take_results()

    @staticmethod
    def accept_many(streams: Sequence["Stream"], blocks: Sequence[Block]) -> list[list[Result]]:
        """`accept` for several streams of one model, in one batch, which is faster.

        If a block or a stream is refused, none is taken.
        """
        if len(set(streams)) != len(streams) or len(blocks) != len(streams):
            raise OptionError("give each stream once, and one block for each")
        with ExitStack() as locks:
            for stream in sorted(streams, key=id):
                locks.enter_context(stream._lock)
            converted = [s._convert(block) for s, block in zip(streams, blocks, strict=True)]
            for stream in streams:
                library.hearken_stream_accept(stream._handle, None, 0)
            for stream, parts in zip(streams, converted, strict=True):
                stream._queue(*parts)
            handles = (ctypes.c_void_p * len(streams))(*(s._handle.address for s in streams))
            library.hearken_streams_advance(handles, len(streams))
            for stream in streams:
                stream._collect()
            return [stream._take_results() for stream in streams]

    def configure(self, **options: Option) -> None:
        """Changes the search for all words that are not yet final, as in `phrases=["yes", "no"]`.

        An empty list removes the hotwords or the phrases.
        """
        with self._lock:
            library.hearken_stream_configure(self._handle, c_options(options))

    def end_utterance(self) -> list[Result]:
        """Makes the words so far final, without waiting for a pause. More audio may follow."""
        with self._lock:
            library.hearken_stream_end_utterance(self._handle)
            return self._take_results()

    def finish(self) -> list[Result]:
        """The same, but there is no more audio."""
        with self._lock:
            library.hearken_stream_finish(self._handle)
            return self._take_results()

    def _convert(self, block: Block) -> tuple[NDArray[np.float32], bytes]:
        """The samples, and the byte that is then left over."""
        if not isinstance(block, bytes | bytearray | memoryview):
            samples = c_samples(block)
            if not np.isfinite(samples).all():
                raise InputError("the audio holds NaN or infinity")
            return samples, self._odd_byte
        data = self._odd_byte + bytes(block)
        if data.startswith(b"RIFF") and data[8:12] == b"WAVE":
            raise InputError("a stream takes samples, not a WAV file; read it with the wave module")
        return c_samples(np.frombuffer(data, "<i2", len(data) // 2)), data[len(data) // 2 * 2 :]

    def _queue(self, samples: NDArray[np.float32], odd_byte: bytes) -> None:
        library.hearken_stream_accept(self._handle, samples.ctypes, samples.size)
        self._odd_byte = odd_byte

    def _collect(self) -> None:
        while True:
            handle = Handle(library.hearken_result_free, library.hearken_stream_next, self._handle)
            if handle.address is None:
                return
            self._results.append(read_result(handle))

    def _take_results(self) -> list[Result]:
        self._collect()
        results, self._results = self._results, []
        return results
