"""Compares `reel export` in ONNX Runtime with reel itself. The program's path is in REEL_PROGRAM.

It needs the packages of requirements.txt, and exits with 77 without ONNX's. One test needs torch
and safetensors too.
"""

import importlib.util
import json
import os
import random
import runpy
import struct
import subprocess
import sys
import tempfile
import unicodedata
import unittest
import zlib
from pathlib import Path

if lacking := [name for name in ("onnx", "onnxruntime") if not importlib.util.find_spec(name)]:
    print(f"skipped: {sys.executable} has no {', '.join(lacking)}; set REEL_EXPORT_PYTHON")
    sys.exit(77)

import numpy as np
import onnx

REEL = os.environ["REEL_PROGRAM"]
ROOT = Path(__file__).resolve().parents[2]
SAMPLE = ROOT / "docs/sample"
MODEL_FILE = runpy.run_path(str(ROOT / "tests/reliability/model_file.py"))
TOLERANCE = 1e-4
SMALL = ["--hidden", 12, "--batch", 8, "--lr", 0.01, "--threads", 1]
AWKWARD = [
    "",
    " \t ",
    "?!",
    "zzqx vvkk",
    "WILL IT RAIN IN LISBON?!",
    "set an alarm for 7:30am, McDonald\u2019s time",
    "🚕 to Zürich 👨\u200d👩\u200d👧 👍🏽 🇳🇴🇸🇪🇩 1\ufe0f\u20e32",
    unicodedata.normalize("NFD", "weather in Kraków and São Paulo, 서울"),
    "明天北京天气怎么样\uff1f พรุ่งนี้ कल का मौसम",
    "\ufeffa ti\u00admer for \uff11\uff10 min\u200butes \u0301 ½ ﬁve Straße İstanbul ΟΔΟΣ",
    "call 12345678 [SEP] " + "supercalifragilistic" * 6,
    "play some jazz and " * 60,
]
HINTS = r"""
nlu:
- intent: book_flight
  examples: |
    - from [ny]{"entity": "city", "role": "origin", "value": "New York"} to [Oslo]{"entity": "city", "role": "goal", "group": "1"}
    - from [Rome]{"entity": "city", "role": "origin"} to [Bergen]{"entity": "city", "role": "goal", "group": "1"}
    - fly from [NY]{"entity": "city", "role": "origin"} please
- intent: track
  examples: |
    - where is order [AB-1234](order)
    - has [ÅS-77](order) been sent
    - track [XY-90](order)
- intent: nlu_fallback
  examples: |
    - tell me a joke
    - tell me a story
- regex: order
  examples: |
    - \p{Lu}{2}-[[:digit:]]+
    - x*
- lookup: city
  examples: |
    - San Juan de la Cruz
"""  # noqa: E501


def reel(*arguments, check=True, **options):
    done = subprocess.run(
        [REEL, *map(str, arguments)], capture_output=True, encoding="utf-8", check=False, **options
    )
    if check and done.returncode != 0:
        raise AssertionError(done.stderr)
    return done


def lines_of(text):
    return text.split("\n")[:-1]


def random_texts(count):
    """Mixtures of what a tokeniser can get wrong."""
    parts = [*"aZ09 .'\u2019\x01\u00a0\u00ad\u2060\u200b\u200d\ufe0f\u20e3\u0301\u0345\u0600\ufff9"]
    parts += [*"éßİǅŉﬁ½¨\u1100\u1161\u11a8가각北กำि٣👍🏽🇳©", "rain", "Lisbon", " "]
    generator = random.Random(1)
    return ["rain " + "".join(generator.choices(parts, k=12)) for _ in range(count)]


def write_safetensors(path, header, data):
    text = json.dumps(header).encode()
    path.write_bytes(struct.pack("<Q", len(text)) + text + data)


def change_metadata(path, **changes):
    """With a new checksum."""
    metadata, tensors = MODEL_FILE["read"](path)
    metadata |= {key: json.dumps(value) for key, value in changes.items()}
    path.write_bytes(MODEL_FILE["sealed"](metadata, tensors))


def write_encoder(folder, family):
    """A tiny one of tests/tasks/encoders.json, with random weights."""
    record = json.loads((ROOT / "tests/tasks/encoders.json").read_text("utf-8"))[family]
    for name, content in record["files"].items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    header, data, generator = {}, b"", np.random.default_rng(1)
    for name, shape in record["shapes"].items():
        own = generator.normal(name.endswith("orm.weight"), 0.2, shape).astype("<f4").tobytes()
        header[name] = {
            "dtype": "F32",
            "shape": shape,
            "data_offsets": [len(data), len(data + own)],
        }
        data += own
    write_safetensors(folder / "model.safetensors", header, data)
    return folder


