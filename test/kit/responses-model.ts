import { sendJson, serve } from './serve.ts'
import { TIDES } from './web.ts'

const FIELDS =
  'model input instructions tools tool_choice parallel_tool_calls max_output_tokens max_tool_calls temperature top_p text reasoning include store stream stream_options metadata user safety_identifier prompt_cache_key client_metadata truncation service_tier'.split(
    ' ',
  )
const PARTS = { assistant: ['output_text', 'refusal'], other: ['input_text', 'input_image', 'input_file'] }

const isSearch = ({ type }) => type.startsWith('web_search')
const textOf = (content) => (Array.isArray(content) ? content.map((part) => part.text ?? '').join('') : (content ?? ''))
const encrypt = (text) => `gAAAA${Buffer.from(text).toString('base64url')}`

function faultInTools({ tools, tool_choice: choice }) {
  const functions = (tools ?? []).filter((tool) => !isSearch(tool))
  const names = functions.map(({ name }) => name)
  if (functions.some(({ type }) => type !== 'function')) return 'only function tools are supported'
  if (names.some((name) => !/^[\w-]{1,64}$/.test(name ?? '')) || new Set(names).size < names.length)
    return 'bad tool name'
  if (choice && choice !== 'auto' && !tools?.length) return 'tool_choice needs tools'
  if (choice?.type === 'function' && !names.includes(choice.name)) return 'tool_choice names no tool'
  return undefined
}

/** `thoughts` holds each reasoning item that was issued, by its id; `thoughtBefore` its id, by the call that it led to. */
function faultInInput(items, thoughts, thoughtBefore) {
  const waiting = new Set()
  for (const [index, item] of items.entries()) {
    const { type = 'message', role, content, id, call_id: callId } = item
    if (type === 'message') {
      const known = PARTS[role] ?? PARTS.other
      if (!['user', 'assistant', 'system', 'developer'].includes(role)) return `unknown role ${role}`
      if (Array.isArray(content) && content.some((part) => !known.includes(part.type))) return 'bad content part'
    } else if (type === 'reasoning') {
      const issued = thoughts.get(id)
      if (!issued || !(item.encrypted_content || issued.stored)) return `Item with id '${id}' not found.`
      if (item.encrypted_content && item.encrypted_content !== issued.encrypted)
        return 'Encrypted content could not be verified.'
      if (!Array.isArray(item.summary)) return 'reasoning needs a summary'
      const next = items[index + 1]
      if (!next || (next.role && next.role !== 'assistant'))
        return 'reasoning was provided without its required following item'
    } else if (type === 'function_call') {
      const thought = thoughtBefore.get(callId)
      if (thought && !items.slice(0, index).some((each) => each.id === thought))
        return 'a call lacks its reasoning item'
      waiting.add(callId)
    } else if (type === 'function_call_output') {
      if (!waiting.delete(callId)) return `No tool call found for function call output with call_id ${callId}.`
    } else if (type !== 'web_search_call') return `unknown item type ${type}`
  }
  return waiting.size > 0 ? 'No tool output found for function call.' : undefined
}

/** Writes events as a Responses stream, awaiting `pause(i)` before the i-th delta. */
export async function sendEvents(response, events, pause) {
  response.writeHead(200, { 'content-type': 'text/event-stream' })
  let deltas = 0
  for (const [sequence_number, event] of events.entries()) {
    if (event.delta !== undefined) await pause?.(deltas++)
    response.write(`event: ${event.type}\ndata: ${JSON.stringify({ ...event, sequence_number })}\n\n`)
  }
  response.end()
}

function eventsOf(item, output_index, pieces) {
  const event = (type, fields) => ({ type: `response.${type}`, item_id: item.id, output_index, ...fields })
  const added = (fields) => ({ type: 'response.output_item.added', output_index, item: { ...item, ...fields } })
  const done = { type: 'response.output_item.done', output_index, item }
  if (item.type === 'web_search_call') {
    const stages = ['in_progress', 'searching', 'completed'].map((stage) => event(`web_search_call.${stage}`))
    return [added({ status: 'in_progress', action: undefined }), ...stages, done]
  }
  if (item.type === 'function_call') {
    const text = item.arguments
    const deltas = [text.slice(0, 5), text.slice(5)].map((delta) => event('function_call_arguments.delta', { delta }))
    return [added({ arguments: '' }), ...deltas, event('function_call_arguments.done', { arguments: text }), done]
  }
  if (item.type === 'reasoning') {
    const [part] = item.summary
    return [
      added({ summary: [], encrypted_content: undefined }),
      event('reasoning_summary_part.added', { summary_index: 0, part: { ...part, text: '' } }),
      event('reasoning_summary_text.delta', { summary_index: 0, delta: part.text }),
      event('reasoning_summary_part.done', { summary_index: 0, part }),
      done,
    ]
  }
  const [part] = item.content
  const inPart = (type, fields) => event(type, { content_index: 0, ...fields })
  let length = 0
  return [
    added({ status: 'in_progress', content: [] }),
    inPart('content_part.added', { part: { ...part, text: '', annotations: [] } }),
    ...pieces.flatMap((delta) => {
      const before = [...part.text.slice(0, length)].length
      length += delta.length
      const after = [...part.text.slice(0, length)].length
      const annotated = part.annotations.flatMap((annotation, annotation_index) =>
        annotation.end_index > before && annotation.end_index <= after
          ? [inPart('output_text.annotation.added', { annotation, annotation_index })]
          : [],
      )
      return [inPart('output_text.delta', { delta, logprobs: [] }), ...annotated]
    }),
    inPart('output_text.done', { text: part.text, logprobs: [] }),
    inPart('content_part.done', { part }),
    done,
  ]
}

