"""Runs a model that `reel export` wrote. It needs `pip install onnxruntime`, and no reel.

    python reel_onnx.py FILE.onnx [TEXT...]

prints a JSON line for each text, or each line of standard input, as `reel predict` does. A language
model writes on from the text instead. In a program:

    from reel_onnx import Model
    answer = Model("assistant.onnx").predict("Will it rain in Lisbon?")

The graph does all the arithmetic. This cuts a text into tokens and looks them up in the file's
metadata.
"""

import argparse
import json
import re
import sys
import unicodedata
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator
from os import PathLike
from typing import Any

import numpy as np
import onnxruntime

Token = re.Match[str]
Span = tuple[int, int, str]  # its first token, the one after its last, and its type

FALLBACK = "nlu_fallback"
QUOTES = dict.fromkeys([*range(0x2018, 0x201C), 0x2BC], "'") | dict.fromkeys(
    range(0x201C, 0x2020), '"'
)
STEM, NEIGHBOURS, NEAR_PAIR, CHARACTERS = range(4)  # the kinds of term
CHINESE = re.compile(
    "[\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0002a6df\U0002a700-\U0002b81f"
    "\U0002b920-\U0002ceaf\U0002f800-\U0002fa1f]"
)


def numbered(entries: list[Any]) -> dict[Any, int]:
    return {entry: i for i, entry in enumerate(entries)}


def padded(rows: list[list[int]]) -> Any:
    table = np.full((len(rows), max(map(len, rows), default=0)), -1, np.int64)
    for i, row in enumerate(rows):
        table[i, : len(row)] = row
    return table


def shape(word: str) -> str:
    """'10:30pm' gives '00.00a'."""
    result = ""
    for category in map(unicodedata.category, word):
        mark = "0" if category == "Nd" else {"L": "a", "P": "."}.get(category[0], "$")
        repeats = (result + mark).endswith(("aa", "0000000"))
        if not repeats and not (category[0] == "M" and result):
            result += mark
    return result


def capitals(word: str) -> list[str]:
    cased = [own for own in map(unicodedata.category, word) if own in ("Lu", "Lt", "Ll")]
    large = len(cased) - cased.count("Ll")
    return ["cT" if large == 1 and cased[0] != "Ll" else "cU"] if large else []


def runs(text: str, shortest: int, longest: int) -> list[str]:
    sizes = range(shortest, longest + 1)
    return [text[i : i + n] for n in sizes for i in range(len(text) - n + 1)]


def fnv1a(text: str) -> int:
    state = 0xCBF29CE484222325
    for byte in text.encode():
        state = (state ^ byte) * 0x100000001B3 % 2**64
    return state


def term(kind: int, first: int, second: int = 0) -> int:
    mixed = ((first ^ first >> 31) * 0x9E3779B97F4A7C15 + second) * 0x9E3779B97F4A7C15 % 2**64
    return (mixed >> 32 << 2 | kind) % 2**32


def run_terms(word: str, shortest: int) -> list[int]:
    return [term(CHARACTERS, fnv1a(run)) for run in runs(f" {word[:40]} ", shortest, 5)]


class File:
    """A graph, and its metadata."""

    def __init__(self, path: str | PathLike[str], options: Any = None) -> None:
        self.session = onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])
        metadata = self.session.get_modelmeta().custom_metadata_map
        if metadata.get("reel_onnx") != "1":
            raise ValueError(f"{path} was not exported by the reel that wrote this script")
        self.about = {key: json.loads(value) for key, value in metadata.items()}
        self.patterns = {
            name: re.compile(self.about[f"{name}_pattern"])
            for name in ("token", "word", "run", "ignorable")
        }
        self.outputs = [output.name for output in self.session.get_outputs()]

    def run(self, inputs: dict[str, Any]) -> dict[str, Any]:
        return dict(zip(self.outputs, self.session.run(self.outputs, inputs), strict=True))

    def fold(self, word: str) -> str:
        """The form under which a word is looked up."""
        plain = self.patterns["ignorable"].sub("", word.translate(QUOTES)).casefold()
        return unicodedata.normalize("NFC", unicodedata.normalize("NFKD", plain).casefold()) or word


