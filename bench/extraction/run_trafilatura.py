"""Reads a JSON list of pages on standard input, and prints trafilatura's Markdown for each, with the CPU time."""

import json
import sys
import time

import trafilatura


def read(page):
    try:
        return trafilatura.extract(page["html"], url=page["url"], output_format="markdown", include_comments=False) or ""
    except Exception:
        return ""


pages = json.load(sys.stdin)
start = time.process_time()
outputs = [read(page) for page in pages]
json.dump({"outputs": outputs, "milliseconds": (time.process_time() - start) * 1000}, sys.stdout)
