"""Writes reference.npz: what transformers makes of the real model and the tiny ones, in floats.

It needs PyTorch and transformers: PYTHONPATH=tools python3 tests/chat/reference.py
"""

import tempfile
from pathlib import Path

import numpy
import torch
import transformers
from models import CONFIGS, QUESTION, REFERENCE, TOKENS, save

from course.chat.files import DEFAULT, Files

found = {"made_with": f"transformers {transformers.__version__}, PyTorch {torch.__version__}"}
torch.set_grad_enabled(False)


def load(folder):
    model = transformers.LlamaForCausalLM.from_pretrained(folder, dtype=torch.float32)
    return model, transformers.AutoTokenizer.from_pretrained(folder)


def answer(model, tokenizer, messages, most):
    inputs = tokenizer.apply_chat_template(
        messages, add_generation_prompt=True, return_tensors="pt"
    )
    prompt = inputs["input_ids"]
    tokens = model.generate(prompt, do_sample=False, max_new_tokens=most)[0, prompt.shape[1] :]
    return prompt, tokenizer.decode(tokens, skip_special_tokens=True)


files = Files(DEFAULT)
files.weights(0)
model, tokenizer = load(files.text_folder())
prompt, found["answer"] = answer(model, tokenizer, [{"role": "user", "content": QUESTION}], 20)
found["prompt"], found["logits"] = prompt[0].numpy(), model(prompt).logits[0, -1].numpy()

with tempfile.TemporaryDirectory() as scratch:
    for name in CONFIGS:
        model, tokenizer = load(save(name, Path(scratch, name)))
        found[name] = model(torch.tensor([TOKENS])).logits[0].numpy()
        if name == "plain":
            messages = []
            for text in ("Hi", "Grüße, 你好"):
                messages.append({"role": "user", "content": text})
                messages.append(
                    {"role": "assistant", "content": answer(model, tokenizer, messages, 6)[1]}
                )
            found["conversation"] = "".join(one["content"] + "\n" for one in messages[1::2])
numpy.savez_compressed(REFERENCE, **found)
print(found["made_with"], repr(found["answer"]), repr(found["conversation"]))
