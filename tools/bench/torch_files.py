"""Our models and utterances as PyTorch's, and back."""

from pathlib import Path

import numpy as np
import torch
from arrays import ModelFile, pad, reorder_gates
from torch_network import Batch, Layout, Network

OUR_GATES, TORCH_GATES = "gifo", "ifgo"


def make_batch(feats: list[np.ndarray], labels: list[list[int]]) -> Batch:
    """Pad the features, and join the labels."""
    lengths, counts = (torch.tensor(list(map(len, each))) for each in (feats, labels))
    joined = torch.tensor([label for each in labels for label in each])
    return Batch(torch.from_numpy(pad(feats)), lengths, joined, counts)


def trainable(network: Network) -> list[torch.Tensor]:
    """List the parameters that match ModelFile.shared_arrays()."""
    return [parameter for parameter in network.parameters() if parameter.requires_grad]


def read_network(path: Path, layout: Layout, dropout: float = 0) -> Network:
    """Leave out the peepholes, and hold the second of PyTorch's two biases at zero."""
    model = ModelFile(path)
    network = Network(layout, model.layers, model.inputs, model.cells, model.outputs, dropout)
    for name, parameter in network.named_parameters():
        if "bias_hh" in name:
            parameter.requires_grad_(False).zero_()
    arrays = model.shared_arrays()
    for index, (parameter, array) in enumerate(zip(trainable(network), arrays, strict=True)):
        is_lstm = index < len(arrays) - 2
        values = reorder_gates(array, OUR_GATES, TORCH_GATES) if is_lstm else array.copy()
        parameter.detach().copy_(torch.from_numpy(values))
    return network


def to_model(network: Network, template: Path) -> ModelFile:
    """Put the weights in a model of the same shape."""
    model = ModelFile(template)
    arrays = model.shared_arrays()
    for index, (parameter, array) in enumerate(zip(trainable(network), arrays, strict=True)):
        values, is_lstm = parameter.detach().numpy(), index < len(arrays) - 2
        array[...] = reorder_gates(values, TORCH_GATES, OUR_GATES) if is_lstm else values
    return model
