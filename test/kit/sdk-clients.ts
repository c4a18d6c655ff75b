/**
 * One conversation through each format's official SDK, in the same words. `SDK_CLIENTS[name](gateway, stream)` gives
 * `say(text, options)` and `answer(call, text, options)`; each sends the whole history, replies included as they came.
 * Options: `{ search, domains, maxUses, force, tools: [name], image, schema, think }`, where `force` is a tool's name.
 * A reply: `{ text, calls: [{ id, name, input }], cited: [url], queries, results: [url], stop, usage }`, with `stop`
 * in Chat Completions' words and `usage` as `[input, output, cached]`. A format that shows no queries has none.
 */

const PARAMETERS = { type: 'object', properties: { zone: { type: 'string' } } }
const dataUrl = (image) => `data:image/png;base64,${image}`
const unlessEmpty = (list) => (list.length > 0 ? list : undefined)

function chat({ openai }, stream) {
  const messages = []
  async function send(message, { search, force, tools = [], schema, think } = {}) {
    messages.push(message)
    const request = {
      model: 'm',
      messages,
      web_search_options: search ? {} : undefined,
      tools: unlessEmpty(tools.map((name) => ({ type: 'function', function: { name, parameters: PARAMETERS } }))),
      tool_choice: force && { type: 'function', function: { name: force } },
      response_format: schema && { type: 'json_schema', json_schema: { name: 'answer', schema } },
      reasoning_effort: think && 'low',
    }
    const { completions } = openai.chat
    const { choices, usage } = stream
      ? await completions.stream({ ...request, stream_options: { include_usage: true } }).finalChatCompletion()
      : await completions.create(request)
    const [{ message: reply, finish_reason: stop }] = choices
    messages.push(reply)
    return {
      text: reply.content ?? '',
      calls: (reply.tool_calls ?? []).map(({ id, function: call }) => ({
        id,
        name: call.name,
        input: JSON.parse(call.arguments),
      })),
      cited: (reply.annotations ?? []).map(({ url_citation }) => url_citation.url),
      stop,
      usage: [usage.prompt_tokens, usage.completion_tokens, usage.prompt_tokens_details?.cached_tokens ?? 0],
    }
  }
  return {
    say(text, options) {
      const image = options?.image && { type: 'image_url', image_url: { url: dataUrl(options.image) } }
      return send({ role: 'user', content: image ? [{ type: 'text', text }, image] : text }, options)
    },
    answer: ({ id }, content, options) => send({ role: 'tool', tool_call_id: id, content }, options),
  }
}

const MESSAGES_STOPS = { end_turn: 'stop', tool_use: 'tool_calls', max_tokens: 'length', refusal: 'content_filter' }

function messages({ anthropic }, stream) {
  const history = []
  async function send(content, { search, domains, maxUses, force, tools = [], schema, think } = {}) {
    history.push({ role: 'user', content })
    const hosted = { type: 'web_search_20250305', name: 'web_search', max_uses: maxUses, allowed_domains: domains }
    const request = {
      model: 'm',
      max_tokens: 4000,
      messages: history,
      tools: unlessEmpty([...(search ? [hosted] : []), ...tools.map((name) => ({ name, input_schema: PARAMETERS }))]),
      tool_choice: force && { type: 'tool', name: force },
      output_config: schema && { format: { type: 'json_schema', schema } },
      thinking: think && { type: 'enabled', budget_tokens: 2000 },
    }
    const reply = stream
      ? await anthropic.messages.stream(request).finalMessage()
      : await anthropic.messages.create(request)
    history.push({ role: 'assistant', content: reply.content })
    const blocks = (kind) => reply.content.filter(({ type }) => type === kind)
    const { input_tokens, output_tokens, cache_read_input_tokens: cached } = reply.usage
    return {
      text: blocks('text')
        .map(({ text }) => text)
        .join(''),
      calls: blocks('tool_use').map(({ id, name, input }) => ({ id, name, input })),
      cited: blocks('text').flatMap(({ citations }) => (citations ?? []).map(({ url }) => url)),
      queries: blocks('server_tool_use').map(({ input }) => input.query),
      results: blocks('web_search_tool_result').flatMap(({ content }) =>
        [content].flat().map((each) => each.url ?? each.error_code),
      ),
      stop: MESSAGES_STOPS[reply.stop_reason],
      usage: [input_tokens + (cached ?? 0), output_tokens, cached ?? 0],
    }
  }
  return {
    say(text, options) {
      const image = options?.image && {
        type: 'image',
        source: { type: 'base64', media_type: 'image/png', data: options.image },
      }
      return send(image ? [{ type: 'text', text }, image] : text, options)
    },
    answer: ({ id }, content, options) => send([{ type: 'tool_result', tool_use_id: id, content }], options),
  }
}

const RESPONSES_STOPS = { max_output_tokens: 'length', content_filter: 'content_filter' }

