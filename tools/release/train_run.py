"""Train and score one of the runs of tools/bench/little_data.py, in the folder where that looks.

A run is CORPUS-AMOUNT-INPUT/SEED, as in an4-ten-from/2. AMOUNT is ten (minutes), all or joined, and
INPUT is plain for filterbanks or from for the pretrained encoder. A finished run is not repeated.
"""

import argparse
import re
from pathlib import Path

from little_data import ENCODER, measure

AMOUNTS = {"ten": "ten minutes", "all": "all", "joined": "joined"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path, help="the folder of the corpora and of runs/")
    parser.add_argument("run")
    args = parser.parse_args()
    parts = re.fullmatch(r"(an4|festvox_ru)-(ten|all|joined)-(plain|from)/(\d+)", args.run)
    if not parts:
        parser.error(f"'{args.run}' is not a run; write one such as an4-ten-from/2")
    corpus, amount, network_input, seed = parts.groups()
    options = [f"--from={ENCODER}"] if network_input == "from" else []
    folder = args.work / "runs" / args.run
    figures = measure(args.work / corpus, AMOUNTS[amount], options, int(seed), folder)
    print(f"{args.run}: WER {figures['wer']:.2f} in {figures['seconds']:.0f} s", flush=True)


if __name__ == "__main__":
    main()
