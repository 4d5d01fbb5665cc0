"""Times reel beside PyTorch, taking turns on the same device, and prints Markdown tables."""

import argparse
import json
import os
import platform
import re
import sys
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from plan import CPU_SHAPES, SHAPES, epoch_modes, layer_modes
from processes import Finished, Runner, Times, progress

ROOT = Path(__file__).resolve().parent.parent
SAMPLE = ROOT / "docs/sample/train"
EPOCHS = 3  # in each turn; the first is a warm-up
LAYER_THREADS = 2  # fixed in layers.cpp
LAYER_SECONDS = {"cpu": 0.5, "card": 0.2}  # for each shape in each turn
MISSING = "none"


@dataclass(frozen=True)
class Section:
    paragraphs: list[str]
    complete: bool  # whether every comparison has both of its sides


def spread(values: list[float]) -> str:
    return f"{median(values):.3g} ({min(values):.3g} to {max(values):.3g})" if values else MISSING


def ratio(theirs: list[float], ours: list[float]) -> str:
    return f"{median(theirs) / median(ours):.2f}x" if theirs and ours else MISSING


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def fastest(jobs: list[str], times: Times) -> str:
    timed = [job for job in jobs if times.get(job)]
    return min(timed, key=lambda job: median(times[job]), default=MISSING)


def train_reel(
    runner: Runner, build: Path, data: Path, threads: int
) -> tuple[list[float], Finished]:
    with tempfile.TemporaryDirectory() as folder:
        model, log = Path(folder, "model.reel"), Path(folder, "log.jsonl")
        options = ["--preset", "plain", "--epochs", EPOCHS, "--threads", threads]
        options += [*runner.device_options, "-o", model, "--log", log]
        finished = runner.run(threads, build / "reel", "train", data, *options)
        if finished.failure:
            runner.failures["reel train"] = finished.failure
            return [], finished
        return [json.loads(line)["seconds"] for line in log.read_text().splitlines()], finished


def compare_epochs(runner: Runner, build: Path, data: Path, threads: int, turns: int) -> Section:
    modes = epoch_modes(runner.on_card)
    ours: list[float] = []
    theirs: Times = defaultdict(list)
    commands: list[Finished] = []
    for turn in range(turns):
        progress(f"Timing epochs, turn {turn + 1} of {turns}")
        seconds, finished = train_reel(runner, build, data, threads)
        commands += [finished] if seconds else []
        ours += seconds[1:]
        if turn == 0:
            everything = [variant for variants in modes.values() for variant in variants]
            trials = runner.peer(threads, ["train", data, 1], everything)
            best = {mode: fastest(variants, trials) for mode, variants in modes.items()}
        jobs = [variant for variant in best.values() if variant in trials]
        for variant, seconds in runner.peer(threads, ["train", data, EPOCHS], jobs).items():
            theirs[variant] += seconds[1:]

    rows = [["reel, batching included", str(len(ours)), spread(ours), ""]]
    for mode, variant in best.items():
        name = f"PyTorch, {mode} ({variant}), batching left out"
        # If time ran out, the trial serves: it too was warm.
        seconds = theirs[variant] = theirs[variant] or trials.get(variant, [])
        rows.append([name, str(len(seconds)), spread(seconds), f"**{ratio(seconds, ours)}**"])
    lines = (data / "seq.in").read_bytes().splitlines()
    words = sum(len(line.split()) for line in lines)
    paragraphs = [
        "## An epoch of the plain model",
        f"{'/'.join(data.parts[-2:])}: {len(lines):,} examples, {words:,} words. "
        f"Threads: {threads}.",
        table(["Trainer", "Epochs timed", "Seconds an epoch", "reel's speed-up"], rows),
    ]
    if commands:
        paragraphs.append(
            f"The whole `reel train` command, which also reads the data and saves the model, took "
            f"{spread([command.seconds for command in commands])} s for {EPOCHS} epochs. Its peak "
            f"host memory was {max(command.peak_megabytes for command in commands):.0f} MB."
        )
    tried = ", ".join(f"{variant} {seconds:.3g} s" for variant, (seconds,) in trials.items())
    paragraphs.append(f"PyTorch's variants, at one epoch each: {tried or MISSING}.")
    if data == SAMPLE:
        paragraphs.append(
            "**This is the bundled sample, which is too small to give a headline figure.** "
            "Name a larger folder, such as the training set of SNIPS: `./run bench DATA`."
        )
    return Section(paragraphs, bool(ours) and all(theirs[variant] for variant in best.values()))


