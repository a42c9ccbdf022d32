"""Make ONNX models of the model in a folder of workloads.py."""

import argparse
import sys
from pathlib import Path

import numpy as np
import onnx
from arrays import ModelFile, posterior_error, reorder_gates
from onnx import TensorProto, helper, numpy_helper
from onnx_worker import score
from onnxruntime.quantization import QuantType, quantize_dynamic

# Without VNNI, products of signed 8-bit weights can saturate, which 7 bits avoid.
INT8_SETTINGS = {
    "signed 8-bit weights": (QuantType.QInt8, False),
    "signed 7-bit weights": (QuantType.QInt8, True),
    "unsigned 8-bit weights": (QuantType.QUInt8, False),
}


def convert(model: ModelFile) -> onnx.ModelProto:
    """Use the native bidirectional LSTM, which is told each utterance's length."""
    constants = {"joined": np.array([0, 0, 2 * model.cells], np.int64)}
    constants |= {"weights": model.weights.T.copy(), "bias": model.bias.copy()}
    nodes, below = [], "frames"
    for n in range(model.layers):
        pair = model.directions[2 * n : 2 * n + 2]
        w, u, b = (np.stack([reorder_gates(d[i], "gifo", "iofg") for d in pair]) for i in range(3))
        own = {f"w{n}": w, f"u{n}": u, f"b{n}": np.concatenate([b, np.zeros_like(b)], axis=1)}
        constants |= own
        lstm = {"direction": "bidirectional", "hidden_size": model.cells}
        nodes += [
            helper.make_node("LSTM", [below, *own, "lengths"], [f"y{n}"], f"lstm{n}", **lstm),
            helper.make_node("Transpose", [f"y{n}"], [f"t{n}"], perm=[0, 2, 1, 3]),
            helper.make_node("Reshape", [f"t{n}", "joined"], [below := f"layer{n}"]),
        ]
    nodes += [
        helper.make_node("MatMul", [below, "weights"], ["products"]),
        helper.make_node("Add", ["products", "bias"], ["logits"]),
        helper.make_node("LogSoftmax", ["logits"], ["scores"], axis=-1),
    ]
    declare = helper.make_tensor_value_info
    inputs = [
        declare("frames", TensorProto.FLOAT, ["time", "batch", model.inputs]),
        declare("lengths", TensorProto.INT32, ["batch"]),
    ]
    outputs = [declare("scores", TensorProto.FLOAT, ["time", "batch", model.outputs])]
    tensors = [numpy_helper.from_array(array, name) for name, array in constants.items()]
    graph = helper.make_graph(nodes, "bilstm", inputs, outputs, tensors)
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)


def quantise(folder: Path, exact: Path, out: Path, limit: float) -> str:
    """Keep the fastest dynamic int8 form whose posteriors are within the limit, and name it."""
    expected = np.concatenate(score(exact, folder, 1)[1])
    sound = []
    for index, (name, (kind, seven_bits)) in enumerate(INT8_SETTINGS.items()):
        path = out.with_suffix(f".{index}.onnx")
        quantize_dynamic(exact, path, reduce_range=seven_bits, weight_type=kind)
        seconds, scores = score(path, folder, 2)
        if posterior_error(np.concatenate(scores), expected) <= limit:
            sound.append((seconds, name, path))
    if not sound:
        sys.exit(f"bench: error: no int8 model of ONNX Runtime is within {limit} of its fp32 one")
    _, name, path = min(sound)
    path.replace(out)
    return name


def main() -> None:
    """Write the model, and print what was chosen."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--int8-limit", type=float, help="quantise, with at most this error")
    args = parser.parse_args()
    exact = args.out if args.int8_limit is None else args.out.with_suffix(".exact.onnx")
    onnx.save(convert(ModelFile(args.folder / "model")), exact)
    if args.int8_limit is not None:
        print(quantise(args.folder, exact, args.out, args.int8_limit))


if __name__ == "__main__":
    main()
