"""Data for the timings, as seq folders: seq.in, with seq.out or label or both."""

import random
import tempfile
from dataclasses import dataclass
from pathlib import Path

from processes import Runner
from reel_programs import reel

SAMPLE = Path(__file__).resolve().parent.parent / "docs/sample/train"


def lines_of(file: Path) -> list[bytes]:
    """Empty if there is no such file."""
    return file.read_bytes().splitlines() if file.exists() else []


def as_seq_folder(runner: Runner, data: Path, scratch: Path) -> Path:
    """Data in any format that reel reads, in the one that the peers read too."""
    if (data / "seq.in").is_file():
        return data
    folder = Path(tempfile.mkdtemp(dir=scratch), "seq")
    reel(runner, 1, "convert", data, "--to", "seq", "-o", folder)
    return folder


def short_name(data: Path) -> str:
    return "/".join(data.parts[-2:])


def sample_warning(data: list[Path]) -> list[str]:
    warning = (
        "**The bundled sample is too small to give a headline figure.** "
        "Name larger data, such as the training set of SNIPS: `./run bench DATA`."
    )
    return [warning] if SAMPLE in data else []


@dataclass(frozen=True)
class Size:
    examples: int
    length: int  # in words
    vocabulary: int


def generate(folder: Path, size: Size) -> None:
    """Sentences of made-up words, all as common as each other. A fifth of the words are slot
    values, and the first word decides the intent."""
    intents, slot_types = 8, 10
    draw = random.Random(0)
    words = [
        "".join(draw.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(size.vocabulary)
    ]
    tags = ["O" if i % 5 else f"B-type{i // 5 % slot_types}" for i in range(size.vocabulary)]
    folder.mkdir()
    with (
        (folder / "seq.in").open("w") as text_file,
        (folder / "seq.out").open("w") as tag_file,
        (folder / "label").open("w") as label_file,
    ):
        for _ in range(size.examples):
            ids = draw.choices(range(size.vocabulary), k=size.length)
            print(*(words[i] for i in ids), file=text_file)
            print(*(tags[i] for i in ids), file=tag_file)
            print(f"intent{ids[0] % intents}", file=label_file)
