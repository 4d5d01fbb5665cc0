"""What the sections of compare.py share: their settings, their turns and their Markdown."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from processes import progress

MISSING = "none"


@dataclass(frozen=True)
class Settings:
    data: list[Path]
    test: Path | None
    corpus: Path | None
    encoder: str | None
    models: list[Path]
    threads: int
    turns: int
    plot: Path | None
    scratch: Path  # a folder that lasts for the run

    def each_turn(self, subject: str) -> Iterator[int]:
        for turn in range(self.turns):
            progress(f"Timing {subject}, turn {turn + 1} of {self.turns}")
            yield turn


@dataclass(frozen=True)
class Section:
    paragraphs: list[str]
    complete: bool  # whether every comparison has both of its sides


def figure(value: float) -> str:
    """Three digits, and no exponent."""
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}".rstrip(".")


def middle(values: list[float]) -> str:
    return figure(median(values)) if values else MISSING


def spread(values: list[float]) -> str:
    if len(values) < 2:
        return middle(values)
    return f"{middle(values)} ({figure(min(values))} to {figure(max(values))})"


def percent(values: list[float]) -> str:
    return f"{median(values):.0f}%" if values else MISSING


def ratio(above: list[float], below: list[float]) -> str:
    return f"{median(above) / median(below):.2f}x" if above and below else MISSING


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def is_whole(rows: list[list[str]]) -> bool:
    return bool(rows) and all(MISSING not in row for row in rows)


def fastest(jobs: list[str], times: dict[str, list[float]]) -> str:
    timed = [job for job in jobs if times.get(job)]
    return min(timed, key=lambda job: median(times[job]), default=MISSING)
