"""Each kind of model answers as the command line does, and survives saving and pickling."""

import datetime
import json
import pickle
import random

import numpy as np
import reel
from support import (
    NOW,
    SMALL,
    TEST,
    TRAIN,
    Case,
    command,
    lines_of,
    pairs_of,
    sample_model,
    tiny_encoder,
)

TEXTS = [*lines_of(TEST / "seq.in"), "", "🚕 to Zürich", 'a\x00"b"\\\tc', "qwzx vvkj"]


class Kinds(Case):
    def check(self, path, texts=TEXTS):
        model = reel.load(path)
        printed = self.assert_answers_as_the_command(model, path, texts, now=NOW)
        self.assertEqual(pickle.loads(pickle.dumps(model)).predict(texts, now=NOW), printed)
        model.save(self.dir / "again")
        self.assertTrue((self.dir / "again").read_bytes() == path.read_bytes())
        return printed

    def trained(self, data, **options):
        reel.train(data, output=self.dir / "model", **options)
        return self.dir / "model"

    def test_intents_and_slots(self):
        self.assertIn("nlu_fallback", [own["intent"]["name"] for own in self.check(sample_model())])

    def test_int8(self):
        command("quantize", sample_model(), "-o", self.dir / "small")
        self.check(self.dir / "small")

    def test_slots_alone_with_roles_and_offsets_in_code_points(self):
        place = {"entity": "city", "start": 5, "role": "to", "group": "1"}
        cities = ["Zürich", "Rome", "Oslo", "Paris"]
        data = [{"text": f"🚕 to {c}", "entities": [place | {"end": 5 + len(c)}]} for c in cities]
        [answer] = self.check(self.trained(data), ["🚕 to Zürich"])
        self.assertEqual(answer["intent"], {"name": None, "confidence": 0.0})
        self.assertLessEqual((place | {"end": 11}).items(), answer["entities"][0].items())

    def test_several_intents(self):
        data = [
            (text, [name, "polite"] if "please" in text else [name])
            for text, name in pairs_of(TRAIN)
        ]
        self.assertIn("intents", self.check(self.trained(data, **SMALL))[0])

    def test_typed_values_count_from_now(self):
        path = self.trained(TRAIN, slot_types={"date": "date", "time": "time"}, epochs=15)
        self.check(path)
        for now in (NOW, datetime.datetime(2022, 3, 15, 9, 0, 1, 5), datetime.date(2022, 3, 15)):
            entities = reel.load(path).predict("wake me at 7 am tomorrow", now=now)["entities"]
            self.assertEqual(entities[-1]["canonical"], {"day": 16, "month": 3, "year": 2022})

    def test_a_retriever(self):
        path = self.trained(TRAIN, encoder=tiny_encoder(), method="retriever")
        self.check(path)
        model = reel.load(path)
        printed = self.assert_answers_as_the_command(model, path, TEXTS, now=NOW, explain=True)
        self.assertIn("examples", printed[0])
        self.assertNotIn("examples", model.predict(TEXTS[0]))
        with self.assertRaisesRegex(reel.Error, "no recurrent network"):
            model.trace("hello")

    def test_questions(self):
        data = pairs_of(TRAIN)[::20]
        self.check(self.trained(data, encoder=tiny_encoder(), method="qa", epochs=1), TEXTS[-9:])

    def test_a_trigram_model(self):
        draw, words = random.Random(1), " ".join(lines_of(TRAIN / "seq.in")).split()[:60]
        corpus = (" ".join(draw.choices(words, k=9)) + "\n" * (1 + i % 2) for i in range(2000))
        (self.dir / "corpus.txt").write_text("".join(corpus))
        path = self.dir / "model"
        command("trigram", "dataset", self.dir / "corpus.txt", "-o", self.dir / "set", "--size", 99)
        command("trigram", "train", self.dir / "set", "-o", path, "--hidden", 8, "--epochs", 1)
        self.assertIn("evidence", self.check(path, TEXTS[:9])[0])
        self.assertGreater(len({own.network for own in reel.load(path).trace(TEXTS[0])}), 1)

    def test_a_language_model(self):
        path, text = self.dir / "model", TEST / "seq.in"
        command("lm", "train", TRAIN / "seq.in", "-o", path, "--hidden", 16, "--epochs", 1)
        model = pickle.loads(pickle.dumps(reel.load(path)))
        written = command("lm", "sample", path, "--prompt", "play", "--length", 40, "--seed", 3)
        self.assertEqual(model.sample("play", length=40, seed=3).strip("\n"), written.strip("\n"))
        scores = json.loads(command("eval", path, text, "--json"))
        self.assertEqual(model.evaluate(text), scores)
        self.assertEqual(model.score(text.read_text()), scores)
        self.assertEqual(len(model.trace("play")), 1)
        with self.assertRaisesRegex(reel.Error, "no labels to predict"):
            model.predict("hello")


class Use(Case):
    def setUp(self):
        self.model = reel.load(sample_model())

    def test_any_iterable_of_texts(self):
        many = TEXTS * 10  # more than go at once
        answers = self.model.predict(TEXTS) * 10
        for texts in (tuple(many), iter(many), np.array(many)):
            self.assertEqual(self.model.predict(texts), answers)
        self.assertEqual(self.model.predict([]), [])

    def test_evaluation(self):
        scores = json.loads(command("eval", sample_model(), TEST, "--json"))
        self.assertEqual(self.model.evaluate(TEST), scores)
        listed = self.model.evaluate(pairs_of(TEST))
        self.assertEqual(listed["intent_accuracy"], scores["intent_accuracy"])
        with self.assertWarnsRegex(UserWarning, "never saw count as errors: dance"):
            self.model.evaluate([("hello", "dance")])

    def test_probabilities_are_the_rankings_confidences(self):
        for answer, row in zip(
            self.model.predict(TEXTS), self.model.probabilities(TEXTS), strict=True
        ):
            ranked = {own["name"]: own["confidence"] for own in answer["intent_ranking"]}
            np.testing.assert_allclose(row, [ranked[own] for own in self.model.intents], atol=1e-5)

    def test_traces_obey_the_lstms_equations(self):
        forward, backward = self.model.trace("play some jazz")
        self.assertEqual(forward.tokens, ["play", "some", "jazz"])
        self.assertEqual((forward.cell, forward.backward, backward.backward), ("lstm", False, True))
        for trace, order in ((forward, slice(None)), (backward, slice(None, None, -1))):
            self.assertEqual(
                list(trace.values), ["input", "forget", "candidate", "output", "c", "h"]
            )
            i, f, g, o, c, h = (values[order] for values in trace.values.values())
            self.assertEqual((h.shape, h.dtype), ((3, 128), np.float32))
            np.testing.assert_allclose(c[1:], f[1:] * c[:-1] + i[1:] * g[1:], atol=1e-5)
            np.testing.assert_allclose(h, o * np.tanh(c), atol=1e-5)
            self.assertGreater(np.abs(trace.gradients["h"]).max(), 0)
