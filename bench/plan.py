"""What compare.py has PyTorch time. Both sides read this, so it does not import PyTorch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    cell: str
    lengths: list[int]
    input: int
    hidden: int
    bidirectional: bool = False


# The same as in layers.cpp.
TAGGER_LENGTHS = [16, 15, 15, 15, 12, *[10] * 3, *[9] * 10, *[8] * 4, *[7] * 4, 6, 5, 5, 4, 3, 3]
CPU_SHAPES = {
    "lstm/tagger": Shape("lstm", TAGGER_LENGTHS, 128, 128, bidirectional=True),
    "lstm/tiny": Shape("lstm", [20] * 8, 32, 64),
    "lstm/keras": Shape("lstm", [80] * 32, 128, 128),
    "lstm/char": Shape("lstm", [100] * 64, 64, 256),
    "lstm/large": Shape("lstm", [50] * 64, 512, 512),
    "rnn/medium": Shape("rnn", [50] * 32, 128, 128),
    "gru/medium": Shape("gru", [50] * 32, 128, 128),
}
SHAPES = CPU_SHAPES | {
    "lstm/wide-tagger": Shape("lstm", TAGGER_LENGTHS, 256, 256, bidirectional=True),
    "lstm/huge": Shape("lstm", [50] * 64, 1024, 1024),
}

# For each mode of running PyTorch, the variants to try, with those that matter most first. reel is
# set beside the best of each mode.
Modes = dict[str, list[str]]


def epoch_modes(card: bool) -> Modes:
    """`packed` skips the padding of mixed batches. `bucketed` batches by length and computes on the
    little padding that is left, which lets oneDNN, or cuDNN's persistent kernels, run. `sparse`
    updates only the embeddings in use. A graph can hold neither sparse gradients nor the lengths
    of a packed batch, which change with every step."""
    eager = {"eager": ["bucketed", "bucketed+sparse", "packed", "packed+sparse"]}
    return {"graphed": ["bucketed+graphed"]} | eager if card else eager


def layer_modes(shape: Shape, card: bool) -> Modes:
    forms = ["dense"] if len(set(shape.lengths)) == 1 else ["padded", "packed"]
    eager = {"eager": forms}
    return eager | {"graphed": [f"{form}+graphed" for form in forms]} if card else eager
