"""Training, loading and using a model."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any, Unpack, overload

from reel import _native
from reel._calls import Listener, scratch_folder, source_of
from reel._types import Data, Prediction, ReadOptions, StrPath, Trace, TrainOptions

if TYPE_CHECKING:
    from datetime import date

    import numpy as np
    from numpy.typing import NDArray


class Model:
    """A trained model of any kind. It never changes, and any number of threads may use it."""

    def __init__(self, path: StrPath, *, device: str = "cpu", threads: int | None = None) -> None:
        self._native = _native.load(path, {"device": device, "threads": threads}, Listener())
        self._threads = threads
        self._intents, self._slots = self._native.labels()

    @property
    def intents(self) -> list[str]:
        return list(self._intents)

    @property
    def slots(self) -> list[str]:
        return list(self._slots)

    @overload
    def predict(  # type: ignore[overload-overlap]
        self, text: str, *, now: date | str | None = None, explain: bool = False
    ) -> Prediction: ...
    @overload
    def predict(
        self, text: Iterable[str], *, now: date | str | None = None, explain: bool = False
    ) -> list[Prediction]: ...
    def predict(
        self, text: str | Iterable[str], *, now: date | str | None = None, explain: bool = False
    ) -> Prediction | list[Prediction]:
        """What `reel predict` prints, as a dict for a text, or a list of them for many.

        Dates and times count from `now`, or else from the local clock. With `explain`, a retriever
        shows the examples behind each answer.
        """
        if isinstance(text, str):
            return self._native.predict_one(text, now, bool(explain))
        return self._native.predict_many(
            _texts_of(text, "text must be a str or a list of str"), now, bool(explain)
        )

    def probabilities(self, texts: Iterable[str]) -> NDArray[np.float32]:
        """[texts, intents] the probability of each of `intents`, with no falling back."""
        return self._native.probabilities(_texts_of(texts, "texts must be a list of str"))

    def evaluate(self, data: Data, **options: Unpack[ReadOptions]) -> dict[str, Any]:
        """What `reel eval --json` prints. `data` is as for `train`."""
        with scratch_folder() as folder:
            source = source_of(data, "data", folder)
            return dict(json.loads(self._native.evaluate(source, options, Listener(folder))))

    def trace(self, text: str) -> list[Trace]:
        """The gates and states of each recurrent layer and direction, as NumPy arrays."""
        return [Trace(**fields) for fields in self._native.trace(text)]

    def sample(
        self,
        prompt: str = "",
        *,
        temperature: float | None = None,
        length: int | None = None,
        seed: int | None = None,
    ) -> str:
        """The prompt and what a language model writes after it, as `reel lm sample` does."""
        options = {"prompt": prompt, "temperature": temperature, "length": length, "seed": seed}
        return self._native.sample(options, Listener())

    def score(self, text: str) -> dict[str, float]:
        """How well a language model foresees a text."""
        return dict(json.loads(self._native.score(text)))

    def save(self, path: StrPath) -> None:
        """It replaces only a model, and only once the new one is whole."""
        self._native.save(path)

    def __getstate__(self) -> dict[str, Any]:
        with scratch_folder() as folder:
            self.save(folder / "model")
            return {"file": (folder / "model").read_bytes(), "threads": self._threads}

    def __setstate__(self, state: dict[str, Any]) -> None:
        with scratch_folder() as folder:
            (folder / "model").write_bytes(state["file"])
            Model.__init__(self, folder / "model", threads=state["threads"])

    def __repr__(self) -> str:
        return f"<reel.Model with {len(self._intents)} intents and {len(self._slots)} slots>"


Model.__module__ = "reel"  # the name that pickles keep


def load(path: StrPath, *, device: str = "cpu", threads: int | None = None) -> Model:
    """Loads a model of any kind. A list of texts is shared among `threads`, or else every core."""
    return Model(path, device=device, threads=threads)


def train(
    data: Data,
    *,
    dev: Data | None = None,
    output: StrPath | None = None,
    progress: Callable[[dict[str, Any]], object] | None = None,
    **options: Unpack[TrainOptions],
) -> Model:
    """Trains an intent and slot model as `reel train` does, whose options are the keywords.

    `data` and `dev` are each a path, a list of paths, or a list of examples: (text, intent) pairs,
    or dicts like the lines of JSON Lines. The model is also written to `output`, which is checked
    first. `progress` gets each epoch's losses and scores; if it raises, training stops.
    """
    if progress is not None and not callable(progress):
        raise TypeError(f"progress must be callable, not {type(progress).__name__}")
    if output is None and options.get("checkpoints") in (None, True):
        options["checkpoints"] = False
    with scratch_folder() as folder:
        path = folder / "model" if output is None else output
        learned = source_of(data, "data", folder)
        judged = source_of([] if dev is None else dev, "dev", folder)
        _native.train(learned, judged, path, options, Listener(folder, progress))
        return Model(path, threads=options.get("threads"))


def _texts_of(texts: Iterable[str], rule: str) -> tuple[str, ...]:
    """A tuple keeps them alive, whatever other threads do to the list."""
    is_wrong = isinstance(texts, str | bytes | bytearray | Mapping) or hasattr(texts, "columns")
    if is_wrong or not isinstance(texts, Iterable):
        raise TypeError(f"{rule}, not {type(texts).__name__}")
    return tuple(texts)
