"""What the tests share. They use the installed package, and the `reel` that came with it."""

import atexit
import functools
import json
import math
import random
import struct
import subprocess
import sys
import sysconfig
import tempfile
import textwrap
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
TRAIN, TEST = ROOT / "docs/sample/train", ROOT / "docs/sample/test"
PROGRAM = Path(sysconfig.get_path("scripts")) / "reel"
NOW = "2022-03-15T09:00"
SMALL = {"epochs": 3, "hidden": 16}

_SHARED = tempfile.TemporaryDirectory()
SHARED = Path(_SHARED.name)
atexit.register(_SHARED.cleanup)


def command(*arguments, stdin=None):
    done = subprocess.run(
        [PROGRAM, *map(str, arguments)], input=stdin, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def flags(options):
    words = []
    for name, value in options.items():
        words += ["--" + name.replace("_", "-")] + ([] if value is True else [value])
    return words


def lines_of(path):
    return path.read_text("utf-8").splitlines()


def pairs_of(folder):
    return list(zip(lines_of(folder / "seq.in"), lines_of(folder / "label"), strict=True))


@functools.cache
def sample_model():
    """The default model of the sample, from the command line."""
    command("train", TRAIN, "-o", SHARED / "sample.reel")
    return SHARED / "sample.reel"


@functools.cache
def tiny_encoder():
    """A BERT with random weights, in Hugging Face's layout."""
    record = json.loads((ROOT / "tests/tasks/encoders.json").read_text("utf-8"))["bert"]
    folder = SHARED / "encoder"
    folder.mkdir()
    for name, content in record["files"].items():
        (folder / name).write_text(json.dumps(content))
    draw, header, data = random.Random(1), {}, b""
    for name, shape in record["shapes"].items():
        middle = 1 if name.endswith("orm.weight") else 0
        values = [middle + draw.uniform(-0.25, 0.25) for _ in range(math.prod(shape))]
        offsets = [len(data), len(data) + 4 * len(values)]
        header[name] = {"dtype": "F32", "shape": shape, "data_offsets": offsets}
        data += struct.pack(f"<{len(values)}f", *values)
    text = json.dumps(header).encode()
    (folder / "model.safetensors").write_bytes(struct.pack("<Q", len(text)) + text + data)
    return folder


def python_command(script, *arguments):
    return [sys.executable, "-c", textwrap.dedent(script), *map(str, arguments)]


class Case(unittest.TestCase):
    def setUp(self):
        self.dir = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_python(self, script, *arguments):
        """The output of a new process, which must end by itself, and well."""
        done = subprocess.run(
            python_command(script, *arguments), capture_output=True, text=True, timeout=120
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        return done.stdout

    def assert_answers_as_the_command(self, model, path, texts, **options):
        lines = command("predict", path, *flags(options), stdin="\n".join(texts) + "\n")
        printed = [json.loads(line) for line in lines.split("\n")[:-1]]
        # As text, so that the keys' order and the numbers' types count too.
        self.assertEqual(repr(model.predict(texts, **options)), repr(printed))
        self.assertEqual([model.predict(text, **options) for text in texts], printed)
        return printed
