"""Time PyTorch on the folders of workloads.py, and write the results that net-steps writes."""

import itertools
from pathlib import Path

import torch
from arrays import read_archive, read_labels, write_archive
from torch_files import make_batch, read_network, to_model
from torch_network import Batch, use_threads
from torch_peer import Step, ctc_step, layout_for, network_step
from workers import median_step, own_peak_mib, serve


def read_batches(folder: Path, size: int) -> list[Batch]:
    """Cut the utterances into batches, in the order given."""
    feats, labels = read_archive(folder / "feats.ark"), read_labels(folder / "labels.txt")
    keys = list(feats)
    groups = (keys[start : start + size] for start in range(0, len(keys), size))
    return [make_batch([feats[k] for k in group], [labels[k] for k in group]) for group in groups]


def answer(
    task: str,
    folder: str,
    result: str,
    batch: int,
    repeats: int,
    threads: int,
    rate: float,
    bf16: bool,
) -> dict[str, float]:
    """Take a step on each batch in turn. Only the steps are timed."""
    use_threads(threads)
    batches, model = read_batches(Path(folder), batch), Path(folder, "model")
    step: Step = ctc_step
    if task != "ctc":
        network = read_network(model, layout_for("cpu", batch))
        step = network_step(task, network, rate, bf16)
    turns = itertools.cycle(batches)
    outputs: list[torch.Tensor] = []

    def next_step() -> None:
        outputs.clear()
        outputs.extend(step(next(turns)))

    report = {"seconds": median_step(next_step, repeats), "peak_mib": own_peak_mib()}
    lengths = batches[0].lengths
    if task == "train":
        to_model(network, model).write_without_peepholes(Path(result))
        report["last_loss"] = float(outputs[0].mean())
    elif task == "infer":
        scores = (outputs[0][:length, index].numpy() for index, length in enumerate(lengths))
        write_archive(Path(result), enumerate(scores))
    else:
        losses, gradient = outputs
        real = torch.arange(len(gradient)).unsqueeze(1) < lengths
        write_archive(Path(result), enumerate([losses[None].numpy(), gradient[real].numpy()]))
    return report


if __name__ == "__main__":
    serve(answer)
