"""What each idea buys, from the naive kernel up to reel's own."""

from processes import Runner
from reel_programs import Counters
from report import Section, Settings, is_whole, ratio, spread, table

SECONDS = 0.05  # for each row in each turn
LADDERS = {
    "ladder/gemm/nn/": "A matrix product, M x N x K:",
    "ladder/recurrent/lstm+dense-forward/": "An LSTM forward, steps x batch, then input x hidden:",
}


def ladders(runner: Runner, settings: Settings) -> Section:
    counters = Counters()
    for _ in settings.each_turn("ladders"):
        counters.measure(runner, 1, "ladder/.*", SECONDS)

    paragraphs = ["## Ladders", "GFLOP/s on one thread, and the gain over the rung before."]
    complete = True
    for prefix, title in LADDERS.items():
        shapes = counters.stems(prefix)
        rungs = dict.fromkeys(
            name.split("/")[-1] for name in counters.rows if name.startswith(prefix)
        )
        rows = [[rung] for rung in rungs]
        for shape in shapes:
            below: list[float] = []
            for row in rows:
                rates = counters.of(f"{prefix}{shape}/{row[0]}", "GFLOP/s")
                row += [spread(rates), ratio(rates, below) if below else ""]
                below = rates
        header = ["Rung", *(cell for shape in shapes for cell in (shape, "Gain"))]
        paragraphs += [title, table(header, rows)]
        complete &= is_whole(rows)
    return Section(paragraphs, complete)
