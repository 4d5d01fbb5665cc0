"""sentence-transformers' and ONNX Runtime's side of the section `encoding`, text in and vector out.

It prints a line of JSON: what it runs on, and for each peer and way the milliseconds a text.
"""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import onnxruntime
import sentence_transformers
import torch
from onnxruntime.transformers.optimizer import optimize_model

Encode = Callable[[list[str], int], object]  # some texts, in batches of this size


def export(model: sentence_transformers.SentenceTransformer, file: Path) -> None:
    """With ONNX Runtime's fusions for BERT."""
    network = model[0].auto_model
    example = dict(model.tokenizer(["a b", "c"], padding=True, return_tensors="pt"))
    names = [name for name in ("input_ids", "attention_mask", "token_type_ids") if name in example]
    example = {name: example[name] for name in names}
    axes = {name: {0: "batch", 1: "length"} for name in names}
    torch.onnx.export(
        network, (), file, kwargs=example, input_names=names, dynamic_shapes=axes, verbose=False
    )
    sizes = network.config.num_attention_heads, network.config.hidden_size
    optimize_model(str(file), "bert", *sizes).save_model_to_file(str(file))


def with_onnx(model: sentence_transformers.SentenceTransformer, threads: int) -> Encode:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    with tempfile.TemporaryDirectory() as folder:
        export(model, Path(folder, "encoder.onnx"))
        session = onnxruntime.InferenceSession(Path(folder, "encoder.onnx"), options)
    types = {own.name: own.type.removeprefix("tensor(")[:-1] for own in session.get_inputs()}

    def encode(texts: list[str], batch: int) -> object:
        pieces = model.tokenizer(texts, truncation=True)["input_ids"]
        order = np.argsort([len(own) for own in pieces])
        vectors = []
        for first in range(0, len(order), batch):
            chosen = [pieces[i] for i in order[first : first + batch]]
            ids = np.array([own + [0] * (len(chosen[-1]) - len(own)) for own in chosen])
            inputs = {"input_ids": ids, "attention_mask": ids > 0, "token_type_ids": 0 * ids}
            tokens = session.run(None, {name: inputs[name].astype(types[name]) for name in types})[
                0
            ]
            sums = (tokens * (ids > 0)[..., None]).sum(1)
            vectors.append(sums / np.linalg.norm(sums, axis=1, keepdims=True))
        return np.concatenate(vectors)[np.argsort(order)]

    return encode


def milliseconds(encode: Encode, texts: list[str], batch: int) -> float:
    encode(texts[:batch], batch)
    start = time.perf_counter()
    for some in [[text] for text in texts] if batch == 1 else [texts]:
        encode(some, batch)
    return 1e3 * (time.perf_counter() - start) / len(texts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("encoder")
    parser.add_argument("texts", type=Path)
    parser.add_argument("threads", type=int)
    args = parser.parse_args()
    torch.set_num_threads(args.threads)
    texts = args.texts.read_text().splitlines()
    model = sentence_transformers.SentenceTransformer(args.encoder, device="cpu")
    peers: dict[str, Encode] = {
        "sentence-transformers": lambda some, batch: model.encode(
            some, batch_size=batch, normalize_embeddings=True
        ),
        "ONNX Runtime": with_onnx(model, args.threads),
    }
    np.testing.assert_allclose(*(encode(texts[:8], 4) for encode in peers.values()), atol=1e-4)
    times = {
        name: {
            "one": milliseconds(encode, texts, 1),
            "batched": min(milliseconds(encode, texts, batch) for batch in (16, 64)),
        }
        for name, encode in peers.items()
    }
    about = (
        f"sentence-transformers {sentence_transformers.__version__} "
        f"on PyTorch {torch.__version__}; "
        f"ONNX Runtime {onnxruntime.__version__}"
    )
    print(json.dumps({"about": about, "times": times}))


if __name__ == "__main__":
    main()
