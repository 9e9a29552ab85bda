"""Reads a model's config.json, and refuses what the lessons' kernels cannot run."""

import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from course.base.console import CourseError
from course.base.encoding import read_text
from course.chat.layout import Sizes

LONGEST_CONTEXT = 8192  # The KV cache for all of it is allocated at the start.
# Each setting's one value that the kernels have, which is also its default.
FIXED = {
    "model_type": "llama",
    "hidden_act": "silu",
    "attention_bias": False,
    "mlp_bias": False,
    "rope_interleaved": False,
    "partial_rotary_factor": 1,
    "quantization_config": None,
}


@dataclass(frozen=True)
class Config:
    sizes: Sizes
    context: int
    epsilon: float
    frequencies: list[float]


def read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(read_text(path)))
    except (ValueError, TypeError) as error:
        raise CourseError(f"{path} is damaged: {error}") from error


def rotary_frequencies(given: dict[str, Any], head_size: int) -> list[float]:
    """transformers 4 and 5 name these settings differently."""
    rope = given.get("rope_parameters") or given.get("rope_scaling") or {}
    theta = rope.get("rope_theta", given.get("rope_theta", 10000))
    plain: list[float] = [theta ** (-i / head_size) for i in range(0, head_size, 2)]
    kind = rope.get("rope_type", rope.get("type", "default"))
    if kind not in ("default", "linear", "llama3"):
        raise ValueError(f"its rotary positions are of the kind '{kind}'")

    def kept(frequency: float) -> float:
        """The share that is not slowed down. Llama 3 keeps the pairs that turn fast."""
        if kind != "llama3":
            return float(kind == "default")
        turns = rope["original_max_position_embeddings"] * frequency / (2 * math.pi)
        low, high = rope["low_freq_factor"], rope["high_freq_factor"]
        return float(min(max((turns - low) / (high - low), 0), 1))

    return [one * (kept(one) + (1 - kept(one)) / rope.get("factor", 1)) for one in plain]


def sizes_in(given: dict[str, Any]) -> Sizes:
    def size(name: str, default: int | None = None) -> int:
        value = given[name] if default is None else given.get(name) or default
        if not isinstance(value, int) or not 0 < value < 2**24:
            raise ValueError(f"its {name} is {value!r}")
        return value

    heads, hidden = size("num_attention_heads"), size("hidden_size")
    sizes = Sizes(
        layers=size("num_hidden_layers"),
        vocabulary=size("vocab_size"),
        is_tied=bool(given.get("tie_word_embeddings")),
        hidden_size=hidden,
        mlp_size=size("intermediate_size"),
        query_heads=heads,
        kv_heads=size("num_key_value_heads", heads),
        head_size=size("head_dim", hidden // heads),
    )
    if sizes.head_size % 32 or sizes.head_size > 256:
        raise ValueError(f"its heads have {sizes.head_size} elements, not 32, 64, 96, ... or 256")
    if hidden % 4 or sizes.mlp_size % 4:
        raise ValueError("its hidden_size and intermediate_size are not both multiples of 4")
    if heads % sizes.kv_heads:
        raise ValueError(f"its {heads} heads cannot share {sizes.kv_heads} for keys and values")
    return sizes


def read_config(path: Path) -> Config:
    given = read_json(path)
    try:
        for name, value in FIXED.items():
            if given.get(name, value) != value:
                raise ValueError(f"its {name} is {given[name]!r}, not {value!r}")
        sizes = sizes_in(given)
        context = min(int(given.get("max_position_embeddings", 2048)), LONGEST_CONTEXT)
        epsilon = float(given.get("rms_norm_eps", 1e-6))
        return Config(sizes, context, epsilon, rotary_frequencies(given, sizes.head_size))
    except KeyError as error:
        raise CourseError(f"{path} lacks the setting {error}") from error
    except (ValueError, TypeError) as error:
        raise CourseError(f"the lessons' kernels cannot run this model: {error}") from error
