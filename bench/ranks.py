"""Times a training command's first epoch under mpirun, on one rank and on several, in turns.

python3 bench/ranks.py [--ranks N] [--turns N] build/reel lm train TEXT [options, but not -o]
"""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def first_epoch_seconds(command: list[str], ranks: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        log, errors = Path(folder, "log"), Path(folder, "errors")
        log.touch()
        files = ["-o", f"{folder}/model", "--log", str(log)]
        with (
            errors.open("w") as messages,
            subprocess.Popen(
                ["mpirun", "-n", str(ranks), *command, *files], stderr=messages
            ) as job,
        ):
            while job.poll() is None and "\n" not in log.read_text():
                time.sleep(0.2)
            job.terminate()
        if not (lines := log.read_text().splitlines()):
            sys.exit(errors.read_text())
        return float(json.loads(lines[0])["seconds"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--turns", type=int, default=5)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    ratios = []
    for _ in range(arguments.turns):
        one, all_ranks = (first_epoch_seconds(arguments.command, n) for n in (1, arguments.ranks))
        ratios.append(one / all_ranks)
        print(f"{one:.2f} s on one rank, {all_ranks:.2f} s on {arguments.ranks}", flush=True)
    print(f"{statistics.median(ratios):.2f}x ({min(ratios):.2f} to {max(ratios):.2f})")


if __name__ == "__main__":
    main()
