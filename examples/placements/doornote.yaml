# doornote serve --config examples/placements/doornote.yaml
models:
  local: # the gateway searches for it
    model: vllm/Qwen/Qwen3-8B # at VLLM_BASE_URL, or on localhost:8000
  nova: # it searches by itself
    model: bedrock/us.amazon.nova-2-lite-v1:0
    web_search: provider
engines:
  - type: searxng
    base_url: ${SEARXNG_URL}
