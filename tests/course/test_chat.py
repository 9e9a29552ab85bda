"""./course chat, against what transformers made of the same models: see tests/chat/reference.py.

Only the exhaustive tests fetch anything.
"""

import hashlib
import http.server
import importlib.util
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import unittest
from pathlib import Path

from support import course, environment
from tiers import ALL, exhaustive

from course.base import fetch
from course.base.paths import ROOT
from course.catalog.lessons import find_lesson
from course.chat.files import DEFAULT
from course.toolchain import gpu

sys.path.insert(0, str(ROOT / "tests" / "chat"))
import models

BACKEND = "emulator" if gpu.obstacle() or os.environ.get("COURSE_TEST_BACKEND") else "gpu"
# It prints the logits after each token. Solutions stand in for the exercises that it is given.
LOGITS = """
import json, sys
from course.catalog.lessons import Lesson
from course.chat import config, engine, files, weights
name, backend, tokens, solved = sys.argv[1:3] + [json.loads(one) for one in sys.argv[3:]]
Lesson.exercise = property(lambda lesson: lesson.tests / "solution.cu")
engine.solved_exercises = lambda _: [Lesson(one) for one in solved]
model = files.Files(name)
settings = config.read_config(model.config)
running = engine.Engine(settings, backend, with_exercises=bool(solved))
running.load(weights.packed(model.weights(0), settings.sizes))
print(json.dumps([(running.read_text(text), running.logits()[:]) for text in tokens]))
"""


