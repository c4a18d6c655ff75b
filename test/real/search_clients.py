"""Runs one client against a gateway, and prints what it got as JSON: CLIENT GATEWAY KEY PAGE GONE [OPEN_WEBUI_FOLDER]."""

import json
import sys
from types import ModuleType, SimpleNamespace
from unittest.mock import MagicMock

client, gateway, key, page, gone = sys.argv[1:6]
QUERY = "high tide"


def failure(call):
    try:
        call()
    except Exception as error:
        return f"{type(error).__name__}: {error}"


def tavily():
    from tavily import TavilyClient

    sdk = TavilyClient(key, api_base_url=f"{gateway}/compat/tavily")
    return {
        "found": sdk.search(QUERY)["results"][0]["content"],
        "page": sdk.extract([gone, page])["results"][0]["raw_content"],
        "failure": failure(lambda: sdk.search(QUERY, topic="news")),
    }


def firecrawl():
    from firecrawl import Firecrawl

    sdk = Firecrawl(api_key=key, api_url=f"{gateway}/compat/firecrawl")
    assert sdk.search(QUERY, scrape_options={"formats": ["markdown"]}).web[0].markdown == sdk.scrape(page).markdown
    return {
        "found": sdk.search(QUERY).web[0].description,
        "page": sdk.scrape(page, formats=["markdown"]).markdown,
        "failure": failure(lambda: sdk.scrape(gone)),
    }


def firecrawl_v1():
    from firecrawl import V1FirecrawlApp

    sdk = V1FirecrawlApp(api_key=key, api_url=f"{gateway}/compat/firecrawl")
    return {
        "found": sdk.search(QUERY).data[0]["description"],
        "page": sdk.scrape_url(page).markdown,
        "failure": failure(lambda: sdk.scrape_url(gone)),
    }


def ollama():
    import httpx
    from ollama import Client

    def to_gateway(request):
        request.url = httpx.URL(gateway).join(request.url.path)
        request.headers["host"] = request.url.netloc.decode()

    sdk = Client(headers={"authorization": f"Bearer {key}"}, event_hooks={"request": [to_gateway]})
    return {
        "found": sdk.web_search(QUERY).results[0].content,
        "page": sdk.web_fetch(page).content,
        "failure": failure(lambda: sdk.web_fetch(gone)),
    }


def open_webui():
    # The rest of the app needs gigabytes of packages, and these modules use it only for settings and user headers.
    package = ModuleType("open_webui")
    package.__path__ = [sys.argv[6]]
    sys.modules["open_webui"] = package
    for name in ["env", "utils", "utils.misc", "utils.session_pool", "retrieval.web.utils"]:
        sys.modules[f"open_webui.{name}"] = MagicMock()
    sys.modules["open_webui.utils.headers"] = MagicMock(include_user_info_headers=lambda headers, user: headers)
    sys.modules["fastapi"] = sys.modules["validators"] = MagicMock()
    from open_webui.retrieval.loaders.external_web import ExternalWebLoader
    from open_webui.retrieval.web.external import search_external

    def load(*urls):
        return ExternalWebLoader(list(urls), f"{gateway}/compat/open-webui/load", key, continue_on_failure=False).load()

    found = search_external(SimpleNamespace(state=None), f"{gateway}/compat/open-webui/search", key, QUERY, 3)
    [document] = load(*(result.link for result in found))
    assert document.metadata["source"] == page
    return {"found": found[0].snippet, "page": document.page_content, "failure": failure(lambda: load(gone))}


print(json.dumps(globals()[client]()))