/** Each Markdown link to one of the results is annotated, as OpenAI does. */
function annotationsIn(text, results) {
  return [...text.matchAll(/\(\[[^\]]*\]\(([^)]+)\)\)/g)].flatMap(({ 0: link, 1: url, index }) => {
    const start_index = [...text.slice(0, index)].length
    const { title } = results.find((result) => result.url === url) ?? {}
    return title ? [{ type: 'url_citation', start_index, end_index: start_index + [...link].length, url, title }] : []
  })
}

/** A step in which the provider searches by itself, and answers with a link to the first result. */
export const searchesItself =
  (text = 'High tide is at 06:42. ([tides.test](https://tides.test/harbour))', more = {}) =>
  () => ({ hosted: { query: 'tide times', results: TIDES }, text, ...more })

/**
 * A strict Responses model that follows a script (see scripts.ts). `seen` holds what it was sent, and `hosted` there is
 * the search tool that it was given. A step may also have a `phase`, and `hosted: { query, results }` plays that search.
 */
export async function responsesModel(script) {
  const seen = []
  const thoughts = new Map()
  const thoughtBefore = new Map()
  let serial = 0
  const server = await serve(async (request, response) => {
    if (!request.path.endsWith('/responses')) return sendJson(response, { error: { message: 'no such route' } }, 404)
    const { json: body, headers } = request
    const items = typeof body.input === 'string' ? [{ role: 'user', content: body.input }] : body.input
    const unknown = Object.keys(body).find((field) => !FIELDS.includes(field))
    const fault =
      (unknown && `Unknown parameter: '${unknown}'.`) ||
      (body.max_output_tokens < 16 && 'max_output_tokens is below the minimum of 16') ||
      faultInTools(body) ||
      faultInInput(items, thoughts, thoughtBefore)
    if (fault) return sendJson(response, { error: { message: fault, type: 'invalid_request_error' } }, 400)
    seen.push({
      body,
      headers,
      tools: (body.tools ?? []).flatMap(({ name }) => name ?? []),
      hosted: body.tools?.find(isSearch),
      choice: body.tool_choice?.name ?? body.tool_choice?.type ?? body.tool_choice ?? 'auto',
      results: items.filter(({ type }) => type === 'function_call_output').map(({ output }) => textOf(output)),
      text: [body.instructions ?? [], ...items.map(({ content, output }) => textOf(content ?? output))]
        .flat()
        .join('\n'),
    })
    const step = await script(seen.at(-1))
    if (step.raw) return step.raw(response, request)

    const includes = (value) => body.include?.includes(value)
    const pieces = [step.text ?? []].flat()
    const output = []
    const thought = step.reasoning && `rs_${++serial}`
    if (thought) {
      const encrypted = encrypt(thought + step.reasoning)
      thoughts.set(thought, { encrypted, stored: body.store !== false })
      const summary = [{ type: 'summary_text', text: step.reasoning }]
      const encrypted_content = includes('reasoning.encrypted_content') ? encrypted : undefined
      output.push({ id: thought, type: 'reasoning', summary, encrypted_content })
    }
    const { query, results = [] } = step.hosted ?? {}
    if (step.hosted) {
      const listed = includes('web_search_call.action.sources')
      const action = {
        type: 'search',
        query,
        sources: listed ? results.map(({ url }) => ({ type: 'url', url })) : undefined,
      }
      output.push({ id: `ws_${++serial}`, type: 'web_search_call', status: 'completed', action })
    }
    if (pieces.length > 0) {
      const text = pieces.join('')
      const content = [{ type: 'output_text', text, annotations: annotationsIn(text, results), logprobs: [] }]
      const { phase } = step
      output.push({ id: `msg_${++serial}`, type: 'message', status: 'completed', role: 'assistant', phase, content })
    }
    for (const { name, arguments: input } of step.calls ?? []) {
      const call_id = `call_${++serial}`
      thoughtBefore.set(call_id, thought)
      const text = typeof input === 'string' ? input : JSON.stringify(input)
      output.push({ id: `fc_${serial}`, type: 'function_call', status: 'completed', call_id, name, arguments: text })
    }

    const [input_tokens, output_tokens, cached_tokens = 0] = step.usage ?? [100, 20]
    const reason = { length: 'max_output_tokens', content_filter: 'content_filter' }[step.stop]
    const whole = {
      id: `resp_${++serial}`,
      object: 'response',
      created_at: 1,
      model: 'upstream-model',
      status: reason ? 'incomplete' : 'completed',
      error: null,
      incomplete_details: reason ? { reason } : null,
      output,
      usage: {
        input_tokens,
        input_tokens_details: { cached_tokens },
        output_tokens,
        output_tokens_details: { reasoning_tokens: 0 },
        total_tokens: input_tokens + output_tokens,
      },
    }
    if (!body.stream) return sendJson(response, whole)
    const begun = { ...whole, status: 'in_progress', incomplete_details: null, output: [], usage: null }
    const events = [
      { type: 'response.created', response: begun },
      { type: 'response.in_progress', response: begun },
      ...output.flatMap((item, index) => eventsOf(item, index, pieces)),
      { type: `response.${whole.status}`, response: whole },
    ]
    await sendEvents(response, events, step.pause)
  })
  const settings = {
    model: 'openai/upstream-model',
    api: 'responses',
    base_url: `${server.url}/v1`,
    api_key: 'upstream-key',
  }
  return Object.assign(server, { seen, settings })
}
