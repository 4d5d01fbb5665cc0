"""Training the word language model of `reel trigram train`, beside PyTorch."""

import json
import re
from collections import defaultdict
from pathlib import Path

from plan import LANGUAGE_BATCH, language_modes
from processes import Runner, Times
from reel_programs import reel
from report import MISSING, Section, Settings, is_whole, middle, ratio, spread, table

EPOCHS = 2  # of reel, of which the first warms up
STEPS = {"cpu": 10, "card": 60}  # of each of PyTorch's variants


def thousands_a_second(runner: Runner, settings: Settings, dataset: Path) -> list[float]:
    log, model = settings.scratch / "language.jsonl", settings.scratch / "language.reel"
    options = ["--epochs", EPOCHS, "--batch", LANGUAGE_BATCH, "--log", log, "-o", model]
    options += [*runner.device_options, "--threads", settings.threads]
    finished = reel(runner, settings.threads, "trigram", "train", dataset, *options)
    found = re.search(r"language model learns from \d+ sentences, (\d+) words", finished.messages)
    if finished.failure or not found:
        return []
    epochs = log.read_text().splitlines()[1:EPOCHS]  # the judge's come after these
    return [int(found[1]) / json.loads(epoch)["seconds"] / 1e3 for epoch in epochs]


def language(runner: Runner, settings: Settings) -> Section:
    dataset = settings.scratch / "trigram"
    reel(runner, settings.threads, "trigram", "dataset", settings.corpus, "-o", dataset)
    modes = language_modes(runner.on_card)
    jobs = [variant for variants in modes.values() for variant in variants]
    arguments = ["language", dataset / "real.txt", STEPS["card" if runner.on_card else "cpu"]]
    ours: list[float] = []
    theirs: Times = defaultdict(list)
    for _ in settings.each_turn("language"):
        ours += thousands_a_second(runner, settings, dataset)
        for job, rates in runner.pytorch(settings.threads, arguments, jobs).items():
            theirs[job] += [rate / 1e3 for rate in rates]
        best = [max(group, key=lambda job: sum(theirs[job])) for group in modes.values()]
        jobs = [job for job in best if theirs[job]]

    rows = [[spread(ours), spread(theirs[job]), job, ratio(ours, theirs[job])] for job in best]
    slower = [f"{job} {middle(rates)}" for job, rates in theirs.items() if job not in best]
    paragraphs = [
        "## Training the word language model",
        "In thousands of words a second. reel's time includes batching, and PyTorch's does not.",
        table(["reel", "PyTorch", "Its best variant", "Speed-up"], rows),
        f"PyTorch's slower variants: {', '.join(slower) or MISSING}.",
    ]
    return Section(paragraphs, is_whole(rows))
