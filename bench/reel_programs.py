"""Runs reel and reel-bench, and reads what they measure."""

import json
import re
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import PIPE

from processes import Finished, Runner


@dataclass
class Counters:
    """What reel-bench has measured over several turns: for each row and counter, the values."""

    rows: dict[str, dict[str, list[float]]] = field(default_factory=dict)

    def measure(
        self, runner: Runner, threads: int, pattern: str, seconds: float, *options: object
    ) -> None:
        """One turn of the rows whose names match `pattern`, at about `seconds` each."""
        finished = runner.run(
            threads,
            runner.build / "reel-bench",
            *runner.device_options,
            *["--threads", threads, *options],
            f"--benchmark_filter=^({pattern})/(iterations:1/)?(real|manual)_time$",
            f"--benchmark_min_time={seconds}",
            "--benchmark_format=json",
        )
        try:
            rows = json.loads(finished.output)["benchmarks"]
        except json.JSONDecodeError:
            runner.failures["reel-bench"] = finished.failure or "its output is not JSON"
            return
        for row in rows:
            name = re.sub(r"(/iterations:1)?/\w+_time$", "", row["name"])
            if row.get("error_occurred"):
                runner.failures[f"reel-bench, {name}"] = row["error_message"]
                continue
            for counter, value in row.items():
                if isinstance(value, int | float):
                    self.rows.setdefault(name, defaultdict(list))[counter].append(value)

    def of(self, name: str, counter: str = "real_time") -> list[float]:
        return self.rows.get(name, {}).get(counter, [])

    def stems(self, prefix: str) -> list[str]:
        """What lies between `prefix` and the last slash, in the rows that start with it."""
        names = (name.removeprefix(prefix) for name in self.rows if name.startswith(prefix))
        return list(dict.fromkeys(name.rpartition("/")[0] for name in names))


def reel(runner: Runner, threads: int, command: str, *arguments: object) -> Finished:
    finished = runner.run(threads, runner.build / "reel", command, *arguments)
    if finished.failure:
        runner.failures[f"reel {command}"] = finished.failure
    return finished


def train(
    runner: Runner, threads: int, data: Path, *options: object
) -> tuple[list[float], Finished]:
    """The seconds of each epoch, none if it failed, and the whole command's figures."""
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder, "log.jsonl")
        outputs = ["-o", Path(folder, "model.reel"), "--log", log]
        settings = [*runner.device_options, "--threads", threads, *options]
        finished = reel(runner, threads, "train", data, *settings, *outputs)
        lines = [] if finished.failure else log.read_text().splitlines()
        return [json.loads(line)["seconds"] for line in lines], finished


def plain_epochs(
    runner: Runner, threads: int, data: Path, timed: int
) -> tuple[list[float], Finished]:
    """The plain model's epochs, after one to warm up."""
    seconds, finished = train(runner, threads, data, "--preset", "plain", "--epochs", timed + 1)
    return seconds[1:], finished


@dataclass(frozen=True)
class Conversation:
    first_answer: float  # seconds from before the process started
    later_answers: list[float]  # seconds from writing each line to reading its answer
    peak_megabytes: float


def converse(runner: Runner, model: Path, texts: list[bytes]) -> Conversation | None:
    """Asks `reel predict`, on one thread, for one answer at a time through pipes."""
    command = [runner.build / "reel", "predict", model, "--batch", 1, "--threads", 1]
    seconds = []
    with runner.start(1, command, stdin=PIPE, stdout=PIPE) as (process, start):
        assert process.stdin and process.stdout
        try:
            for text in texts:
                process.stdin.write(text + b"\n")
                process.stdin.flush()
                if not process.stdout.readline():
                    raise BrokenPipeError
                seconds.append(time.perf_counter() - start)
                start = time.perf_counter()
        except BrokenPipeError:
            runner.failures["reel predict"] = "it ended before its last answer"
            return None
        # Unlike the figure that comes with an exit, this one leaves out the parent's memory.
        status = Path(f"/proc/{process.pid}/status").read_text()
        kibibytes = int(status.partition("VmHWM:")[2].split()[0])
    return Conversation(seconds[0], seconds[1:], kibibytes * 1024 / 1e6)
