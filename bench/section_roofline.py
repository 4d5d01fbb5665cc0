"""The measured roofline, and where every kernel stands under it."""

from collections import defaultdict
from statistics import median

from processes import Runner
from reel_programs import Counters
from report import Section, Settings, is_whole, percent, spread, table
from roofline_plot import Point, draw

SECONDS = 0.02  # for each row in each turn


def roofline(runner: Runner, settings: Settings) -> Section:
    counters = Counters()
    for _ in settings.each_turn("the roofline"):
        counters.measure(
            runner, settings.threads, "(roofline|kernel)/.*/(cpu|cuda|cuda-tf32|cuda-bf16)", SECONDS
        )

    peak: list[float] = []
    bandwidths: dict[str, list[float]] = {}
    shares: dict[str, dict[str, float]] = defaultdict(dict)  # by kernel, then by row
    points = []
    for name in counters.rows:
        suite, subject, *shape, _ = name.split("/")
        flops, moved = counters.of(name, "GFLOP/s"), counters.of(name, "GB/s")
        if suite == "kernel":
            shares[subject]["/".join(shape)] = median(counters.of(name, "roofline%"))
            if median(flops) > 0:
                kind = "int8" if "int8" in name else subject
                points.append(Point(kind, name, median(flops) / median(moved), median(flops)))
        elif flops:
            peak = flops
        else:
            bandwidths[subject] = moved

    roofs = [["arithmetic", f"{spread(peak)} GFLOP/s"]]
    roofs += [[level, f"{spread(rates)} GB/s"] for level, rates in bandwidths.items()]
    rows = []
    for kernel, by_row in shares.items():
        ranked = sorted(by_row, key=by_row.__getitem__)
        ends = [f"{by_row[row]:.0f}% at {row}" for row in (ranked[-1], ranked[0])]
        rows.append([kernel, str(len(by_row)), percent(list(by_row.values())), *ends])
    paragraphs = [
        "## The roofline",
        f"Threads: {settings.threads}.",
        table(["Roof", "Measured"], roofs),
        "Each kernel's share of the roofline, over its timed shapes:",
        table(["Kernel", "Shapes", "Median", "Best", "Worst"], rows),
    ]
    if settings.plot and peak and points:
        slopes = {level: median(rates) for level, rates in bandwidths.items()}
        settings.plot.write_text(draw(median(peak), slopes, points))
        paragraphs.append(f"![Every timed shape under the roofline]({settings.plot.name})")
    return Section(paragraphs, is_whole(rows))
