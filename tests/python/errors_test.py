"""A wrong call raises an error that names the fault, and the model goes on working."""

import pandas as pd
import reel
from support import TEST, TRAIN, Case, sample_model


class Errors(Case):
    def setUp(self):
        self.model = reel.load(sample_model())

    def refuses(self, kind, message, function, *arguments, **keywords):
        with self.subTest(message), self.assertRaises(kind) as caught:
            function(*arguments, **keywords)
        self.assertIn(message, str(caught.exception))
        self.assertEqual(self.model.predict("play some jazz")["intent"]["name"], "play_music")

    def test_texts(self):
        predict = self.model.predict
        for wrong in (None, 3, b"hello", {"text": "hello"}, pd.DataFrame({"text": ["hello"]})):
            self.refuses(TypeError, "text must be a str or a list of str, not", predict, wrong)
        self.refuses(TypeError, "texts[1] must be a str, not float", predict, ["a", float("nan")])
        self.refuses(UnicodeEncodeError, "surrogates", predict, "\ud800")
        self.refuses(reel.Error, "over the limit of 1 MiB", predict, "a" * 2**21)
        long = ["a"] * 1500 + ["a " * 30_000]
        self.refuses(reel.Error, "texts[1500]: the text has 30000 tokens", predict, long)
        self.refuses(TypeError, "now must be a datetime or a str, not int", predict, "a", now=5)
        self.refuses(reel.Error, "now must be a date and time", predict, "a", now="soon")
        self.refuses(reel.Error, "only a retriever", predict, "a", explain=True)
        self.refuses(TypeError, "text must be a str, not list", self.model.trace, ["a"])
        self.refuses(reel.Error, "from 1 to 1000 tokens", self.model.trace, "")
        self.refuses(reel.Error, "only a language model", self.model.sample)

    def test_paths(self):
        self.refuses(TypeError, "path must be a path, not int", reel.load, 3)
        self.refuses(TypeError, "path must be a path, not NoneType", self.model.save, None)
        self.refuses(ValueError, "null byte", reel.load, "a\0b")
        self.refuses(reel.Error, "cannot load caf\\xe9", reel.load, "caf\udce9")
        self.refuses(reel.Error, "cannot load", reel.load, TEST / "label")
        self.refuses(reel.Error, "nowhere: no such file", reel.train, "nowhere")

    def test_data(self):
        beyond = {"text": "hi", "entities": [{"entity": "x", "start": 0, "end": 9}]}
        for kind, message, data in (
            (TypeError, "data must be a path, or a list of paths or of examples, not int", 3),
            (TypeError, "to_dict", pd.DataFrame({"text": ["a"], "intent": ["b"]})),
            (TypeError, "data[1] must be a (text, intent) pair or a dict", [("a", "b"), 3]),
            (TypeError, "the text of data[0] must be a str, not NoneType", [(None, "b")]),
            (TypeError, "data[0]: an example cannot hold", [("a", object())]),
            (ValueError, "data[0]: Out of range float", [("a", float("inf"))]),
            (reel.Error, "data has no examples", []),
            (reel.Error, "data:2: the span from 0 to 9", [("a", "b"), beyond]),
        ):
            self.refuses(kind, message, reel.train, data)
            self.refuses(kind, message, self.model.evaluate, data)

    def test_options(self):
        for kind, message, options in (
            (TypeError, "unexpected keyword argument 'epoch'", {"epoch": 3}),
            (TypeError, "epochs must be an int, not str", {"epochs": "3"}),
            (TypeError, "epochs must be an int, not float", {"epochs": 2.5}),
            (TypeError, "epochs must be an int, not bool", {"epochs": True}),
            (TypeError, "lr must be a number, not str", {"lr": "0.1"}),
            (TypeError, "weak must be True or False, not str", {"weak": "no"}),
            (TypeError, "progress must be callable", {"progress": True}),
            (reel.Error, "epochs must be a whole number from 1", {"epochs": 0}),
            (reel.Error, "hidden is out of range", {"hidden": 2**32 + 8}),
            (reel.Error, "seed is out of range: -1", {"seed": -1}),
            (reel.Error, "lr must be a number above 0", {"lr": float("nan")}),
            (reel.Error, "threads must be a whole number from 1", {"threads": 0}),
            (reel.Error, "cell must be one of mlp, rnn", {"cell": "cnn"}),
            (reel.Error, "type must be one of number", {"slot_types": {"time": "hour"}}),
            (reel.Error, "requires --encoder", {"method": "qa"}),
            (reel.Error, "hidden does nothing", {"method": "qa", "encoder": ".", "hidden": 8}),
            (reel.Error, "need each other", {"teacher": sample_model()}),
            (reel.Error, "unknown device", {"device": "tpu"}),
        ):
            self.refuses(kind, message, reel.train, TRAIN, **options)

    def test_every_declared_option_is_taken(self):
        for name in reel.TrainOptions.__annotations__:
            self.refuses(TypeError, f"{name} must be", reel.train, TRAIN, **{name: 1j})
