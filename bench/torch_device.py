"""All that differs between timing PyTorch on the CPU and on a card."""

import time
from collections.abc import Callable

import torch

WARM_UP_STEPS = 3  # before a capture, so that handles, workspaces and optimiser state exist


class Device:
    def __init__(self, name: str, precision: str, threads: int) -> None:
        self.place = torch.device(name)
        self.is_card: bool = self.place.type == "cuda"
        torch.set_num_threads(threads)
        torch.set_flush_denormal(True)
        # By default cuDNN's recurrent layers use TF32, and cuBLAS's products do not.
        torch.backends.cudnn.allow_tf32 = precision == "tf32"
        torch.backends.cuda.matmul.allow_tf32 = precision == "tf32"
        if self.is_card:
            torch.cuda.set_device(self.place.index or 0)
            # The default stream cannot be captured, and a backward pass returns to the streams on
            # which its nodes were made. So everything runs on one other stream.
            torch.cuda.set_stream(torch.cuda.Stream())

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

    def record(self, step: Callable[[], None]) -> Callable[[], None]:
        """Returns what repeats `step` on the same tensors: a CUDA graph, or on the CPU the step."""
        for _ in range(WARM_UP_STEPS):
            step()
        if not self.is_card:
            return step
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=torch.cuda.current_stream()):
            step()
        replay: Callable[[], None] = graph.replay
        return replay
