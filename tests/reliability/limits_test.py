"""Input past each limit of docs/data.md is refused, under caps on memory and time."""

import gzip
import json

from program import CAPS, MODEL, MODELS, ONE_THREAD, ProgramTest, needs_caps

MIB = 1 << 20
HEADER = "text,label\n"


def gzip_of_3_gib(unit):
    return gzip.compress(unit * (MIB // len(unit))) * 3072


def aliases(count, body):
    """Each anchor is `body` around the one before."""
    lines = (f"a{i + 1}: &a{i + 1} " + body.replace("*", f"*a{i}") for i in range(count))
    return "nlu: []\na0: &a0 [x]\n" + "\n".join(lines)


@needs_caps
class Limits(ProgramTest):
    def refuses(self, name, content, cause):
        with self.subTest(name):
            self.write(name, content)
            result = self.reel("train", name, "-o", "model", *ONE_THREAD, caps=CAPS)
            self.assert_refused(result, cause)

    def test_file_size(self):
        with self.write("huge.csv", HEADER).open("r+b") as file:
            file.truncate(1024 * MIB + 1)
        self.assert_refused(self.reel("stats", "huge.csv", caps=CAPS), "more than 1 GiB")
        self.assert_refused(self.reel("stats", "/dev/zero", caps=CAPS), "binary")

    def test_gzip_expansion(self):
        for name, unit in ("zeros.gz", b"\0"), ("line.csv.gz", b"a"), ("a.conll.gz", b"a O\n"):
            self.refuses(name, gzip_of_3_gib(unit), f"{name}: expands more than 200 times")
        result = self.reel("lm", "train", "line.csv.gz", "-o", "model", caps=CAPS)
        self.assert_refused(result, "expands more than")

    def test_line_length(self):
        for name, content in {
            "text.csv": HEADER + "a" * 40 * MIB + ",b\n",
            "cells.csv": HEADER + "," * 40 * MIB,
            "word.conll": "a O\n" + "a" * 40 * MIB + " O\n",
            "line.ft": "__label__a b\n__label__a " + "a " * 20 * MIB,
            "text.jsonl": "\n" + json.dumps({"text": "a" * 4 * MIB, "intent": "b"}),
        }.items():
            self.refuses(name, content, f"{name}:2: .* limit of 1 MiB")

    def test_nesting(self):
        for name, content in {
            "lists.json": "[" * 10 * MIB,
            "objects.jsonl": '{"text":' * MIB,
            "flow.yml": "nlu: " + "[" * 10 * MIB,
            "block.yml": "nlu:\n" + "- " * MIB,
            "aliases.yml": aliases(1000, "[" * 90 + "*" + "]" * 90),
        }.items():
            self.refuses(name, content, "nested more than 100 deep")

    def test_aliases(self):
        self.refuses("laughs.yml", aliases(30, "[*,*,*,*,*,*,*,*,*]"), "its aliases expand")

    def test_labels(self):
        ids = "".join(f"hello,id{i}\n" for i in range(100_000))
        self.refuses("ids.csv", HEADER + ids, "ids.csv:10002: .* limit of 10000")
        tags = "".join(f"w B-t{i}\n\n" for i in range(20_000))
        self.refuses("tags.conll", tags, "slot tags, and the limit is 2000")
        long = "x" * 1001
        span = {"start": 0, "end": 1, "entity": "a", "role": long}
        for name, content in {
            "intent.csv": f"{HEADER}hello,{long}\n",
            "slot.conll": f"a B-{long}\n",
            "role.jsonl": json.dumps({"text": "a", "entities": [span]}),
        }.items():
            self.refuses(name, content, "limit of 1000 bytes")

    def test_sequence_length(self):
        self.refuses("words.csv", HEADER + "a " * 400_000 + ",b\n", "limit of 10000")
        self.refuses("unbroken.conll", "a O\n" * 4_000_000, "limit of 10000")
        self.refuses("marks.csv", HEADER + "?" * 500_000 + ",b\nc,d\n", "limit is 20000")

    def test_a_file_within_the_limits_that_outgrows_the_memory_is_named(self):
        self.refuses("list.json", "[" + "0," * 10 * MIB + "0]", "list.json: .* not enough memory")

    def test_a_bad_line_of_a_stream_costs_no_other_its_answer(self):
        bad = [b"\xff", b"a " * 30_000, b"a" * (MIB + 1)]
        # These are within the limits.
        odd = [b"\0", b"a" * MIB, ("a" + "\u0301\u0323" * 250_000).encode()]
        stream = b"".join(line + b"\nhello\n" for line in bad + odd)
        for name in "intents-and-slots", "pretrained", "retriever", "questions", "trigram-lm":
            with self.subTest(name):
                model = MODELS / f"{name}.reel"
                result = self.reel("predict", model, *ONE_THREAD, input=stream, caps=CAPS)
                self.assertEqual(result.returncode, 1, result.stderr)
                answers = [json.loads(line) for line in result.stdout.splitlines()]
                self.assertEqual([own["text"] for own in answers[1::2]], ["hello"] * 6)
                errors = [own.get("error", "").partition(":")[0] for own in answers[::2]]
                self.assertEqual(errors, ["line 1", "line 3", "line 5", "", "", ""])

    def test_a_line_larger_than_the_memory_is_passed_over(self):
        source = ("sh", "-c", '{ head -c 600M /dev/zero; echo; echo hello; } | "$@"', "sh")
        result = self.reel("predict", MODEL, *ONE_THREAD, under=source, caps=CAPS)
        self.assertRegex(result.stdout, rb'^\{"error":"line 1: .*\n\{"text":"hello"')

    def test_a_batch_of_long_lines_fits(self):
        stream = (b"a " * 20_000 + b"\n") * 20
        lines = self.output("predict", MODEL, *ONE_THREAD, input=stream, caps=CAPS).splitlines()
        self.assertEqual(len(lines), 20)
