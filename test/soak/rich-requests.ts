const schema = { type: 'object', properties: { zone: { type: 'string' } }, required: ['zone'] }
const place = { city: 'Seoul', country: 'KR', timezone: 'Asia/Seoul' }
const [png, pdf] = ['data:image/png;base64,AAAA', 'data:application/pdf;base64,AAAA']
const url = 'https://tides.test/harbour'
const text = (words, type = 'text') => ({ type, text: words })
const cached = { cache_control: { type: 'ephemeral', ttl: '1h' } }

/** Requests that use much of each format, by path. Each has `plain`, and the fields that add `search` to it. */
export const RICH_REQUESTS = {
  '/v1/chat/completions': {
    plain: {
      messages: [
        { role: 'system', content: [{ ...text('Be brief.'), ...cached }] },
        {
          role: 'user',
          name: 'ann',
          content: [
            text('Look.'),
            { type: 'image_url', image_url: { url: png, detail: 'low' } },
            { type: 'file', file: { file_data: pdf, filename: 'a.pdf' } },
          ],
        },
        {
          role: 'assistant',
          content: 'Checking.',
          reasoning_content: 'Hm.',
          reasoning_details: [{ type: 'reasoning.text', data: 'x' }],
          thinking_blocks: [{ type: 'thinking', thinking: 'Hm.', signature: 's' }],
          tool_calls: [{ id: 'c1', type: 'function', function: { name: 'clock', arguments: '{"zone":"KST"}' } }],
        },
        { role: 'tool', tool_call_id: 'c1', content: 'Noon.' },
        { role: 'user', content: 'And the tide?' },
      ],
      tools: [{ type: 'function', function: { name: 'clock', description: 'Time', parameters: schema, strict: true } }],
      tool_choice: { type: 'function', function: { name: 'clock' } },
      response_format: { type: 'json_schema', json_schema: { name: 'answer', schema } },
      ...{ max_tokens: 4000, temperature: 1, top_p: 1, top_k: 5, stop: [], reasoning_effort: 'low', n: 1 },
      ...{ user: 'ann', seed: 1, metadata: { a: 'b' }, parallel_tool_calls: false, store: true },
    },
    search: {
      web_search_options: { search_context_size: 'low', user_location: { type: 'approximate', approximate: place } },
      doornote: { fresh: true, trace: true, tools: ['web_search'] },
    },
  },
  '/v1/messages': {
    plain: {
      system: [{ ...text('Be brief.'), ...cached }],
      messages: [
        {
          role: 'user',
          content: [
            { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } },
            { type: 'document', title: 'A', source: { type: 'content', content: [text('A note.')] } },
            { type: 'search_result', source: url, title: 'Tides', content: [text('High at six.')] },
          ],
        },
        {
          role: 'assistant',
          content: [
            { type: 'thinking', thinking: 'Hm.', signature: 's' },
            { type: 'redacted_thinking', data: 'AAAA' },
            { type: 'server_tool_use', id: 'srvtoolu_1', name: 'web_search', input: { query: 'tides' } },
            {
              type: 'web_search_tool_result',
              tool_use_id: 'srvtoolu_1',
              content: [{ type: 'web_search_result', url, title: 'Tides', encrypted_content: 'x', page_age: 'May' }],
            },
            { type: 'server_tool_use', id: 'srvtoolu_2', name: 'web_fetch', input: { url } },
            {
              type: 'web_fetch_tool_result',
              tool_use_id: 'srvtoolu_2',
              content: {
                type: 'web_fetch_result',
                url,
                content: { title: 'T', source: { type: 'text', data: 'Six.' } },
              },
            },
            { ...text('At six.'), citations: [{ type: 'web_search_result_location', url, encrypted_index: 'x' }] },
            { type: 'tool_use', id: 'c1', name: 'clock', input: { zone: 'KST' } },
          ],
        },
        {
          role: 'user',
          content: [
            {
              type: 'tool_result',
              tool_use_id: 'c1',
              is_error: false,
              content: [text('Noon.'), { type: 'tool_reference', tool_name: 'clock' }],
            },
          ],
        },
      ],
      tools: [{ name: 'clock', description: 'Time', input_schema: schema, defer_loading: true, ...cached }],
      tool_choice: { type: 'auto', disable_parallel_tool_use: true },
      thinking: { type: 'enabled', budget_tokens: 2000 },
      output_config: { effort: 'low', format: { type: 'json_schema', schema } },
      ...{ max_tokens: 4000, top_k: 5, stop_sequences: [], metadata: { user_id: 'ann' } },
    },
    search: {
      tools: [
        { name: 'clock', input_schema: schema },
        { type: 'web_search_20260209', name: 'web_search', max_uses: 2, user_location: place },
        {
          type: 'web_fetch_20250910',
          name: 'web_fetch',
          blocked_domains: ['ads.test'],
          citations: { enabled: true },
          url_sources: { client_tool_results: { type: 'only', tools: [{ name: 'clock' }] } },
        },
      ],
    },
  },
  '/v1/responses': {
    plain: {
      instructions: 'Be brief.',
      input: [
        { role: 'developer', content: 'In English.' },
        {
          type: 'message',
          role: 'user',
          content: [
            text('Look.', 'input_text'),
            { type: 'input_image', image_url: png, detail: 'low' },
            { type: 'input_file', file_data: pdf, filename: 'a.pdf' },
          ],
        },
        { type: 'reasoning', id: 'rs_1', summary: [text('Hm.', 'summary_text')], encrypted_content: 'x' },
        { type: 'web_search_call', id: 'ws_1', action: { type: 'search', query: 'tides', sources: [{ url }] } },
        {
          role: 'assistant',
          id: 'msg_1',
          phase: 'commentary',
          content: [{ ...text('At six.', 'output_text'), annotations: [{ type: 'url_citation', url, title: 'T' }] }],
        },
        { type: 'function_call', call_id: 'c1', name: 'clock', namespace: 'home', arguments: '{}' },
        { type: 'function_call_output', call_id: 'c1', output: [text('Noon.', 'input_text')] },
        { type: 'custom_tool_call', call_id: 'c2', name: 'patch', input: 'x' },
        { type: 'custom_tool_call_output', call_id: 'c2', output: 'Done.' },
        { type: 'additional_tools', tools: [{ type: 'function', name: 'late', parameters: schema }] },
      ],
      tools: [
        { type: 'namespace', name: 'home', tools: [{ type: 'function', name: 'clock', parameters: schema }] },
        { type: 'custom', name: 'patch', format: { type: 'grammar', syntax: 'lark', definition: 'start: "x"' } },
      ],
      tool_choice: { type: 'allowed_tools', mode: 'auto', tools: [{ type: 'custom', name: 'patch' }] },
      text: { verbosity: 'low', format: { type: 'json_schema', name: 'answer', schema } },
      reasoning: { effort: 'low', summary: 'auto' },
      include: ['reasoning.encrypted_content'],
      ...{ max_output_tokens: 4000, max_tool_calls: 2, store: true, metadata: { a: 'b' }, truncation: 'auto' },
      previous_response_id: null,
    },
    search: {
      tools: [{ type: 'web_search', user_location: place, filters: { allowed_domains: ['tides.test'] } }],
      tool_choice: { type: 'web_search' },
      include: ['web_search_call.results'],
    },
  },
}

/** The routes that take no model. No URL here leads anywhere: the tests allow no host. */
export const TOOL_REQUESTS = {
  '/v1/search': {
    ...{ query: ['tides', '날씨'], max_results: 3, search_domain_filter: ['tides.test', '-ads.test'], country: 'KR' },
    ...{ language: 'ko', recency: 'day', max_age: 0, search_tool_name: 'searxng', collections: null },
  },
  '/v1/fetch': { url: 'file:///notes', max_content_length: 10, start_index: 0, query: 'tides', fresh: true },
  '/v1/tools/run': {
    calls: [{ id: 'c1', function: { name: 'web_search', arguments: '{"query":"tides"}' } }],
    ...{ questions: ['Tides?'], max_tokens: 500, tools: ['web_search'] },
  },
  '/v1/alpha/search': {
    id: 'talk',
    input: [{ role: 'user', content: [text('Tides?', 'input_text')] }],
    commands: {
      search_query: [{ q: 'tides', recency: 1, domains: ['tides.test'] }],
      find: [{ ref_id: 'x', pattern: 'y' }],
    },
    settings: { user_location: place },
  },
  '/mcp': {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'web_search', arguments: { query: 'tides' } },
  },
}
