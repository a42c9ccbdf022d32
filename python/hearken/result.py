"""What was recognised."""

import ctypes
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from hearken._arguments import c_text
from hearken._library import Error, Handle, library, to_text

_FINAL, _ENDPOINT, _REJECTED = 1, 2, 4


@dataclass(frozen=True)
class Word:
    """Times are seconds from the start of the recording or stream."""

    text: str
    start: float
    end: float
    confidence: float


@dataclass(frozen=True)
class Alternative:
    """One of the `nbest` sentences. Its cost is a negated log-probability."""

    text: str
    words: tuple[Word, ...]
    cost: float


@dataclass(frozen=True)
class Result:
    text: str
    words: tuple[Word, ...] = field(repr=False)
    units: tuple[Word, ...] = field(repr=False)
    """The phones or letters of an alignment."""
    alternatives: tuple[Alternative, ...] = field(repr=False)
    final: bool
    """False for a stream's partial result, which the next result replaces."""
    endpoint: bool
    """Whether it ends an utterance."""
    rejected: bool
    """Whether speech was dropped, as it fits no phrase of the list."""

    def format(
        self, name: Literal["text", "ctm", "srt", "vtt", "textgrid", "json"], key: str = "audio"
    ) -> str:
        """As a file of that format. Some formats name the recording by `key`."""
        if (handle := self.__dict__.get("_handle")) is None:
            raise Error("a pickled or copied result has no formats; call format on the original")
        text = ctypes.c_char_p()
        library.hearken_result_format(handle, c_text(name), c_text(key), ctypes.byref(text))
        return to_text(text.value or b"")

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_handle": None}


def _read_words(function: Callable[..., Any], result: Handle | int) -> tuple[Word, ...]:
    count = ctypes.c_size_t()
    words = function(result, ctypes.byref(count))
    return tuple(Word(to_text(w.text), w.start, w.end, w.confidence) for w in words[: count.value])


def _read_alternatives(result: Handle) -> tuple[Alternative, ...]:
    found: list[Alternative] = []
    cost = ctypes.c_double()
    while other := library.hearken_result_alternative(result, len(found), ctypes.byref(cost)):
        text = to_text(library.hearken_result_text(other))
        found.append(
            Alternative(text, _read_words(library.hearken_result_words, other), cost.value)
        )
    return tuple(found)


def read_result(handle: Handle) -> Result:
    flags = library.hearken_result_flags(handle)
    result = Result(
        to_text(library.hearken_result_text(handle)),
        _read_words(library.hearken_result_words, handle),
        _read_words(library.hearken_result_units, handle),
        _read_alternatives(handle),
        bool(flags & _FINAL),
        bool(flags & _ENDPOINT),
        bool(flags & _REJECTED),
    )
    # It is no field, so that dataclasses.asdict gives plain data.
    result.__dict__["_handle"] = handle
    return result


def call_for_result(function: Callable[..., int], *arguments: Any) -> Result:
    return read_result(Handle(library.hearken_result_free, function, *arguments))
