"""Times training of the word language model in PyTorch."""

import math
import random
from collections import Counter
from functools import cache
from pathlib import Path

import torch
from corpus import lines_of
from plan import LANGUAGE_BATCH
from torch import Tensor, nn
from torch.nn.functional import cross_entropy, linear
from torch.nn.utils.rnn import pack_padded_sequence, pad_sequence
from torch_device import Device, GraphedSteps, run_recurrent

WIDTH, HIDDEN = 128, 256
LONGEST = 100  # reel too cuts longer lines into pieces
EDGE = 0  # stands before and after each sentence


@cache
def read_sentences(text: Path) -> tuple[list[list[int]], int]:
    """Each different sentence, with common words numbered first, and how many numbers there are."""
    lines = [line.split() for line in dict.fromkeys(lines_of(text))]
    counts = Counter(word for line in lines for word in line)
    ids = {word: rank for rank, (word, _) in enumerate(counts.most_common(), start=1)}
    pieces = (line[at : at + LONGEST] for line in lines for at in range(0, len(line), LONGEST))
    return [[ids[word] for word in piece] for piece in pieces], len(ids) + 1


class Batch:
    def __init__(self, sentences: list[list[int]], device: Device, packed: bool) -> None:
        sentences = sorted(sentences, key=len, reverse=True)
        self.word_count = sum(map(len, sentences))
        edged = pad_sequence([torch.tensor([EDGE, *words, EDGE]) for words in sentences])
        # What a row reads, the word after that, and the word before.
        self.rows = torch.stack([edged[1:-1], edged[2:], edged[:-2]], dim=-1)
        self.batch_sizes = None
        if packed:
            lengths = [len(words) for words in sentences]
            self.rows, self.batch_sizes, *_ = pack_padded_sequence(self.rows, lengths)
        self.rows = self.rows.to(device.place)

    def tensors(self) -> list[Tensor]:
        return [self.rows]


class Head(nn.Module):
    """One direction's mean loss. `full` and `classes` share the table of word vectors."""

    def __init__(self, table: nn.Embedding, variant: str) -> None:
        super().__init__()
        self.table, self.variant = table, variant
        words = table.num_embeddings
        self.side = math.isqrt(words)
        if "adaptive" in variant:
            cutoffs = [cutoff for cutoff in (2000, 10000) if cutoff < words] or [words // 2]
            self.softmax = nn.AdaptiveLogSoftmaxWithLoss(HIDDEN, words, cutoffs)
        else:
            self.projection = nn.Linear(HIDDEN, WIDTH)
            self.bias = nn.Parameter(torch.zeros(words))
        if "classes" in variant:
            self.of_classes = nn.Linear(WIDTH, self.side)

    def forward(self, h: Tensor, labels: Tensor) -> Tensor:
        if "adaptive" in self.variant:
            return self.softmax(h, labels).loss
        x = self.projection(h)
        if "full" in self.variant:
            return cross_entropy(linear(x, self.table.weight, self.bias), labels)
        classes = labels // self.side
        vectors = self.table.weight.view(self.side, self.side, WIDTH).index_select(0, classes)
        bias = self.bias.view(self.side, self.side).index_select(0, classes)
        within = torch.baddbmm(bias.unsqueeze(-1), vectors, x.unsqueeze(-1)).squeeze(-1)
        return cross_entropy(self.of_classes(x), classes) + cross_entropy(
            within, labels % self.side
        )


class LanguageModel(nn.Module):
    """The LSTM that `reel trigram train` trains, less its dropout and its vectors of classes."""

    def __init__(self, device: Device, words: int, variant: str) -> None:
        super().__init__()
        side = math.isqrt(words - 1) + 1  # so that the words fill as many classes of that size
        self.table = nn.Embedding(side * side, WIDTH)
        nn.init.normal_(self.table.weight, std=0.1)
        self.lstm = nn.LSTM(WIDTH, HIDDEN, bidirectional=True)
        self.heads = nn.ModuleList(Head(self.table, variant) for _ in range(2))
        self.to(device.place)
        self.device = device
        capturable = device.is_card and "graphed" in variant
        self.optimizer = torch.optim.AdamW(self.parameters(), fused=True, capturable=capturable)

    def loss(self, batch: Batch) -> Tensor:
        with self.device.mixed_precision():
            x = self.table(batch.rows[..., 0])
            h = run_recurrent(self.lstm, x, batch.batch_sizes).flatten(0, -2)
            labels = batch.rows.flatten(0, -2)
            forward, backward = (
                head(own, labels[:, 1 + way])
                for way, (head, own) in enumerate(zip(self.heads, h.chunk(2, -1), strict=True))
            )
            return forward + backward

    def step(self, batch: Batch) -> None:
        torch.autograd.backward(self.loss(batch))
        nn.utils.clip_grad_norm_(self.parameters(), 1)
        self.optimizer.step()
        self.optimizer.zero_grad()


def words_a_second(
    device: Device, sentences: list[list[int]], words: int, variant: str, steps: int
) -> float:
    """Over a sample of an epoch's batches, which are made and moved to the device beforehand."""
    order = random.sample(sentences, len(sentences))
    if "bucketed" in variant:
        order.sort(key=len)
    starts = range(0, len(order), LANGUAGE_BATCH)
    batches = [
        Batch(order[at : at + LANGUAGE_BATCH], device, packed="packed" in variant)
        for at in starts[:: max(1, len(starts) // steps)]
    ]
    random.shuffle(batches)
    model = LanguageModel(device, words, variant)
    step = GraphedSteps(device, model.step) if "graphed" in variant else model.step
    probe = Batch(sentences[:LANGUAGE_BATCH], device, packed=False)
    with torch.no_grad():
        before = float(model.loss(probe))
    for _ in range(2):  # the first pass warms up, and makes the graphs
        start = device.clock()
        for batch in batches:
            step(batch)
        seconds = device.clock() - start
    with torch.no_grad():
        after = float(model.loss(probe))
    if not after < before:
        raise RuntimeError(f"the model did not learn: its loss went from {before} to {after}")
    return sum(batch.word_count for batch in batches) / seconds
