"""From any CTC model's output to words."""

import numpy as np
from numpy.typing import ArrayLike

from hearken._arguments import Option, Path, c_options, c_text
from hearken._library import Handle, OptionError, library
from hearken.result import Result, call_for_result


class Decoder:
    """A directory that `hearken graph` made, or a pretrained model. Threads may share it.

    With `greedy=True`, a token file such as vocab.json will do.
    """

    def __init__(self, graph: Path, **options: Option) -> None:
        self._handle = Handle(
            library.hearken_decoder_free,
            library.hearken_decoder_open,
            c_text(graph),
            c_options(options),
        )

    def decode(self, scores: ArrayLike, **options: Option) -> Result:
        """Takes logits, log-probabilities or probabilities, of the shape (frames, tokens)."""
        matrix = np.ascontiguousarray(scores, np.float32)
        if matrix.ndim == 3 and len(matrix) == 1:
            matrix = matrix[0]
        if matrix.ndim != 2:
            raise OptionError(f"scores must have the shape (frames, tokens), not {matrix.shape}")
        return call_for_result(
            library.hearken_decode, self._handle, matrix.ctypes, *matrix.shape, c_options(options)
        )
