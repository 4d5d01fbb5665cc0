"""The network in one of reel's model files, as an ONNX graph and, to check that, in NumPy."""

import json
from pathlib import Path
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

Array = Any  # NumPy's
DIRECTIONS = ("forward", "backward")


class Network:
    """It takes `ids` [words, 1], or for bags `ids` [words, size] and `shares` [words, 1, size]."""

    def __init__(self, file: Path) -> None:
        content = file.read_bytes()
        start = 8 + int.from_bytes(content[:8], "little")
        entries = json.loads(content[8:start])
        architecture = json.loads(entries.pop("__metadata__")["architecture"])
        if [architecture[key] for key in ("cell", "layers", "bidirectional")] != ["lstm", 1, True]:
            raise ValueError("only a model with one LSTM layer in both directions can be compared")
        self.has_bags: bool = architecture["spelling"] == "subwords"
        self.hidden: int = architecture["hidden"]
        self.weights: dict[str, Array] = {}
        for name, entry in entries.items():
            if entry["dtype"] == "F32":
                first, end = (start + offset for offset in entry["data_offsets"])
                self.weights[name] = np.frombuffer(content[first:end], "<f4").reshape(
                    entry["shape"]
                )
        (self.table,) = (
            self.weights[name] for name in self.weights if name.startswith("embedding.")
        )
        self.heads = [head for head in ("intents", "slots") if f"{head}.0.weight" in self.weights]

    def lstm_weights(self, part: str) -> Array:
        """For both directions. reel has [rows, gates i f g o], and ONNX [gates i o f g, rows]."""
        arrays = []
        for direction in DIRECTIONS:
            i, f, g, o = np.split(self.weights[f"encoder.0.{direction}.{part}"], 4, axis=-1)
            arrays.append(np.concatenate([i, o, f, g], axis=-1).T)
        return np.stack(arrays)

    def graph(self) -> Any:
        bias = self.lstm_weights("b")
        constants = {
            "table": self.table,
            "u": self.lstm_weights("u"),
            "w": self.lstm_weights("w"),
            "b": np.concatenate([bias, np.zeros_like(bias)], axis=1),
            "row_shape": np.array([-1, 2 * self.hidden], np.int64),
        }
        node, declare = helper.make_node, helper.make_tensor_value_info
        inputs = [declare("ids", TensorProto.INT64, ["words", "size" if self.has_bags else 1])]
        nodes = [node("Gather", ["table", "ids"], ["vectors" if self.has_bags else "x"])]
        if self.has_bags:
            inputs.append(declare("shares", TensorProto.FLOAT, ["words", 1, "size"]))
            nodes.append(node("MatMul", ["shares", "vectors"], ["x"]))
        nodes += [
            node(
                "LSTM",
                ["x", "u", "w", "b"],
                ["y"],
                direction="bidirectional",
                hidden_size=self.hidden,
            ),
            node(
                "Reshape", ["y", "row_shape"], ["slots.in"]
            ),  # a batch of one needs no transposing
        ]
        if "intents" in self.heads:
            nodes.append(node("ReduceMax", ["slots.in"], ["intents.in"], axes=[0]))
        for head in self.heads:
            weight, offset = f"{head}.0.weight", f"{head}.0.bias"
            constants |= {name: self.weights[name] for name in (weight, offset)}
            nodes.append(node("Gemm", [f"{head}.in", weight, offset], [head]))
        outputs = [declare(head, TensorProto.FLOAT, [None, None]) for head in self.heads]
        tensors = [numpy_helper.from_array(array, name) for name, array in constants.items()]
        graph = helper.make_graph(nodes, "network", inputs, outputs, tensors)
        return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)

    def states(self, direction: str, x: Array) -> Array:
        u, w, b = (self.weights[f"encoder.0.{direction}.{part}"] for part in "uwb")
        h = c = np.zeros(self.hidden)
        states = []
        for vector in x:
            i, f, g, o = np.split(vector @ u + h @ w + b, 4)
            c = c / (1 + np.exp(-f)) + np.tanh(g) / (1 + np.exp(-i))
            h = np.tanh(c) / (1 + np.exp(-o))
            states.append(h)
        return np.array(states)

    def scores(self, inputs: dict[str, Array]) -> list[Array]:
        """What the graph should give, from reel's own equations."""
        vectors = self.table[inputs["ids"]]
        x = (inputs["shares"] @ vectors if self.has_bags else vectors)[:, 0]
        h = np.hstack([self.states("forward", x), self.states("backward", x[::-1])[::-1]])
        read = {"intents": h.max(axis=0, keepdims=True), "slots": h}
        return [
            read[head] @ self.weights[f"{head}.0.weight"] + self.weights[f"{head}.0.bias"]
            for head in self.heads
        ]
