"""Binary archives and models as NumPy arrays, and measures of how two arrays differ."""

import re
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

HEADER = re.compile(rb"FM \x04(....)\x04(....)|FV \x04(....)", re.DOTALL)
ARRAYS_OF_A_DIRECTION = 6  # W, U, b and three peepholes.


def scan(data: bytearray) -> Iterator[tuple[bytearray, np.ndarray]]:
    """Yield the bytes before each float matrix or vector, and a writable view of it."""
    place = 0
    while found := HEADER.search(data, place):
        shape = [int.from_bytes(size, "little") for size in found.groups() if size]
        array = np.frombuffer(data, np.float32, int(np.prod(shape)), found.end()).reshape(shape)
        yield data[place : found.start()], array
        place = found.end() + array.nbytes


def read_bytes(path: Path) -> bytearray:
    """Read a file without making a second copy."""
    data = bytearray(path.stat().st_size)
    with path.open("rb") as file:
        file.readinto(data)
    return data


def read_archive(path: Path) -> dict[str, np.ndarray]:
    """Return the matrices by key."""
    return {head[: -len(" \0B")].decode(): array for head, array in scan(read_bytes(path))}


def write_archive(path: Path, entries: Iterable[tuple[object, np.ndarray]]) -> None:
    """Write matrices with their keys."""
    with path.open("wb") as archive:
        for key, matrix in entries:
            rows, cols = matrix.shape
            archive.write(f"{key} \0BFM ".encode() + struct.pack("<bibi", 4, rows, 4, cols))
            archive.write(np.ascontiguousarray(matrix, np.float32).data)


def read_labels(path: Path) -> dict[str, list[int]]:
    """Read lines of a key and its labels."""
    lines = map(str.split, path.read_text().splitlines())
    return {key: list(map(int, labels)) for key, *labels in lines}


def pad(matrices: list[np.ndarray]) -> np.ndarray:
    """Arrange utterances as [time, batch, columns]."""
    shape = max(map(len, matrices)), len(matrices), matrices[0].shape[1]
    padded = np.zeros(shape, np.float32)
    for index, matrix in enumerate(matrices):
        padded[: len(matrix), index] = matrix
    return padded


class ModelFile:
    """BiLSTM layers under an affine one. A change to an array is a change to the file's bytes."""

    def __init__(self, path: Path) -> None:
        """Find each direction's W, U and b, whose rows are the gates g, i, f and o."""
        self.data = read_bytes(path)
        *arrays, self.weights, self.bias = (array for _, array in scan(self.data))
        starts = range(0, len(arrays), ARRAYS_OF_A_DIRECTION)
        self.directions = [arrays[start : start + 3] for start in starts]
        self.peepholes = [array for start in starts for array in arrays[start + 3 : start + 6]]
        self.layers, self.outputs = len(self.directions) // 2, len(self.bias)
        self.inputs, self.cells = (array.shape[1] for array in self.directions[0][:2])

    def shared_arrays(self) -> list[np.ndarray]:
        """List those that the peers' networks have too."""
        return [*(array for each in self.directions for array in each), self.weights, self.bias]

    def write_without_peepholes(self, path: Path) -> None:
        """Write a model that the peers can run exactly."""
        for array in self.peepholes:
            array.fill(0)
        path.write_bytes(self.data)


def reorder_gates(array: np.ndarray, given: str, wanted: str) -> np.ndarray:
    """Return a copy whose four blocks of rows are in another order."""
    blocks = dict(zip(given, np.split(array, 4), strict=True))
    return np.concatenate([blocks[gate] for gate in wanted])


def relative_error(found: np.ndarray, expected: np.ndarray) -> float:
    """Return the norm of the difference over the norm of what was expected."""
    # Without BLAS, whose threads would still be spinning during the next timing.
    sums = [np.square(array).sum(dtype=np.float64) for array in (found - expected, expected)]
    return float(np.sqrt(sums[0] / sums[1]))


def posterior_error(found: np.ndarray, expected: np.ndarray) -> float:
    """Compare log posteriors on the scale of their variation, which is small before training."""
    mean = expected.mean(axis=0)
    return relative_error(found - mean, expected - mean)
