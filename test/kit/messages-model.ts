import { blocksOf, faultIn, REDACTED, SEALED, signatureOf } from './messages-rules.ts'
import { sendJson, serve } from './serve.ts'

const STOPS = { stop: 'end_turn', length: 'max_tokens', tool_calls: 'tool_use', content_filter: 'refusal' }
const CHOICES = { any: 'required', none: 'none' }

const textOf = (content) =>
  blocksOf(content)
    .map((block) => block.text ?? (block.type === 'tool_result' ? textOf(block.content) : ''))
    .join('')

const frameOf = (event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`

/** A step that streams these events as they are. */
export const streamsEvents = (events) => () => ({
  raw: (response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).end(events.map(frameOf).join('')),
})

/** A step in which the provider searches by itself, finds `results` (`{ url, title, content }`), and cites the first. */
export const searchesHosted =
  (query, results, text = 'High tide is at 06:42.') =>
  () => ({ hosted: { query, results }, text })

/** Each block as it is whole, as it starts in a stream, and the deltas that fill it. */
function blocksFor(step, body, nextId) {
  const whole = (block) => ({ block, start: block, deltas: [] })
  const call = (head, input) => {
    const json = typeof input === 'string' ? input : JSON.stringify(input)
    const deltas = ['', json.slice(0, 5), json.slice(5)].map((partial_json) => ({
      type: 'input_json_delta',
      partial_json,
    }))
    return { block: { ...head, input: typeof input === 'string' ? {} : input }, start: { ...head, input: {} }, deltas }
  }
  const blocks = []
  if (step.reasoning) {
    const { reasoning: thinking } = step
    const signature = signatureOf(body, thinking)
    blocks.push({
      block: { type: 'thinking', thinking, signature },
      start: { type: 'thinking', thinking: '', signature: '' },
      deltas: [
        { type: 'thinking_delta', thinking },
        { type: 'signature_delta', signature },
      ],
    })
  }
  if (step.redacted) blocks.push(whole({ type: 'redacted_thinking', data: REDACTED }))
  const { query, results = [] } = step.hosted ?? {}
  if (query) {
    const id = `srvtoolu_${nextId()}`
    const hit = { type: 'web_search_result', encrypted_content: SEALED, page_age: null }
    const content = results.map(({ url, title }) => ({ ...hit, url, title }))
    blocks.push(call({ type: 'server_tool_use', id, name: 'web_search' }, { query }))
    blocks.push(whole({ type: 'web_search_tool_result', tool_use_id: id, content }))
  }
  const pieces = [step.text ?? []].flat()
  if (pieces.length > 0) {
    const citations = results.slice(0, 1).map(({ url, title, content }) => ({
      type: 'web_search_result_location',
      url,
      title,
      cited_text: content,
      encrypted_index: SEALED,
    }))
    blocks.push({
      block: { type: 'text', text: pieces.join(''), ...(citations.length > 0 && { citations }) },
      start: { type: 'text', text: '' },
      deltas: [
        ...citations.map((citation) => ({ type: 'citations_delta', citation })),
        ...pieces.map((text) => ({ type: 'text_delta', text })),
      ],
    })
  }
  for (const { name, arguments: input } of step.calls ?? [])
    blocks.push(call({ type: 'tool_use', id: `toolu_${nextId()}`, name }, input))
  return blocks
}

async function stream(response, message, blocks, pause) {
  const send = (event) => response.write(frameOf(event))
  const { stop_reason, usage } = message
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  send({
    type: 'message_start',
    message: { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } },
  })
  let sent = 0
  for (const [index, { start, deltas }] of blocks.entries()) {
    send({ type: 'content_block_start', index, content_block: start })
    for (const delta of deltas) {
      await pause?.(sent++)
      send({ type: 'content_block_delta', index, delta })
    }
    send({ type: 'content_block_stop', index })
  }
  send({ type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage })
  response.end(frameOf({ type: 'message_stop' }))
}

/**
 * A strict Anthropic that follows a script (see scripts.ts). A step may also have `redacted: true` and `hosted`.
 * `seen` holds what it was sent, with the declarations of its own tools in `hosted`, and `refused` why it answered 400.
 */
export async function messagesModel(script) {
  const seen = []
  const refused = []
  let serial = 0
  const server = await serve(async (request, response) => {
    const refuse = (status, type, message) => sendJson(response, { type: 'error', error: { type, message } }, status)
    const { json: body, headers } = request
    if (request.path !== '/v1/messages') return refuse(404, 'not_found_error', 'no such route')
    const key = headers['x-api-key'] ?? headers.authorization?.replace('Bearer ', '')
    if (key !== 'upstream-key') return refuse(401, 'authentication_error', 'invalid x-api-key')
    const fault = faultIn(body, headers)
    if (fault) {
      refused.push(fault)
      return refuse(400, 'invalid_request_error', fault)
    }
    const { tools = [], tool_choice: choice, system, messages } = body
    const results = messages.flatMap(({ content }) => blocksOf(content)).filter(({ type }) => type === 'tool_result')
    seen.push({
      body,
      headers,
      tools: tools.filter(({ type }) => !type).map(({ name }) => name),
      hosted: tools.filter(({ type }) => type),
      choice: choice?.name ?? CHOICES[choice?.type] ?? 'auto',
      results: results.map(({ content }) => textOf(content)),
      text: [system, ...messages.map(({ content }) => content)].map(textOf).join('\n'),
    })
    const step = await script(seen.at(-1))
    if (step.raw) return step.raw(response, request)

    const blocks = blocksFor(step, body, () => `0${++serial}`)
    const [input, output_tokens, cached] = step.usage ?? [100, 20]
    const uses = step.hosted && { web_search_requests: 1, web_fetch_requests: 0 }
    const message = {
      id: 'msg_01',
      type: 'message',
      role: 'assistant',
      model: body.model,
      content: blocks.map(({ block }) => block),
      stop_reason: STOPS[step.stop] ?? step.stop ?? (step.calls?.length ? 'tool_use' : 'end_turn'),
      stop_sequence: null,
      usage: {
        input_tokens: input - (cached ?? 0),
        cache_read_input_tokens: cached,
        output_tokens,
        server_tool_use: uses,
      },
    }
    return body.stream ? stream(response, message, blocks, step.pause) : sendJson(response, message)
  })
  return Object.assign(server, {
    seen,
    refused,
    settings: { model: 'anthropic/upstream-model', base_url: server.url, api_key: 'upstream-key' },
  })
}
