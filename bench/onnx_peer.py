"""ONNX Runtime's side of compare.py: one utterance at a time on one thread, from ids to scores.

It prints a line of JSON: what it runs on, and its latencies for each precision.
"""

import argparse
import json
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnxruntime
from latency import summarise
from onnx_network import Array, Network
from onnxruntime.quantization import quantize_dynamic

# The most that the scores may be off, relative to their size.
TOLERANCES = {"fp32": 1e-4, "int8": 0.1}


def features_of(word: str) -> list[str]:
    """About as many as reel has: the word, its 3- and 4-grams, and one for its shape."""
    marked = f"<{word}>"
    grams = [marked[i : i + n] for n in (3, 4) for i in range(len(marked) - n + 1)]
    return [f"word {word}", *grams, "its shape"]


def inputs_for(network: Network, texts: list[str]) -> list[dict[str, Array]]:
    """Each feature gets a row of the embedding, though not the one that reel gives it."""
    rows: dict[str, int] = defaultdict(lambda: len(rows) % len(network.table))
    inputs = []
    for words in filter(None, map(str.split, texts)):
        bags = [features_of(word) if network.has_bags else [word] for word in words]
        ids = np.zeros((len(bags), max(map(len, bags))), np.int64)
        shares = np.zeros((len(bags), 1, ids.shape[1]), np.float32)
        for place, bag in enumerate(bags):
            ids[place, : len(bag)] = [rows[feature] for feature in bag]
            shares[place, 0, : len(bag)] = len(bag) ** -0.5
        inputs.append({"ids": ids, "shares": shares} if network.has_bags else {"ids": ids})
    return inputs


def open_sessions(network: Network) -> dict[str, Any]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.add_session_config_entry("session.set_denormal_as_zero", "1")
    with tempfile.TemporaryDirectory() as folder:
        files = {precision: Path(folder, f"{precision}.onnx") for precision in TOLERANCES}
        onnx.save(network.graph(), files["fp32"])
        quantize_dynamic(
            files["fp32"], files["int8"], op_types_to_quantize=["LSTM", "MatMul"], reduce_range=True
        )
        return {
            precision: onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
            for precision, file in files.items()
        }


def answer_each(session: Any, outputs: list[str], inputs: list[dict[str, Array]]) -> list[float]:
    seconds = []
    for utterance in inputs:
        start = time.perf_counter()
        session.run(outputs, utterance)
        seconds.append(time.perf_counter() - start)
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("texts", type=Path)
    parser.add_argument("seconds", type=float, help="to spend on each precision")
    args = parser.parse_args()
    network = Network(args.model)
    inputs = inputs_for(network, args.texts.read_text("utf-8").split("\n"))
    wanted = network.scores(inputs[0])
    results = {}
    for precision, session in open_sessions(network).items():
        for got, right in zip(session.run(network.heads, inputs[0]), wanted, strict=True):
            if not np.linalg.norm(got - right) <= TOLERANCES[precision] * np.linalg.norm(right):
                raise RuntimeError(f"the {precision} graph's scores are not the network's")
        answer_each(session, network.heads, inputs)  # to warm up
        seconds: list[float] = []
        while not seconds or sum(seconds) < args.seconds:
            seconds += answer_each(session, network.heads, inputs)
        results[precision] = summarise(seconds)
    print(json.dumps([f"ONNX Runtime {onnxruntime.__version__}", results]))


if __name__ == "__main__":
    main()
