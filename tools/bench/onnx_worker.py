"""Time ONNX Runtime on the folders of workloads.py, and write the results that net-steps writes."""

from pathlib import Path

import numpy as np
import onnxruntime
from arrays import pad, read_archive, write_archive
from workers import median_step, own_peak_mib, serve


def score(model: Path, folder: Path, repeats: int) -> tuple[float, list[np.ndarray]]:
    """Return the median seconds for the folder's batch, and its log posteriors."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    feats = list(read_archive(folder / "feats.ark").values())
    inputs = {"frames": pad(feats), "lengths": np.array(list(map(len, feats)), np.int32)}
    outputs: list[np.ndarray] = []

    def step() -> None:
        outputs[:] = session.run(None, inputs)

    seconds = median_step(step, repeats)
    return seconds, [outputs[0][: len(matrix), index] for index, matrix in enumerate(feats)]


def answer(model: str, folder: str, result: str, repeats: int) -> dict[str, float | str]:
    """Time a model that onnx_models.py made."""
    seconds, scores = score(Path(model), Path(folder), repeats)
    write_archive(Path(result), enumerate(scores))
    return {"seconds": seconds, "peak_mib": own_peak_mib(), "version": onnxruntime.__version__}


if __name__ == "__main__":
    serve(answer)