class Hub(http.server.BaseHTTPRequestHandler):
    """Serves one folder as any model. While `server.cuts`, the weights stop half way."""

    def do_HEAD(self):
        path = self.server.folder / self.path.rpartition("/")[2]
        data = path.read_bytes() if path.is_file() else b""
        self.send_response(200 if data else 404)
        self.send_header("X-Repo-Commit", "ab" * 20)
        self.send_header(
            *("ETag", hashlib.sha256(data).hexdigest())
            if data
            else ("X-Error-Code", "EntryNotFound")
        )
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        return data

    def do_GET(self):
        data = self.do_HEAD()
        is_cut = self.server.cuts and self.path.endswith(".safetensors")
        self.wfile.write(data[: len(data) // 2] if is_cut else data)

    def log_message(self, *_):
        pass


class Chat(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        for name in ("transformers", "ml_dtypes", "jinja2"):
            if not (ALL or importlib.util.find_spec(name) or fetch.fetched(name)):
                raise unittest.SkipTest(f"{name} is not installed; `./course chat` fetches it")
        cls.numpy = fetch.module("transformers", "numpy")
        cls.reference = dict(cls.numpy.load(models.REFERENCE))

    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = Path(scratch.name)
        self.model = models.save("plain", self.scratch / "my model")

    def chat(self, *words, **options):
        return course(
            "chat", "--model", self.model, "--backend", BACKEND, *words, CUDACXX=None, **options
        )

    def refused(self, done, pattern, status=1):
        self.assertEqual((done.returncode, done.stdout), (status, ""), done.output)
        self.assertRegex(done.stderr, f"(?s)course: .*{pattern}")

    def change(self, name="config.json", **settings):
        path = self.model / name
        path.write_text(json.dumps(json.loads(path.read_text()) | settings))

    def error_of(self, model, texts, wanted, solved=()):
        """The largest in the logits after each text. The chosen token must be the likeliest."""
        words = [model, BACKEND, json.dumps(texts), json.dumps(solved)]
        variables = environment(PYTHONPATH=ROOT / "tools")
        done = subprocess.run(
            [sys.executable, "-c", LOGITS, *words], env=variables, capture_output=True, check=False
        )
        self.assertEqual(done.returncode, 0, done.stderr)
        chosen, logits = zip(*json.loads(done.stdout), strict=True)
        self.assertEqual(list(chosen), list(self.numpy.argmax(logits, 1)))
        return abs(self.numpy.array(logits) - wanted).max() / wanted.std()

    def tiny_error(self, name, solved=()):
        texts = [models.TOKENS[: end + 1] for end in range(len(models.TOKENS))]
        return self.error_of(
            models.save(name, self.scratch / f"{name} {solved}"),
            texts,
            self.reference[name],
            solved,
        )

    def test_a_conversation_is_that_of_transformers(self):
        """The message that is too long is dropped, and what came before it still counts."""
        done = self.chat("--tokens", "6", given=f"\ufeffHi\r\n\n{'x' * 100}\nGrüße, 你好\n")
        self.assertEqual(done.stdout, self.reference["conversation"])
        self.assertRegex(
            done.stderr, r"(?s)tokens: 6; [\d.,]+ tokens a second.*cut off by --tokens"
        )
        self.assertRegex(done.stderr, r"with this message has \d+ tokens, .* context holds 128")
        self.assertEqual(done.returncode, 1)

    def test_wrong_usage(self):
        for words in (
            ["--tokens", "0"],
            ["--temperature=-1"],
            ["--temperature=nan"],
            ["--prompt", " "],
        ):
            self.refused(self.chat(*words), words[0].partition("=")[0], 2)
        self.refused(course("chat", "--model", self.scratch / "none"), "there is no folder", 2)

    @exhaustive
    def test_logits_of_other_shapes_and_rotary_positions(self):
        for name in models.CONFIGS:
            with self.subTest(name):
                self.assertLess(self.tiny_error(name), 1e-4)

    @exhaustive
    def test_each_solved_exercise_takes_part(self):
        """Those that round must show in the logits."""
        names = {number: find_lesson(number).name for number in ("24", "25", "30", "32")}
        for numbers in (["24"], ["25"], ["30"], ["32"], list(names)):
            with self.subTest(numbers):
                error = self.tiny_error("plain", [names[one] for one in numbers])
                self.assertTrue(error < 1e-4 if numbers == ["32"] else 1e-3 < error < 0.3, error)

    @exhaustive
    def test_the_real_model(self):
        prompt, logits = self.reference["prompt"].tolist(), self.reference["logits"]
        self.assertLess(self.error_of(DEFAULT, [prompt], logits), 1e-3)
        done = course("chat", "--prompt", models.QUESTION, "--backend", BACKEND, CUDACXX=None)
        self.assertEqual((done.returncode, done.stdout), (0, f"{self.reference['answer']}\n"))

    @exhaustive
    def test_a_temperature_makes_answers_differ(self):
        answers = {self.chat("--prompt", "Hi", "--temperature", "5").stdout for _ in range(2)}
        self.assertEqual(len(answers), 2)

    @exhaustive
    def test_an_answer_stops_at_the_end_of_the_context(self):
        self.change(max_position_embeddings=24, eos_token_id=None)
        done = self.chat("--prompt", "Hi")
        self.assertRegex(done.stderr, "tokens: 4;.*cut off by the context's end")
        self.refused(self.chat("--prompt", "Hi there"), "the prompt has 26 tokens")

    @exhaustive
    def test_a_model_with_no_template_continues_the_text(self):
        self.change("tokenizer_config.json", chat_template=None)
        done = self.chat("--prompt", "Hi", "--tokens", "3")
        self.assertRegex(done.stderr, "(?s)no chat template.*tokens: 3")

    @exhaustive
    def test_a_model_that_does_not_fit(self):
        original = (self.model / "config.json").read_text()
        for settings, pattern in (
            ({"model_type": "gpt2"}, "its model_type is 'gpt2'"),
            ({"attention_bias": True}, "its attention_bias is True"),
            ({"head_dim": 80}, "its heads have 80 elements"),
            ({"rope_scaling": {"type": "yarn"}}, "of the kind 'yarn'"),
            ({"num_hidden_layers": "2"}, "its num_hidden_layers is '2'"),
            ({"num_hidden_layers": 3}, "lack model.layers.2"),
            ({"vocab_size": 300}, r"embed_tokens.weight has the shape \(257, 64\)"),
            ({"num_hidden_layers": 10**7}, r"does not fit: it needs [\d,]+ MiB of host memory"),
        ):
            with self.subTest(pattern):
                (self.model / "config.json").write_text(json.dumps(json.loads(original) | settings))
                self.refused(self.chat("--prompt", "Hi"), pattern)

    @exhaustive
    def test_a_damaged_file_is_named(self):
        for name in ("model.safetensors", "tokenizer.json", "config.json"):
            path = self.model / name
            path.write_bytes(path.read_bytes()[:-9])
            self.refused(self.chat("--prompt", "Hi"), f"{name[:6]}.* damaged")
        shutil.rmtree(self.model)
        self.model.mkdir()
        self.refused(self.chat("--prompt", "Hi"), "found no config.json")

    @exhaustive
    def test_a_download_that_is_cut_off_is_finished_later(self):
        (self.model / "README.md").write_text("---\nlicense: mit\n---\n")
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub)
        server.folder, server.cuts = self.model, True
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        hub = {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": self.scratch / "home",
        }
        hub |= dict.fromkeys(["HF_HUB_CACHE", "HF_TOKEN", "HF_HUB_OFFLINE"]) | {
            "NO_PROXY": "127.0.0.1"
        }
        words = ("--model", "someone/tiny", "--prompt", "Hi", "--tokens", "6")
        done = self.chat(*words, **hub)
        self.refused(done, "someone/tiny's model.safetensors did not finish")
        self.assertRegex(done.stderr, "about 0 MB, licence mit, revision abababa")
        server.cuts = False
        answer = str(self.reference["conversation"]).partition("\n")[0] + "\n"
        self.assertEqual(self.chat(*words, **hub).stdout, answer)
        server.shutdown()
        done = self.chat(*words, **hub | {"HF_HUB_OFFLINE": "1"})
        self.assertEqual(done.stdout, answer)
        self.assertNotIn("Fetching", done.stderr)
