"""The rows of the pretrained encoders on a GPU, at full size with seeded random weights."""

import copy
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch
import transformers
from arrays import posterior_error, read_archive, write_archive
from commands import BENCH_BIN, run
from compare import Row, Side, Timing
from results import Difference
from workers import median_step

REPEATS = 5
# On the log posteriors' difference from those of PyTorch in fp32. A deep random network magnifies
# rounding, so they rise to what PyTorch's own bf16 comes to.
LIMITS = {"tf32": 0.03, "bf16": 0.2}

# The sizes of nvidia/parakeet-ctc-0.6b. Those of facebook/wav2vec2-base-960h are the defaults.
PARAKEET = {"hidden_size": 1024, "num_hidden_layers": 24, "num_attention_heads": 8}
PARAKEET |= {"intermediate_size": 4096}
TINY = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
TINY |= {"intermediate_size": 48}


def make_model(family: str, folder: Path, device: str, rehearse: bool) -> torch.nn.Module:
    """Write the model, and a vocabulary for it."""
    folder.mkdir()
    count = 1025 if family == "parakeet" else 32
    units = [chr(0x4E00 + index) for index in range(count - 3)]
    if family == "parakeet":
        sizes = TINY | {"subsampling_conv_channels": 8} if rehearse else PARAKEET
        config = transformers.ParakeetCTCConfig(
            vocab_size=count, pad_token_id=count - 1, encoder_config=sizes
        )
        vocabulary = {unit: index for index, unit in enumerate(["<unk>", "▁", *units])}
        tokenizer = {
            "added_tokens": [{"id": count - 1, "content": "<pad>"}],
            "model": {"type": "BPE", "vocab": vocabulary},
        }
        (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
        extractor = {"feature_extractor_type": "ParakeetFeatureExtractor", "feature_size": 80}
    else:
        config = transformers.Wav2Vec2Config(**(TINY | {"conv_dim": [8] * 7} if rehearse else {}))
        vocabulary = {unit: index for index, unit in enumerate(["<pad>", "<unk>", "|", *units])}
        (folder / "vocab.json").write_text(json.dumps(vocabulary))
        extractor = {"feature_extractor_type": "Wav2Vec2FeatureExtractor", "feature_size": 1}
    (folder / "preprocessor_config.json").write_text(json.dumps(extractor))
    torch.manual_seed(1)
    with torch.device(device):
        network = transformers.AutoModelForCTC.from_config(config).eval()
    network.save_pretrained(folder)
    return network


def encoder_rows(family: str, folder: Path, device: str, rehearse: bool) -> Iterator[list[Row]]:
    """From features on the host to log posteriors there, against PyTorch with bf16 weights."""
    exact = make_model(family, folder / "model", device, rehearse)
    rounded = copy.deepcopy(exact).bfloat16()
    # Equal lengths spare PyTorch any padding and mask.
    batch, seconds = (2, 1) if rehearse else (32, 10)
    shape = (100 * seconds, 80) if family == "parakeet" else (16000 * seconds, 1)
    inputs = np.random.default_rng(1).standard_normal((batch, *shape), np.float32)
    write_archive(folder / "inputs.ark", enumerate(inputs))

    @torch.inference_mode()
    def forward(network: torch.nn.Module) -> np.ndarray:
        values = torch.from_numpy(inputs).squeeze(-1).to(device).to(network.dtype)
        return network(values).logits.float().log_softmax(-1).cpu().numpy()

    torch.backends.cudnn.allow_tf32 = torch.backends.cuda.matmul.allow_tf32 = False
    # Our blank comes first.
    expected, theirs = (
        np.roll(np.concatenate(forward(network)), int(family == "parakeet"), 1)
        for network in (exact, rounded)
    )
    own_error = posterior_error(theirs, expected)
    note = f"its posteriors differ from fp32 by {own_error:.2g}"
    peer = Side(
        "PyTorch bf16", lambda: Timing(median_step(lambda: forward(rounded), REPEATS), note=note)
    )

    def ours(precision: str) -> Side:
        command: list[str | Path] = [BENCH_BIN / "encoder-steps", "--use-gpu=yes"]
        command += [f"--precision={precision}", f"--repeats={REPEATS}", folder / "model"]
        command += [f"ark:{folder}/inputs.ark", f"ark:{folder}/{precision}.ark"]
        return Side(precision, lambda: Timing(float(run(command))))

    def check(side: Side, _: Side) -> list[Difference]:
        found = np.concatenate(list(read_archive(folder / f"{side.name}.ark").values()))
        limit = max(LIMITS[side.name], own_error)
        return [Difference("posteriors", posterior_error(found, expected), limit)]

    work = f"{family}, {batch} segments of {seconds} s"
    yield [Row(f"{work}, {name}", ours(name), [peer], check=check) for name in LIMITS]