class Terms:
    """What the linear model reads: hashes of stems, of pairs of them and of runs of characters."""

    def __init__(self, file: File) -> None:
        self.ids = numbered(file.about["terms"])
        self.run = file.patterns["run"]

    def stem(self, word: str) -> int:
        if "0" <= word[0] <= "9":
            return fnv1a(shape(word))
        return fnv1a(word[: 4 if self.run.match(word) else 1])

    def counted(self, words: list[str]) -> Any:
        stems = [self.stem(word) for word in words]
        counts = Counter(own for word in words for own in run_terms(word, 2))
        edge = [fnv1a("")] if stems else []
        pairs = zip(edge + stems, stems + edge, strict=True)
        counts.update(term(NEIGHBOURS, *pair) for pair in pairs)
        for i, stem in enumerate(stems):
            counts[term(STEM, stem)] += 1
            near = stems[max(i - 4, 0) : i]
            counts.update(term(NEAR_PAIR, *sorted([other, stem])) for other in near)
        rows = [[self.ids.get(own, -1), own % 4, count] for own, count in counts.items()]
        return np.array(rows, np.int64).reshape(-1, 3)

    def knows(self, word: str) -> bool:
        if term(STEM, self.stem(word)) in self.ids:
            return True
        parts = run_terms(word, 3)
        return 3 * sum(part in self.ids for part in parts) >= len(parts)

    def recognises(self, words: list[str]) -> bool:
        """Punctuation counts only where it is all that there is."""
        return any(map(self.knows, [word for word in words if shape(word) != "."] or words))


