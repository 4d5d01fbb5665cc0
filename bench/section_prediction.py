"""One utterance at a time on one thread, beside ONNX Runtime."""

import json
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from corpus import as_seq_folder, lines_of, sample_warning, short_name
from latency import STATISTICS, summarise
from processes import Runner, Times, progress
from reel_programs import Counters, converse, reel
from report import MISSING, Section, Settings, is_whole, middle, ratio, spread, table

SECONDS = 0.3  # for each row in each turn
STARTS = 5  # of `reel predict` in each turn
PRESETS = ["plain", "default"]
EPOCHS = 5  # the speed of prediction does not depend on it
BASELINE = "ONNX Runtime, fp32"
LIBRARY_ROWS = {"first pass": "predict/first-pass", "later passes": "predict/later-passes"}
SCORES = ["intent_accuracy", "slot_f1"]


def new_times() -> dict[str, Times]:
    return defaultdict(lambda: defaultdict(list))


@dataclass
class Contest:
    """Both sides on one trained model, which has a file for each precision."""

    name: str
    files: dict[str, Path]
    latencies: dict[str, Times] = field(default_factory=new_times)  # by row, then by statistic
    library: dict[str, Counters] = field(default_factory=lambda: defaultdict(Counters))
    starts: dict[str, Times] = field(default_factory=new_times)  # by precision

    def note(self, row: str, statistics: dict[str, float]) -> None:
        for statistic, value in statistics.items():
            self.latencies[row][statistic].append(value)

    def time_onnx_runtime(self, runner: Runner, texts: Path) -> None:
        script = Path(__file__).with_name("onnx_peer.py")
        finished = runner.run(1, sys.executable, script, self.files["fp32"], texts, SECONDS)
        if finished.failure:
            runner.failures[f"ONNX Runtime, {self.name}"] = finished.failure
            return
        about, results = json.loads(finished.output.splitlines()[-1])
        runner.peers.add(about)
        for precision, statistics in results.items():
            self.note(f"ONNX Runtime, {precision}", statistics)

    def time_reel(self, runner: Runner, threads: int, texts: Path) -> None:
        lines = lines_of(texts)
        for precision, file in self.files.items():
            options = ["--model", file, "--texts", texts]
            turn = Counters()
            turn.measure(runner, 1, "|".join(LIBRARY_ROWS.values()), SECONDS, *options)
            for title, row in LIBRARY_ROWS.items():
                statistics = {key: value for key in STATISTICS for value in turn.of(row, key)}
                self.note(f"reel, {precision}, {title}", statistics)
            self.library[precision].measure(runner, threads, "predict/batched", SECONDS, *options)
            if talk := converse(runner, file, [lines[0], *lines]):
                self.note(f"reel, {precision}, first pass on a pipe", summarise(talk.later_answers))
            for _ in range(STARTS):
                if talk := converse(runner, file, lines[:1]):
                    self.starts[precision]["ms"].append(1e3 * talk.first_answer)
                    self.starts[precision]["MB"].append(talk.peak_megabytes)

    def latency_rows(self) -> list[list[str]]:
        baseline = self.latencies[BASELINE]["median_us"]
        rows = []
        for row, times in self.latencies.items():
            figures = [
                spread(times["median_us"]),
                middle(times["mean_us"]),
                middle(times["p99_us"]),
            ]
            rows.append([row, *figures, ratio(baseline, times["median_us"])])
        return rows

    def file_row(self, runner: Runner, precision: str, test: Path) -> list[str]:
        if (file := self.files.get(precision)) is None:
            return [self.name, precision, "failed", *[MISSING] * (len(SCORES) + 3)]
        scores = json.loads(reel(runner, 1, "eval", file, test, "--json").output or "{}")
        return [
            *[self.name, precision, middle([file.stat().st_size / 1e6])],
            *(f"{100 * scores[score]:.2f}" if score in scores else "" for score in SCORES),
            spread(self.starts[precision]["ms"]),
            middle(self.starts[precision]["MB"]),
            spread(self.library[precision].of("predict/batched", "items_per_second")),
        ]


def contests_for(runner: Runner, settings: Settings) -> list[Contest]:
    models = list(settings.models)
    for preset in [] if models else PRESETS:
        progress(f"Training the {preset} model")
        model = settings.scratch / f"{preset}.reel"
        arguments = [
            settings.data[0],
            "--preset",
            preset,
            "--epochs",
            EPOCHS,
            *runner.device_options,
        ]
        if not reel(runner, settings.threads, "train", *arguments, "-o", model).failure:
            models.append(model)
    contests = []
    for number, model in enumerate(models):
        small = settings.scratch / f"int8-{number}.reel"
        failed = reel(runner, 1, "quantize", model, "-o", small).failure
        contests.append(Contest(model.stem, {"fp32": model} | ({} if failed else {"int8": small})))
    return contests


def prediction(runner: Runner, settings: Settings) -> Section:
    test = settings.test or settings.data[0]
    texts = as_seq_folder(runner, test, settings.scratch) / "seq.in"
    contests = contests_for(runner, settings) if lines_of(texts) else []
    for _ in settings.each_turn("prediction"):
        for contest in contests:
            contest.time_onnx_runtime(runner, texts)
            contest.time_reel(runner, settings.threads, texts)

    paragraphs = [
        "## Prediction",
        f"Microseconds for one utterance of {short_name(test)}, on one thread. reel takes text and "
        "gives JSON; its first pass starts with a model that has just been loaded, and a "
        "time on a pipe includes the trip from Python and back. ONNX Runtime is "
        "called from Python, and runs only the network, from token ids to scores. Where a word is "
        "a bag of features it gets bags of about the right size, and it has no linear model, known "
        "values or Viterbi decoding to run.",
    ]
    rows = []
    for contest in contests:
        header = [f"The {contest.name} model", "Median", "Mean", "99th percentile", "Speed-up"]
        paragraphs.append(table(header, contest.latency_rows()))
        rows += contest.latency_rows()
    files = [
        c.file_row(runner, precision, test) for c in contests for precision in ("fp32", "int8")
    ]
    header = ["Model", "Weights", "File, MB", "Intent accuracy", "Slot F1"]
    header += [
        "Start to first answer, ms",
        "Peak MB",
        f"Texts a second, in later passes on {settings.threads} threads",
    ]
    paragraphs += [
        table(header, files),
        *sample_warning([] if settings.models else settings.data[:1]),
    ]
    return Section(paragraphs, is_whole(rows + files))
