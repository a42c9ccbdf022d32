"""Draw the headline rows as bars, in an SVG file that follows the reader's light or dark theme."""

import math
from html import escape
from pathlib import Path

from results import Result

# The start of a row's key, and its label.
HEADLINES = {
    "Train 4x320, int16 against": "Training in int16, 4x320",
    "Train 4x320, fp32 against": "Training in fp32, 4x320",
    "Train 3x128, fp32 against": "Training in fp32, 3x128",
    "AN4 recipe's training": "The AN4 recipe's training",
    "Infer 4x320, batch 16 against": "Inference, batched",
    "Infer 4x320, one utterance against": "Inference, one utterance",
    "Infer 4x320 int8, batch 16 against PyTorch": "Int8 inference, batched",
    "Infer 4x320 int8, batch 16 against ONNX": "Int8 inference, batched",
    "CTC and its gradient, 60 outputs against": "CTC loss and gradient",
    "Fbank, no dither against": "Filterbanks",
    "Pitch against": "Pitch",
}
WIDTH, PEERS, LEFT, RIGHT, TOP, PITCH = 760, 215, 370, 705, 44, 28

STYLE = """<style>
svg { font: 14px sans-serif }
.page { fill: #fff } text { fill: #1f2328 } .soft { fill: #59636e }
.grid { stroke: #d8dee4 } .even { stroke: #59636e } .bar { fill: #0072b2 } .behind { fill: #d55e00 }
@media (prefers-color-scheme: dark) {
  .page { fill: #0d1117 } text { fill: #f0f6fc } .soft { fill: #9ea7b3 }
  .grid { stroke: #30363d } .even { stroke: #9ea7b3 } .bar { fill: #56b4e9 }
}
</style>"""


def draw(stored: dict[str, Result], path: Path) -> bool:
    """Bars start from the peer's speed, on a scale of doublings. Say whether there were any."""
    bars = [
        (label, result)
        for start, label in HEADLINES.items()
        for key, result in stored.items()
        if key.startswith(start) and not result.failed
    ]
    if not bars:
        return False
    doublings = [math.log2(result.ratio) for _, result in bars]
    low, high = math.floor(min(0, *doublings)), math.ceil(max(1, *doublings))
    bottom = TOP + PITCH * len(bars)

    def x(power: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (power - low) / (high - low), 1)

    def text(across: float, down: float, words: str, style: str = "") -> str:
        return f'<text x="{across:g}" y="{down}"{style}>{escape(words)}</text>'

    soft, bold, height = ' class="soft"', ' font-weight="bold"', bottom + 34
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" role="img">',
        "<title>How many times faster Hearken is than each peer</title>",
        STYLE,
        f'<rect class="page" width="{WIDTH}" height="{height}" rx="6"/>',
        text(16, TOP - 16, "Work", bold),
        text(PEERS, TOP - 16, "Peer", bold),
        text(LEFT, TOP - 16, "Times faster than the peer", bold),
    ]
    for power in range(low, high + 1):
        parts.append(
            f'<path class="{"grid" if power else "even"}" d="M{x(power)} {TOP}V{bottom}"/>'
        )
        parts.append(text(x(power), bottom + 20, f"{2**power:g}", f'{soft} text-anchor="middle"'))
    for index, ((label, result), reach) in enumerate(zip(bars, doublings, strict=True)):
        top, (start, end) = TOP + PITCH * index + 5, sorted([x(0), x(reach)])
        place = f'x="{start}" y="{top}" width="{end - start:.1f}" height="18"'
        parts.append(f'<rect class="{"bar" if reach >= 0 else "behind"}" {place}/>')
        parts.append(text(16, top + 14, label) + text(PEERS, top + 14, result.peer, soft))
        parts.append(text(end + 6, top + 14, f"{result.ratio:.{1 + (result.ratio < 2)}f}", bold))
    path.write_text("\n".join([*parts, "</svg>\n"]))
    return True
