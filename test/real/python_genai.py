"""Talks to a gateway through Google's Python SDK, and prints what the SDK made of it as JSON.

python_genai.py URL KEY stream|whole
"""

import json
import sys

from google import genai
from google.genai import errors, types

url, key, mode = sys.argv[1:]
client = genai.Client(api_key=key, http_options={"base_url": url})


def say(chat, message):
    chunks = list(chat.send_message_stream(message)) if mode == "stream" else [chat.send_message(message)]
    text = "".join(chunk.text or "" for chunk in chunks)
    grounding = chunks[-1].candidates[0].grounding_metadata
    cited = [
        [grounding.grounding_chunks[index].web.uri, text.encode()[each.segment.start_index : each.segment.end_index].decode()]
        for each in (grounding.grounding_supports if grounding else [])
        for index in each.grounding_chunk_indices
    ]
    return {"text": text, "cited": cited}


def clock(time_zone: str) -> str:
    """Gives the time."""
    return f"06:00 in {time_zone}"


def failure():
    try:
        say(client.chats.create(model="m"), "Again?")
    except errors.APIError as error:
        return [error.code, error.status]


searching = client.chats.create(model="m", config={"tools": [types.Tool(google_search=types.GoogleSearch())]})
result = {
    "searched": [say(searching, "When is high tide?"), say(searching, "Are you sure?")],
    "called": say(client.chats.create(model="m", config={"tools": [clock]}), "What time is it?"),
    "failed": failure(),
    "models": [model.name for model in client.models.list()],
    "tokens": client.models.count_tokens(model="m", contents="When is high tide?").total_tokens,
}
print(json.dumps(result))
