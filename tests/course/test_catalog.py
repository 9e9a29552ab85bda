"""A lesson is its folders: a copy of them is a lesson too, with no other edit."""

import shutil

from support import Case, copy_checkout, course
from tiers import exhaustive

from course.catalog.lessons import Lesson

EMULATOR = ("--backend", "emulator")


class Catalog(Case):
    @exhaustive
    def test_a_copied_lesson_runs_checks_hints_shows_and_diffs(self):
        root = copy_checkout(self.scratch)
        self.expect(course("check", "2", root=root), 1)  # Meson sees the lessons as they were.
        for part in ("lessons", "tests"):
            shutil.copytree(root / part / "03-grid-stride", root / part / "90-copy")
        shutil.copytree(root / "lessons/03-grid-stride", root / "lessons/03-grid-stride (copy)")
        copy = root / "lessons/90-copy"
        (copy / "add.cuh").rename(copy / "sum.cuh")
        (copy / "main.cu").write_text((copy / "main.cu").read_text().replace("add.cuh", "sum.cuh"))

        self.expect(course("run", "90", "--n", "9", *EMULATOR, root=root), 0, "ok: all 9 ")
        self.expect(course("show", "copy", root=root), 0, "20,000 elements")
        self.expect(course("diff", "90", root=root), 0, "+++ lessons/90-copy/sum.cuh")
        self.expect(course("hint", "90", root=root), 0, "two strides")
        shutil.copy(root / "tests/90-copy/solution.cu", copy / "exercise.cu")
        self.expect(course("check", "90", *EMULATOR, root=root), 0, "90-copy is solved")
        self.assertNotIn("(copy)", course("list", root=root).output)

        (copy / "lesson.ini").write_text("title = no section")
        self.expect(course("run", "90", *EMULATOR, root=root), 1, "90-copy/lesson.ini")

    def test_a_lesson_with_no_manifest_has_the_defaults(self):
        self.assertEqual(Lesson("99-absent").setting("show_size", "7"), "7")
