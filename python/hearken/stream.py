"""Live recognition."""

import ctypes
import threading
from collections.abc import Sequence
from contextlib import ExitStack

import numpy as np
from numpy.typing import ArrayLike

from hearken._arguments import Option, c_options, c_samples
from hearken._library import Handle, OptionError, library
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

    def accept(self, samples: Block) -> list[Result]:
        """Takes the next audio: an array, or the bytes of 16-bit little-endian mono samples."""
        with self._lock:
            self._queue(samples)
            return self._take_results()

    @staticmethod
    def accept_many(streams: Sequence["Stream"], blocks: Sequence[Block]) -> list[list[Result]]:
        """`accept` for several streams of one model, in one batch, which is faster."""
        if len(set(streams)) != len(streams) or len(blocks) != len(streams):
            raise OptionError("give each stream once, and one block for each")
        with ExitStack() as locks:
            for stream in sorted(streams, key=id):
                locks.enter_context(stream._lock)
            for stream, block in zip(streams, blocks, strict=True):
                stream._queue(block)
            handles = (ctypes.c_void_p * len(streams))(*(s._handle.address for s in streams))
            library.hearken_streams_advance(handles, len(streams))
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

    def _queue(self, block: Block) -> None:
        if isinstance(block, bytes | bytearray | memoryview):
            data = self._odd_byte + bytes(block)
            self._odd_byte = data[len(data) // 2 * 2 :]
            block = np.frombuffer(data, "<i2", len(data) // 2)
        samples = c_samples(block)
        library.hearken_stream_accept(self._handle, samples.ctypes, samples.size)

    def _take_results(self) -> list[Result]:
        results: list[Result] = []
        while True:
            handle = Handle(library.hearken_result_free, library.hearken_stream_next, self._handle)
            if handle.address is None:
                return results
            results.append(read_result(handle))
