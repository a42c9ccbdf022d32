"""whisper.cpp, with its model file written from Hugging Face's weights.

conda-forge's build quantises the model. It has no AVX, so that of pywhispercpp runs it.
"""

import json
import re
import struct
from collections.abc import Iterator
from pathlib import Path

import librosa
from commands import CACHE, run
from safetensors.numpy import load_file

PREFIX = CACHE / "whisper"
# Parts of a tensor's name in transformers, and what whisper.cpp calls them.
NAMES = {
    "model.": "",
    "layers.": "blocks.",
    "self_attn_layer_norm": "attn_ln",
    "encoder_attn_layer_norm": "cross_attn_ln",
    "final_layer_norm": "mlp_ln",
    "encoder.layer_norm": "encoder.ln_post",
    "decoder.layer_norm": "decoder.ln",
    "self_attn": "attn",
    "encoder_attn": "cross_attn",
    "q_proj": "query",
    "k_proj": "key",
    "v_proj": "value",
    "out_proj": "out",
    "fc1": "mlp.0",
    "fc2": "mlp.2",
    "embed_positions.weight": "positional_embedding",
    "embed_tokens": "token_embedding",
}
SIZES = (
    "vocab_size max_source_positions d_model encoder_attention_heads encoder_layers "
    "max_target_positions d_model decoder_attention_heads decoder_layers num_mel_bins"
)
TRANSCRIBE = """
import json, sys, time, soundfile
from pywhispercpp.model import Model
model = Model(sys.argv[1], n_threads=1, language="en", no_timestamps=True, temperature_inc=0.0,
              print_progress=False, greedy={"best_of": 1})
recordings = [soundfile.read(path, dtype="float32")[0] for path in sys.argv[2:]]
start = time.process_time()
texts = [" ".join(part.text for part in model.transcribe(audio)) for audio in recordings]
print(json.dumps([time.process_time() - start, texts]))
"""


def token_bytes(token: str) -> bytes:
    """Undo GPT-2's spelling, which moves the bytes that do not print to 256 and above."""
    hidden = [*range(33), *range(127, 161), 173]
    return bytes(
        hidden[ord(letter) - 256] if ord(letter) > 255 else ord(letter) for letter in token
    )


def model_parts(folder: Path) -> Iterator[bytes]:
    """Yield the sizes, the mel filters, the tokens and the tensors."""
    config = json.loads((folder / "config.json").read_text())
    yield b"lmgg" + struct.pack("<11i", *(config[size] for size in SIZES.split()), 1)
    filters = librosa.filters.mel(sr=16000, n_fft=400, n_mels=config["num_mel_bins"])
    yield struct.pack("<2i", *filters.shape) + filters.astype("<f4").tobytes()
    vocabulary = json.loads((folder / "vocab.json").read_text())
    yield struct.pack("<i", len(vocabulary))
    for token in map(token_bytes, sorted(vocabulary, key=vocabulary.get)):
        yield struct.pack("<i", len(token)) + token
    for theirs, tensor in load_file(folder / "model.safetensors").items():
        name = re.sub("|".join(map(re.escape, NAMES)), lambda part: NAMES[part[0]], theirs)
        is_half = tensor.ndim > 1 and "positional" not in name
        shape = (*tensor.shape, 1) if re.search(r"conv\d.bias", name) else tensor.shape
        yield struct.pack(f"<{3 + len(shape)}i", len(shape), len(name), is_half, *shape[::-1])
        yield name.encode() + tensor.astype("<f2" if is_half else "<f4").tobytes()


def transcribe(
    python: Path, folder: Path, files: list[Path], work: Path
) -> tuple[float, list[str]]:
    """Decode greedily in 8 bits on one thread, and return the seconds and the texts."""
    if not (PREFIX / "bin/whisper-cli").exists():
        channel = ["--override-channels", "--channel", "conda-forge"]
        run(["micromamba", "create", "--quiet", "--yes", "-p", PREFIX, *channel, "whisper.cpp"])
    halves, model = work / "f16.bin", work / "q8.bin"
    halves.write_bytes(b"".join(model_parts(folder)))
    run([PREFIX / "bin/whisper-quantize", halves, model, "q8_0"])
    seconds, texts = json.loads(run([python, "-c", TRANSCRIBE, model, *files], 1))
    return seconds, texts
