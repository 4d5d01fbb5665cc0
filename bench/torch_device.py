"""All that differs between timing PyTorch on the CPU and on a card."""

import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Generic, Protocol, TypeVar

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

WARM_UP_STEPS = 3  # before a capture, so that handles, workspaces and optimiser state exist


class Device:
    def __init__(self, name: str, precision: str, threads: int) -> None:
        self.place = torch.device(name)
        self.is_card: bool = self.place.type == "cuda"
        self.precision = precision
        torch.set_num_threads(threads)
        torch.set_flush_denormal(True)
        # By default cuDNN's recurrent layers use TF32, and cuBLAS's products do not.
        torch.backends.cudnn.allow_tf32 = precision != "fp32"
        torch.backends.cuda.matmul.allow_tf32 = precision != "fp32"
        if self.is_card:
            torch.cuda.set_device(self.place.index or 0)
            # The default stream cannot be captured, and a backward pass returns to the streams on
            # which its nodes were made. So everything runs on one other stream.
            torch.cuda.set_stream(torch.cuda.Stream())

    def mixed_precision(self) -> AbstractContextManager[object]:
        """For a forward pass. As in reel, bf16 is for products, and the weights stay in fp32."""
        enabled = self.precision == "bf16"
        scope: AbstractContextManager[object] = torch.autocast(
            self.place.type, torch.bfloat16, enabled, cache_enabled=False
        )
        return scope

    def describe(self) -> str:
        if not self.is_card:
            return f"PyTorch {torch.__version__}"
        cudnn = torch.backends.cudnn.version()
        return f"PyTorch {torch.__version__} with cuDNN {cudnn} on {torch.cuda.get_device_name()}"

    def clock(self) -> float:
        """The time at which all queued work was done."""
        if self.is_card:
            torch.cuda.synchronize()
        return time.perf_counter()

    def record(self, step: Callable[[], None], pool: object = None) -> Callable[[], None]:
        """Returns what repeats `step` on the same tensors: a CUDA graph, or on the CPU the step."""
        for _ in range(WARM_UP_STEPS):
            step()
        if not self.is_card:
            return step
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, pool, stream=torch.cuda.current_stream()):
            step()
        replay: Callable[[], None] = graph.replay
        return replay


def run_recurrent(layer: nn.Module, x: Tensor, batch_sizes: Tensor | None) -> Tensor:
    """With `batch_sizes`, x and the result are packed."""
    return layer(x)[0] if batch_sizes is None else layer(PackedSequence(x, batch_sizes))[0].data


class HasTensors(Protocol):
    def tensors(self) -> list[Tensor]: ...


Batch = TypeVar("Batch", bound=HasTensors)


class GraphedSteps(Generic[Batch]):
    """A graph of the whole step, update included, for each shape of batch. The first batch of a
    shape becomes its graph's input, and later ones are copied over it."""

    def __init__(self, device: Device, step: Callable[[Batch], None]) -> None:
        self.device, self.step = device, step
        # A step leaves nothing for the next but the weights, so the graphs can share their memory.
        self.pool = torch.cuda.graph_pool_handle() if device.is_card else None
        self.graphs: dict[object, tuple[list[Tensor], Callable[[], None]]] = {}

    def __call__(self, batch: Batch) -> None:
        tensors = batch.tensors()
        key = (tensors[0].shape, len(tensors))
        if key not in self.graphs:
            self.graphs[key] = tensors, self.device.record(lambda: self.step(batch), self.pool)
        inputs, replay = self.graphs[key]
        for place, tensor in zip(inputs, tensors, strict=True):
            place.copy_(tensor)
        replay()
