"""Compare encoder-forward with transformers: tiny VARIANT..., or real MODEL AUDIO...

`print MODEL AUDIO [LANGUAGE]` writes the posteriors that the fixtures tiny-* keep as expected.txt.
"""

import io
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import soundfile
import torch
import transformers
from safetensors.torch import load_file, save_file

LETTERS = ["<pad>", "<s>", "</s>", "<unk>", "|", *"abcdefghijk'"]
PIECES = ["<unk>", "▁", "▁a", "▁b", "▁ab", *"abcdefghij", "<pad>"]
WAV2VEC2 = {
    "vocab_size": len(LETTERS),
    "hidden_size": 40,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "intermediate_size": 72,
    "conv_dim": [24, 20, 20, 20, 20, 20, 28],
    "num_conv_pos_embeddings": 16,
    "num_conv_pos_embedding_groups": 4,
}
LARGE = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}
PARAKEET = {
    "hidden_size": 40,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 72,
    "subsampling_conv_channels": 12,
}
# Each has a class, its settings, and those of its feature extractor.
VARIANTS = {
    "base": ("Wav2Vec2", WAV2VEC2, {}),
    "odd": (
        "Wav2Vec2",
        WAV2VEC2
        | {"conv_bias": True, "num_conv_pos_embeddings": 7, "hidden_act": "relu"}
        | {"feat_extract_activation": "silu", "layer_norm_eps": 0.01}
        | {"conv_dim": [16, 12, 8], "conv_kernel": [16, 9, 4], "conv_stride": [8, 5, 4]},
        {"do_normalize": False},
    ),
    "large": ("Wav2Vec2", WAV2VEC2 | LARGE, {}),
    "sharded-f16": ("Wav2Vec2", WAV2VEC2 | LARGE, {}),
    "hubert": ("Hubert", WAV2VEC2 | {"feat_proj_layer_norm": False}, {}),
    "hubert-batch-norm": ("Hubert", WAV2VEC2 | LARGE | {"conv_pos_batch_norm": True}, {}),
    "mms": ("Wav2Vec2", WAV2VEC2 | LARGE | {"adapter_attn_dim": 6}, {}),
    "parakeet": ("Parakeet", PARAKEET, {}),
    "parakeet-bf16": (
        "Parakeet",
        PARAKEET
        | {"attention_bias": False, "convolution_bias": False, "scale_input": False}
        | {"num_mel_bins": 128, "subsampling_factor": 4, "subsampling_conv_kernel_size": 5}
        | {"conv_kernel_size": 5},
        {"feature_size": 128, "preemphasis": None},
    ),
}


def randomise(tensors):
    """Leave no bias at zero and no scale at one, or forgetting it would pass."""
    for name, tensor in tensors.items():
        if not tensor.is_floating_point():
            continue
        if tensor.dim() > 1 and "original0" not in name:
            tensor.normal_(0, (tensor[0].numel()) ** -0.5)
        elif name.endswith(("bias", "running_mean")):
            tensor.normal_(0, 0.3)
        else:
            tensor.uniform_(0.6, 1.4)


def write_json(path, value):
    path.write_text(json.dumps(value, ensure_ascii=False) + "\n")


def numbered(tokens):
    return {token: index for index, token in enumerate(tokens)}


def add_french(folder):
    """Write an adapter whose vocabulary is longer than that of the model's own weights."""
    french = [*LETTERS, "é", "è"]
    tensors = load_file(folder / "model.safetensors")
    adapter = {name: value.clone() for name, value in tensors.items() if "adapter_layer" in name}
    adapter["lm_head.weight"] = torch.empty(len(french), WAV2VEC2["hidden_size"])
    adapter["lm_head.bias"] = torch.empty(len(french))
    randomise(adapter)
    save_file(adapter, folder / "adapter.fra.safetensors")
    write_json(folder / "vocab.json", {"eng": numbered(LETTERS), "fra": numbered(french)})
    write_json(folder / "tokenizer_config.json", {"target_lang": "eng"})


