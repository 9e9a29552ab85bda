"""clangd reads the lessons with no toolkit, and VS Code's tasks make problems of diagnoses."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from needs import program
from support import Case, copy_checkout, course
from tiers import exhaustive

from course.base.paths import ROOT
from course.base.system import capture, cores
from course.catalog.lessons import Step, all_lessons

TASKS = json.loads((ROOT / ".vscode/tasks.json").read_bytes())


def faults(file):
    """What clangd would underline in a file, or in a header that it includes."""
    words = [program("clangd"), f"--check={file}", "--check-lines=1", "--log=verbose"]
    status, log = capture(words)
    assert "-nocudainc" in log and "All checks completed" in log, log
    found = re.findall(r"(?m)^E\[[\d:.]+\] (.*)", log)
    assert (status == 0) == (not found), log
    return found


class Editors(Case):
    @exhaustive
    def test_clangd_finds_no_fault_in_a_lesson_a_starter_or_a_solution(self):
        files = [
            file
            for lesson in all_lessons()
            for file in (*Step(lesson).sources, lesson.starter, lesson.tests / "solution.cu")
            if file.suffix != ".py"
        ]
        with ThreadPoolExecutor(cores()) as pool:
            found = dict(zip(files, pool.map(faults, files), strict=True))
        self.assertEqual([f"{file}: {said[0]}" for file, said in found.items() if said][:5], [])

    @exhaustive
    def test_clangd_finds_a_learners_faults(self):
        root = copy_checkout(self.scratch, lambda _: None)
        self.write(".clangd", (ROOT / ".clangd").read_bytes())
        file = root / "lessons/02-many-blocks/exercise.cu"
        file.write_text(
            "int on_host();\n__global__ void k(int* v) {\n*v = threadIdx.w;\n*v = on_host(); }\n"
            "void f() { k<<<1, 1>>>(); }\n"
        )
        self.assertRegex("\n".join(faults(file)), "Line 3: no member.*\n.*Line 4.*\n.*Line 5")

    @exhaustive
    def test_clangd_finds_no_fault_in_other_peoples_styles(self):
        root = copy_checkout(self.scratch, lambda _: None)
        self.write(".clangd", (ROOT / ".clangd").read_bytes())
        headers = [*root.glob("tools/emulator/include/[!lp]*.h"), Path("memory")]
        usual = self.write(
            "usual.cu",
            "".join(f"#include <{header.name}>\n" for header in headers)
            + "__device__ __noinline__ void f() {}\n"
            "int main() { delete[] new float[3]; auto own = std::make_unique<float[]>(3); }\n",
        )
        programs = ROOT / "tests/emulator/programs"
        files = [usual, *programs.glob("*/*.fixed.cu"), *programs.glob("*/valid-*.cu")]
        files = [file for file in files if "<< <" not in file.read_text()]  # nvcc alone takes that.
        with ThreadPoolExecutor(cores()) as pool:
            found = dict(zip(files, pool.map(faults, files), strict=True))
        self.assertEqual([f"{file}: {said[0]}" for file, said in found.items() if said], [])

    def problems(self, label, file):
        (task,) = (task for task in TASKS["tasks"] if task["label"] == label)
        places = {"${file}": file, "${fileDirname}": file.parent}
        words = [places.get(word, word) for word in task["args"]]
        output = course(*words, "--backend", "emulator", root=self.scratch).output
        pattern = TASKS["problemMatcher"]["pattern"]
        return [
            (
                self.scratch / found[pattern["file"]],
                found[pattern["line"]],
                found[pattern["severity"]],
            )
            for found in map(re.compile(pattern["regexp"]).search, output.splitlines())
            if found
        ]

    @exhaustive
    def test_each_task_makes_a_problem_at_the_learners_line(self):
        root = copy_checkout(self.scratch)
        right = (root / "tests/02-many-blocks/solution.cu").read_text()
        file = root / "lessons/02-many-blocks/exercise.cu"
        for text in (right.replace("if (i < n) ", ""), right.replace("if (i < n) ", "if (j) ")):
            file.write_text(text)
            self.assertEqual(self.problems("Check this exercise", file)[0], (file, "11", "error"))
        file = file.with_name("add.cuh")
        file.write_text(file.read_text().replace("if (i < n) ", ""))
        self.assertEqual(self.problems("Run this lesson", file)[0], (file, "10", "error"))
        self.expect(course("run", file, root=root), 2, "is a header")
        file = self.write("my leak.cu", "int main() {\nint* v; cudaMalloc(&v, 4); }")
        self.assertEqual(self.problems("Run this file", file)[0], (file, "2", "warning"))
