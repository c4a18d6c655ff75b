"""Encodes single words with the multilingual encoder, and keeps what it has encoded."""

import pickle
from pathlib import Path

import numpy as np

MODEL = "sentence-transformers/LaBSE"
BATCH_TOKENS = 1024


def _run(texts):
    import torch
    from transformers import AutoModel, AutoTokenizer

    torch.set_num_threads(1)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    # 16-bit floats change nothing. 8-bit integers are faster, but spoil the vectors of single words.
    model = AutoModel.from_pretrained(MODEL).eval().bfloat16()
    # A batch holds texts of one length, so none is padded.
    by_length = {}
    for text, ids in zip(texts, tokenizer(texts)["input_ids"]):
        by_length.setdefault(len(ids), []).append((text, ids))
    with torch.inference_mode():
        for length, group in by_length.items():
            size = BATCH_TOKENS // length
            for start in range(0, len(group), size):
                batch, ids = zip(*group[start : start + size])
                yield from zip(batch, model(torch.tensor(ids)).pooler_output.half().numpy())


def encode(texts, cache: Path):
    """The encoder's vector for each text, by text."""
    known = pickle.loads(cache.read_bytes()) if cache.exists() else {}
    missing = sorted(set(texts) - known.keys())
    if missing:
        known.update(_run(missing))
        cache.write_bytes(pickle.dumps(known))
    return {text: known[text].astype(np.float32) for text in texts}
