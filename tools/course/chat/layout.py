"""A Llama model's sizes, and where each of its tensors lies in common/model.cuh's one array."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Sizes:
    """The defaults are SmolLM2-135M's, as in common/model.cuh."""

    layers: int
    vocabulary: int
    is_tied: bool = True
    hidden_size: int = 576
    mlp_size: int = 1536
    query_heads: int = 9
    kv_heads: int = 3
    head_size: int = 64

    @property
    def macros(self) -> list[str]:
        names = ("hidden_size", "mlp_size", "query_heads", "kv_heads", "head_size")
        return [f"-D{name.upper()}={getattr(self, name)}" for name in names]

    @property
    def vocabulary_rows(self) -> int:
        return self.vocabulary + self.vocabulary % 2

    @property
    def weights(self) -> int:
        attention = 2 * (self.query_heads + self.kv_heads) * self.head_size
        tables = self.vocabulary_rows * (1 if self.is_tied else 2)
        return self.hidden_size * (tables + 1 + self.layers * (2 + attention + 3 * self.mlp_size))


def views(array: Any, sizes: Sizes) -> dict[str, Any]:
    """By the names that transformers gives them. `array` is NumPy's or PyTorch's.

    A view has its tensor's elements in the same order, but may have more axes.
    """
    hidden, taken = sizes.hidden_size, 0

    def take(rows: int, columns: int = hidden) -> Any:
        nonlocal taken
        taken += rows * columns
        return array[taken - rows * columns : taken].reshape(rows, columns)

    def rotated(heads: int) -> Any:
        """transformers pairs element i with the one half a head on. Our pairs are neighbours."""
        return take(heads * sizes.head_size).reshape(heads, -1, 2, hidden).swapaxes(1, 2)

    found = {"model.embed_tokens": take(sizes.vocabulary_rows)[: sizes.vocabulary]}
    if not sizes.is_tied:
        found["lm_head"] = take(sizes.vocabulary_rows)[: sizes.vocabulary]
    found["model.norm"] = take(1)
    for layer in range(sizes.layers):
        own = {
            "input_layernorm": take(1),
            "self_attn.q_proj": rotated(sizes.query_heads),
            "self_attn.k_proj": rotated(sizes.kv_heads),
            "self_attn.v_proj": take(sizes.kv_heads * sizes.head_size),
            "self_attn.o_proj": take(hidden, sizes.query_heads * sizes.head_size),
            "post_attention_layernorm": take(1),
            "mlp.gate_proj": (in_turn := take(2 * sizes.mlp_size))[0::2],
            "mlp.up_proj": in_turn[1::2],
            "mlp.down_proj": take(hidden, sizes.mlp_size),
        }
        found |= {f"model.layers.{layer}.{name}": view for name, view in own.items()}
    return {f"{name}.weight": view for name, view in found.items()}
