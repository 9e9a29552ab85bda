"""Runs Part 3's benchmark with PyTorch's peers: python3 -m course.bench.peers LIBRARY [OPTION...]

Each peer works on the lessons' own arrays, and tools/bench/ml.cu checks and times it.
"""

import ctypes
import importlib
import importlib.util
import os
import signal
import sys
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any

from course.base.console import say
from course.chat.layout import Sizes, views

Action = ctypes.CFUNCTYPE(None)
Works = dict[str, Callable[[], Any]]
Problem = tuple[Works, Callable[[Any], object]]  # And what puts a result into the job's arrays.
torch: Any = importlib.import_module("torch") if importlib.util.find_spec("torch") else None


class Peer(ctypes.Structure):
    _fields_ = (("name", ctypes.c_char_p), ("run", Action), ("deliver", Action))


def tensor(address: int, kind: Any, *shape: int) -> Any:
    """A view of memory that the library owns."""
    sizes = (*shape[:-1], shape[-1] * kind.itemsize)
    interface = {"data": (address, False), "shape": sizes, "typestr": "|u1", "version": 2}
    return torch.as_tensor(SimpleNamespace(__cuda_array_interface__=interface)).view(kind)


def softmax(shape: list[int], arrays: list[int]) -> Problem:
    x, out = (tensor(address, torch.bfloat16, *shape[:2]) for address in arrays[:2])
    return {"pytorch": lambda: torch.softmax(x, 1)}, out.copy_


def gemm(shape: list[int], arrays: list[int]) -> Problem:
    a, b = (tensor(address, torch.bfloat16, *shape[:2]) for address in arrays[:2])
    c = tensor(arrays[2], torch.float32, *shape[:2])
    return {"pytorch": lambda: torch.mm(a, b.T, out_dtype=torch.float32)}, c.copy_


def attention(shape: list[int], arrays: list[int]) -> Problem:
    q, k, v, out = (tensor(address, torch.bfloat16, 1, *shape[:2], 64) for address in arrays)
    choice = importlib.import_module("torch.nn.attention")

    def attend(backend: str) -> Any:
        with choice.sdpa_kernel(getattr(choice.SDPBackend, backend)):
            return torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)

    works: Works = {
        "pytorch": lambda: attend("MATH"),
        "pytorch-flash": lambda: attend("FLASH_ATTENTION"),
        "pytorch-cudnn": lambda: attend("CUDNN_ATTENTION"),
    }
    return works, out.copy_


def llama(sizes: Sizes, weights: Any) -> Any:
    """transformers' model with the same weights, in floats."""
    transformers = importlib.import_module("transformers")
    config = transformers.LlamaConfig(
        vocab_size=sizes.vocabulary,
        num_hidden_layers=sizes.layers,
        hidden_size=sizes.hidden_size,
        intermediate_size=sizes.mlp_size,
        num_attention_heads=sizes.query_heads,
        num_key_value_heads=sizes.kv_heads,
        tie_word_embeddings=True,
        rope_theta=100000,
        rms_norm_eps=1e-5,
        eos_token_id=None,
    )
    with weights.device:
        model = transformers.LlamaForCausalLM(config).eval()
    for name, view in views(weights, sizes).items():
        parameter = model.get_parameter(name)
        parameter.copy_(view.reshape(parameter.shape))
    return model


def decode(shape: list[int], arrays: list[int]) -> Problem:
    """The arrays hold a lesson's text and its last logits, which are checked first."""
    if not importlib.util.find_spec("transformers"):
        say("transformers is left out: it is not installed.")
        return {}, print
    sizes, count = Sizes(shape[0], shape[1]), shape[2]
    model = llama(sizes, tensor(arrays[0], torch.bfloat16, sizes.weights))
    tokens = tensor(arrays[1], torch.int32, 1, count + 1)
    logits = tensor(arrays[2], torch.float32, sizes.vocabulary)
    error = float((model(tokens[:, :-1].long()).logits[0, -1] - logits).abs().max())
    print(f"The lesson's last logits are within {error:.1e} of transformers' in floats.")
    if not error < 1e-3:
        raise ValueError("the lesson's logits are not those of transformers")
    for parameter in model.parameters():  # The rotary frequencies must stay floats.
        parameter.data = parameter.data.bfloat16()
    first = tokens[:, :1].long()

    def generate(**options: str) -> Any:
        return model.generate(first, max_new_tokens=count, do_sample=False, **options)

    def deliver(text: Any) -> None:
        tokens.copy_(text)
        logits.copy_(model(text[:, :-1]).logits[0, -1])

    works: Works = {
        "transformers": generate,
        "transformers-compiled": lambda: generate(cache_implementation="static"),
    }
    return works, deliver


PROBLEMS = {"softmax": softmax, "gemm-bf16": gemm, "attention": attention, "decode": decode}
peers: list[Peer] = []  # Of the problem in hand.


def enlist(name: str, work: Callable[[], Any], deliver: Callable[[Any], object]) -> None:
    try:
        results = [work()]
    except (RuntimeError, TypeError) as error:  # This GPU, or this version, lacks it.
        say(f"{name} is left out: {str(error).strip().splitlines()[0]}")
        return

    def run() -> None:
        results[0] = work()

    peers.append(Peer(name.encode(), Action(run), Action(lambda: deliver(results[0]))))


def next_peer(scope: bytes, shape: Any, arrays: Any, number: int, peer: Any) -> bool:
    if number == 0:
        peers.clear()
        torch.cuda.empty_cache()
        works, deliver = PROBLEMS[scope.decode()](shape[:3], arrays[:4])
        for name, work in works.items():
            enlist(name, work, deliver)
    if number < len(peers):
        peer[0] = peers[number]
    return number < len(peers)


def stop(failure: Any) -> None:
    """ctypes would go on after an exception in a callback, and time work that was not done."""
    say(f"bench: {failure.exc_value}")
    os._exit(1)


def main(library: str, *options: str) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.unraisablehook = stop
    pointers = map(ctypes.POINTER, (ctypes.c_int, ctypes.c_void_p))
    kind = ctypes.CFUNCTYPE(
        ctypes.c_bool, ctypes.c_char_p, *pointers, ctypes.c_int, ctypes.POINTER(Peer)
    )
    has_torch = torch is not None and torch.cuda.is_available()
    if has_torch:
        torch.set_grad_enabled(False)
    else:
        say("PyTorch's peers are left out: no PyTorch here can use the GPU.")
    words = (ctypes.c_char_p * (len(options) + 1))(b"bench", *map(os.fsencode, options))
    ctypes.CDLL(library).run_races(len(words), words, kind(next_peer) if has_torch else None)


if __name__ == "__main__":
    main(*sys.argv[1:])
