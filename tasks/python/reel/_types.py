"""The shapes of what goes in and what comes out."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, NotRequired, TypeAlias, TypedDict

if TYPE_CHECKING:
    from datetime import date

    import numpy as np
    from numpy.typing import NDArray

StrPath: TypeAlias = str | os.PathLike[str]
Example: TypeAlias = tuple[str, str | Sequence[str]] | Mapping[str, Any]
Data: TypeAlias = StrPath | Iterable[StrPath] | Iterable[Example]


class Intent(TypedDict):
    name: str | None  # None from a model without intents
    confidence: float


class Entity(TypedDict):
    entity: str
    start: int
    end: int
    value: str
    confidence_entity: float
    canonical: NotRequired[Any]
    role: NotRequired[str]
    group: NotRequired[str]
    example: NotRequired[str]


class Prediction(TypedDict):
    text: str
    intent: Intent
    intent_ranking: list[Intent]
    entities: list[Entity]
    intents: NotRequired[list[Intent]]
    examples: NotRequired[list[dict[str, Any]]]
    evidence: NotRequired[list[dict[str, Any]]]


class Trace(NamedTuple):
    """One direction of one recurrent layer. Each array is [tokens, units], in the text's order."""

    network: str
    objective: str  # what the gradients are of
    tokens: list[str]
    cell: str
    layer: int
    backward: bool
    values: "dict[str, NDArray[np.float32]]"  # each gate's, then an LSTM's c, then h
    gradients: "dict[str, NDArray[np.float32]]"


class ReadOptions(TypedDict, total=False):
    """The command line's options for reading data. None leaves the default."""

    format: str | None
    encoding: str | None
    tags: Literal["upos", "xpos"] | None
    text_column: str | None
    label_column: str | None
    split: str | None
    multi_label: bool | None
    strict: bool | None
    spoken: bool | None
    now: "date | str | None"


class TrainOptions(ReadOptions, total=False):
    """The options of `reel train`."""

    preset: Literal["default", "plain", "keras"] | None
    cell: Literal["mlp", "rnn", "relu", "lstm", "gru"] | None
    optimizer: Literal["adam", "adamw", "rmsprop", "sgd"] | None
    epochs: int | None
    batch: int | None
    hidden: int | None
    layers: int | None
    bptt: int | None
    lr: float | None
    dropout: float | None
    recurrent_dropout: float | None
    fallback: float | None
    threshold: float | None
    seed: int | None
    checkpoints: bool | None
    resume: bool | None
    encoder: StrPath | None
    method: Literal["mlp", "retriever", "qa"] | None
    fine_tune: bool | None
    slot_types: dict[str, str] | None
    date_order: Literal["dmy", "mdy"] | None
    weak: bool | None
    teacher: StrPath | None
    unlabelled: StrPath | Iterable[StrPath] | None
    device: str | None
    precision: Literal["fp32", "tf32", "bf16"] | None
    threads: int | None
