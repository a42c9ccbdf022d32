"""The BiLSTM-CTC network in PyTorch.

On a CPU the fastest exact BiLSTM is a pair of fused one-way LSTMs, with each utterance mirrored
within its own length for the second; packed sequences are many times slower there. On a GPU it
is cuDNN's, on packed sequences. Neither has peepholes, so both do a little less work than ours.
"""

from dataclasses import dataclass
from typing import Literal

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

# A plain bidirectional LSTM is exact only if no utterance is padded.
Layout = Literal["flip", "packed", "plain"]


@dataclass(frozen=True)
class Batch:
    """Padded utterances."""

    frames: Tensor  # [time, batch, columns]
    lengths: Tensor
    labels: Tensor
    label_counts: Tensor

    def loss(self, log_posteriors: Tensor) -> Tensor:
        """Return each utterance's CTC loss."""
        sizes = self.lengths, self.label_counts
        return functional.ctc_loss(log_posteriors, self.labels, *sizes, reduction="none")


class Network(nn.Module):
    """Maps a batch to log posteriors, with dropout on each layer's output."""

    def __init__(
        self, layout: Layout, layers: int, inputs: int, cells: int, outputs: int, dropout: float = 0
    ) -> None:
        """In every layout the parameters go by layer, then direction, with the head's last."""
        super().__init__()
        self.layout, self.dropout = layout, nn.Dropout(dropout)
        if layout == "flip":
            widths = [inputs] * 2 + [2 * cells] * (2 * layers - 2)
            lstms = [nn.LSTM(width, cells) for width in widths]
        else:
            lstms = [nn.LSTM(inputs, cells, layers, dropout=dropout, bidirectional=True)]
        self.lstms = nn.ModuleList(lstms)
        self.head = nn.Linear(2 * cells, outputs)

    def flipped(self, frames: Tensor, lengths: Tensor) -> Tensor:
        """Run the layers as pairs of one-way LSTMs."""
        steps, batch, _ = frames.shape
        time = torch.arange(steps).unsqueeze(1)
        shift = (lengths - 1 - 2 * time) * (time < lengths)
        order = torch.arange(steps * batch) + batch * shift.view(-1)

        def mirror(values: Tensor) -> Tensor:
            return torch.index_select(values.reshape(len(order), -1), 0, order).view(values.shape)

        for onward, backward in zip(self.lstms[::2], self.lstms[1::2], strict=True):
            halves = onward(frames)[0], mirror(backward(mirror(frames))[0])
            frames = self.dropout(torch.cat(halves, -1))
        return frames

    def forward(self, batch: Batch) -> Tensor:
        """Return [time, batch, outputs]."""
        if self.layout == "flip":
            top = self.flipped(batch.frames, batch.lengths)
        elif self.layout == "packed":
            packed = pack_padded_sequence(batch.frames, batch.lengths)
            top = self.dropout(pad_packed_sequence(self.lstms[0](packed)[0])[0])
        else:
            top = self.dropout(self.lstms[0](batch.frames)[0])
        return self.head(top).log_softmax(-1)


def use_threads(threads: int) -> None:
    """Set up the CPU."""
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
