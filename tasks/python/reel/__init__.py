"""Intent classifiers, slot taggers and language models on small recurrent networks.

>>> model = reel.train("docs/sample/train")
>>> model.predict("Will it rain in Lisbon?")["intent"]["name"]
'get_weather'
"""

from typing import TYPE_CHECKING

from reel import _native
from reel._model import Model, load, train
from reel._native import Error
from reel._types import Entity, Intent, Prediction, ReadOptions, Trace, TrainOptions

__version__ = _native.version
__all__ = [
    "Entity",
    "Error",
    "Intent",
    "Model",
    "Prediction",
    "ReadOptions",
    "Trace",
    "TrainOptions",
    "load",
    "train",
]

if TYPE_CHECKING:
    from reel.classifier import Classifier as Classifier
else:

    def __getattr__(name):
        if name != "Classifier":
            raise AttributeError(f"module 'reel' has no attribute {name!r}")
        from reel.classifier import Classifier  # scikit-learn is optional, and slow to import

        return Classifier
