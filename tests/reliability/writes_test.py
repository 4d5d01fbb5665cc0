"""Each command that writes, against a full disk, a failing one, missing rights and closed pipes."""

import os
import random
import re
import resource
import shutil
import subprocess
from pathlib import Path

import model_file
from program import MODEL, MODELS, ProgramTest

QUICK = ("--epochs", 1, "--hidden", 4, "--device", "cpu")
DATA = "text,label\n" + "".join(f"say {i} times,{'ab'[i % 2]}\n" for i in range(40))
WORDS = ["the", "a", "cow", "barn", "sees", "sells", "old", "new", "and", "then"]
CORPUS = "".join(" ".join(random.Random(i).choices(WORDS, k=10)) + "\n\n" for i in range(400))

# Each lacks only the path to write, and has a name for that.
WRITERS = [
    ("model.reel", ("train", "data.csv", *QUICK, "-o")),
    ("lm.reel", ("lm", "train", "data.csv", *QUICK, "-o")),
    ("small.reel", ("quantize", MODEL, "-o")),
    ("more.reel", ("add", MODELS / "retriever.reel", "data.csv", "-o")),
    ("page.html", ("eval", MODEL, "data.csv", "--report")),
    ("folds.html", ("crossval", "data.csv", "--folds", 2, *QUICK, "--report")),
    ("data.jsonl", ("convert", "data.csv", "-o")),
    ("data.yml.gz", ("convert", "data.csv", "-o")),
    ("seq/", ("convert", "data.csv", "-o")),
    ("set/", ("trigram", "dataset", "corpus.txt", "--size", 10, "-o")),
]


