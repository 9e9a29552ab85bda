"""Runs a learner's own code under the grader's limits, but with no sandbox around it."""

from collections.abc import Mapping
from pathlib import Path

from course import build
from course.sandbox import Limits, Outcome, Supervised
from course.system import Command


class Unconfined(Supervised):
    """Only the supervisor, so it needs no other tool, and a GPU stays within reach."""

    def run(
        self,
        command: Command,
        folder: Path,
        limits: Limits,
        variables: Mapping[str, str] | None = None,
        *,
        untrusted: bool,
    ) -> Outcome:
        inherited = build.compiler_environment()
        kept = {name: value for name, value in inherited.items() if "CUDA_EMULATOR" not in name}
        return self.supervise(command, folder, limits, kept | dict(variables or {}))


run_unconfined = Unconfined().run
