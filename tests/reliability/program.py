"""Runs the program, whose path is in REEL_PROGRAM, in a fresh folder and under caps."""

import os
import resource
import subprocess
import tempfile
import unittest
from pathlib import Path

REEL = Path(os.environ["REEL_PROGRAM"]).resolve()
MODELS = Path(__file__).resolve().parents[1] / "models"
MODEL = MODELS / "intents-and-slots.reel"

# Processor time, so that a busy machine fails no test.
CAPS = {resource.RLIMIT_AS: 512 << 20, resource.RLIMIT_CPU: 10}
ONE_THREAD = ("--device", "cpu", "--threads", "1")  # each further thread takes address space
IS_SANITIZED = b"__asan_init" in REEL.read_bytes()
needs_caps = unittest.skipIf(IS_SANITIZED, "AddressSanitizer cannot run under a cap on memory")


class ProgramTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def reel(self, *arguments, caps=None, under=(), **options):
        """`under` is a command that starts it. Its output is bytes."""

        def set_caps():
            for kind, most in caps.items():
                resource.setrlimit(kind, (most, most))

        streams = {"input": b"", "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.run(
            [*under, REEL, *map(str, arguments)],
            cwd=self.folder,
            preexec_fn=set_caps if caps else None,
            check=False,
            **streams | options,
        )

    def output(self, *arguments, **options):
        result = self.reel(*arguments, **options)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stdout.decode()

    def assert_refused(self, result, cause):
        """With one line, which is the last."""
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertRegex(result.stderr.decode().splitlines()[-1], f"^reel: .*{cause}")
