import assert from 'node:assert/strict'

/**
 * Strict readers of what the gateway sends. Each takes `{ status, type, text }`, throws where it is not well-formed, and
 * gives `{ error }` or `{ text, calls: [{ id, input }], message }`, with `message` as a client would send it back.
 */

function eventsIn({ text }) {
  assert(text.endsWith('\n\n'), 'the stream ends inside an event')
  return text.split('\n\n').flatMap((frame) => {
    if (!frame || frame.startsWith(':')) return []
    const [, name, data] = /^(?:event: (.*)\n)?data: ([^\n]*)$/.exec(frame) ?? assert.fail('a frame is not an event')
    if (data === '[DONE]') return [data]
    const event = JSON.parse(data)
    assert(!name || name === (event.type ?? 'message'), "an event's name is not its type")
    return [event]
  })
}

function failure(error) {
  assert(error?.message && typeof error.message === 'string', 'an error has no message')
  assert(typeof (error.type ?? error.status ?? error.code) === 'string', 'an error has no type')
  return { error: error.message }
}

const reader = (whole, streamed) => (reply) => {
  if (streamed && reply.status === 200 && reply.type.includes('event-stream')) return streamed(eventsIn(reply))
  assert(reply.type.includes('json'), 'the body is not marked as JSON')
  const body = JSON.parse(reply.text)
  return reply.status === 200 ? whole(body) : failure(body.error)
}

function joined(pieces) {
  for (const piece of pieces) assert.equal(typeof piece, 'string', 'a text is not a string')
  return pieces.join('')
}

function callOf(id, name, input) {
  assert(id && name, 'a call has no id or no name')
  joined([id, name, input])
  return { id, input }
}

function counts(...tokens) {
  for (const count of tokens) assert(Number.isFinite(count) && count >= 0, 'a token count is not one')
}

function wholeChat({ choices: [{ message, finish_reason }], usage }) {
  assert(finish_reason, 'there is no finish_reason')
  if (usage) counts(usage.prompt_tokens, usage.completion_tokens)
  const calls = (message.tool_calls ?? []).map(({ id, function: call }) => callOf(id, call.name, call.arguments))
  return { text: joined([message.content ?? '']), calls, message }
}

function streamedChat(events) {
  const done = events.at(-1) === '[DONE]' && events.pop()
  if (events.at(-1).error) return failure(events.at(-1).error)
  assert(done, 'the stream has no end')
  const choices = events.flatMap(({ choices }) => choices ?? assert.fail('a chunk has no choices'))
  const calls = []
  for (const piece of choices.flatMap(({ delta }) => delta.tool_calls ?? [])) {
    if (calls[piece.index]) calls[piece.index].function.arguments += joined([piece.function.arguments])
    else calls[piece.index] = piece
  }
  const content = joined(choices.map(({ delta }) => delta.content ?? ''))
  const message = { role: choices[0].delta.role, content, tool_calls: calls.length > 0 ? calls : undefined }
  return wholeChat({ choices: [{ ...choices.at(-1), message }], usage: events.at(-1).usage })
}

function wholeMessage({ role, content, stop_reason, usage }) {
  assert(stop_reason, 'there is no stop_reason')
  counts(usage.input_tokens, usage.output_tokens)
  const blocks = (kind) => content.filter(({ type }) => type === kind)
  const calls = blocks('tool_use').map(({ id, name, input, json }) => callOf(id, name, json ?? JSON.stringify(input)))
  return { text: joined(blocks('text').map(({ text }) => text)), calls, message: { role, content } }
}

const BLOCK = '(content_block_start (content_block_delta )*content_block_stop )'
const MESSAGE_ORDER = new RegExp(`^message_start ${BLOCK}*message_delta message_stop$`)

