"""From messages to tokens and back, and the choice of each token."""

import os
import time
from pathlib import Path

from course.base import fetch
from course.base.console import CourseError, say
from course.chat.config import read_json
from course.chat.engine import Engine


class Conversation:
    def __init__(self, folder: Path, context: int) -> None:
        os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")  # It would miss PyTorch.
        fetch.module("jinja2")
        transformers = fetch.module("transformers")
        try:
            self.tokenizer = transformers.PreTrainedTokenizerFast.from_pretrained(folder)
        except Exception as error:  # tokenizers raises the plain Exception.
            raise CourseError(f"the tokenizer in {folder} is damaged: {error}") from error
        self.context = context
        self.messages: list[dict[str, str]] = []
        self.ends = {self.tokenizer.eos_token_id}
        for path in filter(
            Path.exists, (folder / "config.json", folder / "generation_config.json")
        ):
            named = read_json(path).get("eos_token_id")
            self.ends.update(named if isinstance(named, list) else [named])
        if not self.tokenizer.chat_template:
            say("This model has no chat template, so it just continues your text.")

    def prompt_for(self, text: str) -> list[int]:
        """The tokens of the whole conversation, with this as its last message."""
        messages = [*self.messages, {"role": "user", "content": text}]
        if self.tokenizer.chat_template:
            text = self.tokenizer.apply_chat_template(
                messages, add_generation_prompt=True, tokenize=False
            )
        tokens = self.tokenizer.encode(text, add_special_tokens=not self.tokenizer.chat_template)
        if len(tokens) >= self.context:
            what = "the conversation with this message" if self.messages else "the prompt"
            raise CourseError(
                f"{what} has {len(tokens):,} tokens, and the model's context holds "
                f"{self.context:,}, the answer included"
            )
        return list(tokens)

    def answer(self, engine: Engine, text: str, most: int, temperature: float) -> None:
        """Prints each word as it comes."""
        prompt = self.prompt_for(text)
        numpy = fetch.module("transformers", "numpy")
        tokens: list[int] = []
        shown, token = "", engine.read_text(prompt)
        start, steps = time.perf_counter(), 0
        while True:
            if temperature:  # With this noise, the largest is a sample from the softmax.
                logits = numpy.asarray(engine.logits(), float)
                token = int((logits + temperature * numpy.random.gumbel(size=logits.size)).argmax())
            tokens += [token] * (token not in self.ends)
            is_last = token in self.ends or len(tokens) == min(most, self.context - len(prompt))
            # A token may end in the middle of a letter.
            words = self.tokenizer.decode(
                tokens, skip_special_tokens=True, clean_up_tokenization_spaces=False
            )
            words = words if is_last else words.rstrip("\ufffd")
            print(words[len(shown) :], end="\n" * is_last, flush=True)
            shown = words
            if is_last:
                break
            token, steps = engine.read(token), steps + 1
        self.messages += [
            {"role": "user", "content": text},
            {"role": "assistant", "content": shown},
        ]
        facts = [f"tokens: {len(tokens)}"]
        if steps:
            where = " on the emulator" * (engine.backend == "emulator")
            facts.append(f"{steps / (time.perf_counter() - start):,.1f} tokens a second{where}")
        if token not in self.ends:
            facts.append(
                "cut off by " + ("--tokens" if len(tokens) == most else "the context's end")
            )
        say(f"[{'; '.join(facts)}]")
