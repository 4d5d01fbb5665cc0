"""Kills a training command at random moments, resumes it, and checks what is on the disk.

python3 bench/kills.py [--kills N] build/reel train DATA [options, but not -o]
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def run(command: list[str], seconds: float | None = None) -> bool:
    """Whether it ended by itself. If not, it has had SIGKILL."""
    try:
        finished = subprocess.run(command, capture_output=True, text=True, timeout=seconds)
    except subprocess.TimeoutExpired:
        return False
    if finished.returncode != 0:
        sys.exit(finished.stderr)
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model")
        command = [*arguments.command, "-o", str(model)]
        start = time.monotonic()
        run(command)
        seconds, wanted = time.monotonic() - start, model.read_bytes()
        run([*command, "--seed", "2"])
        old = model.read_bytes()

        draw = random.Random(1)
        kills = ended = resumed = 0
        while kills < arguments.kills:
            resumed += any(Path(folder).glob("model.checkpoint/stage-*"))
            has_ended = run([*command, "--resume"], draw.uniform(0, 0.6 * seconds))
            if model.read_bytes() not in ([wanted] if has_ended else [old, wanted]):
                sys.exit(f"after {kills} kills the model is neither the old one nor the new")
            kills += not has_ended
            ended += has_ended
            if has_ended:
                model.write_bytes(old)
    print(f"{kills} kills of a {seconds:.1f} s run, and {resumed} starts from a checkpoint.")
    print(
        f"Each kill left a whole model. All {ended} runs that ended gave the unbroken run's bytes."
    )


if __name__ == "__main__":
    main()