def make(variant):
    family, settings, extractor = VARIANTS[variant]
    folder = Path(variant)
    torch.manual_seed(1)
    if family == "Parakeet":
        config = transformers.ParakeetCTCConfig(
            vocab_size=len(PIECES), pad_token_id=len(PIECES) - 1, encoder_config=settings
        )
        transformers.ParakeetFeatureExtractor(**extractor).save_pretrained(folder)
        model = {"type": "BPE", "vocab": numbered(PIECES[:-1])}
        added = [{"id": len(PIECES) - 1, "content": PIECES[-1]}]
        write_json(folder / "tokenizer.json", {"added_tokens": added, "model": model})
    else:
        config = getattr(transformers, f"{family}Config")(**settings)
        transformers.Wav2Vec2FeatureExtractor(**extractor).save_pretrained(folder)
        write_json(folder / "vocab.json", numbered(LETTERS))
    network = transformers.AutoModelForCTC.from_config(config)
    randomise(network.state_dict())
    dtype = {"f16": torch.float16, "bf16": torch.bfloat16}.get(
        variant.split("-")[-1], torch.float32
    )
    network.to(dtype).save_pretrained(
        folder, max_shard_size="20KB" if "shard" in variant else "1GB"
    )
    assert (folder / "model.safetensors.index.json").exists() == ("shard" in variant)
    if variant == "mms":
        add_french(folder)


def ours(model, paths, *options):
    listing = "".join(f"u{index} {path}\n" for index, path in enumerate(paths))
    command = ["encoder-forward", *options, model, "scp:-", "ark,t:-"]
    text = subprocess.run(command, input=listing, stdout=subprocess.PIPE, text=True, check=True)
    matrices = [part.split("[")[1] for part in text.stdout.split("]")[:-1]]
    return [np.loadtxt(io.StringIO(matrix), ndmin=2) for matrix in matrices]


def theirs(name, paths, **settings):
    """Return each file's log-posteriors and hidden states, without the frames of padding."""
    network = transformers.AutoModelForCTC.from_pretrained(name, dtype=torch.float32, **settings)
    extractor = transformers.AutoFeatureExtractor.from_pretrained(name)
    results = []
    for path in paths:
        inputs = extractor(soundfile.read(path, dtype="float32")[0], sampling_rate=16000)
        inputs = inputs.convert_to_tensors("pt")
        output = network.eval()(**inputs, output_hidden_states=True)
        frames = output.logits.shape[1]
        if "input_features" in inputs:
            frames = -(
                -inputs["attention_mask"].sum() // network.config.encoder_config.subsampling_factor
            )
        arrays = [output.logits.log_softmax(-1), *output.hidden_states]
        results.append([array[0, :frames].numpy() for array in arrays])
    return results


def check(what, found, expected, limit):
    assert [each.shape for each in found] == [each.shape for each in expected], what
    worst = max(np.abs(a - b).max() / np.ptp(b) for a, b in zip(found, expected, strict=True))
    print(f"{what}: differs by {worst:.1e} of the range")
    assert worst <= limit, what


def write_sounds():
    """Lengths that give a single frame, and that end on either side of the encoders' blocks."""
    random = np.random.default_rng(1)
    for length in (700, 15760, 20480, 20650, 130001):
        tone = np.sin(np.arange(length) ** 1.3 / 40)
        soundfile.write(f"{length}.wav", 0.05 + 0.3 * tone + random.normal(0, 0.05, length), 16000)
        yield f"{length}.wav"


def compare_tiny(variant, paths):
    make(variant)
    cases = [([], {})]
    if variant == "mms":
        cases.append((["--language=fr"], {"target_lang": "fra", "ignore_mismatched_sizes": True}))
    for options, settings in cases:
        posteriors, *layers = zip(*theirs(variant, paths, **settings), strict=True)
        for precision, limit in {"fp32": 1e-4, "int16": 2e-3, "int8": 0.1}.items():
            found = ours(variant, paths, f"--precision={precision}", *options)
            check(f"{variant} {options} {precision}", found, posteriors, limit)
        for index, layer in enumerate(layers):
            found = ours(variant, paths, "--precision=fp32", f"--layer={index}", *options)
            check(f"{variant} {options} layer {index}", found, layer, 1e-4)


torch.set_grad_enabled(False)
transformers.logging.disable_progress_bar()
if sys.argv[1] == "tiny":
    sounds = list(write_sounds())
    for each in sys.argv[2:] or VARIANTS:
        compare_tiny(each, sounds)
elif sys.argv[1] == "print":
    adapter = {"target_lang": sys.argv[4], "ignore_mismatched_sizes": True} if sys.argv[4:] else {}
    rows = theirs(sys.argv[2], sys.argv[3:4], **adapter)[0][0]
    print("sound [", *(" ".join(f"{value:.4f}" for value in row) for row in rows), "]", sep="\n")
else:
    expected = [result[0] for result in theirs(sys.argv[2].removeprefix("hf:"), sys.argv[3:])]
    check(sys.argv[2], ours(sys.argv[2], sys.argv[3:], "--precision=fp32"), expected, 1e-3)
