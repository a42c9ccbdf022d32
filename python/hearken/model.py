"""From audio to words."""

import io
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from numpy.typing import ArrayLike

from hearken._arguments import Option, Path, c_options, c_rate, c_samples, c_text
from hearken._library import Handle, OptionError, library
from hearken.result import Result, call_for_result
from hearken.stream import Stream

Audio = Path | bytes | BinaryIO | ArrayLike


class Model:
    """A model directory, a Hugging Face folder, or "hf:OWNER/NAME". Threads may share it.

    Audio is any audio or video file, as a path, as bytes or open for reading; or an array of floats
    from -1 to 1 or of int16. An array is at the model's rate unless `sample_rate` says otherwise.
    A call's options come on top of the model's.
    """

    def __init__(self, name: Path, **options: Option) -> None:
        self._handle = Handle(
            library.hearken_model_free, library.hearken_model_open, c_text(name), c_options(options)
        )
        self.sample_rate: int = library.hearken_model_sample_rate(self._handle)

    def transcribe(self, audio: Audio, sample_rate: int | None = None, **options: Option) -> Result:
        return self._call("transcribe", audio, sample_rate, c_options(options))

    def align(
        self, audio: Audio, text: str, sample_rate: int | None = None, **options: Option
    ) -> Result:
        """Forced alignment: the times of the words of `text`, and of their phones or letters."""
        return self._call("align", audio, sample_rate, c_text(text), c_options(options))

    def stream(self, sample_rate: int | None = None, **options: Option) -> Stream:
        arguments = (self._handle, self._rate(sample_rate), c_options(options))
        return Stream(Handle(library.hearken_stream_free, library.hearken_stream_open, *arguments))

    def _rate(self, sample_rate: int | None) -> int:
        return self.sample_rate if sample_rate is None else c_rate(sample_rate)

    def _call(self, name: str, audio: Any, sample_rate: int | None, *rest: Any) -> Result:
        if not isinstance(audio, str | os.PathLike | bytes) and not hasattr(audio, "read"):
            samples = c_samples(audio)
            given = (samples.ctypes, samples.size, self._rate(sample_rate))
            return call_for_result(getattr(library, f"hearken_{name}"), self._handle, *given, *rest)
        if sample_rate is not None:
            raise OptionError("a file has its own sample rate; for raw samples give raw_rate")
        function = getattr(library, f"hearken_{name}_file")
        with _as_path(audio) as path:
            return call_for_result(function, self._handle, c_text(path), *rest)


@contextmanager
def _as_path(file: Path | bytes | BinaryIO) -> Iterator[Path]:
    if isinstance(file, str | os.PathLike):
        yield file
        return
    with open(os.memfd_create("audio"), "wb") as copy:
        shutil.copyfileobj(io.BytesIO(file) if isinstance(file, bytes) else file, copy)
        copy.flush()
        yield f"/dev/fd/{copy.fileno()}"
