"""What the wheel holds, and what it asks of a machine."""

import http.client
import json
import re
import subprocess
import sys
from pathlib import Path

import reel
from support import PROGRAM, ROOT, Case, command, sample_model

PACKAGE = Path(reel.__file__).parent
MODULE = Path(reel._native.__file__)
EVERYWHERE = re.compile(r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+|z)\.so\.\d|ld-linux.*")


def output_of(*arguments):
    return subprocess.run(arguments, capture_output=True, text=True, check=False).stdout


class Wheel(Case):
    def test_it_needs_only_the_libraries_that_every_system_has(self):
        self.assertFalse(PACKAGE.is_relative_to(ROOT))
        for file in (PROGRAM, MODULE):
            found = dict(re.findall(r"(\S+) => (\S+)", output_of("ldd", file)))
            for name, path in found.items():
                if not EVERYWHERE.fullmatch(name):
                    self.assertEqual(Path(path).resolve(), PACKAGE.resolve() / name)
            self.assertIn("libreel_nn_blas.so", found)
            versions = output_of("readelf", "--version-info", file)
            self.assertIn("GLIBC_2", versions)
            self.assertNotRegex(versions, r"GLIBCXX|CXXABI|GCC_\d\d")  # as GCC 16's runtime has

    def test_the_module_exports_only_its_entry(self):
        names = output_of("nm", "--dynamic", "--defined-only", "--just-symbols", MODULE)
        self.assertEqual(names, "PyInit__native\n")

    def test_the_program_is_native_and_serves(self):
        self.assertEqual(PROGRAM.read_bytes()[:4], b"\x7fELF")
        self.assertEqual(command("--version"), f"reel {reel.__version__}\n")
        serve = [PROGRAM, "serve", sample_model(), "--port", "0"]
        with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
            try:
                port = int(server.stderr.readline().rpartition(":")[2])
                connection = http.client.HTTPConnection("127.0.0.1", port, timeout=60)
                connection.request("POST", "/model/parse", '{"text": "play some jazz"}')
                answer = json.load(connection.getresponse())
                connection.close()
            finally:
                server.terminate()
        self.assertEqual(answer, reel.load(sample_model()).predict("play some jazz"))

    def test_the_program_exports(self):
        command("export", sample_model(), "-o", self.dir / "model.onnx")
        self.assertGreater((self.dir / "model.onnx").stat().st_size, 100_000)

    def test_a_type_checker_knows_the_package(self):
        script = self.dir / "use.py"
        script.write_text(
            "import reel\n"
            "model = reel.train([('hello', 'greet')], epochs=3)\n"
            "start: int = model.predict('hello')['entities'][0]['start']\n"
            "texts: list[str] = [own['text'] for own in model.predict(['hello'])]\n"
            "reel.Classifier(hidden=8).fit(['hello'], [1]).model_.save('model')\n"
            "reel.train('data', epochs='3')\n"
            "model.predict(3)\n"
        )
        report = output_of(sys.executable, "-m", "mypy", "--cache-dir", self.dir, script)
        self.assertEqual(re.findall(r":(\d+): error", report), ["6", "7"], report)

    def test_the_manuals_first_example_runs(self):
        manual = (ROOT / "docs/python.md").read_text("utf-8")
        example = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
        (self.dir / "docs").symlink_to(ROOT / "docs")
        printed = self.run_python(f"import os; os.chdir({str(self.dir)!r})\n{example}")
        self.assertIn("get_weather", printed)
