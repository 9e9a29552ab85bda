"""The pages against the sources, and the size of each step."""

import re
import shlex
import statistics
import unittest
import xml.etree.ElementTree as ElementTree

from printed import check_text, holds
from tiers import ALL

from course.base.encoding import read_text
from course.base.paths import ROOT
from course.catalog.changes import changes, step_before, texts_before, texts_of
from course.catalog.lessons import Step, all_lessons, all_steps, find_steps
from course.cli import arguments_of
from pages import blocks, diagrams, outputs

SECTIONS = ["The idea", "The (changes?|program)", "The finished code", "New names", "Run it"]
SECTIONS += ["What it shows", "Break it", "Exercise", "Questions"]


def page_of(lesson):
    return read_text(lesson.folder / "README.md")


def prose(text):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", text)


def anchors(text):
    headings = re.findall(r"(?m)^#+ (.*)", prose(text))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def code_of(texts):
    """With no comments or blank lines."""
    return {
        name: re.sub(r"(?m)^\s*\n", "", re.sub(r" *(//|# ).*", "", text))
        for name, text in texts.items()
    }


def changed_lines(step):
    hunks = changes(code_of(texts_before(step)), code_of(texts_of(step)), context=0).values()
    return sum(line[0] in "+-" for lines in hunks for line in lines)


class Pages(unittest.TestCase):
    maxDiff = None

    def test_generated_blocks_are_up_to_date(self):
        """The blocks that build and run a program are tried on the README alone, or on all."""
        for page in blocks.all_pages():
            kept = () if ALL or page.parent == ROOT else ("mistake", "drawn", "profile")
            with self.subTest(str(page.relative_to(ROOT))):
                fresh = blocks.render(page, kept)
                self.assertEqual(read_text(page), fresh, "run: python3 tools/pages")

    def test_diagrams_are_up_to_date(self):
        for path, text in diagrams.drawn().items():
            with self.subTest(path):
                self.assertEqual(read_text(ROOT / path), text, "run: python3 tools/pages")

    def test_the_glossary_names_a_lesson_that_uses_each_term(self):
        glossary = read_text(ROOT / "docs/glossary.md")
        rows = re.findall(r"(?m)^\| ([^|,]+)[^|]*\|[^|]+\| \[\d+\]\(\.\./(.+?)\)", glossary)
        self.assertGreater(len(rows), 50)
        for term, page in rows:
            with self.subTest(term):
                said = " ".join(blocks.BLOCK.sub("", read_text(ROOT / page)).lower().split())
                self.assertIn(term.strip().lower(), said)

    def test_no_measured_figure_is_written_by_hand(self):
        for lesson in all_lessons():
            with self.subTest(lesson.name):
                by_hand = blocks.BLOCK.sub("", page_of(lesson))
                self.assertNotRegex(
                    by_hand, r"(?m)^(- )?<!--=", "Markdown takes that line for HTML"
                )
                by_hand = outputs.FIGURE.sub("", by_hand)
                self.assertNotRegex(by_hand, r"\d\s(µs|ms|GB/s)|\d% of the peak(?!\. What)")

    def test_each_page_walks_through_its_steps(self):
        for lesson in all_lessons()[1:]:
            with self.subTest(lesson.name):
                shown = re.findall(r"generated: diff ?(\d*)", page_of(lesson))
                self.assertEqual(shown, [step.suffix[1:] for step in lesson.steps])
                heading = f"# {Step(lesson).label}. {lesson.setting('title')}\n"
                self.assertTrue(page_of(lesson).startswith(heading))

    def test_no_listing_is_written_by_hand(self):
        for lesson in all_lessons():
            with self.subTest(lesson.name):
                by_hand = blocks.BLOCK.sub("", page_of(lesson))
                self.assertNotRegex(by_hand, r"(?m)^```(cuda|python|cpp|c\+\+|diff|console)")

    def test_each_page_has_its_parts_in_order(self):
        for lesson in all_lessons():
            with self.subTest(lesson.name):
                # The first lesson's program is its finished code.
                names = [one for one in SECTIONS if lesson.number > 1 or "finished" not in one]
                parts = [r"\A# ", r"\?", r"\(idea.svg\)", *(f"\n## {name}\n" for name in names)]
                parts += ["<details>", "<details>", "generated: navigation"]
                self.assertRegex(page_of(lesson), "(?s)" + ".*?".join(parts))

    def test_links_and_pictures_exist(self):
        for page in blocks.all_pages():
            for link in re.findall(r"\]\((?!https?:|mailto:)([^)\s]+)\)", prose(read_text(page))):
                with self.subTest(str(page.relative_to(ROOT)), link=link):
                    name, _, anchor = link.partition("#")
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor and target.suffix == ".md":
                        self.assertIn(anchor, anchors(read_text(target)))
                    if target.suffix == ".svg":
                        self.assertTrue(ElementTree.parse(target).getroot().tag.endswith("svg"))

    def test_each_command_that_is_shown_is_accepted(self):
        for page in blocks.all_pages():
            for line in re.findall(r"(?m)^(?:\$ )?\./course (\w.*)", read_text(page)):
                with self.subTest(line):
                    name, *words = shlex.split(re.split(r" [|>&\\]", line)[0], comments=True)
                    self.assertTrue(callable(arguments_of(name, words).main))

    def test_recorded_output_is_what_the_lessons_print_today(self):
        for lesson in all_lessons():
            for command, text in outputs.recorded(lesson.folder / "README.md").items():
                name, *option = command.split()
                n = int(float(option[1])) if option else None
                with self.subTest(command):
                    if n and n > float(lesson.setting("largest_size", "inf")):
                        self.assertRegex(text, rf"(?m)^lessons/{lesson.name}/\S+: cudaGetLastError")
                    elif not name.endswith(".py"):
                        check_text(self, find_steps(name)[-1], text, n, emulated=False)

    def test_the_default_size_showed_each_lessons_point(self):
        for lesson in all_lessons():
            with self.subTest(lesson.name):
                text = outputs.recorded(lesson.folder / "README.md")[Step(lesson).label]
                self.assertTrue(holds(lesson.setting("shows", "True"), text), text)


