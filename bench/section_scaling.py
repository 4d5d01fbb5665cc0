"""How time and memory follow the threads, a rival for the cores, and the size of the data."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from corpus import Size, as_seq_folder, generate, short_name
from plan import CPU_SHAPES
from processes import Runner, Times
from reel_programs import Counters, plain_epochs, train
from report import Section, Settings, is_whole, middle, ratio, spread, table

LAYER_SECONDS = 0.15  # for each shape in each turn
BASE = Size(examples=1000, length=10, vocabulary=500)
SIZES = {
    "base": BASE,
    "10x the examples": replace(BASE, examples=10 * BASE.examples),
    "10x the length": replace(BASE, length=10 * BASE.length),
    "10x the vocabulary": replace(BASE, vocabulary=10 * BASE.vocabulary),
}
# The default preset would give more examples more units.
GROWTH_OPTIONS = ["--epochs", "2", "--hidden", "128"]


def threads(runner: Runner, settings: Settings) -> Section:
    many = max(settings.threads, 2)
    data = as_seq_folder(runner, settings.data[0], settings.scratch)
    layers = {1: Counters(), many: Counters()}
    epochs: dict[int, list[float]] = {1: [], many: []}
    alone: list[float] = []
    together: list[float] = []
    for _ in settings.each_turn("threads"):
        for count, counters in layers.items():
            counters.measure(runner, count, f"layer/({'|'.join(CPU_SHAPES)})", LAYER_SECONDS)
            seconds, finished = plain_epochs(runner, count, data, 1)
            epochs[count] += seconds
        alone += [finished.seconds] if seconds else []
        with ThreadPoolExecutor() as pool:
            rivals = [pool.submit(plain_epochs, runner, many, data, 1) for _ in range(2)]
        results = [rival.result() for rival in rivals]
        if all(seconds for seconds, _ in results):
            together.append(max(finished.seconds for _, finished in results))

    pairs = {
        f"{name}, ms": [side.of(f"layer/{name}") for side in layers.values()] for name in CPU_SHAPES
    }
    pairs[f"an epoch of {short_name(settings.data[0])}, s"] = list(epochs.values())
    rows = [
        [name, spread(one), spread(more), ratio(one, more)] for name, (one, more) in pairs.items()
    ]
    sharing = [[spread(alone), spread(together), ratio(together, alone)]]
    paragraphs = [
        "## Threads",
        table(["Work", "1 thread", f"{many} threads", "Speed-up"], rows),
        f"Two runs of `reel train --preset plain --epochs 2`, each of {many} threads, on the same "
        f"{many} cores. Sharing them without loss takes twice as long as one run alone.",
        table(["One alone, s", "Until both have ended, s", "Ratio"], sharing),
    ]
    return Section(paragraphs, is_whole(rows + sharing))


def growth(runner: Runner, settings: Settings) -> Section:
    for name, size in SIZES.items():
        generate(settings.scratch / name, size)
    jobs = [(preset, name) for preset in ("plain", "default") for name in SIZES]
    seconds: Times = defaultdict(list)
    megabytes: Times = defaultdict(list)
    for _ in settings.each_turn("growth"):
        for preset, name in jobs:
            options = ["--preset", preset, *GROWTH_OPTIONS]
            epochs, finished = train(runner, settings.threads, settings.scratch / name, *options)
            if epochs:
                seconds[preset + name].append(finished.seconds)
                megabytes[preset + name].append(finished.peak_megabytes)

    rows = []
    for preset, name in jobs:
        job, base = preset + name, preset + "base"
        time = [spread(seconds[job]), ratio(seconds[job], seconds[base])]
        memory = [middle(megabytes[job]), ratio(megabytes[job], megabytes[base])]
        rows.append([preset, name, *time, *memory])
    paragraphs = [
        "## Larger data",
        f"The whole of `reel train {' '.join(GROWTH_OPTIONS)}` on generated data. The base is "
        f"{BASE.examples:,} sentences of {BASE.length} words, with {BASE.vocabulary} word types.",
        table(["Preset", "Data", "Seconds", "Growth", "Peak MB", "Growth"], rows),
    ]
    return Section(paragraphs, is_whole(rows))
