"""A model's files: in a folder, or from Hugging Face."""

import re
from pathlib import Path
from typing import Any

from course.base import fetch
from course.base.console import CourseError, UsageError, say
from course.chat.config import read_json

DEFAULT = "HuggingFaceTB/SmolLM2-135M-Instruct"
REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"
LICENCE = "apache-2.0"
WEIGHTS, INDEX = "model.safetensors", "model.safetensors.index.json"
TEXT_FILES = ["tokenizer.json", "tokenizer_config.json", "generation_config.json"]
MORE_TEXT_FILES = ["special_tokens_map.json", "chat_template.jinja"]  # The default needs neither.


class Files:
    def __init__(self, name: str) -> None:
        self.name, self.is_local = name, Path(name).is_dir()
        if not self.is_local and not re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
            raise UsageError(
                f"--model: there is no folder '{name}'. Give one, or a name such as {DEFAULT}"
            )
        self.revision = REVISION if name == DEFAULT else "main"
        self.hub: Any = None if self.is_local else fetch.module("transformers", "huggingface_hub")
        self.config = self.required("config.json")
        if not self.is_local:  # The other files are of the same commit.
            self.revision = self.config.parent.name

    def cached(self, file: str) -> object:
        """A path, or None if the cache does not know, or else a sign that there is no such file."""
        return self.hub.try_to_load_from_cache(self.name, file, revision=self.revision)

    def find(self, file: str) -> Path | None:
        if self.is_local:
            return path if (path := Path(self.name, file)).is_file() else None
        if known := self.cached(file):
            return Path(known) if isinstance(known, str) else None
        try:
            return Path(self.hub.hf_hub_download(self.name, file, revision=self.revision))
        except Exception as error:  # Its HTTP library's errors have no class in common.
            responses = (getattr(one, "response", None) for one in (error, error.__cause__))
            if any(getattr(response, "status_code", 0) == 404 for response in responses):
                return None
            cause = " ".join(str(error).split())[:300]
            raise CourseError(
                f"the download of {self.name}'s {file} did not finish: {cause}\n"
                f"Check the name and the network, and run this again. If you meant a folder, there "
                f"is none at {Path(self.name).absolute()}."
            ) from error

    def required(self, file: str) -> Path:
        if path := self.find(file):
            return path
        raise CourseError(f"found no {file} in the model '{self.name}'")

    def text_folder(self) -> Path:
        """Where the tokenizer and the chat template are."""
        self.required(TEXT_FILES[0])
        for file in TEXT_FILES + MORE_TEXT_FILES * (self.name != DEFAULT):
            self.find(file)
        return self.config.parent

    def licence(self) -> str:
        card = None if self.name == DEFAULT else self.find("README.md")
        named = card and re.search(r"(?m)^license: *(.+)", card.read_text("utf-8", "replace"))
        return LICENCE if self.name == DEFAULT else named[1] if named else "not stated"

    def weights(self, expected_bytes: int) -> list[Path]:
        index = None if self.name == DEFAULT else self.find(INDEX)
        names = sorted(set(read_json(index).get("weight_map", {}).values())) if index else [WEIGHTS]
        if not self.is_local and not all(map(self.cached, names)):
            say(
                f"Fetching {self.name} from Hugging Face, once: about {expected_bytes / 1e6:,.0f} "
                f"MB, licence {self.licence()}, revision {self.revision[:7]}."
            )
            self.hub.utils.enable_progress_bars()
        return [self.required(name) for name in names]
