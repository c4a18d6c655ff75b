"""Downloads a Llama or Qwen2 model from Hugging Face and writes it as an 8-bit GGUF: to_gguf.py MODEL OUTPUT.

llama.cpp's own converter needs PyTorch, which is many times the size of these models.
"""

import json
import sys
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download
from safetensors import deserialize

ARCHITECTURES = {"llama": (gguf.MODEL_ARCH.LLAMA, "smollm"), "qwen2": (gguf.MODEL_ARCH.QWEN2, "qwen2")}

model, output = sys.argv[1:]
folder = Path(snapshot_download(model, allow_patterns=["model.safetensors", "config.json", "tokenizer*.json", "merges.txt"]))
config = json.loads((folder / "config.json").read_text())
architecture, pre_tokenizer = ARCHITECTURES[config["model_type"]]
heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}

writer = gguf.GGUFWriter(output, gguf.MODEL_ARCH_NAMES[architecture])
writer.add_name(model)
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(heads["q_proj"])
writer.add_head_count_kv(heads["k_proj"])
writer.add_rope_freq_base(config["rope_theta"])
writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

tokenizer = json.loads((folder / "tokenizer.json").read_text())
tokens = {index: (text, gguf.TokenType.NORMAL) for text, index in tokenizer["model"]["vocab"].items()}
for added in tokenizer["added_tokens"]:
    tokens[added["id"]] = (added["content"], gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED)
vocabulary = [tokens.get(index, (f"[PAD{index}]", gguf.TokenType.UNUSED)) for index in range(config["vocab_size"])]
writer.add_tokenizer_model("gpt2")
writer.add_tokenizer_pre(pre_tokenizer)
writer.add_token_list([text for text, _ in vocabulary])
writer.add_token_types([kind for _, kind in vocabulary])
gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)

names = gguf.get_tensor_name_map(architecture, config["num_hidden_layers"])
for name, tensor in deserialize((folder / "model.safetensors").read_bytes()):
    assert tensor["dtype"] == "BF16", f"{name} is {tensor['dtype']}, and only BF16 is read"
    weights = (np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16).view(np.float32).reshape(tensor["shape"])
    count = heads.get(name.split(".")[-2])
    if count and architecture == gguf.MODEL_ARCH.LLAMA:
        # llama.cpp rotates neighbouring pairs, where Hugging Face rotates the two halves of a head.
        weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
    kind = gguf.GGMLQuantizationType.Q8_0 if weights.ndim == 2 else gguf.GGMLQuantizationType.F32
    writer.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), gguf.quantize(weights, kind), raw_dtype=kind)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