class WordPieces:
    """BERT's tokeniser, for a model on a pretrained encoder."""

    def __init__(self, file: File) -> None:
        self.ids = numbered(file.about["pieces"])
        self.options = file.about["piece_options"]
        self.units = re.compile("|".join([*map(re.escape, self.options["marks"]), "."]), re.DOTALL)
        self.has_slots = "spans" in file.outputs

    def letters(self, char: str) -> str:
        """What a character becomes, between spaces if it stands alone."""
        is_unseen = char == "\ufffd" or unicodedata.category(char) in ("Cc", "Cf", "Co")
        if is_unseen and char not in "\t\n\r":
            return ""
        parts = [char]
        if self.options["strip_accents"]:
            parts = [
                c for c in unicodedata.normalize("NFD", char) if unicodedata.category(c) != "Mn"
            ]
        result = ""
        for part in parts:
            is_mark = unicodedata.category(part)[0] in ("PS" if part.isascii() else "P")
            letter = part.lower() if self.options["lower_case"] else part
            result += f" {letter} " if is_mark else letter
        return f" {result} " if self.options["splits_chinese"] and CHINESE.match(char) else result

    def cut_word(self, word: str, places: list[int]) -> list[tuple[int, int, int]]:
        pieces, first = [], 0
        while first < len(word):
            prefix = "##" if first else ""
            ends = range(len(word), first, -1) if len(word) <= 100 else ()
            end = next((end for end in ends if prefix + word[first:end] in self.ids), None)
            if end is None:
                return [(self.ids["[UNK]"], places[0], places[-1] + 1)]
            pieces.append((self.ids[prefix + word[first:end]], places[first], places[end - 1] + 1))
            first = end
        return pieces

    def cut(self, text: str) -> list[tuple[int, int, int]]:
        """Each piece's id, start and end."""
        pieces, letters, places = [], "", []
        for unit in self.units.finditer(text):
            is_mark = unit[0] in self.options["marks"]
            if is_mark:
                pieces.append((self.ids[unit[0]], *unit.span()))
            own = " " if is_mark else self.letters(unit[0])
            letters += own
            places += [unit.start()] * len(own)
        for word in re.finditer(r"\S+", letters):
            pieces += self.cut_word(word[0], places[word.start() : word.end()])
        return sorted(pieces, key=lambda piece: piece[1])

    def inputs(self, text: str, tokens: list[Token]) -> dict[str, Any]:
        pieces, most = self.cut(text), self.options["longest"] - 2
        ids, starts, ends = ([piece[i] for piece in pieces] for i in range(3))
        firsts = range(0, len(ids), most) if ids and self.has_slots else [0]
        windows = [[self.ids["[CLS]"], *ids[i : i + most], self.ids["[SEP]"]] for i in firsts]
        if not self.has_slots:
            return {"pieces": padded(windows)}
        own = [range(bisect_right(ends, t.start()), bisect_left(starts, t.end())) for t in tokens]
        places = [[i + 1 + i // most * 2 for i in word] for word in own]  # past the windows' marks
        return {"pieces": padded(windows), "word_pieces": padded(places)}


class Model:
    """An intent and slot model. `options` is an onnxruntime.SessionOptions."""

    def __init__(self, path: str | PathLike[str] | File, options: Any = None) -> None:
        self.file = path if isinstance(path, File) else File(path, options)
        self.about = self.file.about
        if self.about["kind"] != "intents-and-slots":
            raise ValueError("this is a language model: use LanguageModel")
        self.features = numbered(self.about["features"])
        self.terms = Terms(self.file) if "terms" in self.about else None
        self.pieces = WordPieces(self.file) if "pieces" in self.about else None
        self.value_types: dict[str, list[str]] = {}
        for name, values in self.about["known_values"].items():
            for value in values:
                self.value_types.setdefault(value, []).append(name)
        self.regexes = []
        if self.about["regexes"]:
            import re2  # type: ignore[import-not-found]  # pip install google-re2

            self.regexes = [(name, re2.compile(regex)) for name, regex in self.about["regexes"]]

    def spellings(self, token: str, word: str) -> list[str]:
        """A token's features, where `word` is its folded form."""
        if self.about["spelling"] == "exact":
            return ["w" + unicodedata.normalize("NFC", token)]
        if self.about["spelling"] == "folded":
            return ["w" + word]
        grams = ["g" + gram for gram in runs(f"<{word[:40]}>", 3, 4)]
        return ["w" + word, *grams, "s" + shape(word), *capitals(token)]

    def known_values(self, words: list[str]) -> Iterator[Span]:
        for first in range(len(words)):
            for end in range(first + 1, min(first + 12, len(words)) + 1):
                for name in self.value_types.get(" ".join(words[first:end]), []):
                    yield first, end, name

    def matches(self, text: str, tokens: list[Token]) -> Iterator[Span]:
        starts, ends = [t.start() for t in tokens], [t.end() for t in tokens]
        for name, regex in self.regexes:
            at = 0
            while at < len(tokens) and (match := regex.search(text, starts[at])):
                first, end = bisect_right(ends, match.start()), bisect_left(starts, match.end())
                if end > first and match.end() > match.start():
                    yield first, end, "\t" + name
                at = max(end, at + 1)

    def inputs(self, text: str, tokens: list[Token]) -> dict[str, Any]:
        words = [self.file.fold(token[0]) for token in tokens]
        marks: list[set[str]] = [set() for _ in words]
        for first, end, name in [*self.known_values(words), *self.matches(text, tokens)]:
            places = "U" if end - first == 1 else "B" + "I" * (end - first - 2) + "L"
            for i, place in enumerate(places, first):
                marks[i].add("m" + place + name)
        bags = []
        for token, word, own in zip(tokens, words, marks, strict=True):
            names = self.spellings(token[0], word) + sorted(own)
            bags.append([self.features[name] for name in names if name in self.features])
        inputs = {"features": padded(bags)}
        if self.terms:
            inputs["terms"] = self.terms.counted(words)
            inputs["familiar"] = np.array(any(marks) or self.terms.recognises(words))
        return inputs | self.pieces.inputs(text, tokens) if self.pieces else inputs

    def intents(self, outputs: dict[str, Any]) -> dict[str, Any]:
        if "confidences" not in outputs:
            return {"intent": {"name": None, "confidence": 0.0}, "intent_ranking": []}
        names, confidences = self.about["intents"], outputs["confidences"].tolist()
        order = sorted(range(len(names)), key=lambda i: -confidences[i])

        def listed(ids: list[int]) -> list[dict[str, Any]]:
            return [{"name": names[i], "confidence": round(confidences[i], 6)} for i in ids]

        ranking = listed(order[:10])
        if outputs["falls_back"]:
            ranking = [own for own in ranking if own["name"] != FALLBACK]
            best = ranking[0]["confidence"] if ranking else 0.0
            ranking.insert(0, {"name": FALLBACK, "confidence": round(max(best, 1 - best), 6)})
        answer = {"intent": ranking[0], "intent_ranking": ranking}
        if "chosen" in outputs:
            answer["intents"] = listed(
                [i for i in order if outputs["chosen"][i] and names[i] != FALLBACK]
            )
        return answer

    def entities(self, tokens: list[Token], outputs: dict[str, Any]) -> Iterator[dict[str, Any]]:
        spans = zip(outputs.get("spans", []), outputs.get("span_confidences", []), strict=True)
        for (first, last, tag), confidence in spans:
            name, *more = self.about["tags"][tag][2:].split("\t")
            start, end = tokens[first].start(), tokens[last - 1].end()
            value = tokens[first].string[start:end]
            spelling = " ".join(map(self.file.fold, self.file.patterns["word"].findall(value)))
            for scope in ("", name):
                value = self.about["synonyms"].get(scope, {}).get(spelling, value)
            yield {
                "entity": name,
                "start": start,
                "end": end,
                "value": value,
                "confidence_entity": round(float(confidence), 6),
            } | {key: own for key, own in zip(("role", "group"), more, strict=False) if own}

    def predict(self, text: str) -> dict[str, Any]:
        """What `reel predict` prints, without canonical values."""
        tokens = list(self.file.patterns["token"].finditer(text))
        if len(tokens) > (most := self.about["most_tokens"]):
            raise ValueError(f"the text has {len(tokens)} tokens, and the limit is {most}")
        outputs = self.file.run(self.inputs(text, tokens))
        return {
            "text": text,
            **self.intents(outputs),
            "entities": list(self.entities(tokens, outputs)),
        }


class LanguageModel:
    """A model of running text. `options` is an onnxruntime.SessionOptions."""

    UNKNOWN, START, LINE_END = range(3)

    def __init__(self, path: str | PathLike[str] | File, options: Any = None) -> None:
        self.file = path if isinstance(path, File) else File(path, options)
        if self.file.about["kind"] != "language":
            raise ValueError("this is an intent and slot model: use Model")
        self.tokens: list[str] = self.file.about["tokens"]
        self.ids = numbered(self.tokens)
        self.has_words = self.file.about["unit"] == "word"

    def words(self, line: str) -> Iterator[str]:
        """A word has a space in front, unless it clings to the one before. "It's" is one word."""
        is_run = self.file.patterns["run"].match
        tokens = list(self.file.patterns["word"].finditer(line))
        i = 0
        while i < len(tokens):
            first = i
            while i + 2 < len(tokens):
                before, mark, after = tokens[i : i + 3]
                touch = before.end() == mark.start() and mark.end() == after.start()
                if not (touch and mark[0] in "'\u2019" and is_run(before[0]) and is_run(after[0])):
                    break
                i += 2
            clings = first > 0 and tokens[first - 1].end() == tokens[first].start()
            yield ("" if clings else " ") + line[tokens[first].start() : tokens[i].end()]
            i += 1

    def encode(self, text: str) -> list[int]:
        """It starts with a line end, so that the first token has one before it too."""
        ids = []
        for line in unicodedata.normalize("NFC", text).split("\n"):
            tokens = self.words(line) if self.has_words else line
            ids += [self.LINE_END, *(self.ids.get(token, self.UNKNOWN) for token in tokens)]
        return ids

    def read(
        self, ids: list[int], state: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        """The log probabilities [ids, tokens] of what follows each, and the next state."""
        state = state or {
            port.name: np.zeros((port.shape[0], 1, port.shape[2]), np.float32)
            for port in self.file.session.get_inputs()[1:]
        }
        outputs = self.file.run({"tokens": np.array(ids, np.int64)[:, None], **state})
        return outputs["log_probs"][:, 0], {name: outputs["next_" + name] for name in state}

    def sample(self, prompt: str = "", length: int = 100, temperature: float = 0.8) -> str:
        """The prompt and `length` more tokens. A temperature of 0 takes the likeliest."""
        random, text, ids, state = np.random.default_rng(), prompt, self.encode(prompt), None
        for _ in range(length):
            for at in range(0, len(ids), 256):
                log_probs, state = self.read(ids[at : at + 256], state)
            scores = log_probs[-1] + temperature * random.gumbel(size=len(self.tokens))
            scores[[self.UNKNOWN, self.START]] = -np.inf
            if self.has_words and text.endswith(" "):  # that space belongs to the next word
                scores[[own[0] not in " \n" for own in self.tokens]] = -np.inf
            ids = [int(scores.argmax())]
            is_spaced = self.has_words and text[-1:] in ("", " ", "\n")
            text += self.tokens[ids[0]].removeprefix(" " if is_spaced else "")
        return text


def main() -> None:
    parser = argparse.ArgumentParser(description="Runs a model that reel export wrote.")
    parser.add_argument("model", metavar="FILE.onnx")
    parser.add_argument("texts", metavar="TEXT", nargs="*", help="default: standard input's lines")
    arguments = parser.parse_args()
    file = File(arguments.model)
    lines = (line.decode().removesuffix("\n").removesuffix("\r") for line in sys.stdin.buffer)
    model = LanguageModel(file) if file.about["kind"] == "language" else Model(file)
    for text in arguments.texts or lines:
        answer = model.predict(text) if isinstance(model, Model) else {"text": model.sample(text)}
        sys.stdout.buffer.write(json.dumps(answer, ensure_ascii=False).encode() + b"\n")
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
