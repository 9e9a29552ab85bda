"""Builds the lessons' kernels for a model's sizes, and has them read tokens."""

import ctypes
import hashlib
import os
from pathlib import Path
from typing import Any

from course.base.console import CourseError, Progress, say
from course.base.paths import CACHE, ROOT, shown
from course.base.system import locked
from course.catalog import progress
from course.catalog.exercises import include_folders
from course.catalog.lessons import Lesson, Step
from course.chat.config import Config
from course.toolchain import build, gpu
from course.toolchain.compiler import compile_cached

LESSON, UNFUSED = Lesson("31-cuda-graphs"), Lesson("30-language-model")
# The functions that fit the model, in the order of tools/chat/exercises.cu.
EXERCISES = {
    Lesson("24-half-precision"): ["launch_rmsnorm"],
    (FUSED_NORM := Lesson("25-fusion")): ["launch_add_rmsnorm"],
    UNFUSED: ["launch_quantize", "launch_matvec_int8"],
    Lesson("32-from-python"): ["swiglu"],
}
LONGEST_FUSED_ROW = 4096


class ModelConfig(ctypes.Structure):
    """As in common/model.cuh."""

    _fields_ = (
        *((name, ctypes.c_int) for name in ("layers", "vocabulary", "context", "is_tied")),
        ("epsilon", ctypes.c_float),
    )


def load_library(source: Path, backend: str, *flags: str) -> ctypes.CDLL:
    name = hashlib.sha256(repr((source.relative_to(ROOT), flags)).encode()).hexdigest()[:16]
    output = CACHE / "chat" / name / f"{backend}.so"
    shared = ["-shared", *["-Xcompiler=-fPIC"] * (backend == "gpu")]
    with locked(output.with_name("lock")), Progress(f"Preparing {shown(source)}...") as line:
        line.update()
        status, messages = compile_cached(backend, source, output, *shared, *flags)
    if status != 0:
        raise CourseError(f"the kernels do not compile:\n{messages.rstrip()}")
    return ctypes.CDLL(str(output))


def best_step(backend: str) -> Step:
    """The last one of the lesson that this card can run."""
    return [step for step in LESSON.steps if backend != "gpu" or not gpu.lacking(step.needs)][-1]


def solved_exercises(config: Config) -> list[Lesson]:
    records = progress.load()
    solved = [lesson for lesson in EXERCISES if progress.is_solved(records, lesson)]
    if config.sizes.hidden_size > LONGEST_FUSED_ROW and FUSED_NORM in solved:
        solved.remove(FUSED_NORM)
    if not solved:
        names = ", ".join(Step(lesson).label for lesson in EXERCISES)
        raise CourseError(f"--exercise needs one of the exercises {names} to pass `./course check`")
    say(f"With your kernels from {', '.join(lesson.name for lesson in solved)}.")
    return solved


class Engine:
    """One process has one."""

    def __init__(self, config: Config, backend: str, *, with_exercises: bool = False) -> None:
        self.config, self.backend = config, backend
        self.tokens: list[int] = []  # Those that are in the KV cache.
        needed = UNFUSED if with_exercises else LESSON
        if not (needed.folder / "forward.cuh").exists():
            raise CourseError(f"this needs the lesson {needed.name}, which this copy lacks")
        solved = solved_exercises(config) if with_exercises else []
        os.environ |= {"CUDA_EMULATOR_NO_CHECKS": "1", "CUDA_EMULATOR_CARD": "none"}
        build.prepare(backend)
        flags = [*config.sizes.macros, *[f"-I{best_step(backend).folder}"] * (not solved)]
        source = ROOT / "tools" / "chat" / ("exercises.cu" if solved else "graph.cu")
        self.library = load_library(source, backend, *flags)
        self.functions: list[int | None] = []
        for lesson, names in EXERCISES.items():
            folders = [f"-I{ROOT / folder}" for folder in include_folders(lesson)]
            if lesson in solved:
                own = load_library(lesson.exercise, backend, *folders)
                self.functions += (ctypes.cast(own[name], ctypes.c_void_p).value for name in names)
            else:
                self.functions += [None] * len(names)
        self.require_room(has_int8_copy=UNFUSED in solved)

    def require_room(self, *, has_int8_copy: bool) -> None:
        sizes, is_emulated = self.config.sizes, self.backend == "emulator"
        cache = 8 * sizes.layers * sizes.kv_heads * sizes.head_size * self.config.context
        on_device = (2 + has_int8_copy) * sizes.weights + cache
        device, host = ctypes.c_double(), ctypes.c_double()
        self.library.find_room(ctypes.byref(device), ctypes.byref(host))
        remedy = " CUDA_EMULATOR_MEMORY_MIB gives the emulator more." * is_emulated
        for place, needed, free, advice in (
            ("host", 2 * sizes.weights + on_device * is_emulated, host.value, ""),
            ("device", on_device, device.value, remedy),
        ):
            if needed > 0.98 * free:
                raise CourseError(
                    f"this model does not fit: it needs {needed / 2**20:,.0f} MiB of {place} "
                    f"memory, and {free / 2**20:,.0f} MiB is free.{advice}"
                )

    def load(self, weights: Any) -> None:
        config, sizes = self.config, self.config.sizes
        given = (sizes.layers, sizes.vocabulary, config.context, sizes.is_tied, config.epsilon)
        self.library.open_model(
            ctypes.byref(ModelConfig(*given)),
            ctypes.c_void_p(weights.ctypes.data),
            (ctypes.c_float * len(config.frequencies))(*config.frequencies),
            (ctypes.c_void_p * len(self.functions))(*self.functions),
        )

    def read(self, token: int, *, wants_next: bool = True) -> int:
        """Returns the likeliest next token."""
        if not 0 <= token < self.config.sizes.vocabulary:
            raise CourseError(f"the tokenizer gave the token {token}, which the model lacks")
        self.tokens.append(token)
        return int(self.library.read_token(token, len(self.tokens) - 1, wants_next))

    def read_text(self, tokens: list[int]) -> int:
        """The same for a whole text. What the cache holds of its start is not read again."""
        known = 0
        while (
            known < min(len(self.tokens), len(tokens) - 1) and self.tokens[known] == tokens[known]
        ):
            known += 1
        del self.tokens[known:]
        with Progress("Reading the prompt...") as line:
            for token in tokens[known:-1]:
                if self.backend == "emulator":
                    line.update(f"[{len(self.tokens)}/{len(tokens)}]")
                self.read(token, wants_next=False)
        return self.read(tokens[-1])

    def logits(self) -> "ctypes.Array[ctypes.c_float]":
        values = (ctypes.c_float * self.config.sizes.vocabulary)()
        self.library.fetch_logits(values)
        return values
