"""The stored models still answer as they did, and absurd copies of them do no harm."""

import json
import math
import re

import model_file
from model_file import Tensor
from program import CAPS, IS_SANITIZED, MODEL, MODELS, ONE_THREAD, ProgramTest, needs_caps

STORED = sorted(MODELS.glob("*.reel"))
TEXTS = MODELS / "texts.txt"
DEEP = "[" * 100_000 + "]" * 100_000
ODD_NUMBERS = ("0", "-1", "4096", "2147483647", "4294967300", "1e308")
ODD_TEXTS = ('""', json.dumps("x " * 5000), json.dumps(DEEP))


def command_for(model, path):
    if model.stem.startswith("language"):
        return "eval", path, TEXTS, "--json", *ONE_THREAD
    texts = TEXTS.read_text("utf-8").splitlines()
    return "predict", path, *texts, "--now", "2022-03-15T09:00", *ONE_THREAD


def odd_variants(value):
    """JSON texts that each differ from `value` in one place. Of a list only the first is varied."""
    if isinstance(value, list | dict):
        yield "[]" if isinstance(value, list) else "{}"
        for key in value if isinstance(value, dict) else range(len(value))[:1]:
            marked = value.copy()
            marked[key] = "\0"
            for odd in odd_variants(value[key]):
                yield json.dumps(marked).replace(json.dumps("\0"), odd)
    elif isinstance(value, bool):
        yield json.dumps(not value)
    else:
        yield from ODD_TEXTS if isinstance(value, str) else ODD_NUMBERS


def odd_tensors(name, tensor):
    yield Tensor(tensor.dtype, [0], b"")
    if tensor.dtype == "I8" and len(tensor.shape) == 1:
        first, *rest = tensor.strings()
        others = odd_variants(json.loads(first)) if name == "examples" else ["", "x" * 10_000]
        for strings in rest, [first, first, *rest], *([other, *rest] for other in others):
            yield Tensor.of_strings(strings)
    elif tensor.dtype != "I8" and tensor.data:
        values = tensor.values()
        yield Tensor.of(tensor.dtype, values[:-1])
        for odd in (-1, len(values) - 1, 2**31 - 1) if tensor.dtype == "I32" else (math.nan, 3e38):
            yield Tensor.of(tensor.dtype, [*values[:-1], odd], tensor.shape)
            yield Tensor.of(tensor.dtype, [odd] * len(values), tensor.shape)


def odd_files(model):
    metadata, tensors = model_file.read(model)
    for name, text in metadata.items():
        if "checksum" not in name:
            for odd in DEEP, *odd_variants(json.loads(text)):
                yield f"{name} = {odd[:400]}", model_file.sealed(metadata | {name: odd}, tensors)
    for name, tensor in tensors.items():
        for number, odd in enumerate(odd_tensors(name, tensor)):
            yield f"variant {number} of {name}", model_file.sealed(metadata, tensors | {name: odd})


