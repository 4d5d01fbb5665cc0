"""Times reel beside PyTorch, taking turns on the same cores, and prints Markdown tables."""

# PyTorch runs in processes of its own, so that its idle threads cannot disturb reel. This process
# must also stay small, since Linux counts a parent's memory in its child's peak.

import argparse
import json
import os
import platform
import shlex
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "docs/sample/train"
EPOCHS = 3  # in each turn; the first is a warm-up
LAYER_THREADS = 2  # fixed in layers.cpp
LAYER_SECONDS = 0.5  # for each shape in each turn


@dataclass(frozen=True)
class Finished:
    output: str
    seconds: float
    peak_megabytes: float


def pick_cores(count: int) -> list[int]:
    """Processors that this process may use, on different physical cores where there are enough."""
    by_core: dict[str, list[int]] = defaultdict(list)
    for cpu in sorted(os.sched_getaffinity(0)):
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        by_core[siblings.read_text() if siblings.exists() else str(cpu)].append(cpu)
    ranked = sorted((rank, cpu) for cpus in by_core.values() for rank, cpu in enumerate(cpus))
    return [cpu for _, cpu in ranked[:count]]


def run(threads: int, *command: object) -> Finished:
    """Runs a command on as many cores as it has threads. Its messages show only if it fails."""
    words = [str(word) for word in command]
    cores = pick_cores(threads)
    with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
        start = time.perf_counter()
        process = subprocess.Popen(
            words, stdout=output, stderr=messages, preexec_fn=lambda: os.sched_setaffinity(0, cores)
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        if process.returncode != 0:
            sys.exit(f"{messages.read()}{shlex.join(words)} ended with status {process.returncode}")
        return Finished(output.read(), seconds, usage.ru_maxrss * 1024 / 1e6)


def peer(threads: int, *arguments: object) -> Any:
    script = ROOT / "bench/torch_peer.py"
    return json.loads(run(threads, sys.executable, script, "--threads", threads, *arguments).output)


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def spread(values: list[float]) -> str:
    return f"{median(values):.3g} ({min(values):.3g} to {max(values):.3g})"


def ratio(theirs: list[float], ours: list[float]) -> str:
    return f"{median(theirs) / median(ours):.2f}x"


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def train_reel(build: Path, data: Path, threads: int) -> tuple[list[float], Finished]:
    with tempfile.TemporaryDirectory() as folder:
        model, log = Path(folder, "model.reel"), Path(folder, "log.jsonl")
        options = ["--preset", "plain", "--epochs", EPOCHS, "--threads", threads]
        finished = run(threads, build / "reel", "train", data, *options, "-o", model, "--log", log)
        return [json.loads(line)["seconds"] for line in log.read_text().splitlines()], finished


def compare_epochs(build: Path, data: Path, variants: list[str], threads: int, turns: int) -> str:
    trials: dict[str, float] = {}
    for variant in variants:
        progress(f"Trying PyTorch's variant {variant}")
        (trials[variant],) = peer(threads, "train", data, variant, 1)
    best = min(trials, key=lambda variant: trials[variant])

    ours: list[float] = []
    theirs: list[float] = []
    commands: list[Finished] = []
    for turn in range(turns):
        progress(f"Timing epochs, turn {turn + 1} of {turns}")
        seconds, finished = train_reel(build, data, threads)
        commands.append(finished)
        ours += seconds[1:]
        theirs += peer(threads, "train", data, best, EPOCHS)[1:]

    rows = [
        ["reel, batching included", spread(ours)],
        [f"PyTorch, {best}, batching left out", spread(theirs)],
        ["**reel's speed-up**", f"**{ratio(theirs, ours)}**"],
    ]
    tried = ", ".join(f"{variant} {seconds:.3g} s" for variant, seconds in trials.items())
    lines = (data / "seq.in").read_bytes().splitlines()
    words = sum(len(line.split()) for line in lines)
    parts = [
        "## An epoch of the plain model",
        f"{'/'.join(data.parts[-2:])}: {len(lines):,} examples, {words:,} words. "
        f"Threads: {threads}. Epochs timed on each side: {len(ours)}.",
        table(["Trainer", "Seconds an epoch"], rows),
        f"The whole `reel train` command, which also reads the data and saves the model, took "
        f"{spread([command.seconds for command in commands])} s for {EPOCHS} epochs. "
        f"Its peak memory was {max(command.peak_megabytes for command in commands):.0f} MB.",
        f"PyTorch's variants, at one epoch each: {tried}.",
    ]
    if data == SAMPLE:
        parts.append(
            "**This is the bundled sample, which is too small to give a headline figure.** "
            "Name a larger folder, such as the training set of SNIPS: `./run bench DATA`."
        )
    return "\n\n".join(parts)


def time_reel_layers(build: Path, shapes: list[str]) -> dict[str, float]:
    finished = run(
        LAYER_THREADS,
        build / "reel-bench",
        f"--benchmark_filter=^layer/({'|'.join(shapes)})/real_time$",
        f"--benchmark_min_time={LAYER_SECONDS}",
        "--benchmark_format=json",
    )
    times = {row["name"]: row["real_time"] for row in json.loads(finished.output)["benchmarks"]}
    return {shape: times[f"layer/{shape}/real_time"] for shape in shapes}


def compare_layers(build: Path, shapes: list[str], turns: int) -> str:
    ours, theirs = [], []
    for turn in range(turns):
        progress(f"Timing layers, turn {turn + 1} of {turns}")
        ours.append(time_reel_layers(build, shapes))
        theirs.append(peer(LAYER_THREADS, "layers", LAYER_SECONDS))

    rows = []
    for shape in shapes:
        reel = [times[shape] for times in ours]
        variants = {name: [times[shape][name] for times in theirs] for name in theirs[0][shape]}
        best, torch = min(variants.items(), key=lambda item: median(item[1]))
        rows.append([shape, spread(reel), spread(torch), best, ratio(torch, reel)])
    header = ["Layer", "reel, ms", "PyTorch, ms", "Its best variant", "Speed-up"]
    return f"## Layers, forward plus backward\n\nThreads: {LAYER_THREADS}.\n\n{table(header, rows)}"


def processor() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


def parse_arguments() -> argparse.Namespace:
    data = os.environ.get("REEL_DATA")
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument(
        "data",
        nargs="?",
        type=Path,
        default=Path(data, "snips/train") if data else SAMPLE,
        help="a seq folder (default: $REEL_DATA/snips/train, or else the bundled sample)",
    )
    parser.add_argument("--threads", type=int, default=2, help="for the epochs (default: 2)")
    parser.add_argument("--turns", type=int, default=3, help="for each side (default: 3)")
    parser.add_argument("--only", choices=["epochs", "layers"], help="one table instead of both")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="where the programs are")
    args = parser.parse_args()

    if args.threads < 1 or args.turns < 1:
        parser.error("--threads and --turns must be at least 1")
    args.data, args.build = args.data.resolve(), args.build.resolve()
    needed = [] if args.only == "epochs" else [args.build / "reel-bench"]
    if args.only != "layers":
        needed += [args.build / "reel", *(args.data / f for f in ("seq.in", "seq.out", "label"))]
    for file in needed:
        if not file.is_file():
            sys.exit(f"{file}: no such file")
    return args


def main() -> None:
    args = parse_arguments()
    about = peer(1, "about")
    parts = [
        f"{processor()}, {len(os.sched_getaffinity(0))} processors available; "
        f"PyTorch {about['version']}, Python {platform.python_version()}. "
        "All in fp32. Times are medians, with the least and the greatest in brackets."
    ]
    if args.only != "layers":
        parts[0] = f"{run(1, args.build / 'reel', '--version').output.strip()} on {parts[0]}"
        variants = about["variants"]
        parts.append(compare_epochs(args.build, args.data, variants, args.threads, args.turns))
    if args.only != "epochs":
        parts.append(compare_layers(args.build, about["shapes"], args.turns))
    print("\n\n".join(parts))


if __name__ == "__main__":
    main()
