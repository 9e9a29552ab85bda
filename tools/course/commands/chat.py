"""./course chat: a real language model, on the lessons' kernels."""

import argparse
import math
import os
import sys

from course import options
from course.base.console import CourseError, UsageError, is_terminal, say
from course.chat.config import read_config
from course.chat.conversation import Conversation
from course.chat.engine import LESSON, Engine, best_step
from course.chat.files import DEFAULT, Files
from course.chat.weights import packed
from course.toolchain import gpu


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--prompt", metavar="TEXT", help="answer this (default: a conversation)")
    parser.add_argument(
        "--tokens", type=int, default=256, metavar="N", help="the longest answer (default: 256)"
    )
    parser.add_argument("--model", default=DEFAULT, metavar="NAME|DIR", help=f"default: {DEFAULT}")
    parser.add_argument(
        "--temperature",
        type=float,
        default=0,
        metavar="T",
        help="draw each token at random, such as with 0.7 (default: take the likeliest)",
    )
    parser.add_argument("--exercise", action="store_true", help="use your solved exercises")
    options.add_backend(parser)


def converse(conversation: Conversation, engine: Engine, args: argparse.Namespace) -> int:
    """Each line is a message. One that is refused leaves the conversation as it was."""
    status, is_typed = 0, is_terminal(sys.stdin)
    if is_typed:
        say("Type a message. Ctrl-D ends the conversation.")
    while True:
        print("> " * is_typed, end="", file=sys.stderr, flush=True)
        if not (line := sys.stdin.buffer.readline()):
            return status
        try:
            if text := line.decode("utf-8-sig", "replace").strip():
                conversation.answer(engine, text, args.tokens, args.temperature)
        except CourseError as error:
            say(f"course: {error}")
            status = int(not is_typed)


def main(args: argparse.Namespace) -> int:
    if args.tokens < 1:
        raise UsageError(f"--tokens takes a positive whole number, not {args.tokens}")
    if not 0 <= args.temperature < math.inf:
        raise UsageError(f"--temperature takes a number from 0 up, not {args.temperature}")
    prompt = args.prompt and os.fsencode(args.prompt).decode(errors="replace")
    if prompt is not None and not prompt.strip():
        raise UsageError("--prompt is empty: give some text, or leave it out for a conversation")
    backend = gpu.choose_backend(args.backend)
    files = Files(args.model)
    config = read_config(files.config)
    conversation = Conversation(files.text_folder(), config.context)
    if prompt:
        conversation.prompt_for(prompt)  # Whatever can be refused is refused before the download.
    engine = Engine(config, backend, with_exercises=args.exercise)
    if not args.exercise and (step := best_step(backend)) != LESSON.steps[-1]:
        say(f"This card has no dependent launches, so these are the kernels of step {step.label}.")
    engine.load(packed(files.weights(2 * config.sizes.weights), config.sizes))
    try:
        if not prompt:
            return converse(conversation, engine, args)
        conversation.answer(engine, prompt, args.tokens, args.temperature)
    except KeyboardInterrupt:  # Unlike other commands, it will not go on from here.
        say("\ncourse: interrupted.")
        return 130
    return 0
