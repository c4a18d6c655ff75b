"""Holds one conversation with a gateway through an official Python SDK, and prints what the SDK made of it as JSON.

python_sdks.py CONVERSATION URL KEY MODEL stream|whole
"""

import json
import sys
import warnings

import anthropic
import openai

conversation, url, key, model, mode = sys.argv[1:]
streams = mode == "stream"
# By default the SDKs take any reply. With this they check each one, and each event, against the makers' own types.
options = {"api_key": key, "max_retries": 0, "_strict_response_validation": True}
QUESTIONS = ["When is high tide?", "And tomorrow?", "Are you sure?"]
warnings.simplefilter("error", UserWarning)


def complete(**request):
    completions = openai.OpenAI(base_url=f"{url}/v1", **options).chat.completions
    if not streams:
        return completions.create(model=model, **request).choices[0], None
    with completions.stream(model=model, **request) as stream:
        pieces = [event.delta for event in stream if event.type == "content.delta"]
        return stream.get_final_completion().choices[0], "".join(pieces)


def chat_turn(choice, streamed):
    message = choice.message
    cited = [each.url_citation for each in message.annotations or []]
    return {
        "text": message.content,
        "streamed": streamed,
        "stop": choice.finish_reason,
        "calls": len(message.tool_calls or []),
        "cited": [[each.url, message.content[each.start_index : each.end_index]] for each in cited],
    }


def hands_on():
    parameters = {
        "type": "object",
        "properties": {"query": {"type": "string"}},
        "required": ["query"],
        "additionalProperties": False,
    }
    name = "litellm_web_search"
    question = "오늘은 몇 월 며칠이고 서울 날씨는 어때요? 출처 URL과 함께 답하세요."
    yield chat_turn(
        *complete(
            messages=[{"role": "user", "content": question}],
            tools=[{"type": "function", "function": {"name": name, "strict": True, "parameters": parameters}}],
            tool_choice={"type": "function", "function": {"name": name}},
        )
    )


def chat():
    messages = []
    for question in QUESTIONS:
        messages.append({"role": "user", "content": question})
        choice, streamed = complete(messages=messages, web_search_options={})
        messages.append(choice.message)
        yield chat_turn(choice, streamed)


def responses():
    # The types want an action on a search that has only begun, and OpenAI's own streams have none.
    client = openai.OpenAI(base_url=f"{url}/v1", **options | {"_strict_response_validation": not streams})
    history = []
    for number, question in enumerate(QUESTIONS):
        asked = [{"role": "user", "content": question}]
        history += asked
        # The second turn sends the items back, and the third names the stored response.
        request = {"input": history} if number < 2 else {"input": asked, "previous_response_id": response.id}
        request |= {"model": model, "tools": [{"type": "web_search"}], "include": ["web_search_call.action.sources"]}
        streamed = None
        if streams:
            with client.responses.stream(**request) as stream:
                streamed = "".join(event.delta for event in stream if event.type == "response.output_text.delta")
                response = stream.get_final_response()
        else:
            response = client.responses.create(**request)
        history += response.output
        parts = [part for item in response.output if item.type == "message" for part in item.content]
        yield {
            "text": response.output_text,
            "streamed": streamed,
            "stop": response.status,
            "queries": [item.action.query for item in response.output if item.type == "web_search_call"],
            "cited": [[a.url, part.text[a.start_index : a.end_index]] for part in parts for a in part.annotations],
        }


def messages():
    client = anthropic.Anthropic(base_url=url, **options)
    history = []
    for question in QUESTIONS:
        history.append({"role": "user", "content": question})
        request = {"model": model, "messages": history, "tools": [{"type": "web_search_20250305", "name": "web_search"}]}
        assert client.messages.count_tokens(**request).input_tokens > 0
        streamed = None
        if streams:
            with client.messages.stream(max_tokens=1024, **request) as stream:
                streamed = "".join(stream.text_stream)
                reply = stream.get_final_message()
        else:
            reply = client.messages.create(max_tokens=1024, **request)
        history.append({"role": "assistant", "content": reply.content})
        texts = [block for block in reply.content if block.type == "text"]
        yield {
            "text": "".join(block.text for block in texts),
            "streamed": streamed,
            "stop": reply.stop_reason,
            "queries": [block.input["query"] for block in reply.content if block.type == "server_tool_use"],
            "cited": [[each.url, each.cited_text] for block in texts for each in block.citations or []],
        }


CONVERSATIONS = {each.__name__: each for each in [hands_on, chat, responses, messages]}
print(json.dumps(list(CONVERSATIONS[conversation]())))
