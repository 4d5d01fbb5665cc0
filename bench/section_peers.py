"""Kernels beside other libraries' own: matrix products, and the LSTM."""

from statistics import geometric_mean, median

from processes import Runner
from reel_programs import Counters
from report import Section, Settings, is_whole, percent, ratio, spread, table

SECONDS = 0.03  # for each row in each turn
NAMES = {"openblas": "OpenBLAS", "onednn": "oneDNN", "cublas": "cuBLAS", "cudnn": "cuDNN"}


def verdict(peer: str, speed_ups: dict[str, float]) -> str:
    losses = [f"{shape} ({value:.2f}x)" for shape, value in speed_ups.items() if value < 1]
    return (
        f"Against {peer}, the geometric mean is {geometric_mean(speed_ups.values()):.2f}x. "
        f"reel is slower on {len(losses)} of {len(speed_ups)} shapes"
        + (f": {', '.join(losses)}." if losses else ".")
    )


def comparison(counters: Counters, prefix: str, ours: str, suffix: str) -> Section:
    """A table of the rows PREFIX/SHAPE/LABEL, for our label and the peers' that end in `suffix`."""

    def measured(shape: str, label: str, counter: str = "GFLOP/s") -> list[float]:
        return counters.of(f"{prefix}{shape}/{label}", counter)

    shapes = [shape for shape in counters.stems(prefix) if measured(shape, ours)]
    peers = {
        name: label + suffix
        for label, name in NAMES.items()
        if any(measured(shape, label + suffix) for shape in shapes)
    }
    rows = []
    speed_ups: dict[str, dict[str, float]] = {name: {} for name in peers}
    for shape in shapes:
        own = measured(shape, ours)
        row = [shape, spread(own), percent(measured(shape, ours, "roofline%"))]
        for name, label in peers.items():
            theirs = measured(shape, label)
            row += [spread(theirs), ratio(own, theirs)]
            if theirs:
                speed_ups[name][shape] = median(own) / median(theirs)
        rows.append(row)
    header = [
        "Shape",
        "reel",
        "Of roofline",
        *(cell for name in peers for cell in (name, "Speed-up")),
    ]
    verdicts = [verdict(name, values) for name, values in speed_ups.items()]
    return Section([table(header, rows), *(verdicts or ["No peer is installed."])], is_whole(rows))


def compare(runner: Runner, settings: Settings, prefix: str, opening: list[str]) -> Section:
    if runner.on_card:
        sides = {"On the card": (f"cuda-{runner.precision}".removesuffix("-fp32"), "")}
    else:
        sides = {"One thread": ("cpu-1-thread", "-1-thread")}
        if settings.threads > 1:
            sides[f"{settings.threads} threads"] = ("cpu", "")
    labels = [ours for ours, _ in sides.values()]
    labels += [label + suffix for _, suffix in sides.values() for label in NAMES]
    pattern = f"{prefix.replace('+', '[+]')}.*/({'|'.join(labels)})"
    counters = Counters()
    for _ in settings.each_turn(prefix.split("/")[1] + " kernels"):
        counters.measure(runner, settings.threads, pattern, SECONDS)

    paragraphs, complete = list(opening), True
    for title, (ours, suffix) in sides.items():
        part = comparison(counters, prefix, ours, suffix)
        paragraphs += [f"### {title}", *part.paragraphs]
        complete &= part.complete
    return Section(paragraphs, complete)


def gemm(runner: Runner, settings: Settings) -> Section:
    opening = [
        "## Matrix products",
        "GFLOP/s, packing included. A shape is M x N x K, after `n` or `t` for whether A and B are "
        "transposed.",
    ]
    return compare(runner, settings, "kernel/gemm/", opening)


def lstm(runner: Runner, settings: Settings) -> Section:
    opening = [
        "## The LSTM kernel, forward plus backward",
        "GFLOP/s. A shape is steps x batch, then input x hidden. reel's time includes packing the "
        "weights, and a peer's leaves out reordering them.",
    ]
    return compare(runner, settings, "kernel/recurrent/lstm+dense/", opening)
