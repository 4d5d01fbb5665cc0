"""Runs each side of compare.py in processes of its own, so that one's idle threads cannot disturb
the other. This process must stay small, since Linux counts a parent's memory in its child's peak.
"""

import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

# For each job, its measurements.
Times = dict[str, list[float]]


@dataclass(frozen=True)
class Finished:
    output: str
    failure: str | None
    seconds: float = 0
    peak_megabytes: float = 0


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
    device: str
    precision: str
    limit: float | None  # seconds for all that it runs
    start: float = field(default_factory=time.monotonic)
    about_peer: str = "PyTorch did not start"
    failures: dict[str, str] = field(default_factory=dict)

    @property
    def on_card(self) -> bool:
        return self.device != "cpu"

    @property
    def device_options(self) -> list[str]:
        return ["--device", self.device, "--precision", self.precision]

    def run(self, threads: int, *command: object) -> Finished:
        """On the CPU a command gets as many cores as it has threads, and with a card it gets all.
        Its messages show only if it fails."""
        left = None if self.limit is None else self.start + self.limit - time.monotonic()
        if left is not None and left < 1:
            return Finished("", "no time was left")
        cores = os.sched_getaffinity(0) if self.on_card else pick_cores(threads)
        with tempfile.TemporaryFile("w+") as output, tempfile.TemporaryFile("w+") as messages:
            start = time.perf_counter()
            process = subprocess.Popen(
                [str(word) for word in command],
                stdout=output,
                stderr=messages,
                preexec_fn=lambda: os.sched_setaffinity(0, cores),
            )
            signal.signal(signal.SIGALRM, lambda *_: os.kill(process.pid, signal.SIGKILL))
            signal.setitimer(signal.ITIMER_REAL, left or 0)
            _, status, usage = os.wait4(process.pid, 0)
            signal.setitimer(signal.ITIMER_REAL, 0)
            seconds = time.perf_counter() - start
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            messages.seek(0)
            failure = None
            if process.returncode != 0:
                text = messages.read()
                progress(text)
                failure = cause(process.returncode, text)
            return Finished(output.read(), failure, seconds, usage.ru_maxrss * 1024 / 1e6)

    def peer(self, threads: int, arguments: list[object], jobs: list[str]) -> Times:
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
            self.about_peer, *results = map(json.loads, lines)
            times.update(zip(jobs, results, strict=False))
            jobs = jobs[len(results) :]
            if jobs:
                self.failures[f"PyTorch, {jobs.pop(0)}"] = finished.failure or "it gave no result"
        return times
