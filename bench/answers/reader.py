"""Answers the JSON list of prompts on stdin with the model that the argument names, by greedy decoding."""

import json
import sys
import time

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

MAX_ANSWER_TOKENS = 24

# Waiting threads spin, which would count as CPU time.
torch.set_num_threads(1)
tokenizer = AutoTokenizer.from_pretrained(sys.argv[1])
model = AutoModelForSeq2SeqLM.from_pretrained(sys.argv[1]).eval()


def answer(prompt):
    started = time.process_time()
    # T5's positions are relative, so a prompt a little over its 512 tokens is read whole.
    encoded = tokenizer(prompt, return_tensors="pt", verbose=False)
    with torch.inference_mode():
        [tokens] = model.generate(**encoded, max_new_tokens=MAX_ANSWER_TOKENS, do_sample=False)
    return {
        "text": tokenizer.decode(tokens, skip_special_tokens=True),
        "inputTokens": encoded.input_ids.shape[1],
        "cpuSeconds": time.process_time() - started,
    }


json.dump([answer(prompt) for prompt in json.load(sys.stdin)], sys.stdout)
