"""Sends `reel predict` a long stream, and prints its memory as the answers come.

    python3 bench/stream_memory.py build/reel MODEL TEXTS [--lines N]

Each line is one of TEXTS and a word that has not come before, so that a cache without a bound would
show. One line in a thousand is no UTF-8, and must get an error in its place.
"""

import argparse
import re
import subprocess
import sys
import threading
from pathlib import Path
from typing import IO

BAD_EVERY = 1000


def send(pipe: IO[bytes], texts: list[bytes], count: int) -> None:
    """Leaves the pipe open, so that the program is still there to be measured at the end."""
    for number in range(1, count + 1):
        word = bytes(ord("a") + int(digit) for digit in str(number))
        is_bad = number % BAD_EVERY == 0
        pipe.write(b"\xff\n" if is_bad else b"%s %s\n" % (texts[number % len(texts)], word))
    pipe.flush()


def peak_megabytes(process: int) -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("program")
    parser.add_argument("model")
    parser.add_argument("texts", type=Path, help="a file with a text on each line")
    parser.add_argument("--lines", type=int, default=1_000_000)
    options = parser.parse_args()
    texts = options.texts.read_bytes().splitlines()
    with subprocess.Popen(
        [options.program, "predict", options.model],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
    ) as program:
        assert program.stdin and program.stdout
        threading.Thread(
            target=send, args=(program.stdin, texts, options.lines), daemon=True
        ).start()
        print(f"{'lines':>10}  peak MB")
        for number in range(1, options.lines + 1):
            start = b'{"error":' if number % BAD_EVERY == 0 else b'{"text":'
            if not program.stdout.readline().startswith(start):
                program.kill()
                sys.exit(f"line {number} has no answer, or the wrong kind")
            if number % max(options.lines // 10, 1) == 0:
                print(f"{number:10}  {peak_megabytes(program.pid):7.1f}", flush=True)


if __name__ == "__main__":
    main()
