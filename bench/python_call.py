"""What Python adds to a prediction: the installed package against reel-bench's C++ calls.

usage: python bench/python_call.py MODEL TEXTS
"""

import argparse
import json
import subprocess
import time
from pathlib import Path
from statistics import median

import reel
from latency import summarise

BENCH = Path(__file__).resolve().parent.parent / "build/reel-bench"
PASSES = 10


def in_cpp(model: Path, texts: Path) -> dict[str, float]:
    rows = "--benchmark_filter=predict/(later-passes|batched)"
    command = [str(BENCH), f"--model={model}", f"--texts={texts}", rows, "--benchmark_format=json"]
    alone, batched = json.loads(subprocess.check_output(command))["benchmarks"]
    return {"median": alone["median_us"], "mean": alone["mean_us"], "list": batched["real_time"]}


def in_python(path: Path, texts: list[str]) -> dict[str, float]:
    model = reel.load(path, threads=1)
    seconds = []
    for text in texts * (1 + PASSES):
        start = time.perf_counter()
        model.predict(text)
        seconds.append(time.perf_counter() - start)
    alone = summarise(seconds[len(texts) :])

    model = reel.load(path)
    model.predict(texts)
    start = time.perf_counter()
    for _ in range(PASSES):
        model.predict(texts)
    listed = 1e6 * (time.perf_counter() - start) / (PASSES * len(texts))
    return {"median": alone["median_us"], "mean": alone["mean_us"], "list": listed}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("texts", type=Path, help="one a line")
    parser.add_argument("--turns", type=int, default=7)
    given = parser.parse_args()
    texts = given.texts.read_text("utf-8").removesuffix("\n").split("\n")
    turns = [
        (in_cpp(given.model, given.texts), in_python(given.model, texts))
        for _ in range(given.turns)
    ]
    print("| µs a text | C++ | Python | Added |\n|---|---|---|---|")
    rows = {"median": "One at a time, median", "mean": "One at a time, mean", "list": "In a list"}
    for key, title in rows.items():
        cpp, python = (median(turn[side][key] for turn in turns) for side in (0, 1))
        added = [ours[key] - theirs[key] for theirs, ours in turns]
        spread = f"{median(added):.1f} ({min(added):.1f} to {max(added):.1f})"
        print(f"| {title} | {cpp:.1f} | {python:.1f} | {spread} |")


if __name__ == "__main__":
    main()