function responses({ openai }, stream) {
  const input = []
  async function send(item, { search, domains, maxUses, force, tools = [], schema, think } = {}) {
    input.push(item)
    const hosted = { type: 'web_search', filters: domains && { allowed_domains: domains } }
    const request = {
      model: 'm',
      input,
      store: false,
      include: ['reasoning.encrypted_content', ...(search ? ['web_search_call.action.sources'] : [])],
      tools: unlessEmpty([
        ...(search ? [hosted] : []),
        ...tools.map((name) => ({ type: 'function', name, parameters: PARAMETERS })),
      ]),
      tool_choice: force && (tools.includes(force) ? { type: 'function', name: force } : { type: force }),
      max_tool_calls: maxUses,
      text: schema && { format: { type: 'json_schema', name: 'answer', schema } },
      reasoning: think && { effort: 'low' },
    }
    const reply = stream
      ? await openai.responses.stream(request).finalResponse()
      : await openai.responses.create(request)
    input.push(...reply.output)
    const items = (kind) => reply.output.filter(({ type }) => type === kind)
    const parts = items('message').flatMap(({ content }) => content)
    const calls = items('function_call').map(({ call_id: id, name, arguments: text }) => ({
      id,
      name,
      input: JSON.parse(text),
    }))
    const { input_tokens, output_tokens, input_tokens_details } = reply.usage
    return {
      text: parts.map(({ text }) => text).join(''),
      calls,
      cited: parts.flatMap(({ annotations }) => annotations.map(({ url }) => url)),
      queries: items('web_search_call').map(({ action }) => action.query),
      results: items('web_search_call').flatMap(({ action }) => (action.sources ?? []).map(({ url }) => url)),
      stop: RESPONSES_STOPS[reply.incomplete_details?.reason] ?? (calls.length > 0 ? 'tool_calls' : 'stop'),
      usage: [input_tokens, output_tokens, input_tokens_details.cached_tokens],
    }
  }
  return {
    say(text, options) {
      const image = options?.image && { type: 'input_image', image_url: dataUrl(options.image), detail: 'auto' }
      return send({ role: 'user', content: image ? [{ type: 'input_text', text }, image] : text }, options)
    },
    answer: ({ id }, output, options) => send({ type: 'function_call_output', call_id: id, output }, options),
  }
}

const GEMINI_STOPS = { STOP: 'stop', MAX_TOKENS: 'length', SAFETY: 'content_filter' }

function gemini({ google }, stream) {
  const contents = []
  async function send(parts, { search, force, tools = [], schema, think } = {}) {
    contents.push({ role: 'user', parts })
    const functionDeclarations = tools.map((name) => ({ name, parametersJsonSchema: PARAMETERS }))
    const config = {
      tools: unlessEmpty([
        ...(search ? [{ googleSearch: {} }] : []),
        ...(tools.length ? [{ functionDeclarations }] : []),
      ]),
      toolConfig: {
        functionCallingConfig: force && { mode: 'ANY', allowedFunctionNames: [force] },
        includeServerSideToolInvocations: search && tools.length > 0 ? true : undefined,
      },
      ...(schema && { responseMimeType: 'application/json', responseJsonSchema: schema }),
      thinkingConfig: think && { includeThoughts: true, thinkingBudget: 2000 },
    }
    const request = { model: 'm', contents, config }
    const chunks = []
    if (stream) for await (const chunk of await google.models.generateContentStream(request)) chunks.push(chunk)
    else chunks.push(await google.models.generateContent(request))
    const replies = chunks.map(({ candidates }) => candidates[0].content)
    contents.push(...replies)
    const said = replies.flatMap((content) => content.parts)
    const calls = said.flatMap(({ functionCall: call }) =>
      call ? { id: call.id, name: call.name, input: call.args } : [],
    )
    const { candidates, usageMetadata: usage } = chunks.at(-1)
    const {
      webSearchQueries = [],
      groundingChunks = [],
      groundingSupports = [],
    } = candidates[0].groundingMetadata ?? {}
    const results = groundingChunks.map(({ web }) => web.uri)
    const output = usage.candidatesTokenCount + (usage.thoughtsTokenCount ?? 0)
    return {
      text: said.map(({ text, thought }) => (thought ? '' : (text ?? ''))).join(''),
      calls,
      cited: groundingSupports.flatMap(({ groundingChunkIndices }) => groundingChunkIndices.map((at) => results[at])),
      queries: webSearchQueries,
      results,
      stop: calls.length > 0 ? 'tool_calls' : GEMINI_STOPS[candidates[0].finishReason],
      usage: [usage.promptTokenCount, output, usage.cachedContentTokenCount ?? 0],
    }
  }
  return {
    say(text, options) {
      const image = options?.image ? [{ inlineData: { mimeType: 'image/png', data: options.image } }] : []
      return send([{ text }, ...image], options)
    },
    answer: ({ id, name }, output, options) =>
      send([{ functionResponse: { id, name, response: { output } } }], options),
  }
}

export const SDK_CLIENTS = { chat, messages, responses, gemini }
