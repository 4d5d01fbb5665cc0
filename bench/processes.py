"""Runs each side of compare.py in processes of its own, so that one's idle threads cannot disturb
the other. This process must stay small, since Linux counts a parent's memory in its child's peak.
"""

import json
import math
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# For each job, its measurements.
Times = dict[str, list[float]]


@dataclass(frozen=True)
class Finished:
    output: str
    failure: str | None
    seconds: float = 0
    peak_megabytes: float = 0
    messages: str = ""


def pick_cores(count: int) -> list[int]:
    """Processors that this process may use, on different physical cores where there are enough."""
    by_core: dict[str, list[int]] = defaultdict(list)
    for cpu in sorted(os.sched_getaffinity(0)):
        siblings = Path(f"/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list")
        by_core[siblings.read_text() if siblings.exists() else str(cpu)].append(cpu)
    ranked = sorted((rank, cpu) for cpus in by_core.values() for rank, cpu in enumerate(cpus))
    return [cpu for _, cpu in ranked[:count]]


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def cause(status: int, messages: str) -> str:
    """Why a process failed, in one line: for Python, the first exception."""
    if status == -signal.SIGKILL or "Timeout (" in messages:
        return "stopped at a limit"
    found = re.search(r"^([\w.]*(Error|Exception)|reel[\w-]*): .*", messages, re.MULTILINE)
    return found[0] if found else f"exit status {status}"


@dataclass
class Runner:
    build: Path  # where the programs are
    device: str
    precision: str
    limit: float | None  # seconds for all that it runs
    began: float = field(default_factory=time.monotonic)
    peers: set[str] = field(default_factory=set)  # names and versions of those that have run
    failures: dict[str, str] = field(default_factory=dict)

    @property
    def on_card(self) -> bool:
        return self.device != "cpu"

    @property
    def seconds_left(self) -> float:
        return math.inf if self.limit is None else self.began + self.limit - time.monotonic()

    @property
    def device_options(self) -> list[str]:
        return ["--device", self.device, "--precision", self.precision]

    @contextmanager
    def start(
        self, threads: int, command: Sequence[object], **streams: Any
    ) -> Iterator[tuple["subprocess.Popen[bytes]", float]]:
        """A process, which is stopped when time runs out, and the moment before it began. On the
        CPU it gets as many cores as it has threads, and with a card it gets all."""
        ours = os.sched_getaffinity(0)
        # The child inherits them. Setting them in the child would need a slow fork.
        os.sched_setaffinity(0, ours if self.on_card else pick_cores(threads))
        try:
            start = time.perf_counter()
            process = subprocess.Popen([str(word) for word in command], **streams)
        finally:
            os.sched_setaffinity(0, ours)
        alarm = threading.Timer(self.seconds_left, os.kill, [process.pid, signal.SIGKILL])
        if self.limit is not None:
            alarm.start()
        with suppress(BrokenPipeError), process:  # closing its input fails if it has ended
            try:
                yield process, start
            finally:
                alarm.cancel()

    def run(self, threads: int, *command: object) -> Finished:
        """A command's messages show only if it fails."""
        if self.seconds_left < 1:
            return Finished("", "no time was left")
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
            with self.start(threads, command, stdout=output, stderr=messages) as (process, start):
                _, status, usage = os.wait4(process.pid, 0)
                seconds = time.perf_counter() - start
                process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            messages.seek(0)
            failure, text = None, messages.read()
            if process.returncode != 0:
                progress(text)
                failure = cause(process.returncode, text)
            return Finished(output.read(), failure, seconds, usage.ru_maxrss * 1024 / 1e6, text)

    def pytorch(self, threads: int, arguments: list[object], jobs: list[str]) -> Times:
        """Runs PyTorch's jobs. One that fails is noted, and a new process does those after it."""
        script = Path(__file__).with_name("torch_peer.py")
        options = [*self.device_options, "--threads", threads]
        if self.limit is not None:
            options += ["--patience", self.limit / (3 if self.on_card else 2)]
        times: Times = {}
        while jobs:
            finished = self.run(threads, sys.executable, script, *options, *arguments, *jobs)
            # Libraries print there too, and the last line may be cut short.
            lines = re.findall(r'^(?:".*"|\[[\d.,e+ -]*\])$', finished.output, re.MULTILINE)
            if not lines:
                self.failures["PyTorch"] = finished.failure or "it printed nothing"
                break
            about, *results = map(json.loads, lines)
            self.peers.add(about)
            times.update(zip(jobs, results, strict=False))
            jobs = jobs[len(results) :]
            if jobs:
                self.failures[f"PyTorch, {jobs.pop(0)}"] = finished.failure or "it gave no result"
        return times
