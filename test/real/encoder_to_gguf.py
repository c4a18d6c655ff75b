"""Downloads a BERT encoder with a SentencePiece vocabulary, and writes it as an 8-bit GGUF: encoder_to_gguf.py MODEL OUTPUT."""

import base64
import json
import sys
from pathlib import Path

import gguf
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

model, output = sys.argv[1:]
folder = Path(snapshot_download(model, allow_patterns=["model.safetensors", "config.json", "tokenizer.json"]))
config = json.loads((folder / "config.json").read_text())

writer = gguf.GGUFWriter(output, "bert")
writer.add_name(model)
writer.add_block_count(config["num_hidden_layers"])
writer.add_context_length(config["max_position_embeddings"])
writer.add_embedding_length(config["hidden_size"])
writer.add_feed_forward_length(config["intermediate_size"])
writer.add_head_count(config["num_attention_heads"])
writer.add_layer_norm_eps(config["layer_norm_eps"])
writer.add_causal_attention(False)
writer.add_pooling_type(gguf.PoolingType.MEAN)

tokenizer = json.loads((folder / "tokenizer.json").read_text())
pieces = tokenizer["model"]["vocab"]
special = {"<s>": gguf.TokenType.CONTROL, "<pad>": gguf.TokenType.CONTROL, "</s>": gguf.TokenType.CONTROL, "<unk>": gguf.TokenType.UNKNOWN}
ids = {text: index for index, (text, _) in enumerate(pieces)}
# llama.cpp calls the unigram tokenizer "t5".
writer.add_tokenizer_model("t5")
writer.add_token_list([text for text, _ in pieces])
writer.add_token_scores([float(score) for _, score in pieces])
writer.add_token_types([special.get(text, gguf.TokenType.NORMAL) for text, _ in pieces])
writer.add_token_type_count(config["type_vocab_size"])
writer.add_precompiled_charsmap(base64.b64decode(tokenizer["normalizer"]["precompiled_charsmap"]))
writer.add_add_space_prefix(True)
writer.add_remove_extra_whitespaces(True)
writer.add_bos_token_id(ids["<s>"])
writer.add_eos_token_id(ids["</s>"])
writer.add_pad_token_id(ids["<pad>"])
writer.add_unk_token_id(ids["<unk>"])
writer.add_add_bos_token(True)
writer.add_add_eos_token(True)

names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
for name, weights in load_file(folder / "model.safetensors").items():
    if name.startswith("pooler.") or name.endswith("position_ids"):
        continue
    if "word_embeddings" in name:
        weights = weights[: len(pieces)]
    is_small = weights.ndim == 1 or "position_" in name or "token_type_" in name
    kind = gguf.GGMLQuantizationType.F32 if is_small else gguf.GGMLQuantizationType.Q8_0
    writer.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")), gguf.quantize(weights, kind), raw_dtype=kind)

writer.write_header_to_file()
writer.write_kv_data_to_file()
writer.write_tensors_to_file()
writer.close()
