"""Damages the PTX inside a program, as inline assembly could. PTX_MUTANTS sets how often."""

import os
import random
import re

from harness import PROGRAMS, Case, build, run
from tiers import ALL

WORD = re.compile(rb"(?<![\w%])(%[a-z]+\d+|\d+|[a-z]+\d*)(?!\w)")


class Fuzz(Case):
    def test_no_instruction_crashes_the_emulator(self):
        program, _ = build(PROGRAMS / "fuzzed.cu", self.folder)
        self.assertEqual(run([program]).diagnoses, [])
        original, choose = program.read_bytes(), random.Random(1)
        lines = re.finditer(rb"(?m)^\t[a-z@][\w.%@! ]+\t[^\n/]*;$", original)
        words = [word for line in lines for word in WORD.finditer(original, *line.span())]
        kinds = set()
        for _ in range(int(os.environ.get("PTX_MUTANTS", 1000 if ALL else 60))):
            damaged, edits = bytearray(original), []
            for word in choose.sample(words, choose.randint(1, 3)):
                alike = [one[0] for one in choose.sample(words, 50) if len(one[0]) == len(word[0])]
                damaged[word.start() : word.end()] = new = choose.choice(alike or [word[0]])
                edits.append((original[word.start() - 40 : word.end() + 20], word[0], new))
            program.write_bytes(damaged)
            done = run([program], TIMEOUT="0.001")
            kinds |= {one.kind for one in done.diagnoses}
            with self.subTest(edits=edits):
                self.assertIn(done.returncode, (0, 1))
                self.assertNotRegex(done.stderr, "the program (used|aborted|divided|reached)")
        self.assertLessEqual({"unsupported", "out-of-bounds"}, kinds)
