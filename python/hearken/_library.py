"""hearken-c.h through ctypes, which releases the GIL during each call."""

import atexit
import ctypes
import logging
from collections.abc import Callable
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_void_p
from pathlib import Path
from typing import Any


class Error(Exception):
    """Any failure that the library reports, apart from MemoryError."""


class OptionError(Error, ValueError):
    """An option or argument that is wrong whatever the data."""


class InputError(Error):
    """A model, file, text or audio that cannot be used."""


class CWord(ctypes.Structure):
    _fields_ = (
        ("text", c_char_p),
        ("start", c_double),
        ("end", c_double),
        ("confidence", c_double),
        ("flags", c_int),
    )


try:
    library = ctypes.CDLL(str(Path(__file__).with_name("libhearken.so.1")))
except OSError as error:
    raise ImportError(
        f"{error}. The wheel needs the system libraries that it was built with; Hearken's INSTALL "
        "lists them."
    ) from error

_LogCallback = ctypes.CFUNCTYPE(None, c_int, c_char_p, c_void_p)
_OPTIONS = POINTER(c_char_p)
_OUTPUT = POINTER(c_void_p)
_SAMPLES = (c_void_p, c_size_t)

# These return a status.
_ACTIONS: dict[str, tuple[Any, ...]] = {
    "model_open": (c_char_p, _OPTIONS, _OUTPUT),
    "transcribe": (c_void_p, *_SAMPLES, c_int, _OPTIONS, _OUTPUT),
    "transcribe_file": (c_void_p, c_char_p, _OPTIONS, _OUTPUT),
    "align": (c_void_p, *_SAMPLES, c_int, c_char_p, _OPTIONS, _OUTPUT),
    "align_file": (c_void_p, c_char_p, c_char_p, _OPTIONS, _OUTPUT),
    "stream_open": (c_void_p, c_int, _OPTIONS, _OUTPUT),
    "stream_accept": (c_void_p, *_SAMPLES),
    "stream_configure": (c_void_p, _OPTIONS),
    "stream_end_utterance": (c_void_p,),
    "stream_finish": (c_void_p,),
    "stream_next": (c_void_p, _OUTPUT),
    "streams_advance": (POINTER(c_void_p), c_size_t),
    "decoder_open": (c_char_p, _OPTIONS, _OUTPUT),
    "decode": (c_void_p, c_void_p, c_size_t, c_size_t, _OPTIONS, _OUTPUT),
    "result_format": (c_void_p, c_char_p, c_char_p, POINTER(c_char_p)),
}

# The type of the result comes first.
_QUERIES: dict[str, tuple[Any, ...]] = {
    "version": (c_char_p,),
    "last_error": (c_char_p,),
    "set_log": (None, _LogCallback, c_void_p),
    "model_sample_rate": (c_int, c_void_p),
    "result_text": (c_char_p, c_void_p),
    "result_flags": (c_int, c_void_p),
    "result_words": (POINTER(CWord), c_void_p, POINTER(c_size_t)),
    "result_units": (POINTER(CWord), c_void_p, POINTER(c_size_t)),
    "result_alternative": (c_void_p, c_void_p, c_size_t, POINTER(c_double)),
    **{f"{kind}_free": (None, c_void_p) for kind in ("model", "stream", "decoder", "result")},
}


def to_text(text: bytes) -> str:
    return text.decode(errors="replace")


def _check(status: int, *_call: Any) -> int:
    if status != 0:
        kind = {1: OptionError, 2: InputError, 3: MemoryError}.get(status, Error)
        raise kind(to_text(library.hearken_last_error()).removesuffix("; see --help"))
    return status


def _declare() -> None:
    for name, arguments in _ACTIONS.items():
        function = getattr(library, "hearken_" + name)
        function.argtypes, function.errcheck = arguments, _check
    for name, types in _QUERIES.items():
        function = getattr(library, "hearken_" + name)
        function.restype, function.argtypes = types[0], types[1:]


def _log(is_warning: int, text: bytes, _user_data: int | None) -> None:
    level = logging.WARNING if is_warning else logging.INFO
    logging.getLogger("hearken").log(level, "%s", to_text(text))


_declare()
_log_callback = _LogCallback(_log)  # It must outlive its use.
library.hearken_set_log(_log_callback, None)
atexit.register(library.hearken_set_log, _LogCallback(), None)


class Handle:
    """What `make` gives as its last argument. It is freed when no call or object needs it."""

    def __init__(
        self, free: Callable[[c_void_p], None], make: Callable[..., int], *arguments: Any
    ) -> None:
        self._free = free
        self._as_parameter_ = c_void_p()
        make(*arguments, ctypes.byref(self._as_parameter_))

    @property
    def address(self) -> int | None:
        return self._as_parameter_.value

    def __del__(self) -> None:
        self._free(self._as_parameter_)
