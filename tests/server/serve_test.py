"""Runs `reel serve` on loopback and talks to it. The program's path is in REEL_PROGRAM."""

import http.client
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import threading
import time
import unittest
from pathlib import Path

REEL = os.environ["REEL_PROGRAM"]
SAMPLE = Path(__file__).resolve().parents[2] / "docs/sample/train"
TEXT = "🚕 Will it rain in Lisbon this weekend?"


def reel(*arguments, **options):
    return subprocess.run(
        [REEL, *map(str, arguments)], capture_output=True, text=True, check=False, **options
    )


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError
        time.sleep(0.05)


class Serve(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.first, cls.second = cls.folder / "first", cls.folder / "second"
        reel(
            "train",
            SAMPLE,
            "-o",
            cls.first,
            "--epochs",
            40,
            "--hidden",
            32,
            "--slot-type",
            "date=date",
        ).check_returncode()
        reel("train", SAMPLE, "-o", cls.second, "--epochs", 1, "--hidden", 4).check_returncode()

    def start(self, *options):
        self.model = shutil.copy(self.first, self.folder / "served")
        command = [REEL, "serve", self.model, "--port", "0", "--threads", "2", *options]
        self.server = self.enterContext(
            subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        )
        self.addCleanup(self.stop)
        self.port = int(re.search(r"http://127.0.0.1:(\d+)", self.server.stderr.readline())[1])

    def stop(self):
        self.server.terminate()
        self.assertEqual(self.server.wait(60), 0, self.server.stderr.read())

    def ask(self, path, body=None, headers=None):
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=60)
        try:
            data = json.dumps(body) if isinstance(body, dict) else body
            connection.request("GET" if body is None else "POST", path, data, headers or {})
            reply = connection.getresponse()
            return reply.status, json.load(reply)
        finally:
            connection.close()

    def connect(self):
        return self.enterContext(socket.create_connection(("127.0.0.1", self.port), timeout=60))

    def predicted(self, model, text=TEXT):
        return json.loads(reel("predict", model, text, "--now", "2022-03-15").stdout)

    def parse(self, text=TEXT):
        return self.ask("/model/parse", {"text": text, "now": "2022-03-15"})

    def test_answers_as_predict_does(self):
        self.start()
        wanted = self.predicted(self.first)
        self.assertEqual(wanted["entities"][-1]["canonical"], {"day": 19, "month": 3, "year": 2022})
        self.assertEqual(self.parse(), (200, wanted))
        status, both = self.ask("/model/parse/batch", {"texts": ["", "hello"]})
        self.assertEqual((status, [own["text"] for own in both]), (200, ["", "hello"]))
        self.assertEqual(self.ask("/model/parse/batch", {"texts": []}), (200, []))
        self.assertEqual(self.ask("/health"), (200, {"status": "ok"}))
        self.assertIn(wanted["intent"]["name"], self.ask("/status")[1]["intents"])

    def test_refuses_bad_requests_and_lives_on(self):
        self.start()
        chunks = (b"x" * 100_000 for _ in range(30))
        for path, body, status, cause in [
            ("/model/parse", "{", 400, "not JSON"),
            ("/model/parse", b'{"text": "\xff"}', 400, "UTF-8"),
            ("/model/parse", "[" * 400_000 + "]" * 400_000, 400, "must be an object"),
            ("/model/parse", {"text": 5}, 400, "must be a string"),
            ("/model/parse", {"text": "a", "now": "soon"}, 400, "date and time"),
            ("/model/parse", {"text": "a " * 20_001}, 400, "limit is 20000"),
            ("/model/parse", "x" * 20_000_000, 413, "1 MiB"),
            ("/model/parse", chunks, 413, "1 MiB"),
            ("/model/parse/batch", {"texts": "a"}, 400, "list of strings"),
            ("/model/parse/batch", {"texts": [""] * 10_001}, 413, "10000 texts"),
            ("/model/parse", None, 405, "takes POST"),
            ("/nothing", None, 404, "no such path"),
        ]:
            with self.subTest(cause):
                got, answer = self.ask(path, body)
                self.assertEqual(got, status)
                self.assertIn(cause, answer["error"])
        self.assertEqual(self.ask("/status", headers={"X": "x" * 20_000})[0], 431)
        self.assertEqual(self.ask("/status", headers={"Host": "elsewhere.example"})[0], 403)
        raw = self.connect()
        raw.sendall(b"\x16\x03\x01 nonsense\r\n\r\n")
        self.assertIn(b" 400 ", raw.recv(1000))
        self.assertEqual(self.parse()[0], 200)

    def test_stray_line_ends_lose_no_answer(self):
        self.start()
        body = json.dumps({"texts": [TEXT] * 400}).encode()
        request = b"POST /model/parse/batch HTTP/1.%d\r\nContent-Length: %d\r\n\r\n%s"
        raw = self.connect()
        raw.sendall(request % (1, len(body), body) + b"\r\n" + request % (0, len(body), body))
        time.sleep(0.1)
        raw.sendall(b"\r\n")
        self.assertEqual(raw.makefile("rb").read().count(b"intent_ranking"), 800)

    def test_needs_its_token(self):
        self.start("--token", "s3cret")
        for path, headers, status in [
            ("/status", {}, 401),
            ("/status?token=s3cre", {}, 401),
            ("/status", {"Authorization": "Bearer s3crett"}, 401),
            ("/status?a=b&token=s3cret", {}, 200),
            ("/status", {"Authorization": "bearer s3cret", "Host": "nlu.example"}, 200),
            ("/health", {}, 200),
        ]:
            self.assertEqual(self.ask(path, headers=headers)[0], status, (path, headers))
        self.assertEqual(self.parse()[0], 401)

    def test_refuses_to_start_unsafely(self):
        self.start()
        for options, cause in [
            ([self.folder / "none", "--host", "0.0.0.0"], "needs --token"),
            ([self.first, "--token", ""], "one or more letters"),
            ([self.first, "--port", self.port], "cannot listen"),
        ]:
            result = reel("serve", *options, timeout=60)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(cause, result.stderr)

    def test_slow_clients_hold_up_nobody_and_are_cut_off(self):
        self.start("--timeout", "2")
        slow = [self.connect() for _ in range(20)]
        for own in slow:
            own.sendall(b"POST /model/parse HTTP/1.1\r\nX: ")
        self.assertEqual(self.parse()[0], 200)
        with self.assertRaises(ConnectionError):
            wait_for(lambda: slow[0].sendall(b"x"))

    def test_reloads_without_dropping_a_request(self):
        self.start()
        old, new = self.predicted(self.first), self.predicted(self.second)
        answers, done = [], threading.Event()

        def keep_asking():
            while not done.is_set():
                try:
                    answers.append(self.parse())
                except OSError as error:
                    answers.append(error)

        client = threading.Thread(target=keep_asking)
        client.start()
        self.addCleanup(done.set)
        self.model.write_bytes(self.second.read_bytes()[:-100])
        wait_for(lambda: self.ask("/status")[1]["reload_error"])
        self.assertEqual(self.parse(), (200, old))
        shutil.copy(self.second, self.model)
        wait_for(lambda: self.ask("/status")[1]["loads"] >= 2)
        self.assertEqual(self.parse(), (200, new))
        done.set()
        client.join()
        self.assertTrue(answers)
        self.assertEqual([own for own in answers if own not in [(200, old), (200, new)]], [])

    def test_finishes_a_request_before_it_stops(self):
        self.start()
        idle, busy = self.connect(), self.connect()
        busy.sendall(
            b"POST /model/parse HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 13\r\n\r\n"
        )
        self.assertIn(b"100 Continue", busy.recv(1000))
        self.server.send_signal(signal.SIGINT)
        self.assertEqual(idle.recv(1), b"")
        busy.sendall(b'{"text":"hi"}')
        self.assertIn(b'{"text":"hi"', busy.makefile("rb").read())
        self.assertEqual(self.server.wait(60), 0)

    @unittest.skipUnless(shutil.which("chromium"), "needs chromium")
    def test_the_page_marks_slots_and_keeps_text_as_text(self):
        self.start()
        page = subprocess.run(
            [
                "chromium",
                "--headless",
                "--no-sandbox",
                "--disable-background-networking",
                "--virtual-time-budget=5000",
                f"--user-data-dir={self.folder}/browser",
                "--dump-dom",
                f"http://127.0.0.1:{self.port}/#text={TEXT} <b>",
            ],
            capture_output=True,
            text=True,
            check=True,
            timeout=120,
        ).stdout
        self.assertRegex(page, r'rain in <mark data-slot="\w+">Lisbon</mark>')
        self.assertIn("&lt;b&gt;", page)
        self.assertNotIn("<b>", page)


if __name__ == "__main__":
    unittest.main()