class Steps(unittest.TestCase):
    def sources(self):
        for path in (path for step in all_steps() for path in step.sources):
            yield str(path.relative_to(ROOT)), read_text(path)

    def test_steps_are_small(self):
        steps = {step.label: changed_lines(step) for step in all_steps() if step_before(step)}
        self.assertGreater(min(steps.values()), 0, steps)
        self.assertLessEqual(max(steps.values()), 30, steps)
        self.assertLessEqual(statistics.median(steps.values()), 16, steps)

    def test_a_lesson_uses_common_and_the_runtime_only(self):
        for name, text in self.sources():
            with self.subTest(name):
                self.assertNotRegex(text, r'#include "(?!common/)[^"]*/|#if|on_emulator')

    def test_every_launch_and_call_is_checked(self):
        """A library hands its errors to Python, and the calls of device code have none."""
        for name, text in self.sources():
            if (ROOT / name).with_name("main.py").exists():
                continue
            with self.subTest(name):
                self.assertNotRegex(text, r">>>.*;\n(?! *CUDA_CHECK\(cudaGetLastError)")
                self.assertNotRegex(text, r"(?<!CUDA_CHECK\()\bcuda(?!Grid|Trigger)[A-Z]\w+\(")

    def test_every_timed_result_is_verified_before_the_next(self):
        for name, text in self.sources():
            with self.subTest(name):
                timed = re.split(
                    r"\b(?:repeat|host_time|event_time)\(", text.partition("Job job")[2]
                )
                for after in timed[1:]:
                    self.assertIn("job.verify", after)
