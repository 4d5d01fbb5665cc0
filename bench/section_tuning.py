"""What the persistent kernels, and the rest of the card's tuning, gain on each layer."""

from plan import SHAPES
from processes import Runner
from reel_programs import Counters
from report import Section, Settings, is_whole, ratio, spread, table

SECONDS = 0.1  # for each shape in each turn


def tuning(runner: Runner, settings: Settings) -> Section:
    sides = {"nothing": Counters(), "persistent": Counters(), "tuning": Counters()}
    pattern = f"layer/({'|'.join(SHAPES)})"
    for _ in settings.each_turn("tuning"):
        for part, counters in sides.items():
            counters.measure(runner, settings.threads, pattern, SECONDS, "--without", part)
    rows = []
    for name in SHAPES:
        tuned, *others = (counters.of(f"layer/{name}") for counters in sides.values())
        cells = (cell for times in others for cell in (spread(times), ratio(times, tuned)))
        rows.append([name, spread(tuned), *cells])
    header = ["Layer", "reel, ms", "By steps, ms", "Gain", "Untuned, ms", "Gain"]
    paragraphs = [
        "## What the tuning gains",
        "A first gain under 1 means that `persistent_plan.cpp` chooses wrongly for this card. "
        "A layer too large for the chip goes by steps in any case.",
        table(header, rows),
    ]
    return Section(paragraphs, is_whole(rows))
