"""Scores an MLP on a frozen encoder in PyTorch, in each of NLU++'s setups, as micro F1 of intents.

`reel crossval DOMAIN --encoder NAME --protocol SETUP` is the same for reel.
"""

import argparse
import json
from pathlib import Path
from statistics import mean

import torch
from sentence_transformers import SentenceTransformer
from torch import Tensor, nn

STEPS, BATCH, THRESHOLD = 1500, 32, 0.4


def f1_of(x: Tensor, y: Tensor, trains: Tensor) -> float:
    """reel's network and recipe, without its linear model of the words."""
    network = nn.Sequential(
        nn.Dropout(0.35),
        nn.Linear(x.shape[1], 512),
        nn.ReLU(),
        nn.Dropout(0.5),
        nn.Linear(512, y.shape[1]),
    )
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    places = trains.nonzero().flatten()
    for step in range(STEPS):
        optimizer.param_groups[0]["lr"] = 0.007 * min(1, 1.5 * (1 - step / STEPS))
        batch = places[torch.randperm(len(places))[:BATCH]]
        loss = nn.functional.binary_cross_entropy_with_logits(network(x[batch]), y[batch])
        (loss * y.shape[1]).backward()
        optimizer.step()
        optimizer.zero_grad()
    said = network.eval()(x[~trains]).sigmoid() > THRESHOLD
    return float(2 * (said * y[~trains]).sum() / (said.sum() + y[~trains].sum()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("domain", type=Path, help="a folder of fold0.json to fold19.json")
    parser.add_argument("encoder")
    parser.add_argument("--runs", type=int, default=20, help="make only the first so many")
    args = parser.parse_args()
    torch.manual_seed(0)
    examples = [
        (fold, own)
        for fold in range(20)
        for own in json.loads((args.domain / f"fold{fold}.json").read_text())
    ]
    names = sorted({name for _, own in examples for name in own.get("intents", [])})
    x = 4 * torch.tensor(
        SentenceTransformer(args.encoder).encode([own["text"] for _, own in examples])
    )
    y = torch.tensor(
        [[float(name in own.get("intents", [])) for name in names] for _, own in examples]
    )
    folds = torch.tensor([fold for fold, _ in examples])
    setups = {
        "20-fold": [folds == run for run in range(20)],
        "10-fold": [folds // 2 == run for run in range(10)],
        "large": [folds // 2 != run for run in range(10)],
    }
    for setup, runs in setups.items():
        print(setup, f"{100 * mean(f1_of(x, y, trains) for trains in runs[: args.runs]):.1f}")


if __name__ == "__main__":
    main()
