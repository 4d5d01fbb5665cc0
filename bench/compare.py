"""Times reel beside its peers, taking turns on the same device, and prints Markdown tables."""

import argparse
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

from corpus import SAMPLE
from plan import PRECISIONS
from processes import Runner
from report import Settings
from section_encoding import encoding
from section_epochs import epochs
from section_ladders import ladders
from section_language import language
from section_layers import layers
from section_peers import gemm, lstm
from section_prediction import prediction
from section_roofline import roofline
from section_scaling import growth, threads
from section_tuning import tuning

ROOT = Path(__file__).resolve().parent.parent
SECTIONS = {
    section.__name__: section
    for section in (
        epochs,
        layers,
        language,
        prediction,
        encoding,
        gemm,
        lstm,
        ladders,
        roofline,
        threads,
        growth,
        tuning,
    )
}
USUAL = ["epochs", "layers", "prediction", "gemm"]
CPU_ONLY = {"prediction", "encoding", "ladders", "threads"}
CARD_ONLY = {"tuning"}
# Sections that an option adds, and that need it.
OPTION_OF = {"language": "corpus", "encoding": "encoder"}
NEED_DATA = {"epochs", "encoding", "prediction", "threads"}


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    facts = {key.strip(): value.strip() for key, _, value in (x.partition(":") for x in lines)}
    name = facts.get("model name", platform.machine())
    widest = [flag for flag in ("avx512f", "avx2") if flag in facts.get("flags", "").split()]
    return f"{name} (family {facts['cpu family']}, {widest[0]})" if widest else name


def hardware_line(runner: Runner, version: str) -> str:
    software = [*sorted(runner.peers), f"Python {platform.python_version()}"]
    if core := os.environ.get("OPENBLAS_CORETYPE"):
        software.append(f"OpenBLAS held to its {core} kernels by OPENBLAS_CORETYPE")
    return (
        f"{version} on {runner.device}; {processor()}, {len(os.sched_getaffinity(0))} processors "
        f"available; {'; '.join(software)}. All in {runner.precision}, unless marked. Figures are "
        "medians, with the least and the greatest in brackets."
    )


def parse_arguments() -> argparse.Namespace:
    folder = os.environ.get("REEL_DATA")
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    add = parser.add_argument
    add(
        "data",
        nargs="*",
        type=Path,
        default=[Path(folder, "snips/train") if folder else SAMPLE],
        help="training sets in any format: epochs are timed on each, and the rest on the first "
        "(default: $REEL_DATA/snips/train, or else the bundled sample)",
    )
    add(
        "--only",
        action="append",
        choices=SECTIONS,
        help=f"this section; may be repeated (default: {', '.join(USUAL)})",
    )
    add("--all", action="store_true", help="every section")
    add("--device", default="cpu", help="cpu (the default), cuda or cuda:N")
    add("--precision", choices=PRECISIONS, default="fp32", help="of both sides")
    add("--threads", type=int, default=2, help="of both sides (default: 2)")
    add("--turns", type=int, default=3, help="for each side (default: 3)")
    add("--test", type=Path, help="to predict on (default: `test` beside the data, or the data)")
    add("--encoder", help="a pretrained encoder, which adds the section `encoding`")
    add("--corpus", type=Path, help="running text, which adds the section `language`")
    add(
        "--model",
        type=Path,
        action="append",
        default=[],
        help="to predict with, in place of training the plain and the default one; may be repeated",
    )
    add("--plot", type=Path, help="an SVG file to draw the roofline in")
    add("--limit", type=float, help="seconds after which to print what there is")
    add("--build", type=Path, default=ROOT / "build", help="where the programs are")
    args = parser.parse_args()

    if args.threads < 1 or args.turns < 1:
        parser.error("--threads and --turns must be at least 1")
    if not re.fullmatch(r"cpu|cuda(:\d+)?", args.device):
        parser.error("--device must be cpu, cuda or cuda:N")
    if args.device == "cpu" and args.precision != "fp32":
        parser.error("the CPU computes in fp32")
    barred = CARD_ONLY if args.device == "cpu" else CPU_ONLY
    possible = [name for name in SECTIONS if name not in barred]
    unnamed = [name for name in possible if name in USUAL or (args.all and name not in OPTION_OF)]
    named = args.only if args.only and not args.all else unnamed
    added = [
        name for name, option in (OPTION_OF | {"roofline": "plot"}).items() if vars(args)[option]
    ]
    args.only = list(dict.fromkeys([*named, *added]))
    for name, option in OPTION_OF.items():
        if name in args.only and name not in added:
            parser.error(f"the section {name} needs --{option}")
    if impossible := [name for name in args.only if name not in possible]:
        parser.error(f"{args.device} has no section {impossible[0]}")

    args.data, args.build = [data.resolve() for data in args.data], args.build.resolve()
    if args.test is None and (beside := args.data[0].with_stem("test")).exists():
        args.test = beside
    needed = [args.build / "reel", args.build / "reel-bench", *args.model]
    needed += args.data if NEED_DATA.intersection(args.only) else []
    needed += filter(None, [args.test, args.corpus, args.plot and args.plot.parent])
    for path in needed:
        if not path.exists():
            sys.exit(f"{path}: no such file")
    return args


def main() -> int:
    args = parse_arguments()
    runner = Runner(args.build, args.device, args.precision, args.limit)
    version = runner.run(1, args.build / "reel", "--version").output.strip()
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings(
            args.data,
            args.test,
            args.corpus,
            args.encoder,
            args.model,
            args.threads,
            args.turns,
            args.plot,
            Path(scratch),
        )
        sections = [SECTIONS[name](runner, settings) for name in args.only]

    paragraphs = [hardware_line(runner, version)]
    paragraphs += [paragraph for section in sections for paragraph in section.paragraphs]
    if runner.failures:
        failures = "\n".join(f"- {job}: {cause}" for job, cause in runner.failures.items())
        paragraphs += ["## What failed", failures]
    print("\n\n".join(paragraphs))
    ours_failed = any(job.startswith("reel") for job in runner.failures)
    return 0 if all(section.complete for section in sections) and not ours_failed else 1


if __name__ == "__main__":
    sys.exit(main())
