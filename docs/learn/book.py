"""Keeps the book true to the code.

    python3 docs/learn/book.py build            rewrites what has drifted
    python3 docs/learn/book.py build --check    fails if anything has

In a chapter, what stands between `<!-- KIND ARGUMENT... -->` and `<!-- end -->` comes from the
function of that name in Sources. `within=N` lets its numbers differ by N, and `factor=N` by that
ratio, for those that depend on the processor. Any other decimal may differ by 1 in its last digit.
"""

import argparse
import hashlib
import html
import json
import re
import shlex
import subprocess
import sys
import tempfile
import textwrap
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

BOOK = Path(__file__).resolve().parent
ROOT = BOOK.parent.parent
REGION = re.compile(r"<!-- (?!end -->)(.*?) -->(.*?)<!-- end -->", re.DOTALL)
NUMBER = re.compile(r"(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)")


class BookError(Exception):
    pass


@dataclass(frozen=True)
class Tolerance:
    within: float = 0
    factor: float = 1

    def allows(self, old: str, new: str) -> bool:
        a, b = Decimal(old), Decimal(new)
        whole = old.lstrip("-").isdigit()
        last_digit = 0 if whole else 10.0 ** min(int(x.as_tuple().exponent) for x in (a, b))
        if float(abs(a - b)) <= max(self.within, last_digit * 1.001):
            return True
        return a * b > 0 and float(max(a / b, b / a)) <= self.factor

    def agree(self, old: str, new: str) -> bool:
        before, after = NUMBER.split(old), NUMBER.split(new)
        return before[::2] == after[::2] and all(map(self.allows, before[1::2], after[1::2]))


def cut(source: str, first: str, last: str | None) -> str:
    """From the line with `first`, past one with `last` or else a brace, until the braces close."""
    lines = source.splitlines()
    starts = [i for i, line in enumerate(lines) if first in line]
    if len(starts) != 1:
        raise BookError(f"{len(starts)} lines hold {first!r}, and one must")
    for end in range(starts[0], len(lines)):
        text = "\n".join(lines[starts[0] : end + 1])
        if (last or "{") in text and text.count("{") == text.count("}"):
            return textwrap.dedent(text)
    raise BookError(f"what starts at {first!r} does not end")


def first_match(pattern: str, text: str, what: str) -> str:
    match = re.search(pattern, text, re.DOTALL)
    if match is None:
        raise BookError(f"there is no {what}")
    return match[1]