class Export(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.model, self.onnx = self.folder / "model.reel", self.folder / "model.onnx"
        self.script = self.folder / "reel_onnx.py"
        self.texts = lines_of((SAMPLE / "test/seq.in").read_text("utf-8"))[::3] + AWKWARD

    def data(self, change=lambda example: example):
        """A part of the sample."""
        path = self.folder / "data.jsonl"
        reel("convert", SAMPLE / "train", "-o", path)
        examples = [change(json.loads(line)) for line in lines_of(path.read_text("utf-8"))[:64]]
        path.write_text("".join(json.dumps(example) + "\n" for example in examples))
        return path

    def train(self, *options, data=None, epochs=30):
        reel("train", data or self.data(), "-o", self.model, "--epochs", epochs, *SMALL, *options)

    def export(self):
        reel("export", self.model, "-o", self.onnx)
        onnx.checker.check_model(self.onnx, full_check=True)
        return runpy.run_path(self.script)

    def assert_close(self, got, wanted):
        if isinstance(wanted, float):
            self.assertAlmostEqual(got, wanted, delta=TOLERANCE)
        elif isinstance(wanted, dict):
            self.assertEqual(got.keys(), wanted.keys())
            for key in wanted:
                self.assert_close(got[key], wanted[key])
        elif isinstance(wanted, list):
            self.assertEqual(len(got), len(wanted))
            for pair in zip(got, wanted, strict=True):
                self.assert_close(*pair)
        else:
            self.assertEqual(got, wanted)

    def compare(self, exported=None):
        """Returns reel's answers."""
        exported = exported or self.export()["Model"](self.onnx)
        printed = reel("predict", self.model, input="".join(text + "\n" for text in self.texts))
        answers = [json.loads(line) for line in lines_of(printed.stdout)]
        for text, wanted in zip(self.texts, answers, strict=True):
            got = exported.predict(text)
            for answer in (got, wanted):  # a near tie may go either way
                answer["intent_ranking"].sort(key=lambda own: own["name"])
            with self.subTest(text=text):
                self.assert_close(got, wanted)
        return answers

    def assert_varied(self, answers):
        self.assertGreater(sum(len(answer["entities"]) for answer in answers), 10)
        self.assertGreater(len({answer["intent"]["name"] for answer in answers}), 3)

    def assert_refused(self, output, message):
        done = reel("export", self.model, "-o", output, check=False)
        self.assertEqual((done.returncode, len(lines_of(done.stderr))), (1, 1), done.stderr)
        self.assertIn(message, done.stderr)

    def test_default_model(self):
        self.train()
        self.texts += random_texts(1000)
        answers = self.compare()
        self.assert_varied(answers)
        self.assertEqual(answers[self.texts.index("zzqx vvkk")]["intent"]["name"], "nlu_fallback")

    def test_cells_and_depths(self):
        for cell, layers in [("mlp", 2), ("rnn", 1), ("relu", 2), ("gru", 2), ("lstm", 2)]:
            with self.subTest(cell=cell):
                self.train("--cell", cell, "--layers", layers)
                self.assert_varied(self.compare())

    def test_plain_preset(self):
        self.train("--preset", "plain")
        self.assert_varied(self.compare())

    def test_keras_preset(self):
        self.train("--preset", "keras", "--format", "lines", data=SAMPLE / "reviews")
        self.texts += lines_of((SAMPLE / "reviews/positive.txt").read_text("utf-8"))[:20]
        self.compare()

    def test_slots_alone(self):
        self.train(data=self.data(lambda own: {key: own[key] for key in ("text", "entities")}))
        self.assertTrue(any(answer["entities"] for answer in self.compare()))

    def test_several_intents(self):
        def label(own):
            return {
                "text": own["text"],
                "intents": [own["intent"]] + ["of_me"] * (" me" in own["text"]),
            }

        self.train(data=self.data(label))
        self.assertLessEqual({0, 1, 2}, {len(answer["intents"]) for answer in self.compare()})

    @unittest.skipUnless(importlib.util.find_spec("re2"), "needs google-re2")
    def test_hints_roles_and_learned_fallback(self):
        (self.folder / "nlu.yml").write_text(HINTS, "utf-8")
        self.train(epochs=40, data=self.folder / "nlu.yml")
        self.texts += ["from Ny to Oslo", "ØL-5", "track ZZ-1 xx,AB-23x", "tell me a joke"]
        self.texts += ["from San Juan de la Cruz to Bergen"]
        entities = [entity for answer in self.compare() for entity in answer["entities"]]
        self.assertIn(("New York", "origin"), [(e["value"], e.get("role")) for e in entities])

    def test_quantized_model_is_its_rounded_weights(self):
        self.train("--cell", "gru")
        reel("quantize", exact := self.model.rename(self.folder / "exact"), "-o", self.model)
        exported = self.export()["Model"](self.onnx)
        reel("export", exact, "-o", self.folder / "exact.onnx")
        self.assertLess(self.onnx.stat().st_size, (self.folder / "exact.onnx").stat().st_size * 0.7)
        change_metadata(self.model, int8=False)  # so that reel too multiplies in floating point
        self.assert_varied(self.compare(exported))

    def test_pretrained_encoders(self):
        self.texts += random_texts(100)
        self.train("--encoder", write_encoder(self.folder / "bert", "bert"))
        self.assert_varied(self.compare())
        intents = self.data(lambda own: {key: own[key] for key in ("text", "intent")})
        self.train("--encoder", write_encoder(self.folder / "distil", "distilbert"), data=intents)
        self.compare()

    def test_language_models(self):
        text, prompt = self.folder / "text.txt", "will it "
        text.write_text((SAMPLE / "train/seq.in").read_text("utf-8")[:2000], "utf-8")
        scored = self.folder / "scored.txt"
        scored.write_text(
            "It's rock'n'roll, isn\u2019t it?\n" + "\n".join(AWKWARD[2:9]) + "\n", "utf-8"
        )
        for unit, cell, layers in [("char", "lstm", 2), ("word", "gru", 1)]:
            options = ["--unit", unit, "--cell", cell, "--layers", layers, "--epochs", 5]
            reel("lm", "train", text, "-o", self.model, *SMALL, *options)
            exported = self.export()["LanguageModel"](self.onnx)
            ids = exported.encode(scored.read_text("utf-8"))
            first, state = exported.read(ids[:7])
            log_probs = np.concatenate([first, exported.read(ids[7:], state)[0]])
            np.testing.assert_allclose(np.exp(log_probs).sum(1), 1, atol=TOLERANCE)
            loss = -float(log_probs[range(len(ids) - 1), ids[1:]].mean())
            self.assert_close(
                loss, json.loads(reel("eval", self.model, scored, "--json").stdout)["loss"]
            )
            greedy = ["--prompt", prompt, "--temperature", 0, "--length", 30]
            written = reel("lm", "sample", self.model, *greedy).stdout
            self.assertEqual(exported.sample(prompt, 30, 0).rstrip("\n"), written.rstrip("\n"))

    def test_script_answers_each_line(self):
        self.train(epochs=1)
        exported = self.export()["Model"](self.onnx)
        texts = ["rain in Kraków", "", "🚕"]
        command = [sys.executable, self.script, self.onnx]
        for arguments, lines in [(texts, ""), ([], "\r\n".join(texts))]:
            printed = subprocess.check_output([*command, *arguments], input=lines.encode())
            answers = [json.loads(line) for line in printed.splitlines()]
            self.assertEqual(answers, [exported.predict(text) for text in texts])

    def test_only_its_own_files_are_replaced(self):
        self.train(epochs=1)
        self.export()
        current = self.script.read_bytes()
        heading, body = current.split(b"\n", 1)
        checksums = (b"%08x" % zlib.crc32(own) for own in (body, b"older"))
        self.script.write_bytes(heading.replace(*checksums) + b"\nolder")
        self.export()
        self.assertEqual(self.script.read_bytes(), current)

        self.script.write_bytes(current + b"# mine\n")
        self.assertIn("alone", reel("export", self.model, "-o", self.onnx).stderr)
        self.assertEqual(self.script.read_bytes(), current + b"# mine\n")
        for name in ("mine.onnx", "mine.safetensors"):
            (self.folder / name).write_bytes(self.model.read_bytes())
            self.assert_refused(self.folder / name, "would be lost")
            self.assertEqual((self.folder / name).read_bytes(), self.model.read_bytes())
        for _ in range(2):
            reel("export", self.model, "-o", self.folder / "weights.safetensors")

    def test_other_kinds_are_refused_by_name(self):
        self.train("--cell", "mlp", epochs=1)
        self.assert_refused(self.folder / "weights.safetensors", "no recurrent layer")
        for kind in ("trigram-or-real", "retriever", "questions"):
            change_metadata(self.model, kind=kind)
            self.assert_refused(self.onnx, kind.removesuffix("s"))
        self.assertEqual(
            {path.name for path in self.folder.iterdir()}, {"model.reel", "data.jsonl"}
        )

    @unittest.skipUnless(importlib.util.find_spec("torch"), "needs torch and safetensors")
    def test_pytorch_takes_the_recurrent_layers(self):
        import safetensors.torch
        import torch

        path = self.folder / "weights.safetensors"
        for cell in ("rnn", "relu", "lstm", "gru"):
            self.train("--preset", "plain", "--cell", cell, "--layers", 2)
            module = eval(reel("export", self.model, "-o", path).stderr.split(", for ")[1])
            module.load_state_dict(safetensors.torch.load_file(path))
            rest = safetensors.torch.load_file(self.model)
            features = bytes(rest["features"].view(torch.uint8).tolist()).split(b"\xff")
            words = rest["embedding.table"][1:8]
            pooled = module(words)[0].amax(0)
            got = (pooled @ rest["intents.0.weight"] + rest["intents.0.bias"]).softmax(0)
            text = " ".join(feature[1:].decode() for feature in features[1:8])
            ranking = json.loads(reel("predict", self.model, text).stdout)["intent_ranking"]
            self.assert_close(
                sorted(got.tolist(), reverse=True), [own["confidence"] for own in ranking]
            )


if __name__ == "__main__":
    unittest.main()