def time_reel_layers(runner: Runner, build: Path, shapes: list[str], seconds: float) -> Times:
    finished = runner.run(
        LAYER_THREADS,
        build / "reel-bench",
        *runner.device_options,
        f"--benchmark_filter=^layer/({'|'.join(shapes)})/real_time$",
        f"--benchmark_min_time={seconds}",
        "--benchmark_format=json",
    )
    try:
        rows = json.loads(finished.output)["benchmarks"]
    except json.JSONDecodeError:
        runner.failures["reel-bench"] = finished.failure or "its output is not JSON"
        return {}
    times = {}
    for row in rows:
        shape = row["name"].removeprefix("layer/").removesuffix("/real_time")
        if row.get("error_occurred"):
            runner.failures[f"reel, {shape}"] = row["error_message"]
        else:
            times[shape] = [row["real_time"]]
    return times


def compare_layers(runner: Runner, build: Path, turns: int) -> Section:
    shapes = SHAPES if runner.on_card else CPU_SHAPES
    seconds = LAYER_SECONDS["card" if runner.on_card else "cpu"]
    groups = {
        (name, mode): [f"{name}:{variant}" for variant in variants]
        for name, shape in shapes.items()
        for mode, variants in layer_modes(shape, runner.on_card).items()
    }
    # Those likeliest to fail come last, where no new process has to follow them.
    jobs = sorted(
        (job for group in groups.values() for job in group),
        key=lambda job: ("graphed" in job, "packed" in job),
    )
    times: Times = defaultdict(list)  # reel's under the shapes' names, and PyTorch's by job
    for turn in range(turns):
        progress(f"Timing layers, turn {turn + 1} of {turns}")
        ours = time_reel_layers(runner, build, list(shapes), seconds)
        theirs = runner.peer(LAYER_THREADS, ["layers", seconds], jobs)
        for name, values in (ours | theirs).items():
            times[name] += values
        jobs = list(theirs)

    rows, slower = [], []
    for (name, _), group in groups.items():
        best = fastest(group, times)
        figures = [spread(times[name]), spread(times[best])]
        rows.append([name, *figures, best.split(":")[-1], ratio(times[best], times[name])])
        slower += [f"{job} {median(times[job]):.3g}" for job in group if job != best and times[job]]
    paragraphs = [
        "## Layers, forward plus backward",
        f"Threads: {LAYER_THREADS}.",
        table(["Layer", "reel, ms", "PyTorch, ms", "Its best variant", "Speed-up"], rows),
        f"PyTorch's slower variants, in ms: {', '.join(slower) or MISSING}.",
    ]
    return Section(paragraphs, all(row[-1] != MISSING for row in rows))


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
    parser.add_argument("--device", default="cpu", help="cpu (the default), cuda or cuda:N")
    parser.add_argument("--precision", choices=["fp32", "tf32"], default="fp32", help="of both")
    parser.add_argument("--threads", type=int, default=2, help="for the epochs (default: 2)")
    parser.add_argument("--turns", type=int, default=3, help="for each side (default: 3)")
    parser.add_argument("--only", choices=["epochs", "layers"], help="one table instead of both")
    parser.add_argument("--limit", type=float, help="seconds after which to print what there is")
    parser.add_argument("--build", type=Path, default=ROOT / "build", help="where the programs are")
    args = parser.parse_args()

    if args.threads < 1 or args.turns < 1:
        parser.error("--threads and --turns must be at least 1")
    if not re.fullmatch(r"cpu|cuda(:\d+)?", args.device):
        parser.error("--device must be cpu, cuda or cuda:N")
    if args.device == "cpu" and args.precision != "fp32":
        parser.error("the CPU computes in fp32")
    args.data, args.build = args.data.resolve(), args.build.resolve()
    needed = [args.build / "reel"]
    if args.only != "epochs":
        needed += [args.build / "reel-bench"]
    if args.only != "layers":
        needed += [args.data / file for file in ("seq.in", "seq.out", "label")]
    for file in needed:
        if not file.is_file():
            sys.exit(f"{file}: no such file")
    return args


def main() -> int:
    args = parse_arguments()
    runner = Runner(args.device, args.precision, args.limit)
    version = runner.run(1, args.build / "reel", "--version").output.strip()
    sections = []
    if args.only != "layers":
        sections.append(compare_epochs(runner, args.build, args.data, args.threads, args.turns))
    if args.only != "epochs":
        sections.append(compare_layers(runner, args.build, args.turns))

    paragraphs = [
        f"{version} on {args.device}; {processor()}, {len(os.sched_getaffinity(0))} processors "
        f"available; {runner.about_peer}; Python {platform.python_version()}. All in "
        f"{args.precision}. Times are medians, with the least and the greatest in brackets.",
        *(paragraph for section in sections for paragraph in section.paragraphs),
    ]
    if runner.failures:
        failures = "\n".join(f"- {job}: {cause}" for job, cause in runner.failures.items())
        paragraphs += ["## What failed", failures]
    print("\n\n".join(paragraphs))
    ours_failed = any(job.startswith("reel") for job in runner.failures)
    return 0 if all(section.complete for section in sections) and not ours_failed else 1


if __name__ == "__main__":
    sys.exit(main())
