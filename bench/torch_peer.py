"""PyTorch's side of compare.py: each command times one thing in fp32, and prints JSON."""

import argparse
import json
import random
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence

WIDTH = 128
BATCH = 32
DROPOUT = 0.3
NO_TAG = -100

# "packed" skips the padding of mixed batches. "bucketed" batches by length and computes on the
# little padding that is left, which lets oneDNN run. "sparse" updates only the embeddings in use.
VARIANTS = ("packed", "packed+sparse", "bucketed", "bucketed+sparse")


@dataclass(frozen=True)
class Example:
    words: Tensor
    tags: Tensor
    intent: int


class Batch:
    def __init__(self, examples: list[Example]) -> None:
        examples = sorted(examples, key=lambda example: -len(example.words))
        self.lengths = torch.tensor([len(example.words) for example in examples])
        self.words = pad_sequence([example.words for example in examples])
        tags = pad_sequence([example.tags for example in examples], padding_value=NO_TAG)
        self.tags = tags.flatten()
        self.intents = torch.tensor([example.intent for example in examples])
        padding = (tags == NO_TAG).unsqueeze(-1)
        self.pool_bias = padding * -1e9 if padding.any() else None


def numbered(path: Path) -> tuple[list[list[int]], int]:
    """A file's lines with a number for each word, and how many different words there are."""
    ids: dict[str, int] = {}
    with path.open(encoding="utf-8") as file:
        return [[ids.setdefault(word, len(ids)) for word in line.split()] for line in file], len(
            ids
        )


class PlainModel:
    """What `reel train --preset plain` trains, with its data and optimisers."""

    def __init__(self, folder: Path, variant: str) -> None:
        words, word_count = numbered(folder / "seq.in")
        tags, tag_count = numbered(folder / "seq.out")
        intents, intent_count = numbered(folder / "label")
        self.examples = [
            Example(torch.tensor(w), torch.tensor(t), i[0])
            for w, t, i in zip(words, tags, intents, strict=True)
            if w
        ]
        self.bucketed = "bucketed" in variant
        sparse = "sparse" in variant

        self.embed = nn.Embedding(word_count, WIDTH, sparse=sparse)
        nn.init.normal_(self.embed.weight, std=0.1)
        self.lstm = nn.LSTM(WIDTH, WIDTH, bidirectional=True)
        self.intent = nn.Linear(2 * WIDTH, intent_count)
        self.tag = nn.Linear(2 * WIDTH, tag_count)

        dense = [*self.lstm.parameters(), *self.intent.parameters(), *self.tag.parameters()]
        self.optimizers: list[torch.optim.Optimizer] = []
        if sparse:
            self.optimizers.append(torch.optim.SparseAdam(self.embed.parameters()))
        else:
            dense += self.embed.parameters()
        self.optimizers.append(torch.optim.Adam(dense, fused=True))

    def batches(self) -> list[Batch]:
        order = random.sample(self.examples, len(self.examples))
        if self.bucketed:
            order.sort(key=lambda example: len(example.words))
        batches = [Batch(order[at : at + BATCH]) for at in range(0, len(order), BATCH)]
        random.shuffle(batches)
        return batches

    def loss(self, batch: Batch) -> Tensor:
        x = dropout(self.embed(batch.words), DROPOUT)
        if self.bucketed:
            h = self.lstm(x)[0]
        else:
            h = pad_packed_sequence(self.lstm(pack_padded_sequence(x, batch.lengths))[0])[0]
        h = dropout(h, DROPOUT)
        pooled = (h if batch.pool_bias is None else h + batch.pool_bias).max(0).values
        intent_loss = cross_entropy(self.intent(pooled), batch.intents)
        return intent_loss + cross_entropy(self.tag(h).flatten(0, 1), batch.tags)

    def train(self, batches: list[Batch]) -> float:
        """Returns the seconds taken. Making the batches is left out, in PyTorch's favour."""
        start = time.perf_counter()
        for batch in batches:
            torch.autograd.backward(self.loss(batch))
            for optimizer in self.optimizers:
                optimizer.step()
                optimizer.zero_grad()
        return time.perf_counter() - start


def epoch_seconds(folder: Path, variant: str, epochs: int) -> list[float]:
    model = PlainModel(folder, variant)
    model.train(model.batches()[:20])  # so that even a single epoch is a warm one
    return [model.train(model.batches()) for _ in range(epochs)]


@dataclass(frozen=True)
class Shape:
    layer: Callable[..., nn.Module]
    lengths: list[int]
    input: int
    hidden: int
    bidirectional: bool = False


# The same as in layers.cpp.
TAGGER_LENGTHS = [16, 15, 15, 15, 12, *[10] * 3, *[9] * 10, *[8] * 4, *[7] * 4, 6, 5, 5, 4, 3, 3]
SHAPES = {
    "lstm/tagger": Shape(nn.LSTM, TAGGER_LENGTHS, 128, 128, bidirectional=True),
    "lstm/tiny": Shape(nn.LSTM, [20] * 8, 32, 64),
    "lstm/keras": Shape(nn.LSTM, [80] * 32, 128, 128),
    "lstm/char": Shape(nn.LSTM, [100] * 64, 64, 256),
    "lstm/large": Shape(nn.LSTM, [50] * 64, 512, 512),
    "rnn/medium": Shape(nn.RNN, [50] * 32, 128, 128),
}


def layer_milliseconds(shape: Shape, seconds: float) -> dict[str, float]:
    """The median time of forward plus backward, for each way to run the shape."""
    layer = shape.layer(shape.input, shape.hidden, bidirectional=shape.bidirectional)
    x = torch.randn(max(shape.lengths), len(shape.lengths), shape.input, requires_grad=True)
    leaves = [x, *layer.parameters()]
    lengths = torch.tensor(shape.lengths)

    def median(forward: Callable[[], Tensor]) -> float:
        grad = torch.randn_like(forward())
        warm_up = 2
        times: list[float] = []
        while len(times) < warm_up + 3 or sum(times) < seconds:
            start = time.perf_counter()
            torch.autograd.grad(forward(), leaves, grad)
            times.append(time.perf_counter() - start)
        return 1e3 * statistics.median(times[warm_up:])

    if len(set(shape.lengths)) == 1:
        return {"dense": median(lambda: layer(x)[0])}
    return {
        "padded": median(lambda: layer(x)[0]),
        "packed": median(lambda: layer(pack_padded_sequence(x, lengths))[0].data),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--threads", type=int, default=2)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("about", help="the version, the variants and the layers' shapes")
    train = commands.add_parser("train", help="seconds for each epoch of the plain model")
    train.add_argument("data", type=Path)
    train.add_argument("variant", choices=VARIANTS)
    train.add_argument("epochs", type=int)
    layers = commands.add_parser("layers", help="milliseconds for each shape and variant")
    layers.add_argument("seconds", type=float, help="to spend on each")
    args = parser.parse_args()

    random.seed(0)
    torch.manual_seed(0)
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    result: object
    if args.command == "about":
        result = {"version": torch.__version__, "variants": VARIANTS, "shapes": list(SHAPES)}
    elif args.command == "train":
        result = epoch_seconds(args.data, args.variant, args.epochs)
    else:
        result = {name: layer_milliseconds(shape, args.seconds) for name, shape in SHAPES.items()}
    print(json.dumps(result))


if __name__ == "__main__":
    main()