class Models(ProgramTest):
    def assert_near(self, got, wanted, tolerance):
        if isinstance(wanted, float):
            self.assertAlmostEqual(got, wanted, delta=tolerance * max(1, abs(wanted)))
        elif isinstance(wanted, dict):  # a later release may say more
            for key in wanted:
                self.assert_near(got[key], wanted[key], tolerance)
        elif isinstance(wanted, list):
            for own, other in zip(got, wanted, strict=True):
                self.assert_near(own, other, tolerance)
        else:
            self.assertEqual(got, wanted)

    def assert_odd_refused(self, model, cause, metadata=None, tensors=None):
        """None removes a tensor."""
        old_metadata, old_tensors = model_file.read(model)
        kept = {name: own for name, own in (old_tensors | (tensors or {})).items() if own}
        self.write("odd", model_file.sealed(old_metadata | (metadata or {}), kept))
        result = self.reel(*command_for(model, "odd"), caps=None if IS_SANITIZED else CAPS)
        self.assert_refused(result, f"cannot load odd: .*{re.escape(cause)}")

    def changed(self, model, name, **fields):
        return {name: json.dumps(json.loads(model_file.read(model)[0][name]) | fields)}

    def test_every_kind_is_stored(self):
        self.assertEqual(
            {json.loads(model_file.read(model)[0]["kind"]) for model in STORED},
            {"intents-and-slots", "trigram-or-real", "language", "retriever", "questions"},
        )

    def test_stored_models_answer_as_they_did(self):
        for model in STORED:
            with self.subTest(model.name):
                got = self.output(*command_for(model, model)).splitlines()
                wanted = model.with_suffix(".jsonl").read_text("utf-8").splitlines()
                tolerance = 0.05 if "int8" in model.name else 1e-3  # only x86 rounds the inputs
                self.assert_near([*map(json.loads, got)], [*map(json.loads, wanted)], tolerance)

    def test_the_format_is_as_described(self):
        for model in STORED:
            self.write("copy", model_file.sealed(*model_file.read(model)))
            self.assertEqual(
                self.output(*command_for(model, "copy")), self.output(*command_for(model, model))
            )

    def test_metadata_that_is_wrong_is_named(self):
        for cause, metadata in [
            ("format version 2", {"reel_format": "2"}),
            ("version is damaged", {"reel_format": "1.5"}),
            ("kind of model", {"kind": '"oracle"'}),
            ("metadata is damaged", {"tags": "[1"}),
            ("tag 1", {"tags": '["O","x"]'}),
            ("labels do not fit", {"tags": '["O"]', "intents": "[]"}),
            ("too few weights", self.changed(MODEL, "architecture", hidden=4000)),
            ("history is damaged", {"history": '[{"epoch":1,"train":{"loss":-1e308}}]'}),
            ("nested too deep", self.changed(MODEL, "slot_values", listed={"a": {"b": DEEP}})),
            ("instructions", {"patterns": json.dumps([["a", "(.{1000})"]] * 9000)}),
            ("10000 regexes", {"patterns": json.dumps([["a", "b"]] * 10_001)}),
        ]:
            with self.subTest(cause):
                self.assert_odd_refused(MODEL, cause, metadata)

    def test_tensors_that_are_wrong_are_named(self):
        bias = "intents.0.bias"
        for cause, tensors in [
            (f"no tensor {bias}", {bias: None}),
            (f"{bias} has shape [2], but must be [3]", {bias: Tensor.of("F32", [0, 0])}),
            ("NaN", {bias: Tensor.of("F32", [0, math.nan, 0])}),
            ("wrong type", {bias: Tensor.of("I32", [0, 0, 0])}),
            ("its architecture lacks", {"spare": Tensor.of("F32", [0])}),
            ("unsupported type", {"spare": Tensor("F16", [2**40], b"")}),
            ("bytes do not match", {bias: Tensor("F32", [2**40], b"")}),
            ("features are damaged", {"features": Tensor("I8", [2], b"\x80\xff")}),
            ("features are damaged", {"features": Tensor("I8", [2], b"wa")}),
            ("linear model is damaged", {"linear.starts": Tensor.of("I32", [0, 2**31 - 1])}),
        ]:
            with self.subTest(cause):
                self.assert_odd_refused(MODEL, cause, tensors=tensors)

    def test_classes_that_would_be_padded_to_gigabytes_are_refused(self):
        model, half = MODELS / "language-char.reel", 30_000
        tensors = {
            "tokens": Tensor.of_strings(map(str, range(2 * half))),
            "class_of": Tensor.of("I32", [0] * half + list(range(half))),
        }
        self.assert_odd_refused(model, "too uneven", tensors=tensors)

    def test_spans_outside_their_text_are_refused(self):
        model = MODELS / "retriever.reel"
        first, *rest = model_file.read(model)[1]["examples"].strings()
        example = json.loads(first)
        example["spans"][0]["end"] = 1000
        tensors = {"examples": Tensor.of_strings([json.dumps(example), *rest])}
        self.assert_odd_refused(model, "examples are damaged", tensors=tensors)

    @needs_caps
    def test_an_absurd_file_is_refused_or_works(self):
        for model in STORED:
            for change, content in odd_files(model):
                with self.subTest(model=model.name, change=change):
                    path = self.write("odd", content)
                    result = self.reel(*command_for(model, "odd"), caps=CAPS)
                    path.unlink()
                    if result.returncode != 0:
                        self.assert_refused(result, "cannot load odd: (?!.*memory)")
