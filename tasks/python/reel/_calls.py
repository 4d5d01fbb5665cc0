"""What a long call into the library needs: its examples in files, and someone to tell."""

from __future__ import annotations

import json
import math
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from reel._native import Error
from reel._types import StrPath

# pathlib, tempfile and logging would double the time that `import reel` takes.
if TYPE_CHECKING:
    from pathlib import Path


class Source(NamedTuple):
    paths: list[StrPath]
    listed: bool = False


class Listener:
    """Passes the library's news on. It hides `folder`, so a list's third item reads "data:3"."""

    def __init__(
        self, folder: Path | None = None, progress: Callable[[dict[str, Any]], object] | None = None
    ) -> None:
        self._folder = folder
        self._progress = progress

    def warn(self, line: str, depth: int = 0) -> None:
        warnings.warn(without_folder(line, self._folder), UserWarning, stacklevel=3 + depth)

    def note(self, line: str) -> None:
        import logging

        if line.startswith("warning: "):
            self.warn(line.removeprefix("warning: "), depth=1)
        else:
            logging.getLogger("reel").info(without_folder(line, self._folder))

    def epoch(self, report: str, epochs: int) -> None:
        if self._progress is not None:
            self._progress(json.loads(report) | {"epochs": epochs})


def without_folder(message: str, folder: Path | None) -> str:
    return message.replace(f"{folder}/", "") if folder else message


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder for one call, which its errors do not mention."""
    import tempfile
    from pathlib import Path

    with tempfile.TemporaryDirectory(prefix="reel-") as name:
        try:
            yield Path(name)
        except Error as error:
            error.args = (without_folder(str(error), Path(name)),)
            raise


def source_of(data: object, name: str, folder: Path) -> Source:
    """A list of examples goes to a file, so that one reader checks all data alike."""
    if isinstance(data, str | os.PathLike):
        return Source([data])
    if hasattr(data, "columns"):  # whose items would be its columns' names
        raise TypeError(f'{name} cannot be a data frame; pass its to_dict("records")')
    if not isinstance(data, Iterable) or isinstance(data, bytes | Mapping):
        wanted = "a path, or a list of paths or of examples"
        raise TypeError(f"{name} must be {wanted}, not {type(data).__name__}")
    items = list(data)
    if all(isinstance(item, str | os.PathLike) for item in items):
        return Source(items)
    with (folder / name).open("w", encoding="ascii") as file:
        for index, item in enumerate(items):
            file.write(_line_of(item, f"{name}[{index}]") + "\n")
    return Source([folder / name], listed=True)


def _line_of(example: object, name: str) -> str:
    match example:
        case Mapping():
            record = dict(example)
        case [str(text), intent]:
            record = {"text": text, "intent": intent}
        case [text, _]:
            raise TypeError(f"the text of {name} must be a str, not {type(text).__name__}")
        case _:
            kind = type(example).__name__
            raise TypeError(f"{name} must be a (text, intent) pair or a dict, not {kind}")
    record = {key: None if _is_missing(value) else value for key, value in record.items()}
    try:
        return json.dumps(record, allow_nan=False, default=_plain)
    except (TypeError, ValueError) as error:
        raise type(error)(f"{name}: {error}") from None


def _is_missing(value: object) -> bool:
    """As pandas marks an empty cell."""
    if isinstance(value, float):
        return math.isnan(value)
    return type(value).__name__ in ("NAType", "NaTType")


def _plain(value: Any) -> object:
    if hasattr(value, "isoformat"):
        return value.isoformat()
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers
        return value.tolist()
    if isinstance(value, set | frozenset):
        return sorted(value)
    raise TypeError(f"an example cannot hold a {type(value).__name__}")
