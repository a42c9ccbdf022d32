"""Plot word error rate against speed as SVG."""

import math
from pathlib import Path

from decoders import Curve, Point

COLOURS = ["#0072b2", "#56b4e9", "#000000", "#d55e00", "#e69f00", "#009e73", "#cc79a7"]
LEFT, RIGHT, TOP, BOTTOM = 60, 560, 20, 340


def frontier(curve: Curve) -> list[Point]:
    """Keep the runs that no faster run beats."""
    kept: list[Point] = []
    for point in sorted(curve.points, key=lambda each: each.seconds):
        if not kept or point.wer < kept[-1].wer:
            kept.append(point)
    return kept


def plot(curves: list[Curve], audio_seconds: float, greedy_wer: float, path: Path) -> None:
    """Draw each decoder's frontier, up to a little above the greedy rate."""
    high = math.ceil(greedy_wer + 1)
    lines = [[p for p in frontier(curve) if p.wer <= high and p.seconds > 0] for curve in curves]
    speeds = [math.log10(audio_seconds / point.seconds) for line in lines for point in line]
    slow, fast = math.floor(min(speeds)), math.ceil(max(speeds))
    low = math.floor(min(point.wer for line in lines for point in line))

    def x(log_speed: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * (log_speed - slow) / (fast - slow), 1)

    def y(wer: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (wer - low) / (high - low), 1)

    def text(at_x: float, at_y: float, words: str, style: str = 'text-anchor="middle"') -> str:
        return f'<text x="{at_x}" y="{at_y}" {style}>{words}</text>'

    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 390" font-size="13">',
        "<style>text { font-family: sans-serif }</style>",
        '<rect width="760" height="390" fill="white"/>',
        text((LEFT + RIGHT) / 2, 380, "Times real time, on one thread"),
        text(-180, 18, "Word error rate (%)", 'text-anchor="middle" transform="rotate(-90)"'),
    ]
    for power in range(slow, fast + 1):
        parts.append(f'<path d="M{x(power)} {TOP}V{BOTTOM}" stroke="#ddd"/>')
        parts.append(text(x(power), BOTTOM + 18, f"{10**power:,}"))
    for wer in range(low, high + 1):
        parts.append(f'<path d="M{LEFT} {y(wer)}H{RIGHT}" stroke="#ddd"/>')
        parts.append(text(LEFT - 16, y(wer) + 4, str(wer)))
    parts.append(f'<path d="M{LEFT} {y(greedy_wer)}H{RIGHT}" stroke="#555" stroke-dasharray="5"/>')
    parts.append(text(LEFT + 8, y(greedy_wer) - 6, "Greedy decoding", 'fill="#555"'))
    for index, (curve, line, colour) in enumerate(zip(curves, lines, COLOURS, strict=False)):
        places = [(x(math.log10(audio_seconds / point.seconds)), y(point.wer)) for point in line]
        joined = " ".join(f"{across},{down}" for across, down in places)
        parts.append(
            f'<polyline points="{joined}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
        parts += [f'<circle cx="{a}" cy="{b}" r="3.5" fill="{colour}"/>' for a, b in places]
        parts.append(text(RIGHT + 12, 150 + 22 * index, curve.name, f'fill="{colour}"'))
    path.write_text("\n".join([*parts, "</svg>\n"]))