function streamedMessage(all) {
  const events = all.filter(({ type }) => type !== 'ping')
  if (events.at(-1).type === 'error') return failure(events.at(-1).error)
  assert(MESSAGE_ORDER.test(events.map(({ type }) => type).join(' ')), 'the events are out of order')
  const content = []
  let json = ''
  for (const { index, content_block: block, delta } of events.slice(1, -2)) {
    if (block) content.push(block)
    assert.equal(index, content.length - 1, 'an event is not about the open block')
    if (delta?.type === 'text_delta') content[index].text += joined([delta.text])
    if (delta?.type === 'input_json_delta') json += joined([delta.partial_json])
    if (block || delta || !json) continue
    // A model may write arguments that are not JSON, and a stream shows them as they come.
    try {
      content[index].input = JSON.parse(json)
    } catch {
      content[index].json = json
    }
    json = ''
  }
  const [{ message }, { delta, usage }] = [events[0], events.at(-2)]
  return wholeMessage({ ...message, ...delta, content, usage: { ...message.usage, ...usage } })
}

function wholeResponse({ id, status, error, output, usage }) {
  if (status === 'failed') return failure(error)
  assert(status === 'completed' || status === 'incomplete', 'the response has not ended')
  counts(usage.input_tokens, usage.output_tokens)
  const items = (kind) => output.filter(({ type }) => type === kind)
  const calls = items('function_call').map((call) => callOf(call.call_id, call.name, call.arguments))
  const text = joined(items('message').flatMap(({ content }) => content.map((part) => part.text ?? part.refusal)))
  return { text, calls, id, message: output }
}

function streamedResponse(events) {
  assert.equal(events[0].type, 'response.created', 'the stream has no beginning')
  assert(/^response\.(completed|incomplete|failed)$/.test(events.at(-1).type), 'the stream has no end')
  const answer = wholeResponse(events.at(-1).response)
  if (answer.error) return answer
  for (const [at, event] of events.entries()) assert.equal(event.sequence_number, at, 'an event is out of sequence')
  const deltas = events.filter(({ type }) => type === 'response.output_text.delta').map(({ delta }) => delta)
  assert.equal(joined(deltas), answer.text, 'the deltas are not the text')
  return answer
}

function geminiChunks(chunks) {
  const { error, candidates, usageMetadata: usage } = chunks.at(-1)
  if (error) return failure(error)
  assert(candidates[0].finishReason, 'there is no finishReason')
  if (usage) counts(usage.promptTokenCount ?? 0, usage.candidatesTokenCount ?? 0)
  const parts = chunks.flatMap(({ candidates: [{ content }] }) => content?.parts ?? [])
  const calls = parts.flatMap(({ functionCall: call }) =>
    call ? { id: call.id, input: JSON.stringify(call.args) } : [],
  )
  const text = joined(parts.filter(({ thought }) => !thought).map((part) => part.text ?? ''))
  return { text, calls, message: { role: 'model', parts } }
}

const geminiEvents = reader((body) => geminiChunks([body]), geminiChunks)

/** A stream's error comes twice: as an event, then as bare JSON, which is what Gemini CLI looks for. */
function geminiReply(reply) {
  const [, error] = /data: (\{"error".*)\n\n\1\n$/.exec(reply.text) ?? []
  return geminiEvents(error ? { ...reply, text: reply.text.slice(0, -error.length - 1) } : reply)
}

/** Reads a compat route's reply, whose texts `textsIn` finds. Each API has its own place for an error's message. */
export const compatReader = (textsIn) => (reply) => {
  if (reply.status === 200) return reader((body) => ({ text: joined(textsIn(body)) }))(reply)
  const { detail, error } = JSON.parse(reply.text)
  return failure({ message: detail?.error ?? detail ?? error, type: 'compat' })
}

function mcpResult({ jsonrpc, result, error }) {
  assert.equal(jsonrpc, '2.0', 'the reply is not JSON-RPC')
  if (error) return failure({ ...error, code: String(error.code) })
  const text = joined(result.content.map((part) => part.text))
  return result.isError ? failure({ message: text, type: 'tool' }) : { text }
}

export const READERS = {
  chat: reader(wholeChat, streamedChat),
  messages: reader(wholeMessage, streamedMessage),
  responses: reader(wholeResponse, streamedResponse),
  gemini: geminiReply,
  search: reader(({ results }) => ({
    text: joined(results.flatMap(({ title, url, snippet }) => [title, url, snippet])),
  })),
  fetch: reader(({ url, content }) => ({ text: joined([url, content]) })),
  mcp: reader(mcpResult, (events) => mcpResult(events.at(-1))),
}