class Writes(ProgramTest):
    def setUp(self):
        super().setUp()
        self.write("data.csv", DATA)
        self.write("corpus.txt", CORPUS)

    def state(self):
        """A file that was replaced by its like has another inode."""
        return {
            path: path.is_file() and (path.stat().st_ino, path.read_bytes())
            for path in self.folder.rglob("*")
        }

    def assert_harmless(self, arguments, cause, **options):
        before = self.state()
        result = self.reel(*arguments, **options)
        self.assert_refused(result, cause)
        self.assertEqual(self.state(), before)
        return result

    def assert_refused_at_once(self, arguments, cause, **options):
        result = self.assert_harmless(arguments, cause, **options)
        self.assertNotRegex(result.stderr, b"training on|epoch|run 1/")

    def working(self, *tool):
        """A command that starts another. It skips the test where it cannot."""
        if not shutil.which(tool[0]) or subprocess.run([*tool, "true"], check=False).returncode:
            self.skipTest(f"{tool[0]} is missing or not allowed")
        return tool

    def without_roots_rights(self):
        return self.working("setpriv", "--bounding-set=-dac_override") if os.geteuid() == 0 else ()

    def traced(self, *options):
        # LeakSanitizer cannot work under a tracer.
        leaks = ("-E", "ASAN_OPTIONS=detect_leaks=0")
        return self.working("strace", "-f", "-qq", *leaks, *options)

    def test_a_full_disk_harms_nothing(self):
        full = {resource.RLIMIT_FSIZE: 100}
        for name, command in WRITERS:
            with self.subTest(name):
                self.assert_harmless((*command, name), "cannot write.*too large", caps=full)
                self.output(*command, name)
                self.assert_harmless((*command, name), "cannot write.*too large", caps=full)

    def test_a_disk_that_fails_to_sync_or_rename_harms_nothing(self):
        for name, command in WRITERS:
            self.output(*command, name)
            for call in "fsync", "/^rename":
                faults = (f"--trace={call}", f"--inject={call}:error=EIO", "--status=none")
                under = self.traced(*faults)
                with self.subTest(name=name, call=call):
                    self.assert_harmless((*command, name), "Input/output error", under=under)

    def test_contents_reach_the_disk_before_the_name_and_then_the_name_does(self):
        under = self.traced("--trace=fsync,/^rename", "--decode-fds=path", "--status=successful")
        for name, command in WRITERS:
            with self.subTest(name):
                calls = self.reel(*command, name, under=under).stderr.decode()
                renames = re.findall(r"rename\w*\(", calls)
                sound = re.findall(
                    r'fsync\(\d+<((.*)/.*\.part)>.*\n.*rename.*"\1".*\n.*fsync\(\d+<\2>', calls
                )
                self.assertGreater(len(renames), 0, calls)
                self.assertEqual(len(sound), len(renames), calls)

    def test_a_program_that_is_killed_leaves_the_old_file(self):
        old = self.write("copy.jsonl", "old")
        under = self.traced("--trace=fsync", "--inject=fsync:signal=KILL", "--status=none")
        result = self.reel("convert", "data.csv", "-o", old, under=under)
        self.assertLess(result.returncode, 0)
        self.assertEqual(old.read_text(), "old")

    def test_a_read_only_folder_is_refused_at_once(self):
        under = self.without_roots_rights()
        (self.folder / "locked").mkdir(0o555)
        for name, command in WRITERS:
            with self.subTest(name):
                arguments = (*command, f"locked/{name}")
                self.assert_refused_at_once(arguments, "Permission denied", under=under)

    def test_a_read_only_file_is_not_replaced(self):
        under = self.without_roots_rights()
        self.write("kept.reel", MODEL.read_bytes()).chmod(0o444)
        arguments = ("train", "data.csv", *QUICK, "-o", "kept.reel")
        self.assert_refused_at_once(arguments, "Permission denied", under=under)

    def test_a_path_that_cannot_be_is_refused_at_once(self):
        (self.folder / "loop").symlink_to("loop")
        for name, command in WRITERS:
            for path in f"data.csv/{name}", f"loop/{name}", "x" * 300 + name:
                with self.subTest(path):
                    self.assert_refused_at_once((*command, path), "cannot write")
        for option in "--report", "--log":
            arguments = ("train", "data.csv", *QUICK, "-o", "model", option, "absent/a.html")
            self.assert_refused_at_once(arguments, "cannot write absent")

    def test_an_input_is_refused_as_output_under_any_name(self):
        (self.folder / "data.html").symlink_to("data.csv")
        (self.folder / "twin.csv").hardlink_to(self.folder / "data.csv")
        self.write("model.html", MODEL.read_bytes())
        for arguments in [
            ("train", "data.csv", *QUICK, "-o", "twin.csv"),
            ("train", "data.csv", *QUICK, "-o", "new", "--report", "data.html"),
            ("train", "data.csv", *QUICK, "-o", "new", "--log", "data.html"),
            ("tune", "data.csv", *QUICK, "--minutes", 0.01, "-o", "new", "--report", "data.html"),
            ("crossval", "data.csv", *QUICK, "--report", "data.html"),
            ("lm", "train", "data.csv", *QUICK, "-o", "./data.csv"),
            ("eval", MODEL, "data.csv", "--report", "data.html"),
            ("eval", "model.html", "data.csv", "--report", "model.html"),
            ("learn", "gates", "--model", "model.html", "-o", "model.html"),
            ("convert", "data.csv", "-o", "twin.csv"),
            ("quantize", "model.html", "-o", "model.html"),
        ]:
            with self.subTest(arguments):
                self.assert_refused_at_once(arguments, "one of the files to read")

    def test_two_outputs_cannot_share_a_path(self):
        for options in ("-o", "a.html"), ("-o", "model", "--log", "a.html"):
            arguments = ("train", "data.csv", *QUICK, *options, "--report", "a.html")
            self.assert_refused_at_once(arguments, "both name a.html")

    def test_another_programs_weights_are_not_replaced(self):
        self.write("model.safetensors", model_file.sealed({}, model_file.read(MODEL)[1]))
        for command in ("train", "data.csv", *QUICK), ("quantize", MODEL):
            self.assert_refused_at_once((*command, "-o", "model.safetensors"), "would be lost")

    def test_a_file_keeps_its_permissions_and_a_link_stays_a_link(self):
        link, target = self.folder / "link.jsonl", self.folder / "target.jsonl"
        link.symlink_to(target.name)
        self.output("convert", "data.csv", "-o", link)
        target.chmod(0o600)
        self.output("convert", "data.csv", "-o", link)
        self.assertTrue(link.is_symlink())
        self.assertEqual(target.stat().st_mode & 0o777, 0o600)

    def closed_pipe(self):
        reader, writer = os.pipe()
        os.close(reader)
        self.addCleanup(os.close, writer)
        return writer

    def test_results_that_cannot_be_printed_are_an_error(self):
        full = self.enterContext(Path("/dev/full").open("wb"))
        for arguments in [
            ("predict", MODEL, "hello"),
            ("eval", MODEL, "data.csv"),
            ("stats", "data.csv"),
            ("lm", "sample", MODELS / "language-char.reel"),
        ]:
            for stdout in self.closed_pipe(), full:
                self.assert_harmless(arguments, "cannot write to standard output", stdout=stdout)

    def test_training_outlives_the_reader_of_its_messages(self):
        self.output("train", "data.csv", *QUICK, "-o", "model", stderr=self.closed_pipe())
        self.output("predict", "model", "hello")

    def test_no_file_takes_the_place_of_a_closed_stream(self):
        closing = ("sh", "-c", 'exec "$@" >&- 2>&-', "sh")
        self.output("train", "data.csv", *QUICK, "-o", "model", "--log", "log", under=closing)
        self.assertRegex((self.folder / "log").read_text(), r'^\{"epoch":1,.*\}\n\Z')
        closing = ("sh", "-c", 'exec "$@" 2>&-', "sh")
        self.output("train", "data.csv", *QUICK, "-o", "model", "--log", "log", under=closing)
        self.assertRegex((self.folder / "log").read_text(), r'^\{"epoch":1,.*\}\n\Z')
