"""Measures `reel train --weak` on tagged data whose offsets it removes, and prints Markdown."""

import argparse
import hashlib
import json
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

from report import table

Row = dict[str, Any]
REEL = Path(__file__).resolve().parent.parent / "build" / "reel"


def reel(*arguments: object) -> str:
    command = [str(REEL), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def load(data: Path, scratch: Path, *options: str) -> list[Row]:
    copy = scratch / "copy.jsonl"
    reel("convert", data, "-o", copy, *options)
    return [json.loads(line) for line in copy.read_text().splitlines()]


def opaque(words: str) -> str:
    return "id" + hashlib.sha256(" ".join(words.lower().split()).encode()).hexdigest()[:10]


def write_frames(rows: list[Row], value_of: Callable[[str], str], path: Path) -> Path:
    """A frame's slots are sorted by name, so that their order tells nothing."""
    with path.open("w") as file:
        for row in rows:
            slots = sorted((own["entity"], value_of(own["value"])) for own in row["entities"])
            frame = [{"entity": slot, "value": value} for slot, value in slots]
            print(json.dumps(row | {"entities": frame}), file=file)
    return path


def score(train: Path, test: Path, figure: str, *options: object) -> float:
    figures = json.loads(reel("crossval", train, "--test", test, "--json", "--runs", 1, *options))
    return 100 * float(figures[figure])


def alignment(rows: list[Row], frames: Path, scratch: Path) -> str:
    start = time.perf_counter()
    found = load(frames, scratch, "--weak")
    seconds = time.perf_counter() - start
    right, given = (
        {
            (i, own["start"], own["end"], own["entity"])
            for i, row in enumerate(side)
            for own in row["entities"]
        }
        for side in (rows, found)
    )
    return f"{200 * len(right & given) / (len(right) + len(given)):.1f} in {seconds:.1f} s"


def literal_table(train: Path, test: Path, seeds: range, scratch: Path) -> str:
    rows = load(train, scratch)
    frames = write_frames(rows, str, scratch / "literal.jsonl")
    ids = write_frames(rows, opaque, scratch / "ids.jsonl")
    cells = [
        f"{mean(score(data, test, 'slot_f1', '--seed', seed, *weak) for seed in seeds):.1f}"
        for data, weak in ((train, []), (frames, ["--weak"]))
    ]
    header = ["Slot F1 with offsets", "Without", "Aligned spans' F1", "The same from ids"]
    return table(
        header, [[*cells, alignment(rows, frames, scratch), alignment(rows, ids, scratch)]]
    )


def curve_table(train: Path, test: Path, seeds: range, sizes: list[int], scratch: Path) -> str:
    rows = load(train, scratch)
    wanted = write_frames(load(test, scratch), opaque, scratch / "test.jsonl")
    lines = []
    for size in sorted({min(size, len(rows)) for size in sizes}):
        alone, retrained = [], []
        for seed in seeds:
            some = write_frames(
                random.Random(seed).sample(rows, size), opaque, scratch / "some.jsonl"
            )
            alone.append(score(some, wanted, "frame_f1", "--weak", "--aligner-alone"))
            retrained.append(score(some, wanted, "frame_f1", "--weak", "--seed", seed))
        lines.append([str(size), f"{mean(alone):.1f}", f"{mean(retrained):.1f}"])
    return table(["Examples", "The aligner alone", "Retrained"], lines)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path)
    parser.add_argument("test", type=Path)
    parser.add_argument("--seeds", type=int, default=3, help="to take the mean of (default: 3)")
    parser.add_argument("--only", choices=["literal", "curve"])
    parser.add_argument(
        "--sizes", type=int, nargs="+", default=[50, 100, 200, 500, 1000, 2000, 5000, 20000]
    )
    args = parser.parse_args()
    seeds = range(1, args.seeds + 1)
    with tempfile.TemporaryDirectory() as scratch:
        if args.only != "curve":
            print(literal_table(args.train, args.test, seeds, Path(scratch)), end="\n\n")
        if args.only != "literal":
            print(curve_table(args.train, args.test, seeds, args.sizes, Path(scratch)))


if __name__ == "__main__":
    main()
