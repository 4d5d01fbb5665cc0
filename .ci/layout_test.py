"""Shows that each rule of the layout check can fail, and lets good files through."""

import unittest

from layout import clashes, problems

REFUSED = [
    ("tensor/a.cpp", "#include <reel/autograd/tape.h>", "may not depend on autograd"),
    ("kernels/cpu/a.cpp", '#  include "../../tensor/elements.h"', "may not depend on tensor"),
    ("tasks/a.cpp", '#include "tests/support/temp_dir.h"', "may not depend on tests"),
    ("layers/a.cpp", "#include <hwy/highway.h>", "only kernels"),
    ("tests/a.cpp", "#include <cblas.h>", "only kernels"),
    ("tasks/a.cpp", "#include <immintrin.h>", "only kernels"),
    ("bench/a.cpp", "#include <cuda_runtime.h>", "only kernels"),
    ("bench/a.cpp", "#include <oneapi/dnnl/dnnl.h>", "only kernels"),
    ("tests/a.cpp", "#include <cuda/std/array>", "only kernels"),
    ("kernels/include/reel/kernels/a.h", "#include <hwy/highway.h>", "public header"),
    ("tasks/cli/a.h", "#include <CLI/CLI.hpp>", "too heavy"),
    ("tensor/a.h", "#include <nlohmann/json.hpp>", "too heavy"),
    ("scripts/a.sh", "", "top-level folders"),
]
ALLOWED = [
    ("tasks/a.cpp", "#include <reel/kernels/device.h>"),
    ("tasks/data/a.cpp", '#include "../text/utf8.h"'),
    ("tests/kernels/a.cpp", '#include "../../kernels/cpu/thread_pool.h"'),
    ("kernels/cpu/a.h", "#include <hwy/highway.h>"),
    ("tensor/a.cpp", "#include <nlohmann/json.hpp>"),
    ("tensor/a.h", "// #include <regex>"),
    ("tests/emulator/a.cpp", '#include "cuda/driver.h"'),
    (".ci/run", ""),
    ("README.md", ""),
]


class LayoutTest(unittest.TestCase):
    def test_refused(self):
        for path, text, reason in REFUSED:
            with self.subTest(path=path, text=text):
                (problem,) = problems(path, text)
                self.assertIn(reason, problem)

    def test_allowed(self):
        for path, text in ALLOWED:
            with self.subTest(path=path, text=text):
                self.assertEqual(list(problems(path, text)), [])

    def test_finds_two_types_of_one_name(self):
        texts = {"tasks/a.h": "struct Trial {\n};", "tasks/b.h": "class Trial;\n  struct Trial {"}
        self.assertEqual(list(clashes(texts)), [])
        texts["layers/c.h"] = "class Trial final : Base {"
        self.assertEqual(list(clashes(texts)), ["layers/c.h: Trial is also defined in tasks/a.h"])


if __name__ == "__main__":
    unittest.main()
