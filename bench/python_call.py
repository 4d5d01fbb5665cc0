"""What Python adds to a prediction: the installed package against reel-bench's C++ calls.

usage: python bench/python_call.py MODEL TEXTS
"""

import argparse
import json
import os
import subprocess
import time
from pathlib import Path
from statistics import median, quantiles

import reel
from latency import summarise

BENCH = Path(__file__).resolve().parent.parent / "build/reel-bench"
PASSES = 2  # turns are short, as a machine's speed drifts

Figures = dict[str, float]  # µs a text


def in_cpp(model: Path, texts: Path, row: str) -> Figures:
    options = [f"--model={model}", f"--texts={texts}", f"--benchmark_filter=predict/{row}"]
    command = [str(BENCH), *options, "--benchmark_min_time=0.1", "--benchmark_format=json"]
    figures: Figures = json.loads(subprocess.check_output(command))["benchmarks"][0]
    return figures


def one_at_a_time(path: Path, texts: list[str]) -> Figures:
    model = reel.load(path, threads=1)
    seconds = []
    for text in texts * (1 + PASSES):
        start = time.perf_counter()
        model.predict(text)
        seconds.append(time.perf_counter() - start)
    return summarise(seconds[len(texts) :])


def as_a_list(path: Path, texts: list[str]) -> Figures:
    model = reel.load(path)
    model.predict(texts)
    start = time.perf_counter()
    for _ in range(PASSES):
        model.predict(texts)
    return {"real_time": 1e6 * (time.perf_counter() - start) / (PASSES * len(texts))}


def print_row(title: str, turns: list[tuple[Figures, Figures]], key: str) -> None:
    cpp, python = (median(turn[side][key] for turn in turns) for side in (0, 1))
    low, added, high = quantiles(ours[key] - theirs[key] for theirs, ours in turns)
    print(f"| {title} | {cpp:.1f} | {python:.1f} | {added:.1f} ({low:.1f} to {high:.1f}) |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("texts", type=Path, help="one a line")
    parser.add_argument("--turns", type=int, default=21)
    given = parser.parse_args()
    model, path, turns = given.model, given.texts, range(given.turns)
    texts = path.read_text("utf-8").removesuffix("\n").split("\n")

    listed = [(in_cpp(model, path, "batched"), as_a_list(model, texts)) for _ in turns]
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # both sides on one core
    alone = [(in_cpp(model, path, "later-passes"), one_at_a_time(model, texts)) for _ in turns]
    print("| µs a text | C++ | Python | Added, with quartiles |\n|---|---|---|---|")
    print_row("One at a time, median", alone, "median_us")
    print_row("One at a time, mean", alone, "mean_us")
    print_row("In a list, on every core", listed, "real_time")


if __name__ == "__main__":
    main()
