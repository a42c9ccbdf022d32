"""Time one kind of work on the GPU, alternately with PyTorch. tools/gpu/bench.sh runs this."""

import argparse
import sys
import tempfile
from pathlib import Path

from commands import BIN, run
from compare import measure
from feeding import print_feeding
from results import print_table

try:
    import torch
    from gpu_training import training_rows
except ImportError as error:
    sys.exit(f"bench: error: {error}; set HEARKEN_TORCH to an environment that has PyTorch")


def main() -> None:
    """Print a table, and fail if any output differs from PyTorch's."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", choices=["training", "wav2vec2", "parakeet", "feeding"])
    parser.add_argument("--rounds", type=int, default=2, help="timings of each side (default 2)")
    parser.add_argument("--rehearse", action="store_true", help="tiny sizes, and PyTorch's CPU")
    args = parser.parse_args()
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")

    ours = run([BIN / "net-check-device", "--use-gpu=yes"]).strip()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if args.work == "feeding":
            print_feeding(folder, args.rehearse, has_gpu=True)
            return
        device, peer = "cpu", "the CPU, so these times mean nothing"
        if not args.rehearse:
            if not torch.cuda.is_available():
                sys.exit("bench: error: this PyTorch cannot use the GPU; set HEARKEN_TORCH")
            device, peer = "cuda", f"cuDNN {torch.backends.cudnn.version()}"
        print(f"{ours}; PyTorch {torch.__version__} with {peer}", flush=True)
        if args.work == "training":
            rows = training_rows(folder, device, args.rehearse)
        else:
            # transformers is slow to import, and a machine may lack it.
            from gpu_encoders import encoder_rows

            rows = encoder_rows(args.work, folder, device, args.rehearse)
        # Each table is printed at once, in case a later one runs out of time.
        failed = False
        for group in rows:
            results = measure(group, args.rounds)
            print_table(results)
            failed |= any(result.failed for result in results)
    if failed:
        sys.exit("bench: error: an output differs from PyTorch's")


if __name__ == "__main__":
    main()
