"""A pretrained encoder, beside sentence-transformers and ONNX Runtime."""

import json
import random
import sys
from collections import defaultdict
from pathlib import Path

from corpus import as_seq_folder, lines_of, short_name
from processes import Runner, Times
from reel_programs import Counters
from report import Section, Settings, is_whole, ratio, spread, table

TEXTS = 500
PEERS = ["sentence-transformers", "ONNX Runtime"]


def encoding(runner: Runner, settings: Settings) -> Section:
    lines = lines_of(as_seq_folder(runner, settings.data[0], settings.scratch) / "seq.in")
    texts = settings.scratch / "encoded.txt"
    texts.write_bytes(b"\n".join(random.Random(0).sample(lines, min(TEXTS, len(lines)))))
    script = Path(__file__).with_name("encoder_peers.py")
    ours = Counters()
    theirs: Times = defaultdict(list)
    for _ in settings.each_turn("encoding"):
        ours.measure(
            runner,
            settings.threads,
            "encode/.*",
            1,
            "--encoder",
            settings.encoder,
            "--texts",
            texts,
        )
        finished = runner.run(
            settings.threads, sys.executable, script, settings.encoder, texts, settings.threads
        )
        if finished.failure:
            runner.failures["the encoder's peers"] = finished.failure
            continue
        result = json.loads(finished.output.splitlines()[-1])
        runner.peers.add(result["about"])
        for peer, ways in result["times"].items():
            for way, value in ways.items():
                theirs[f"{peer}/{way}"].append(value)

    rows = []
    for way in ("one", "batched"):
        own = ours.of(f"encode/{way}")
        others = (theirs[f"{peer}/{way}"] for peer in PEERS)
        rows.append(
            [
                way,
                spread(own),
                *(cell for times in others for cell in (spread(times), ratio(times, own))),
            ]
        )
    paragraphs = [
        "## Encoding",
        f"{settings.encoder} on texts of {short_name(settings.data[0])}, in ms a text. "
        f"Threads: {settings.threads}.",
        table(["Texts", "reel", *(cell for peer in PEERS for cell in (peer, "Speed-up"))], rows),
    ]
    return Section(paragraphs, is_whole(rows))
