"""The book's check must fail when the book is wrong."""

import unittest
from pathlib import Path

from book import BookError, Sources, Tolerance, cut, refresh

SOURCE = "int a;\n  int f() {\n    if (a) { return 1; }\n  }\nint b;\n"


class Book(unittest.TestCase):
    def test_cuts_to_the_closing_brace_or_the_named_line(self):
        self.assertEqual(cut(SOURCE, "f()", None), "int f() {\n  if (a) { return 1; }\n}")
        self.assertEqual(cut(SOURCE, "int a", "int a"), "int a;")
        for first, last in [("int", None), ("gone", None), ("f()", "gone")]:
            self.assertRaises(BookError, cut, SOURCE, first, last)

    def test_numbers_may_differ_only_by_rounding(self):
        for old, new in [("x 0.123", "x 0.124"), ("9e-10", "1e-09"), ("-0.00", "0.00")]:
            self.assertTrue(Tolerance().agree(old, new))
        for old, new in [
            ("0.123", "0.125"),
            ("5", "4"),
            ("a 1", "b 1"),
            ("1", "1 1"),
            ("1", "nan"),
        ]:
            self.assertFalse(Tolerance().agree(old, new))
        self.assertTrue(Tolerance(within=2).agree("99", "97"))
        self.assertTrue(Tolerance(factor=10).agree("1e-10", "8e-10"))
        self.assertFalse(Tolerance(factor=10).agree("1e-10", "1e-03"))

    def test_finds_and_mends_code_and_numbers_that_have_drifted(self):
        sources = Sources(Path())
        sources.lessons["hello"] = "", {"loss": 0.25}
        chapter = (
            "<!-- code layers/stepwise.cpp 'Step rnn_step' -->old<!-- end -->"
            " <!-- number hello loss .2f -->0.35<!-- end -->"
        )
        drifted = []
        mended = refresh(chapter, sources, drifted)
        self.assertEqual(len(drifted), 2)
        self.assertIn("matmul(x, u)", mended)
        self.assertIn("-->0.25<", mended)
        self.assertEqual(refresh(mended, sources, drifted), mended)
        self.assertEqual(len(drifted), 2)

    def test_refuses_code_that_is_typed_in(self):
        self.assertRaises(BookError, refresh, "```cpp\nint a;\n```", Sources(Path()), [])


if __name__ == "__main__":
    unittest.main()
