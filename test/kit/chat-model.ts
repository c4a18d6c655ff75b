import { sendJson, serve } from './serve.ts'

const textOf = (content) => (Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? ''))

/** What a strict OpenAI-compatible server would refuse in this request. */
function faultIn({ messages, tools, tool_choice: choice, ...rest }) {
  const names = (tools ?? []).map((tool) => tool.function?.name)
  if (tools?.length === 0) return 'tools must not be empty'
  if (tools?.some((tool) => tool.type !== 'function')) return 'only function tools are supported'
  if (names.some((name) => !/^[\w-]{1,64}$/.test(name)) || new Set(names).size < names.length) return 'bad tool name'
  if (choice && !tools) return 'tool_choice needs tools'
  if (choice?.function && !names.includes(choice.function.name)) return 'tool_choice names no tool'
  if ('doornote' in rest) return 'unknown field doornote'
  if (rest.stream_options && !rest.stream) return 'stream options need a stream'
  if (messages.some(({ role }, index) => role === 'developer' || (role === 'system' && index > 0))) {
    return 'System message must be at the beginning.'
  }
  let waiting = []
  for (const message of messages) {
    if (message.role === 'tool' && !waiting.includes(message.tool_call_id)) return 'a tool message answers no call'
    if (message.role !== 'tool' && waiting.length > 0) return 'a call has no tool message'
    waiting =
      message.role === 'tool'
        ? waiting.filter((id) => id !== message.tool_call_id)
        : (message.tool_calls ?? []).map(({ id }) => id)
  }
  return waiting.length > 0 ? 'a call has no tool message' : undefined
}

/** Writes chunks as a Chat Completions stream. A string goes out as it is. */
export function sendChunks(response, chunks, end = 'data: [DONE]\n\n') {
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  for (const chunk of chunks) response.write(typeof chunk === 'string' ? chunk : `data: ${JSON.stringify(chunk)}\n\n`)
  response.end(end)
}

export const chunkOf = (delta, finish_reason = null) => ({
  id: 'chatcmpl-1',
  object: 'chat.completion.chunk',
  created: 1,
  model: 'upstream-model',
  choices: [{ index: 0, delta, finish_reason }],
})

/** A step that streams these deltas as they are. */
export const streams =
  (deltas, finish = 'stop') =>
  () => ({ raw: (response) => sendChunks(response, [...deltas.map((delta) => chunkOf(delta)), chunkOf({}, finish)]) })

/** A strict OpenAI-compatible model that follows a script (see scripts.ts). `seen` holds what it was sent. */
export async function chatModel(script) {
  const seen = []
  let serial = 0
  const server = await serve(async (request, response) => {
    if (!request.path.endsWith('/chat/completions'))
      return sendJson(response, { error: { message: 'no such route' } }, 404)
    const { json: body, headers } = request
    const fault = faultIn(body)
    if (fault) return sendJson(response, { error: { message: fault, type: 'invalid_request_error' } }, 400)
    seen.push({
      body,
      headers,
      tools: (body.tools ?? []).map((tool) => tool.function.name),
      choice: body.tool_choice?.function?.name ?? body.tool_choice ?? 'auto',
      results: body.messages.filter(({ role }) => role === 'tool').map(({ content }) => textOf(content)),
      text: body.messages.map(({ content }) => textOf(content)).join('\n'),
    })
    const step = await script(seen.at(-1))
    if (step.raw) return step.raw(response, request)

    const pieces = [step.text ?? []].flat()
    const calls = (step.calls ?? []).map(({ name, arguments: input }) => ({
      id: `call_${++serial}`,
      type: 'function',
      function: { name, arguments: typeof input === 'string' ? input : JSON.stringify(input) },
    }))
    const [input, output, cached] = step.usage ?? [100, 20]
    const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output }
    if (cached) usage.prompt_tokens_details = { cached_tokens: cached }
    const finish = step.stop ?? (calls.length > 0 ? 'tool_calls' : 'stop')
    if (!body.stream) {
      const message = {
        role: 'assistant',
        content: pieces.join('') || null,
        reasoning_content: step.reasoning,
        tool_calls: calls.length > 0 ? calls : undefined,
      }
      const choices = [{ index: 0, message, finish_reason: finish }]
      return sendJson(response, { ...chunkOf({}), object: 'chat.completion', choices, usage })
    }

    const deltas = [
      ...(step.reasoning ? [{ reasoning_content: step.reasoning }] : []),
      ...pieces.map((content) => ({ content })),
      ...calls.flatMap(({ function: { name, arguments: text }, ...call }, index) => [
        { tool_calls: [{ index, ...call, function: { name, arguments: '' } }] },
        ...[text.slice(0, 5), text.slice(5)].map((piece) => ({
          tool_calls: [{ index, function: { arguments: piece } }],
        })),
      ]),
    ]
    const send = (chunk) => response.write(`data: ${JSON.stringify(chunk)}\n\n`)
    response.writeHead(200, { 'content-type': 'text/event-stream' })
    send(chunkOf({ role: 'assistant', content: '' }))
    for (const [index, delta] of deltas.entries()) {
      await step.pause?.(index)
      send(chunkOf(delta))
    }
    send(chunkOf({}, finish))
    if (body.stream_options?.include_usage) send({ ...chunkOf({}), choices: [], usage })
    response.end('data: [DONE]\n\n')
  })
  return Object.assign(server, {
    seen,
    settings: { model: 'openai/upstream-model', base_url: `${server.url}/v1`, api_key: 'upstream-key' },
  })
}
