"""The pages against the sources, and the size of each step."""

import re
import statistics
import subprocess
import unittest
import xml.etree.ElementTree as ElementTree
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

from printed import check_text, default_size

from course.lessons import all_lessons, find_lesson
from course.paths import ROOT
from course.system import cores
from pages import blocks, outputs
from pages.mistakes import SOURCES

SECTIONS = ["The (change|program)", "New names", "Run it", "What it shows", "Break it"]
SECTIONS += ["Exercise", "Questions"]


def page_of(lesson):
    return blocks.read(lesson.folder / "README.md")


def prose(text):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", text)


def anchors(text):
    headings = re.findall(r"(?m)^#+ (.*)", prose(text))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def changed_lines(before, after):
    total = 0
    for name in SOURCES:
        command = ["diff", before.folder / name, after.folder / name]
        listing = subprocess.run(command, capture_output=True, check=False).stdout
        total += len(re.findall(rb"(?m)^[<>]", listing))
    return total


class Pages(unittest.TestCase):
    maxDiff = None

    def test_generated_blocks_are_up_to_date(self):
        pages = blocks.all_pages()
        with ThreadPoolExecutor(cores()) as pool:
            for page, text in zip(pages, pool.map(blocks.render, pages), strict=True):
                with self.subTest(str(page.relative_to(ROOT))):
                    self.assertEqual(blocks.read(page), text, "run: python3 tools/pages")

    def test_no_listing_is_written_by_hand(self):
        for lesson in all_lessons():
            with self.subTest(lesson.name):
                by_hand = blocks.BLOCK.sub("", page_of(lesson))
                self.assertNotRegex(by_hand, r"(?m)^```(cuda|cpp|c\+\+|diff|console)")

    def test_each_page_has_its_parts_in_order(self):
        for lesson in all_lessons():
            with self.subTest(lesson.name):
                parts = [r"\A# ", r"\?", r"!\[", *(f"\n## {name}\n" for name in SECTIONS)]
                parts += ["<details>", "<details>", "generated: navigation"]
                self.assertRegex(page_of(lesson), "(?s)" + ".*?".join(parts))

    def test_the_readme_lists_the_lessons_in_order(self):
        linked = re.findall(r"(?m)^\| \[.*?\]\(lessons/(.*?)/", blocks.read(ROOT / "README.md"))
        self.assertEqual(linked, [lesson.name for lesson in all_lessons()])

    def test_links_and_pictures_exist(self):
        for page in blocks.all_pages():
            for link in re.findall(r"\]\((?!https?:|mailto:)([^)\s]+)\)", prose(blocks.read(page))):
                with self.subTest(str(page.relative_to(ROOT)), link=link):
                    name, _, anchor = link.partition("#")
                    target = page.parent / name if name else page
                    self.assertTrue(target.exists())
                    if anchor and target.suffix == ".md":
                        self.assertIn(anchor, anchors(blocks.read(target)))
                    if target.suffix == ".svg":
                        self.assertTrue(ElementTree.parse(target).getroot().tag.endswith("svg"))

    def test_recorded_output_is_what_the_lessons_print_today(self):
        for command, run in outputs.recorded().items():
            name, *option = command.split()
            lesson = find_lesson(name)
            n = int(float(option[1])) if option else default_size(lesson)
            with self.subTest(command):
                if lesson.number == 1 and n > 1024:
                    self.assertIn("at most 1,024 threads", run["text"])
                else:
                    check_text(self, lesson, run["text"], n, emulated=False)


class Steps(unittest.TestCase):
    def test_steps_are_small(self):
        steps = {new.name: changed_lines(old, new) for old, new in pairwise(all_lessons())}
        self.assertGreater(min(steps.values()), 0, steps)
        self.assertLessEqual(max(steps.values()), 60, steps)
        self.assertLessEqual(statistics.median(steps.values()), 25, steps)

    def test_a_lesson_uses_common_and_the_runtime_only(self):
        for lesson in all_lessons():
            for name in SOURCES:
                with self.subTest(lesson.name, file=name):
                    text = blocks.read(lesson.folder / name)
                    self.assertNotRegex(text, r'#include "(?!common/|add\.cuh")|#if')

    def test_every_launch_is_checked(self):
        for lesson in all_lessons():
            for name in SOURCES:
                with self.subTest(lesson.name, file=name):
                    text = blocks.read(lesson.folder / name)
                    self.assertNotRegex(text, r">>>.*;\n(?! *CUDA_CHECK\(cudaGetLastError)")
                    self.assertNotRegex(text, r"(?<!CUDA_CHECK\()\bcuda[A-Z]\w+\(")
