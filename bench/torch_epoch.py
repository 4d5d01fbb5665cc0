"""Times epochs of the plain model in PyTorch."""

import random
from dataclasses import dataclass
from pathlib import Path

import torch
from corpus import lines_of
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, dropout
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence, pad_sequence
from torch_device import Device, GraphedSteps

WIDTH = 128
BATCH = 32
DROPOUT = 0.3
NO_TAG = -100


@dataclass(frozen=True)
class Example:
    words: Tensor
    tags: Tensor
    intent: int


class Batch:
    def __init__(self, examples: list[Example], device: Device) -> None:
        examples = sorted(examples, key=lambda example: -len(example.words))
        self.lengths = torch.tensor([len(example.words) for example in examples])  # on the host
        self.words = pad_sequence([example.words for example in examples]).to(device.place)
        tags = pad_sequence([example.tags for example in examples], padding_value=NO_TAG)
        self.tags = tags.flatten().to(device.place)
        self.intents = torch.tensor([example.intent for example in examples]).to(device.place)
        padding = (tags == NO_TAG).unsqueeze(-1)
        self.pool_bias = (padding * -1e9).to(device.place) if padding.any() else None

    def tensors(self) -> list[Tensor]:
        """What a step on a bucketed batch reads."""
        bias = [] if self.pool_bias is None else [self.pool_bias]
        return [self.words, self.tags, self.intents, *bias]


def numbered(lines: list[list[bytes]]) -> tuple[list[list[int]], int]:
    """The lines with a number for each item, and how many different items there are."""
    ids: dict[bytes, int] = {}
    return [[ids.setdefault(item, len(ids)) for item in line] for line in lines], len(ids)


class PlainModel:
    """What `reel train --preset plain` trains, with its data and optimisers."""

    def __init__(self, device: Device, folder: Path, variant: str) -> None:
        words, word_count = numbered([line.split() for line in lines_of(folder / "seq.in")])
        tags, tag_count = numbered([line.split() for line in lines_of(folder / "seq.out")])
        intents, intent_count = numbered([[line] for line in lines_of(folder / "label")])
        # Where the data lacks tags or intents, the words stand in, and no head reads them.
        self.examples = [
            Example(torch.tensor(w), torch.tensor(t), i[0])
            for w, t, i in zip(words, tags or words, intents or words, strict=True)
            if w
        ]
        self.device = device
        self.bucketed = "bucketed" in variant
        sparse = "sparse" in variant

        self.embed = nn.Embedding(word_count, WIDTH, sparse=sparse).to(device.place)
        nn.init.normal_(self.embed.weight, std=0.1)
        self.lstm = nn.LSTM(WIDTH, WIDTH, bidirectional=True).to(device.place)
        counts = {"intent": intent_count, "tag": tag_count}
        heads = {name: nn.Linear(2 * WIDTH, count) for name, count in counts.items() if count}
        self.heads = nn.ModuleDict(heads).to(device.place)

        dense = [*self.lstm.parameters(), *self.heads.parameters()]
        self.optimizers: list[torch.optim.Optimizer] = []
        if sparse:
            self.optimizers.append(torch.optim.SparseAdam(self.embed.parameters()))
        else:
            dense += self.embed.parameters()
        capturable = device.is_card and "graphed" in variant
        self.optimizers.append(torch.optim.Adam(dense, fused=True, capturable=capturable))

    def batches(self) -> list[Batch]:
        order = random.sample(self.examples, len(self.examples))
        if self.bucketed:
            order.sort(key=lambda example: len(example.words))
        batches = [Batch(order[at : at + BATCH], self.device) for at in range(0, len(order), BATCH)]
        random.shuffle(batches)
        return batches

    def loss(self, batch: Batch) -> Tensor:
        x = dropout(self.embed(batch.words), DROPOUT)
        if self.bucketed:
            h = self.lstm(x)[0]
        else:
            h = pad_packed_sequence(self.lstm(pack_padded_sequence(x, batch.lengths))[0])[0]
        h = dropout(h, DROPOUT)
        losses = []
        if "intent" in self.heads:
            pooled = (h if batch.pool_bias is None else h + batch.pool_bias).max(0).values
            losses.append(cross_entropy(self.heads["intent"](pooled), batch.intents))
        if "tag" in self.heads:
            losses.append(cross_entropy(self.heads["tag"](h).flatten(0, 1), batch.tags))
        return sum(losses[1:], start=losses[0])

    def total_loss(self, batches: list[Batch]) -> float:
        with torch.no_grad():
            return sum(float(self.loss(batch)) for batch in batches)

    def step(self, batch: Batch) -> None:
        with self.device.mixed_precision():
            loss = self.loss(batch)
        torch.autograd.backward(loss)
        for optimizer in self.optimizers:
            optimizer.step()
            optimizer.zero_grad()


def epoch_seconds(device: Device, folder: Path, variant: str, epochs: int) -> list[float]:
    """Making the batches and moving them to the device are left out, in PyTorch's favour."""
    model = PlainModel(device, folder, variant)
    graphed = "graphed" in variant
    step = GraphedSteps(device, model.step) if graphed else model.step

    def train(batches: list[Batch]) -> float:
        start = device.clock()
        for batch in batches:
            step(batch)
        return device.clock() - start

    # So that even a single epoch is a warm one. Every bucketed epoch has the same shapes, so a
    # whole one makes all the graphs.
    train(model.batches()[: None if graphed else 20])
    probe = model.batches()[:20]
    before = model.total_loss(probe)
    seconds = [train(model.batches()) for _ in range(epochs)]
    after = model.total_loss(probe)
    if not after < before:
        raise RuntimeError(f"the model did not learn: its loss went from {before} to {after}")
    return seconds
