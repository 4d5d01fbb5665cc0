"""Labels, texts and file names stay text on the terminal, in pages and in tables."""

import csv
import json
import os
import pty
import re
from xml.etree import ElementTree

from program import MODELS, ProgramTest

CONTROLS = "\x1b[2J\x07\r\x7f\x85\x9b2J\uffff"
MARKUP = "</text></td></title><script>x</script>\"'><img src=x onerror=x>&lt;]]>"
ODD = MARKUP + CONTROLS + "\nforged"
RAW_CONTROL = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\uffff]")
NAME = os.fsdecode(b"<script>\x1b[2J\xc2\x9b\x9b\xff\n")  # no UTF-8
QUICK = ("--epochs", 1, "--hidden", 4, "--device", "cpu")


def example(text, intent):
    entities = [{"start": 0, "end": 1, "entity": "slot" + ODD}]
    return json.dumps({"text": text, "intent": intent, "entities": entities}) + "\n"


class Text(ProgramTest):
    def train(self):
        """Each text has two intents, so there are sure to be conflicts and mistakes to show."""
        rows = [example(f"a {i // 2} {ODD}", f"{i % 2}{ODD}") for i in range(8)]
        data = self.write(NAME + ".jsonl", "".join(rows))
        return data, self.reel("train", data, *QUICK, "-o", NAME)

    def assert_plain(self, result):
        self.assertNotRegex((result.stdout + result.stderr).decode(), RAW_CONTROL)

    def test_no_control_character_reaches_the_terminal(self):
        data, trained = self.train()
        self.assert_plain(trained)
        for arguments in [
            ("eval", NAME, data),
            ("stats", data),
            ("grammar", data),
            ("crossval", data, "--folds", 2, *QUICK),
        ]:
            for form in (), ("--json",):
                with self.subTest(command=arguments[0], form=form):
                    result = self.reel(*arguments, *form)
                    self.assertIn(rb"\u009b", result.stdout)
                    self.assert_plain(result)
        for arguments in [
            ("convert", data, "-o", NAME + ".csv"),
            ("learn", "gates", "--model", NAME, "--text", ODD),
            ("stats", "absent" + NAME),
            ("stats", data, "--format", NAME),
            (NAME,),
        ]:
            with self.subTest(arguments[0]):
                self.assert_plain(self.reel(*arguments))

    def test_a_label_cannot_forge_a_row(self):
        data, _ = self.train()
        for arguments in ("eval", NAME, data), ("stats", data):
            self.assertNotRegex(self.output(*arguments), r"\n *forged")

    def test_json_gives_back_the_very_text(self):
        self.train()
        line = self.output("predict", NAME, ODD)
        self.assertNotRegex(line, RAW_CONTROL)
        self.assertEqual(json.loads(line)["text"], ODD)
        self.assertIn("0" + ODD, [own["name"] for own in json.loads(line)["intent_ranking"]])

    def test_text_that_is_the_result_is_exact_in_a_pipe_and_escaped_on_a_terminal(self):
        text = "a\x1b[2J\x9bb"
        self.write("nbest", f"id 1 0 {text}\n")
        for arguments in [
            ("trigram", "rescore", MODELS / "trigram-lm.reel", "nbest"),
            ("lm", "sample", MODELS / "language-char.reel", "--prompt", text, "--length", 1),
        ]:
            self.assertIn(text, self.output(*arguments))
            screen, terminal = pty.openpty()
            self.addCleanup(os.close, screen)
            self.reel(*arguments, stdout=terminal)
            os.close(terminal)
            self.assertIn(rb"a\x1b[2J\u009bb", os.read(screen, 1000))

    def test_pages_hold_no_markup_of_the_users_and_their_plots_are_xml(self):
        data, _ = self.train()
        for arguments in [
            ("eval", NAME, data, "--report"),
            ("learn", "gates", "--model", NAME, "--text", ODD, "-o"),
        ]:
            self.output(*arguments, "page.html")
            page = (self.folder / "page.html").read_bytes().decode()
            self.assertIn("&lt;", page)
            self.assertNotRegex(page, "<script|<img")
            self.assertNotRegex(page, RAW_CONTROL)
            plots = re.findall("<svg.*?</svg>", page, re.DOTALL)
            self.assertGreater(len(plots), 0)
            for plot in plots:
                ElementTree.fromstring(plot)

    def through_table(self, pairs, ending):
        """The cells as Python reads them, and the pairs as reel does."""
        rows = (json.dumps({"text": text, "intent": intent}) for text, intent in pairs)
        self.write("in.jsonl", "\n".join(rows))
        self.output("convert", "in.jsonl", "-o", f"table.{ending}")
        self.output("convert", f"table.{ending}", "-o", "out.jsonl")
        with (self.folder / f"table.{ending}").open(newline="", encoding="utf-8") as table:
            rows = csv.reader(table, delimiter="," if ending == "csv" else "\t")
            cells = [cell for row in rows for cell in row]
        back = map(json.loads, (self.folder / "out.jsonl").read_bytes().splitlines())
        return cells, [(own["text"], own["intent"]) for own in back]

    def test_a_table_holds_no_formula_and_reads_back_the_same(self):
        cells = ["=1+1", "+a", "-a", "@SUM(A1)", "\uff1d1", "'=1", "''-a", "'", "-5", "007", "a;=1"]
        cells += ['="a","b"', '"', '"a"', "a,=1", "sep=;", "a|b", "[a]"]
        pairs = [(cell, cell) for cell in cells] + [("a\n=1", "b"), ('a\n"\n\nb', "c")]
        for ending in "csv", "tsv":
            written, back = self.through_table(pairs, ending)
            self.assertEqual(back, pairs)
            self.assertEqual([cell for cell in written if cell[0] in "=+-@\uff1d"], ["-5", "-5"])

    def test_a_control_character_hides_no_formula_and_leaves_no_empty_label(self):
        pairs = [("\t=1", "\x01=1"), ("\r@a", "\x7f+a"), ("left out", "\x01")]
        written, back = self.through_table(pairs, "csv")
        self.assertEqual(written[2:], ["'=1", "'=1", "'@a", "'+a"])
        self.assertEqual(back, [("=1", "=1"), ("@a", "+a")])