class Sources:
    """What a region may hold. Pictures are collected in `files`."""

    def __init__(self, build: Path) -> None:
        self.build = build
        self.lessons: dict[str, tuple[str, dict[str, float]]] = {}
        self.files: dict[str, str] = {}

    def run(self, program: str, *arguments: str) -> str:
        command = [str(self.build / program), *arguments]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False)
        if done.returncode != 0:
            raise BookError(f"{program} failed: {done.stderr}")
        return done.stdout

    def lesson(self, name: str) -> tuple[str, dict[str, float]]:
        if name not in self.lessons:
            with tempfile.TemporaryDirectory() as folder:
                page = Path(folder, f"{name}.html")
                data = self.run("reel", "learn", name, "--json", "--threads", "1", "-o", str(page))
                self.lessons[name] = page.read_text("utf-8"), json.loads(data)["figures"]
        return self.lessons[name]

    def code(self, path: str, first: str, last: str | None = None) -> str:
        lines = cut((ROOT / path).read_text("utf-8"), first, last)
        return f"\n```cpp\n{lines}\n```\n<sub>[{path}](../../{path})</sub>\n"

    def output(self, example: str) -> str:
        return f"\n```text\n{self.run(f'example_{example}')}```\n"

    def number(self, lesson: str, name: str, form: str) -> str:
        return format(self.lesson(lesson)[1][name], form)

    def verbatim(self, lesson: str, start: str) -> str:
        text = first_match(f"<pre>({re.escape(start)}.*?)</pre>", self.lesson(lesson)[0], start)
        return f"\n```text\n{html.unescape(text)}\n```\n"

    def table(self, lesson: str, name: str) -> str:
        body = first_match(f'<table id="{name}">(.*?)</table>', self.lesson(lesson)[0], name)
        rows = [re.findall(r"<t[hd]( class)?[^>]*>(.*?)</t", row) for row in body.split("<tr>")[1:]]
        lines = [[html.unescape(text) for _, text in row] for row in rows]
        lines.insert(1, ["--:" if is_number else "---" for is_number, _ in rows[0]])
        return "\n\n" + "".join(f"| {' | '.join(cells)} |\n" for cells in lines) + "\n"

    def plot(self, lesson: str, *names: str) -> str:
        images = ""
        for name in names:
            svg = first_match(f'(<svg id="{name}".*?</svg>\n)', self.lesson(lesson)[0], name)
            self.files[f"{lesson}-{name}.svg"] = svg
            title = first_match('aria-label="(.*?)"', svg, "title")
            images += f"![{title}](figures/{lesson}-{name}.svg)\n"
        return f"\n\n{images}\n"

    def graph(self, example: str) -> str:
        """Versions of Graphviz draw differently, so the picture is known by its source's hash."""
        dot = self.run(f"example_{example}")
        stamp = f"<!-- {hashlib.sha256(dot.encode()).hexdigest()} -->\n"
        path = BOOK / "figures" / f"{example}.svg"
        svg = path.read_text("utf-8") if path.exists() else ""
        if not svg.endswith(stamp):
            svg = subprocess.check_output(["dot", "-Tsvg"], input=dot, encoding="utf-8") + stamp
        self.files[path.name] = svg
        return f"\n\n![The tape as a graph](figures/{path.name})\n\n"

    def make(self, kind: str, arguments: list[str]) -> str:
        if kind not in ("code", "output", "number", "verbatim", "table", "plot", "graph"):
            raise BookError("no such kind of region")
        return str(getattr(self, kind)(*arguments))


def refresh(chapter: str, sources: Sources, drifted: list[str]) -> str:
    """The chapter as it should be. Names each region that was not so in `drifted`."""

    def region(match: re.Match[str]) -> str:
        kind, *words = shlex.split(match[1])
        limits = [word for word in words if re.fullmatch(r"(within|factor)=[\d.]+", word)]
        tolerance = Tolerance(**{k: float(v) for k, v in (word.split("=") for word in limits)})
        try:
            new = sources.make(kind, [word for word in words if word not in limits])
        except (BookError, KeyError, OSError) as error:
            raise BookError(f"{match[1]}: {error}") from error
        if new == match[2] or (kind != "code" and tolerance.agree(match[2], new)):
            return match[0]
        drifted.append(match[1])
        return f"<!-- {match[1]} -->{new}<!-- end -->"

    if "```cpp" in REGION.sub("", chapter):
        raise BookError("it has C++ that is not cut from a source")
    return REGION.sub(region, chapter)


def main() -> int:
    parser = argparse.ArgumentParser(description="Keeps the book true to the code.")
    parser.add_argument("build", type=Path, help="a build folder with reel and the examples")
    parser.add_argument("--check", action="store_true", help="change nothing")
    options = parser.parse_args()

    sources = Sources(options.build.resolve())
    changes: dict[Path, str] = {}
    for path in sorted(BOOK.glob("*.md")):
        drifted: list[str] = []
        try:
            text = refresh(path.read_text("utf-8"), sources, drifted)
        except BookError as error:
            sys.exit(f"{path.name}: {error}")
        for directive in drifted:
            changes[path] = text
            print(f"{path.name}: drifted: {directive}")
    for name, svg in sources.files.items():
        path = BOOK / "figures" / name
        if not path.exists() or not Tolerance().agree(path.read_text("utf-8"), svg):
            changes[path] = svg
            print(f"figures/{name}: drifted")
    if options.check and changes:
        sys.exit("Run docs/learn/book.py without --check, then read the prose around each change.")
    for path, text in changes.items():
        path.write_text(text, "utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main())
