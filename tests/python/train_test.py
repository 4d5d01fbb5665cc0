"""Training gives the command line's bytes, from paths and from lists."""

import json
import logging
import random
import warnings

import reel
from support import SMALL, TEST, TRAIN, Case, command, flags, pairs_of, sample_model, tiny_encoder


class Training(Case):
    def test_a_data_frames_empty_cells_are_missing_values(self):
        nan = float("nan")
        city = [{"entity": "city", "start": 3, "end": 7}]
        records = [
            {"text": "hi", "intent": "greet", "entities": nan, "note": nan},
            {"text": "to Oslo", "intent": "go", "entities": city, "note": "x"},
        ]
        with warnings.catch_warnings(action="ignore"):
            model = reel.train(records, epochs=1)
        self.assertEqual((list(model.intents), list(model.slots)), (["go", "greet"], ["city"]))

    def assert_same_file(self, model, *arguments):
        model.save(self.dir / "ours")
        command("train", *arguments, "-o", self.dir / "theirs")
        self.assertTrue((self.dir / "ours").read_bytes() == (self.dir / "theirs").read_bytes())

    def records(self, folder):
        command("convert", folder, "-o", self.dir / "data.jsonl")
        return [json.loads(line) for line in (self.dir / "data.jsonl").read_text().splitlines()]

    def test_the_default_model(self):
        model = reel.train(str(TRAIN), output=self.dir / "model")
        self.assertTrue((self.dir / "model").read_bytes() == sample_model().read_bytes())
        self.assertGreater(model.evaluate(TEST)["intent_accuracy"], 0.9)

    def test_options(self):
        for own in (
            {"cell": "gru", "layers": 2, "lr": 0.01, "dropout": 0.1, "seed": 7, "threads": 1},
            {"optimizer": "sgd", "batch": 8, "bptt": 3, "recurrent_dropout": 0, "fallback": 0.2},
            {"preset": "plain", "spoken": True, "strict": True, "format": "seq", "device": "cpu"},
            {"multi_label": True, "threshold": 0.2, "date_order": "mdy", "dev": TEST},
            {"encoder": tiny_encoder(), "fine_tune": True},
        ):
            with self.subTest(own):
                options = SMALL | own
                self.assert_same_file(reel.train([TRAIN], **options), TRAIN, *flags(options))

    def test_slot_types(self):
        model = reel.train(TRAIN, slot_types={"time": "time"}, **SMALL)
        self.assert_same_file(model, TRAIN, "--slot-type", "time=time", *flags(SMALL))

    def test_a_teacher(self):
        options = SMALL | {"teacher": sample_model(), "unlabelled": TEST / "seq.in"}
        self.assert_same_file(reel.train(TRAIN, **options), TRAIN, *flags(options))

    def test_dicts_in_any_order(self):
        records = self.records(TRAIN)
        random.Random(1).shuffle(records)
        model = reel.train(iter(records), dev=self.records(TEST), **SMALL)
        self.assert_same_file(model, TRAIN, "--dev", TEST, *flags(SMALL))

    def test_pairs(self):
        pairs = pairs_of(TRAIN)
        table = self.dir / "data.tsv"
        table.write_text("text\tintent\n" + "".join(f"{text}\t{name}\n" for text, name in pairs))
        self.assert_same_file(reel.train(pairs, **SMALL), table, *flags(SMALL))

    def test_weak_supervision(self):
        records = self.records(TRAIN)
        for entity in (entity for record in records for entity in record["entities"]):
            del entity["start"], entity["end"]
        (self.dir / "weak.jsonl").write_text("\n".join(map(json.dumps, records)))
        model = reel.train(records, weak=True, **SMALL)
        self.assert_same_file(model, self.dir / "weak.jsonl", "--weak", *flags(SMALL))

    def test_progress_gets_the_lines_of_the_log(self):
        heard = []
        reel.train(TRAIN, dev=TEST, progress=heard.append, **SMALL)
        log = self.dir / "log"
        command("train", TRAIN, "--dev", TEST, "--log", log, "-o", self.dir / "m", *flags(SMALL))
        logged = [json.loads(line) | {"epochs": 3} for line in log.read_text().splitlines()]
        for report in heard + logged:
            del report["seconds"]
        self.assertEqual(heard, logged)

    def test_a_callback_that_raises_stops_it(self):
        with self.assertRaises(ZeroDivisionError):
            reel.train(TRAIN, epochs=10**6, output=self.dir / "model", progress=lambda _: 1 / 0)
        self.assertEqual(list(self.dir.iterdir()), [self.dir / "model.checkpoint"])

    def test_warnings_point_at_the_caller_and_notes_are_logged(self):
        pairs = [("hello", "greet"), ("hi", "greet"), (" ", "greet"), ("bye", "leave")]
        with warnings.catch_warnings(record=True) as heard, self.assertLogs("reel", logging.INFO):
            warnings.simplefilter("always")
            reel.train(pairs, **SMALL)
        self.assertRegex(str(heard[0].message), "^data:3: passed over an example with no text")
        self.assertRegex(str(heard[-1].message), "only one example")
        self.assertEqual({own.filename for own in heard}, {__file__})

    def test_nothing_but_a_model_is_replaced(self):
        notes = self.dir / "notes.txt"
        notes.write_text("mine")
        with self.assertRaisesRegex(reel.Error, "it is no model"):
            reel.train(TRAIN, output=notes, epochs=10**6)
        with self.assertRaisesRegex(reel.Error, "it is no model"):
            reel.load(sample_model()).save(notes)
        self.assertEqual(notes.read_text(), "mine")
        with self.assertRaisesRegex(reel.Error, "cannot write"):
            reel.train(TRAIN, output=self.dir / "no/such/folder", epochs=10**6)
