"""The classifier among scikit-learn's tools."""

import pickle

import joblib
import numpy as np
import pandas as pd
import reel
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from support import SMALL, TEST, TRAIN, Case, pairs_of, tiny_encoder

X, Y = map(list, zip(*pairs_of(TRAIN), strict=True))
X_TEST, Y_TEST = map(list, zip(*pairs_of(TEST), strict=True))


class Classifier(Case):
    def test_cross_validation_in_one_process_or_several(self):
        classifier = reel.Classifier(threads=2, **SMALL)
        scores = cross_val_score(classifier, X, Y, cv=3, error_score="raise")
        self.assertGreater(scores.min(), 0.85)
        for backend in ("loky", "multiprocessing", "threading"):
            with self.subTest(backend), joblib.parallel_config(backend, n_jobs=2):
                np.testing.assert_array_equal(cross_val_score(classifier, X, Y, cv=3), scores)

    def test_a_grid_search_over_a_pipeline_of_data_frames(self):
        frame = pd.DataFrame({"text": X, "intent": pd.Categorical(Y)}, index=range(len(X), 0, -1))
        pipeline = make_pipeline(FunctionTransformer(), reel.Classifier(epochs=2))
        grid = {"classifier__hidden": np.array([8, 16]), "classifier__lr": [np.float32(0.01)]}
        search = GridSearchCV(pipeline, grid, cv=2, scoring="neg_log_loss", error_score="raise")
        search.fit(frame[["text"]], frame["intent"])
        self.assertEqual(len(set(search.cv_results_["mean_test_score"])), 2)
        self.assertGreater(np.mean(search.predict(pd.Series(X_TEST)) == Y_TEST), 0.85)

    def test_it_is_the_model_that_train_gives(self):
        for options in (SMALL, SMALL | {"encoder": tiny_encoder()}):
            classifier = reel.Classifier(random_state=5, **options).fit(np.array(X), np.array(Y))
            answers = reel.train(pairs_of(TRAIN), seed=5, **options).predict(X_TEST)
            self.assertEqual(classifier.model_.predict(X_TEST), answers)
            best = [answer["intent_ranking"][1] for answer in answers]
            columns = [list(classifier.classes_).index(own["name"]) for own in best]
            shares = classifier.predict_proba(X_TEST)[range(len(X_TEST)), columns]
            np.testing.assert_allclose(shares, [own["confidence"] for own in best], atol=1e-5)

    def test_every_one_of_many_classes_has_a_probability(self):
        numbers = np.arange(120) % 24 * 5 - 7
        texts = [f"say {chr(ord('b') + n // 5) * 4} please" for n in numbers + 7]
        classifier = reel.Classifier(**SMALL).fit(texts, numbers)
        np.testing.assert_array_equal(classifier.classes_, np.unique(numbers))
        np.testing.assert_array_equal(classifier.predict(texts), numbers)
        shares = classifier.predict_proba([*texts, "", "qwzx"])
        self.assertEqual(shares.shape, (122, 24))
        self.assertGreater(shares.min(), 0)
        np.testing.assert_allclose(shares.sum(axis=1), 1, rtol=1e-12)

    def test_labels_come_back_as_they_were_given(self):
        texts = ["play jazz", "wake me up", "play rock", "wake me now"]
        for two in ([True, False], [2.0, 10.0], ["a", " a"], ["", "b"], ["nlu_fallback", "a+b"]):
            with self.subTest(two):
                answers = reel.Classifier(**SMALL).fit(texts, two * 2).predict(texts)
                self.assertEqual(repr(answers.tolist()), repr(two * 2))

    def test_conventions(self):
        classifier = reel.Classifier(cell="gru", **SMALL)
        self.assertTrue(is_classifier(classifier))
        self.assertEqual(clone(classifier).get_params(), classifier.get_params())
        with self.assertRaises(NotFittedError):
            classifier.predict(X)
        self.assertIs(classifier.fit(X, Y), classifier)
        copy = pickle.loads(pickle.dumps(classifier))
        np.testing.assert_array_equal(copy.predict_proba(X_TEST), classifier.predict_proba(X_TEST))
        calibrated = CalibratedClassifierCV(classifier, cv=2).fit(X, Y)
        self.assertGreater(calibrated.score(X_TEST, Y_TEST), 0.85)

    def test_wrong_input(self):
        fit = reel.Classifier().fit
        self.assertRaisesRegex(TypeError, r"X\[1\] must be a str", fit, ["a", None], [0, 1])
        self.assertRaisesRegex(TypeError, "X must be a list of str", fit, "ab", [0, 1])
        self.assertRaisesRegex(ValueError, "one column", fit, np.ones((2, 3)), [0, 1])
        self.assertRaisesRegex(ValueError, "inconsistent numbers", fit, ["a", "b"], [0, 1, 2])
        self.assertRaisesRegex(ValueError, "continuous", fit, ["a", "b"], [0.5, 1.5])
