"""Picks the command's module, parses its arguments and turns any failure into a message.

Only the module that is asked for is imported, which keeps start-up quick.
"""

import argparse
import importlib
import io
import os
import signal
import sys
from types import FrameType
from typing import NoReturn

from course.base.console import CourseError, UsageError, say
from course.base.paths import BUILD, OWN, READ_ONLY

# In the order that --help shows.
COMMANDS = {
    "run": "Build and run one lesson, any FILE.cu, or all lessons in order",
    "nvcc": "Stand in for nvcc, so that another project's programs run on the emulator",
    "list": "Show the lessons, and which exercises you have solved",
    "check": "Check one exercise; by default the first that is not solved",
    "watch": "Check an exercise each time you save it, and move on when it is right",
    "hint": "Reveal one more hint for an exercise",
    "reset": "Restore an exercise's starter, and keep your version in a backup",
    "solution": "After a pass, show the course's answer beside yours, with both costs",
    "show": "Draw which thread wrote which element, and what ran when",
    "profile": "Count what each kernel asks of a GPU, and predict its time",
    "chat": "Talk to a real language model that runs on lesson 31's kernels",
    "diff": "Show what each step of a lesson changes in the source",
    "test": "Build and run every test",
    "doctor": "Check the compiler, toolkit, driver and GPU, and give remedies",
    "update": "Take a new release of the course, and keep your work",
    "bench": "Race the lessons against libraries, the CPU and the limits, on a GPU",
    "calibrate": "Measure this GPU, so that the emulator can predict its times",
    "chart": "Draw charts from the benchmark's CSV",
    "submit": "Pack your exercises into one zip for your teacher",
    "handout": "Write a copy of the course for students, with no solutions",
    "grade": "Grade a class's submissions",
    "gradescope": "Build an autograder for Gradescope",
    "site": "Build the lessons and the manual as a web site",
}


class Parser(argparse.ArgumentParser):
    """Reports wrong usage in one line."""

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized") and self.get_default("passed_on") is not None:
            message += ". The program's own options go after --"
        raise UsageError(f"{message} (see {self.prog} --help)")


def overview() -> str:
    rows = "".join(f"  {name:<12}{summary}\n" for name, summary in COMMANDS.items())
    return (
        f"usage: ./course COMMAND [...]\n\n{rows}\n"
        "A LESSON is 3, 03, grid-stride or its folder. Where it runs, a step will do: 03.1.\n"
        "Each command has its own --help. Start with: ./course run 01"
    )


def parse(parser: Parser, words: list[str]) -> argparse.Namespace:
    """A command that sets a default for `passed_on` receives the words after `--` in it.

    With a default for `takes_all` too, it receives every word.
    """
    passed_on: list[str] = []
    if parser.get_default("takes_all") and words not in (["-h"], ["--help"]):
        words = ["--", *words]
    if "--" in words and parser.get_default("passed_on") is not None:
        split = words.index("--")
        words, passed_on = words[:split], words[split + 1 :]
    if "--n" in words[:-1]:  # argparse would take the value in `--n -1e6` for an option.
        at = words.index("--n")
        words = [*words[:at], f"--n={words[at + 1]}", *words[at + 2 :]]
    args = parser.parse_intermixed_args(words)
    args.passed_on = passed_on
    return args


def arguments_of(name: str, words: list[str]) -> argparse.Namespace:
    module = importlib.import_module(f"course.commands.{name}")
    parser = Parser(prog=f"./course {name}", description=COMMANDS[name] + ".", allow_abbrev=False)
    parser.set_defaults(main=module.main)
    module.add_arguments(parser)
    return parse(parser, words)


def dispatch(words: list[str]) -> int:
    if words and words[0].startswith("--backend"):
        length = 1 if "=" in words[0] else 2
        words = words[length : length + 1] + words[:length] + words[length + 1 :]
    if words[:1] == ["help"]:
        words = [*words[1:2], "--help"]
    if not words or words[0] in ("-h", "--help"):
        print(overview())
        return 0 if words else 2
    name = words[0]
    if name not in COMMANDS:
        raise UsageError(f"there is no command '{name}'. The commands: {', '.join(COMMANDS)}")
    args = arguments_of(name, words[1:])
    return int(args.main(args))


def interrupt(_number: int, _frame: FrameType | None) -> NoReturn:
    raise KeyboardInterrupt


def main(words: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace", line_buffering=True)
    signal.signal(signal.SIGTERM, interrupt)
    try:
        status = dispatch(words)
        sys.stdout.flush()
        return status
    except CourseError as error:
        say(f"course: {error}")
        return error.status
    except KeyboardInterrupt:
        say("\ncourse: interrupted. The same command goes on from here.")
        return 130
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except Exception as error:
        if os.environ.get("COURSE_DEBUG"):
            raise
        if isinstance(error, OSError) and error.strerror:
            say(f"course: {error.filename or 'a system call failed'}: {error.strerror}")
            if READ_ONLY and BUILD.is_relative_to(OWN):
                say("This checkout is read-only: set COURSE_BUILD_DIR to a folder of your own.")
        else:
            say(f"course: unexpected {type(error).__name__}: {error} (COURSE_DEBUG=1 shows where)")
        return 1
