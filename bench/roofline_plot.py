"""Draws a roofline as SVG: speed against operations a byte, both on logarithmic scales."""

import math
from dataclasses import dataclass
from html import escape

WIDTH, HEIGHT = 800, 500
LEFT, RIGHT, TOP, BOTTOM = 70, 780, 30, 420
INK, GRID = "#222", "#e2e2e2"
# Colours that stay apart for readers who confuse red and green.
FAMILIES = {
    "matrix products": ("#0072b2", {"gemm", "frozen_gemm"}),
    "recurrent layers": ("#d55e00", {"recurrent", "unroll"}),
    "CRF and softmax": (
        "#009e73",
        {"crf", "viterbi", "softmax", "cross_entropy", "within_class", "normalize", "attention"},
    ),
    "int8, of any kernel": ("#cc79a7", {"int8"}),
    "other kernels": ("#999999", set()),
}


@dataclass(frozen=True)
class Point:
    kernel: str
    name: str
    intensity: float  # operations a byte
    gigaflops: float


class Axis:
    """From the power of ten below `values` to the one above, laid from pixel `start` to `end`."""

    def __init__(self, values: list[float], start: int, end: int) -> None:
        self.low = math.floor(math.log10(min(values)))
        self.high = math.floor(math.log10(max(values))) + 1
        self.start, self.end = start, end
        self.ticks: list[float] = [10.0**power for power in range(self.low, self.high + 1)]

    def __call__(self, value: float) -> float:
        share = (math.log10(value) - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)


def line(x1: float, y1: float, x2: float, y2: float, colour: str) -> str:
    return f'<line x1="{x1}" y1="{y1}" x2="{x2}" y2="{y2}" stroke="{colour}"/>'


def text(x: float, y: float, words: str, anchor: str = "start", degrees: float = 0) -> str:
    turn = f' transform="rotate({degrees:.1f} {x} {y})"' if degrees else ""
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}"{turn}>{escape(words)}</text>'


def dot(x: float, y: float, colour: str, title: str) -> str:
    circle = f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}" fill-opacity="0.8">'
    return f"{circle}<title>{escape(title)}</title></circle>"


def frame(x: Axis, y: Axis) -> list[str]:
    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for tick in x.ticks:
        parts += [
            line(x(tick), TOP, x(tick), BOTTOM, GRID),
            text(x(tick), BOTTOM + 18, f"{tick:g}", "middle"),
        ]
    for tick in y.ticks:
        parts += [
            line(LEFT, y(tick), RIGHT, y(tick), GRID),
            text(LEFT - 8, y(tick) + 4, f"{tick:g}", "end"),
        ]
    parts.append(text((LEFT + RIGHT) / 2, BOTTOM + 40, "operations a byte", "middle"))
    parts.append(text(20, (TOP + BOTTOM) / 2, "GFLOP/s", "middle", -90))
    for place, (family, (colour, _)) in enumerate(FAMILIES.items()):
        left = LEFT + 10 + 148 * place
        parts += [dot(left, HEIGHT - 18, colour, family), text(left + 10, HEIGHT - 14, family)]
    return parts


def roofs(x: Axis, y: Axis, peak: float, bandwidths: dict[str, float]) -> list[str]:
    parts = [
        line(max(LEFT, x(peak / max(bandwidths.values()))), y(peak), RIGHT, y(peak), INK),
        text(RIGHT - 4, y(peak) - 8, f"peak, {peak:,.0f} GFLOP/s", "end"),
    ]
    for place, (level, bandwidth) in enumerate(bandwidths.items()):
        first = max(x.ticks[0], y.ticks[0] / bandwidth)
        x1, y1, x2, y2 = x(first), y(first * bandwidth), x(peak / bandwidth), y(peak)
        degrees = math.degrees(math.atan2(y2 - y1, x2 - x1))
        label = f"{level}, {bandwidth:,.0f} GB/s"
        offset = -6 if place < 2 else 12  # the second and the third may be close
        parts += [line(x1, y1, x2, y2, INK), text(x1 + 6, y1 + offset, label, degrees=degrees)]
    return parts


def colour_of(kernel: str) -> str:
    colours = (colour for colour, kernels in FAMILIES.values() if kernel in kernels or not kernels)
    return next(colours)


def draw(peak: float, bandwidths: dict[str, float], points: list[Point]) -> str:
    """`peak` is in GFLOP/s, and each level's bandwidth in GB/s."""
    intensities = [point.intensity for point in points]
    x = Axis([min(intensities) / 4, *intensities], LEFT, RIGHT)  # with room for the roofs' labels
    y = Axis([peak, *(point.gigaflops for point in points)], BOTTOM, TOP)
    dots = [dot(x(p.intensity), y(p.gigaflops), colour_of(p.kernel), p.name) for p in points]
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" '
        f'font-family="sans-serif" font-size="12" fill="{INK}">'
    )
    return "\n".join([opening, *frame(x, y), *roofs(x, y, peak, bandwidths), *dots, "</svg>\n"])
