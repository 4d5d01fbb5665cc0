"""What compare.py has PyTorch time. Both sides read this, so it does not import PyTorch."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Shape:
    cell: str
    lengths: list[int]
    input: int
    hidden: int
    bidirectional: bool = False


PRECISIONS = ["fp32", "tf32", "bf16"]
LANGUAGE_BATCH = 96  # what `reel trigram train` takes for a large corpus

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
# set beside the best of each mode. A variant with `retain` changes malloc for the rest of its
# process, so those come last.
Modes = dict[str, list[str]]
RETAIN_NOTE = (
    "With `retain`, glibc's malloc is told never to give memory back to the system, which spares "
    "PyTorch the page faults of each step's large arrays. It does not do that by itself."
)


def epoch_modes(card: bool) -> Modes:
    """`packed` skips the padding of mixed batches. `bucketed` batches by length and computes on the
    little padding that is left, which lets oneDNN, or cuDNN's persistent kernels, run. `sparse`
    updates only the embeddings in use. A graph can hold neither sparse gradients nor the lengths
    of a packed batch, which change with every step."""
    eager = ["bucketed", "bucketed+sparse", "packed", "packed+sparse"]
    if card:
        return {"graphed": ["bucketed+graphed"], "eager": eager}
    return {"eager": [*eager, "bucketed+retain", "bucketed+sparse+retain"]}


def language_modes(card: bool) -> Modes:
    """`classes` is reel's softmax, with classes of one size; `adaptive` is PyTorch's own, whose
    shapes change with every step; `full` scores every word."""
    eager = ["bucketed+adaptive", "bucketed+classes", "bucketed+full", "packed+adaptive"]
    graphed = ["bucketed+classes+graphed", "bucketed+full+graphed"]
    return {"graphed": graphed, "eager": eager} if card else {"eager": eager}


def layer_modes(shape: Shape, card: bool) -> Modes:
    forms = ["dense"] if len(set(shape.lengths)) == 1 else ["padded", "packed"]
    tuned = "graphed" if card else "retain"
    return {"eager": forms, tuned: [f"{form}+{tuned}" for form in forms]}
