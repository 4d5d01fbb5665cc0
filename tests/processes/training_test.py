"""Signals, kills and mpirun, with real processes. The program's path is in REEL_PROGRAM."""

import json
import os
import signal
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

REEL = os.environ["REEL_PROGRAM"]
MPIRUN = os.environ.get("REEL_MPIRUN")
SAMPLE = Path(__file__).resolve().parents[2] / "docs/sample"
# For Open MPI, which otherwise refuses root, and more ranks than cores.
ENVIRONMENT = os.environ | {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_btl": "self,vader",
}
ENDLESS = 1_000_000


class Training(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.model, self.log = self.folder / "model", self.folder / "log"
        self.checkpoint = self.folder / "model.checkpoint/stage-1.safetensors"
        self.errors = self.folder / "errors"

    def command(self, epochs, *options):
        text = SAMPLE / "test/seq.in"
        files = ["-o", self.model, "--log", self.log]
        sizes = ["--hidden", 8, "--threads", 1, "--dropout", 0.2, "--epochs", epochs]
        return [REEL, "lm", "train", text, "--device", "cpu", *files, *sizes, *options]

    def start(self, command):
        self.log.unlink(missing_ok=True)
        with self.errors.open("w") as errors:
            process = subprocess.Popen(list(map(str, command)), stderr=errors, env=ENVIRONMENT)
        self.process = process
        self.addCleanup(process.wait)
        self.addCleanup(process.terminate)
        return process

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            self.assertIsNone(self.process.poll(), self.errors.read_text())
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.005)

    def finish(self, command, status=0):
        self.assertEqual(self.start(command).wait(300), status, self.errors.read_text())
        return self.errors.read_text()

    def losses(self):
        lines = self.log.read_text().split("\n")[:-1] if self.log.exists() else []
        return [json.loads(line)["loss"] for line in lines]

    def expect_resumes(self, command):
        """The log goes on as it began."""
        before = self.losses()
        self.start([*command, "--resume"])
        self.wait_for(lambda: len(self.losses()) > len(before))
        self.assertEqual(self.losses()[: len(before)], before)
        self.assertIn("resuming", self.errors.read_text())


class Alone(Training):
    def test_a_signal_saves_and_ends_the_program_by_that_signal(self):
        for number in signal.SIGINT, signal.SIGTERM:
            process = self.start(self.command(ENDLESS))
            self.wait_for(self.losses)
            process.send_signal(number)
            self.assertEqual(process.wait(120), -number)
            self.assertRegex(self.errors.read_text(), "reel: stopped .* --resume\n$")
            self.assertFalse(self.model.exists())
        errors = self.finish(self.command(ENDLESS, "--resume", "--seed", 2), 1)
        self.assertIn("--seed was 1, and is now 2", errors)
        self.expect_resumes(self.command(ENDLESS))

    def test_a_kill_leaves_a_checkpoint_and_the_old_model(self):
        self.finish(self.command(1))
        old = self.model.read_bytes()
        process = self.start(self.command(ENDLESS))
        self.wait_for(self.checkpoint.exists)
        process.kill()
        process.wait()
        self.assertEqual(self.model.read_bytes(), old)
        self.expect_resumes(self.command(ENDLESS))

    def test_a_second_run_leaves_the_checkpoint_of_the_first_alone(self):
        self.start(self.command(ENDLESS))
        self.wait_for(self.checkpoint.exists)
        self.assertIn("another run is using", self.finish(self.command(1)))
        self.assertIn("another run is using", self.finish(self.command(ENDLESS, "--resume"), 1))
        self.assertTrue(self.checkpoint.exists())

    def test_a_run_that_ends_well_leaves_only_its_results(self):
        self.assertIn("nothing to resume", self.finish(self.command(2, "--resume")))
        self.assertCountEqual(self.folder.iterdir(), [self.model, self.log, self.errors])


@unittest.skipUnless(MPIRUN, "this build has no MPI")
class UnderMpirun(Training):
    def test_two_ranks_match_one_process_with_the_doubled_batch(self):
        self.finish(self.command(3, "--batch", 8))
        wanted = self.losses()
        self.model.unlink()
        errors = self.finish([MPIRUN, "-n", 2, *self.command(3, "--batch", 4)])
        self.assertEqual(errors.count("wrote "), 1)
        self.assertTrue(self.model.exists())
        for loss, single in zip(self.losses(), wanted, strict=True):
            self.assertAlmostEqual(loss, single, delta=1e-4)

    def test_a_dead_rank_fails_the_job_and_leaves_the_checkpoint(self):
        command = [MPIRUN, "-n", 2, *self.command(ENDLESS)]
        job = self.start(command)
        self.wait_for(self.checkpoint.exists)
        subprocess.run(["pkill", "-KILL", "--newest", "--parent", str(job.pid)], check=True)
        self.assertNotEqual(job.wait(120), 0)
        self.assertFalse(self.model.exists())
        self.expect_resumes(command)

    def test_ranks_with_different_runs_are_refused(self):
        first, second = self.command(1), self.command(2)
        errors = self.finish([MPIRUN, "-n", 1, *first, ":", "-n", 1, *second], 1)
        self.assertIn("--epochs was 1, and is now 2", errors)


if __name__ == "__main__":
    unittest.main()
