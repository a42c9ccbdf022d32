"""Write the scores, losses and updated weights that torch-net.bats expects, in float64."""

import re
from pathlib import Path

import torch
from torch.nn import functional

torch.set_default_dtype(torch.float64)
torch.set_num_threads(1)


def arrays(path):
    texts = re.findall(r"\[([^]]*)\]", Path(path).read_text())
    rows = [text.strip().splitlines() for text in texts]
    tables = [torch.tensor([[float(x) for x in row.split()] for row in each]) for each in rows]
    return [table.squeeze(0) for table in tables]


def labels(path):
    lines = [line.split() for line in Path(path).read_text().splitlines()]
    return [torch.tensor([int(x) for x in line[1:]]) for line in lines if "train" in line[0]]


def write(name, tensors):
    values = torch.cat([tensor.flatten() for tensor in tensors]).tolist()
    Path(f"torch.{name}").write_text("".join(f"{value}\n" for value in values))


def lstm(frames, block):
    w, u, b, peep_i, peep_f, peep_o = block
    cell = output = torch.zeros_like(peep_i)
    outputs = []
    for frame in frames:
        g, i, f, o = (w @ frame + u @ output + b).chunk(4)
        cell = (f + peep_f * cell).sigmoid() * cell + (i + peep_i * cell).sigmoid() * g.tanh()
        output = (o + peep_o * cell).sigmoid() * cell.tanh()
        outputs.append(output)
    return torch.stack(outputs)


def bilstm(frames, blocks):
    return torch.cat((lstm(frames, blocks[:6]), lstm(frames.flip(0), blocks[6:]).flip(0)), 1)


def check_against_builtin(blocks):
    """PyTorch's own LSTM has no peepholes; without them it must agree with the loop above."""
    inputs, cells = blocks[0].shape[1], blocks[1].shape[1]
    builtin = torch.nn.LSTM(inputs, cells, bidirectional=True)
    state = {}
    for suffix, (w, u, b) in (("l0", blocks[:3]), ("l0_reverse", blocks[6:9])):
        for name, array in (("weight_ih", w), ("weight_hh", u), ("bias_ih", b), ("bias_hh", 0 * b)):
            g, i, f, o = array.chunk(4)
            state[f"{name}_{suffix}"] = torch.cat((i, f, g, o))
    builtin.load_state_dict(state)
    frames = torch.randn(9, inputs)
    plain = [array * (index % 6 < 3) for index, array in enumerate(blocks)]
    torch.testing.assert_close(bilstm(frames, plain), builtin(frames)[0])


def log_posteriors(frames):
    frames = bilstm(functional.linear(frames, *weights[:2]).tanh(), weights[2:14])
    return functional.linear(lstm(frames, weights[14:20]).sigmoid(), *weights[20:]).log_softmax(1)


def ctc(scores, units):
    return functional.ctc_loss(scores, units, (len(scores),), (len(units),), reduction="sum")


def cross_entropy(scores, classes):
    return functional.nll_loss(scores, classes, reduction="sum")


weights = [array.requires_grad_() for array in arrays("first.txt")]
check_against_builtin(weights[2:14])
outputs = [log_posteriors(frames) for frames in arrays("train/feats.txt")]
write("scores", outputs)
write("losses", map(ctc, outputs, labels("labels.txt")))
for name, loss, path in (("ctc", ctc, "labels.txt"), ("ce", cross_entropy, "classes.txt")):
    total = sum(map(loss, outputs, labels(path)))
    gradients = torch.autograd.grad(total, weights, retain_graph=True)
    write(name, [w - 0.05 * gradient for w, gradient in zip(weights, gradients, strict=True)])
