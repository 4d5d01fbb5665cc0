"""Recurrent layers, forward plus backward, beside PyTorch."""

from collections import defaultdict
from statistics import geometric_mean, median

from plan import CPU_SHAPES, RETAIN_NOTE, SHAPES, layer_modes
from processes import Runner, Times
from reel_programs import Counters
from report import (
    MISSING,
    Section,
    Settings,
    fastest,
    is_whole,
    middle,
    percent,
    ratio,
    spread,
    table,
)

SECONDS = {"cpu": 0.4, "card": 0.2}  # for each shape in each turn


def layers(runner: Runner, settings: Settings) -> Section:
    shapes = SHAPES if runner.on_card else CPU_SHAPES
    seconds = SECONDS["card" if runner.on_card else "cpu"]
    groups = {
        (name, mode): [f"{name}:{variant}" for variant in variants]
        for name, shape in shapes.items()
        for mode, variants in layer_modes(shape, runner.on_card).items()
    }
    # Those likeliest to fail come last, where no new process has to follow them.
    jobs = sorted(
        (job for group in groups.values() for job in group),
        key=lambda job: ("retain" in job, "graphed" in job, "packed" in job),
    )
    ours = Counters()
    theirs: Times = defaultdict(list)
    pattern = f"roofline/peak/(cpu|cuda|cuda-tf32|cuda-bf16)|layer/({'|'.join(shapes)})"
    for _ in settings.each_turn("layers"):
        ours.measure(runner, settings.threads, pattern, seconds)
        results = runner.pytorch(settings.threads, ["layers", seconds], jobs)
        for job, values in results.items():
            theirs[job] += values
        jobs = list(results)

    rows, slower = [], []
    speed_ups: Times = defaultdict(list)
    for (name, mode), group in groups.items():
        best = fastest(group, theirs)
        times = ours.of(f"layer/{name}")
        own = [spread(times), percent(ours.of(f"layer/{name}", "peak%"))]
        rows.append(
            [name, *own, spread(theirs[best]), best.split(":")[-1], ratio(theirs[best], times)]
        )
        slower += [f"{job} {middle(theirs[job])}" for job in group if job != best and theirs[job]]
        if times and theirs[best]:
            speed_ups[mode].append(median(theirs[best]) / median(times))
    means = ", ".join(
        f"**{geometric_mean(values):.2f}x** over {len(values)} shapes against `{mode}`"
        for mode, values in speed_ups.items()
    )
    peak = [rate for name in ours.rows if "roofline" in name for rate in ours.of(name, "GFLOP/s")]
    paragraphs = [
        "## Layers, forward plus backward",
        f"Threads: {settings.threads}. The measured peak is {spread(peak)} GFLOP/s.",
        table(
            ["Layer", "reel, ms", "Of peak", "PyTorch, ms", "Its best variant", "Speed-up"], rows
        ),
        *([] if runner.on_card else [RETAIN_NOTE]),
        f"Geometric mean: {means or MISSING}.",
        f"PyTorch's slower variants, in ms: {', '.join(slower) or MISSING}.",
    ]
    return Section(paragraphs, is_whole(rows))
