"""Tiny Llama models with seeded weights, saved as transformers saves them."""

import json
from pathlib import Path

from course.base import fetch

REFERENCE = Path(__file__).with_name("reference.npz")
QUESTION = "What is the capital of France?"
TOKENS = [1, 5, 200, 17, 5, 99, 3, 250, 42]
TEMPLATE = (
    "{% for one in messages %}<{{ one.role }}>{{ one.content }}</s>{% endfor %}"
    "{% if add_generation_prompt %}<assistant>{% endif %}"
)
PLAIN = {
    "model_type": "llama",
    "hidden_size": 64,
    "intermediate_size": 96,
    "num_attention_heads": 2,
    "num_hidden_layers": 2,
    "vocab_size": 257,
    "max_position_embeddings": 128,
    "tie_word_embeddings": True,
    "eos_token_id": 256,
}
LLAMA_3 = {
    "rope_type": "llama3",
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 32,
}
CONFIGS = {
    "plain": PLAIN,
    "grouped": PLAIN
    | {"hidden_size": 100, "num_attention_heads": 4, "num_key_value_heads": 2, "head_dim": 96}
    | {"tie_word_embeddings": False, "rms_norm_eps": 0.01, "rope_scaling": LLAMA_3},
    "stretched": PLAIN
    | {"rope_parameters": {"rope_type": "linear", "factor": 4.0, "rope_theta": 50.0}},
}


def shapes_of(config):
    hidden, mlp, heads = (
        config[key] for key in ("hidden_size", "intermediate_size", "num_attention_heads")
    )
    head = config.get("head_dim", hidden // heads)
    queries, keys = heads * head, config.get("num_key_value_heads", heads) * head
    shapes = {"model.embed_tokens": (257, hidden), "model.norm": (hidden,)}
    if not config["tie_word_embeddings"]:
        shapes["lm_head"] = (257, hidden)
    of_a_layer = {
        "input_layernorm": (hidden,),
        "post_attention_layernorm": (hidden,),
        "self_attn.q_proj": (queries, hidden),
        "self_attn.k_proj": (keys, hidden),
        "self_attn.v_proj": (keys, hidden),
        "self_attn.o_proj": (hidden, queries),
        "mlp.gate_proj": (mlp, hidden),
        "mlp.up_proj": (mlp, hidden),
        "mlp.down_proj": (hidden, mlp),
    }
    for layer in range(config["num_hidden_layers"]):
        shapes |= {f"model.layers.{layer}.{name}": shape for name, shape in of_a_layer.items()}
    return shapes


def save(name, folder):
    """Its tokens are bytes. `grouped` is in floats and in two files, and the others in bf16."""
    numpy, files, tokenizers = (
        fetch.module("transformers", one) for one in ("numpy", "safetensors.numpy", "tokenizers")
    )
    config, random = CONFIGS[name], numpy.random.RandomState(1)
    folder.mkdir(parents=True)
    tensors = {}
    for key, shape in shapes_of(config).items():
        values = random.standard_normal(shape) / (shape[1] ** 0.5 if shape[1:] else 1)
        tensors[f"{key}.weight"] = values.astype("float32").astype(
            fetch.module("ml_dtypes").bfloat16
        )
    homes = dict.fromkeys(tensors, "model.safetensors")
    if name == "grouped":
        tensors = {key: values.astype("float32") for key, values in tensors.items()}
        homes = {key: f"model-{i % 2}.safetensors" for i, key in enumerate(tensors)}
        index = {"metadata": {}, "weight_map": homes}
        (folder / "model.safetensors.index.json").write_text(json.dumps(index))
    for home in set(homes.values()):
        own = {key: values for key, values in tensors.items() if homes[key] == home}
        files.save_file(own, folder / home, {"format": "pt"})

    letters = sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())
    tokenizer = tokenizers.Tokenizer(
        tokenizers.models.BPE({one: i for i, one in enumerate(letters)}, [])
    )
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = tokenizers.decoders.ByteLevel()
    tokenizer.add_special_tokens(["</s>"])
    tokenizer.save(str(folder / "tokenizer.json"))
    settings = {"eos_token": "</s>", "chat_template": TEMPLATE}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    (folder / "config.json").write_text(json.dumps(config))
    return folder
