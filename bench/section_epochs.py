"""An epoch of the plain model, beside PyTorch."""

from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from corpus import as_seq_folder, lines_of, sample_warning, short_name
from plan import RETAIN_NOTE, epoch_modes
from processes import Finished, Runner, Times
from reel_programs import plain_epochs
from report import MISSING, Section, Settings, fastest, is_whole, middle, ratio, spread, table

EPOCHS = 2  # that are timed in each turn


@dataclass
class Contest:
    """Both sides on one set of data."""

    name: str
    folder: Path
    ours: list[float] = field(default_factory=list)
    commands: list[Finished] = field(default_factory=list)
    trials: Times = field(default_factory=dict)  # one epoch of each of PyTorch's variants
    best: dict[str, str] = field(default_factory=dict)  # for each mode, its fastest variant
    theirs: Times = field(default_factory=lambda: defaultdict(list))

    def take_turn(self, runner: Runner, threads: int) -> None:
        seconds, finished = plain_epochs(runner, threads, self.folder, EPOCHS)
        self.commands += [finished] if seconds else []
        self.ours += seconds
        if not self.best:
            modes = epoch_modes(runner.on_card)
            everything = [variant for variants in modes.values() for variant in variants]
            self.trials = runner.pytorch(threads, ["train", self.folder, 1], everything)
            self.best = {mode: fastest(variants, self.trials) for mode, variants in modes.items()}
        jobs = [variant for variant in self.best.values() if variant in self.trials]
        for job, seconds in runner.pytorch(threads, ["train", self.folder, EPOCHS], jobs).items():
            self.theirs[job] += seconds

    def rows(self) -> list[list[str]]:
        lines = lines_of(self.folder / "seq.in")
        size = [f"{len(lines):,}", f"{sum(len(line.split()) for line in lines):,}"]
        rows = []
        for variant in self.best.values():
            # If time ran out, the trial serves: it too was warm.
            theirs = self.theirs[variant] or self.trials.get(variant, [])
            times = [spread(self.ours), spread(theirs)]
            rows.append([self.name, *size, *times, variant, ratio(theirs, self.ours)])
        return rows

    def details(self) -> list[str]:
        return [
            self.name,
            spread([command.seconds for command in self.commands]),
            middle([command.peak_megabytes for command in self.commands]),
            ", ".join(f"{job} {middle(seconds)}" for job, seconds in self.trials.items())
            or MISSING,
        ]


def epochs(runner: Runner, settings: Settings) -> Section:
    contests = [
        Contest(short_name(data), as_seq_folder(runner, data, settings.scratch))
        for data in settings.data
    ]
    for _ in settings.each_turn("epochs"):
        for contest in contests:
            contest.take_turn(runner, settings.threads)

    rows = [row for contest in contests for row in contest.rows()]
    header = ["Data", "Examples", "Words", "reel, s", "PyTorch, s", "Its best variant", "Speed-up"]
    details = ["Data", "`reel train`, s", "Its peak MB", "PyTorch's variants at one epoch each, s"]
    paragraphs = [
        "## An epoch of the plain model",
        f"Threads: {settings.threads}. reel's time includes batching, and PyTorch's leaves it out.",
        table(header, rows),
        f"The whole of `reel train` reads the data, runs {EPOCHS + 1} epochs and saves the model.",
        table(details, [contest.details() for contest in contests]),
        *([] if runner.on_card else [RETAIN_NOTE]),
        *sample_warning(settings.data),
    ]
    return Section(paragraphs, is_whole(rows))
