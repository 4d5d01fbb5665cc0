"""Times PyTorch's recurrent layers, which on a card are cuDNN's."""

import math
import statistics
from collections.abc import Callable

import torch
from plan import Shape
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence
from torch_device import Device, run_recurrent

SECONDS_BETWEEN_WAITS = 0.01  # on a card, where a wait would count for much of one step


class LayerStep:
    """Forward plus backward, for the gradients of the input and of every weight."""

    def __init__(self, device: Device, shape: Shape, packed: bool) -> None:
        self.device = device
        kind = {"lstm": nn.LSTM, "rnn": nn.RNN, "gru": nn.GRU}[shape.cell]
        self.layer = kind(shape.input, shape.hidden, bidirectional=shape.bidirectional)
        self.layer.to(device.place)
        x = torch.randn(max(shape.lengths), len(shape.lengths), shape.input, device=device.place)
        self.batch_sizes = None
        if packed:  # beforehand, as reel's input is
            x, self.batch_sizes, *_ = pack_padded_sequence(x, shape.lengths)
        self.x = x.requires_grad_()
        self.leaves = [self.x, *self.layer.parameters()]
        self.output_grad = torch.randn_like(self.forward())
        self.grads: tuple[Tensor, ...] = ()

    def forward(self) -> Tensor:
        with self.device.mixed_precision():
            return run_recurrent(self.layer, self.x, self.batch_sizes)

    def __call__(self) -> None:
        self.grads = torch.autograd.grad(self.forward(), self.leaves, self.output_grad)


def graphed(device: Device, step: LayerStep) -> Callable[[], None]:
    """A capture may miss work without a word, so the graph must first give the eager gradients."""
    step()
    wanted = step.grads
    replay = device.record(step)
    for grad in step.grads:
        grad.fill_(math.nan)
    replay()
    for got, right in zip(step.grads, wanted, strict=True):
        if not (got - right).norm() <= 1e-2 * right.norm():
            raise RuntimeError("the graph's gradients are not the eager ones")
    return replay


def layer_milliseconds(device: Device, shape: Shape, variant: str, seconds: float) -> float:
    """The median time of a step."""
    step = LayerStep(device, shape, packed="packed" in variant)
    run = graphed(device, step) if "graphed" in variant else step

    def mean_of(count: int) -> float:
        start = device.clock()
        for _ in range(count):
            run()
        return (device.clock() - start) / count

    warm = min(mean_of(1), mean_of(1))
    count = math.ceil(SECONDS_BETWEEN_WAITS / warm) if device.is_card else 1
    times: list[float] = []
    while len(times) < 3 or count * sum(times) < seconds:
        times.append(mean_of(count))
    return 1e3 * statistics.median(times)
