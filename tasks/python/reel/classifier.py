"""A scikit-learn classifier of texts. It needs the extra `reel-nn[sklearn]`."""

# scikit-learn's name for the input is X.
# ruff: noqa: N803

import numbers
import unicodedata
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from reel._model import train
from reel._types import StrPath


class Classifier(ClassifierMixin, BaseEstimator):
    """Gives each text one of the classes that it was fitted on; it never falls back.

    The parameters are those of `reel.train`, where None leaves the default. `random_state` is its
    `seed`. Once fitted it has `classes_`, and the `reel.Model` as `model_`.
    """

    def __init__(
        self,
        *,
        preset: str | None = None,
        cell: str | None = None,
        optimizer: str | None = None,
        epochs: int | None = None,
        batch: int | None = None,
        hidden: int | None = None,
        layers: int | None = None,
        bptt: int | None = None,
        lr: float | None = None,
        dropout: float | None = None,
        recurrent_dropout: float | None = None,
        encoder: StrPath | None = None,
        fine_tune: bool = False,
        random_state: int | np.random.RandomState | None = 1,
        device: str | None = None,
        threads: int | None = None,
    ) -> None:
        self.preset = preset
        self.cell = cell
        self.optimizer = optimizer
        self.epochs = epochs
        self.batch = batch
        self.hidden = hidden
        self.layers = layers
        self.bptt = bptt
        self.lr = lr
        self.dropout = dropout
        self.recurrent_dropout = recurrent_dropout
        self.encoder = encoder
        self.fine_tune = fine_tune
        self.random_state = random_state
        self.device = device
        self.threads = threads

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """X is a list, array, series or single column of str, and y holds a label for each."""
        texts, labels = _texts_of(X), column_or_1d(y, warn=True)
        check_consistent_length(texts, labels)
        check_classification_targets(labels)
        classes, numbered = np.unique(labels, return_inverse=True)
        names = _names_of(classes)
        options = self.get_params()
        seed = options.pop("random_state")
        if not isinstance(seed, numbers.Integral):
            seed = check_random_state(seed).randint(2**31 - 1)
        examples = [(text, names[i]) for text, i in zip(texts, numbered, strict=True)]
        self.model_ = train(examples, seed=seed, **options)
        self.classes_ = classes
        self._columns = [names.index(name) for name in self.model_.intents]
        return self

    def predict_proba(self, X: ArrayLike) -> NDArray[np.float64]:
        """[texts, classes] in the order of `classes_`."""
        check_is_fitted(self)
        texts = _texts_of(X)
        shares = np.zeros((len(texts), len(self.classes_)))
        shares[:, self._columns] = self.model_.probabilities(texts)
        shares /= shares.sum(axis=1, keepdims=True)  # to fp64's precision, as metrics demand
        return shares

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        best = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[best])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags


def _texts_of(X: ArrayLike) -> list[str]:
    column = np.asarray(X, dtype=object)
    if column.ndim == 0:
        raise TypeError(f"X must be a list of str, not {type(X).__name__}")
    if column.shape[1:] not in ((), (1,)):
        raise ValueError(f"X must be one column of texts, but its shape is {column.shape}")
    texts = list(column.ravel())
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise TypeError(f"X[{index}] must be a str, not {type(text).__name__}")
    return texts


def _names_of(classes: NDArray[Any]) -> list[str]:
    """The intents' names: the classes' own, or their numbers if the reader would tidy any."""
    names = [str(label) for label in classes]
    tidy = [unicodedata.normalize("NFC", name.strip()) for name in names]
    if tidy == names and all(name and name.isprintable() for name in names):
        return names
    return [str(number) for number in range(len(names))]
