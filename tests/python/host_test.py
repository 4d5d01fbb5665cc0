"""The module as a guest in someone's process: threads, signals, forks and other libraries."""

import importlib.util
import signal
import subprocess
import threading
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import reel
from support import SMALL, TEST, TRAIN, Case, lines_of, python_command, sample_model, tiny_encoder

TEXTS = lines_of(TEST / "seq.in")


class Host(Case):
    def test_threads_share_a_model(self):
        model = reel.load(sample_model())
        jobs = [*TEXTS, TEXTS, TEXTS[:70]] * 8
        with ThreadPoolExecutor(8) as pool:
            self.assertEqual(list(pool.map(model.predict, jobs)), list(map(model.predict, jobs)))

    def test_other_threads_run_meanwhile(self):
        model = reel.load(sample_model(), threads=1)
        for work in (
            lambda: reel.train(TRAIN, epochs=1, hidden=1024, threads=1),
            lambda: model.predict(["play some jazz " * 1000] * 40),
        ):
            thread, ticks = threading.Thread(target=work), [time.monotonic()]
            thread.start()
            while thread.is_alive():
                time.sleep(0.001)
                ticks.append(time.monotonic())
            self.assertGreater(len(ticks), 100 * (ticks[-1] - ticks[0]))  # a tenth of a free run's

    def test_ctrl_c_stops_training_within_an_epoch(self):
        script = """
            import logging, reel, signal, sys
            signal.signal(signal.SIGINT, signal.default_int_handler)
            logging.basicConfig(level=logging.INFO, stream=sys.stdout)
            try:
                reel.train([sys.argv[1]] * 20, epochs=9, batch=1, hidden=1024, progress=sys.exit)
            except KeyboardInterrupt:
                print("stopped", len(reel.train(sys.argv[1], epochs=1).intents))
        """
        with subprocess.Popen(python_command(script, TRAIN), stdout=subprocess.PIPE) as child:
            try:
                self.assertIn(b"training on", child.stdout.readline())
                time.sleep(0.5)
                child.send_signal(signal.SIGINT)
                self.assertIn(b"stopped 8", child.communicate(timeout=30)[0])
            finally:
                child.kill()

    def test_an_interrupt_saves_and_resume_goes_on(self):
        script = """
            import logging, os, reel, signal, sys, tempfile
            logging.basicConfig(level=logging.INFO, stream=sys.stdout)
            signal.signal(signal.SIGALRM, signal.default_int_handler)
            with tempfile.TemporaryDirectory() as folder:
                def train(progress):
                    reel.train(sys.argv[1], output=folder + "/m", epochs=10**6, hidden=4,
                               preset="plain", resume=True, progress=progress)
                try:
                    train(lambda news: news["epoch"] == 2 and signal.setitimer(0, 0.01))
                except KeyboardInterrupt:
                    print(os.listdir(folder))
                    train(lambda _: sys.exit())
        """
        printed = subprocess.check_output(python_command(script, TRAIN), text=True, timeout=120)
        self.assertIn("['m.checkpoint']", printed)
        self.assertIn("resuming", printed)

    def test_a_signal_stops_an_encoders_pass_over_the_data(self):
        script = """
            import reel, signal, sys, time
            def stop(*_):
                raise KeyboardInterrupt
            data = [(f"play the music {n} " * 9, str(n % 2)) for n in range(8000)]
            def seconds_to_train():
                start = time.monotonic()
                try:
                    reel.train(data, encoder=sys.argv[1], method="retriever", threads=2)
                except KeyboardInterrupt:
                    pass
                return time.monotonic() - start
            whole = seconds_to_train()
            signal.signal(signal.SIGALRM, stop)
            signal.setitimer(signal.ITIMER_REAL, whole / 8)
            print(seconds_to_train() / whole)
        """
        self.assertLess(float(self.run_python(script, tiny_encoder())), 0.6)

    def test_a_forked_child_predicts_trains_and_ends(self):
        script = """
            import os, pickle, reel, sys, threading
            model = reel.load(sys.argv[1], threads=4)
            texts = ["play some jazz", "wake me at 7"] * 100
            answers = model.predict(texts)
            done = threading.Event()
            def keep_busy():
                while not done.wait(0.002):
                    model.predict(texts)
            threading.Thread(target=keep_busy).start()
            for turn in range(20):
                if os.fork() == 0:
                    same = model.predict(texts) == answers
                    if turn == 0:
                        same &= pickle.loads(pickle.dumps(model)).predict(texts) == answers
                        same &= reel.train(sys.argv[2], epochs=1).intents == model.intents
                    del model._native  # whatever the parent's other thread held
                    os._exit(0 if same else 1)
                print(os.wait()[1])
            done.set()
        """
        self.assertEqual(self.run_python(script, sample_model(), TRAIN), "0\n" * 20)

    def test_the_process_may_end_while_daemon_threads_predict(self):
        script = """
            import reel, sys, threading, time
            model = reel.load(sys.argv[1])
            def serve():
                while True:
                    model.predict("play some jazz")
            for _ in range(4):
                threading.Thread(target=serve, daemon=True).start()
            time.sleep(0.1)
        """
        for _ in range(3):
            self.run_python(script, sample_model())

    def test_importing_loads_no_large_package(self):
        script = "import reel, sys; print({'numpy', 'sklearn'} & sys.modules.keys())"
        self.assertEqual(self.run_python(script), "set()\n")

    def check_beside(self, package, state):
        """In either order of import, the package's results and settings stay as they were."""
        work = f"""
            model = reel.train(sys.argv[1], progress=lambda _: print(state()), **{SMALL})
            model.predict(["play some jazz"] * 100)
            model.trace("play some jazz")
            try:
                reel.load("nowhere")
            except reel.Error:
                print(state())
        """
        start = """
            import sys, threadpoolctl, {}
            tiny = sys.float_info.min  # a half of it is flushed to zero if the flags say so
            def state():
                threads = [own["num_threads"] for own in threadpoolctl.threadpool_info()]
                return tiny / 2, sorted(threads), {}
        """
        alone = self.run_python(start.format(package, state) + "\n            print(state())")
        self.assertFalse(alone.startswith("(0.0"))
        for order in (f"{package}, reel", f"reel, {package}"):
            self.assertEqual(self.run_python(start.format(order, state) + work, TRAIN), alone * 4)

    def test_beside_numpy(self):
        self.check_beside("numpy", "(numpy.ones((500, 500)) @ numpy.ones((500, 500))).sum()")

    @unittest.skipUnless(importlib.util.find_spec("torch"), "needs PyTorch")
    def test_beside_pytorch(self):
        product = "(torch.ones(500, 500) @ torch.ones(500, 500)).sum()"
        self.check_beside("torch", f"torch.get_num_threads(), {product}")

    def test_a_model_takes_its_threads_with_it(self):
        before = len(list(Path("/proc/self/task").iterdir()))
        for _ in range(20):
            reel.load(sample_model(), threads=4).predict(TEXTS)
        self.assertLess(len(list(Path("/proc/self/task").iterdir())), before + 8)
