// One conversation, written in each served format.
import { code, prose } from './material.ts'

export interface Conversation {
  model: string
  stream?: boolean
  searches?: boolean
  /** Earlier exchanges of a coding agent: a remark, a call, and a file as its result. Each is about 5 KB. */
  steps?: number
  /** The client's own tools. Each is about 1.5 KB. */
  tools?: number
  imageBytes?: number
}

/** `bodyOf` puts a new number here for each request. */
const QUESTION = 'When is high tide at berth @@?'

const times = <T>(count = 0, make: (n: number) => T | T[]) => Array.from({ length: count }, (_, n) => make(n)).flat()
const image = (bytes: number) => Buffer.alloc(bytes, 'an image').toString('base64')
const step = (n: number) => ({ id: `call_${n}`, said: prose(n, 2), input: { path: `src/${n}.ts` }, file: code(n, 80) })

function tool(n: number) {
  const fields = times(5, (field) => ({ name: `field${field}`, description: prose(2 * field, 1) }))
  const properties = Object.fromEntries(fields.map(({ name, description }) => [name, { type: 'string', description }]))
  return { name: `tool_${n}`, description: prose(n, 7), parameters: { type: 'object', properties } }
}

function chat({ model, stream, searches, steps, tools, imageBytes }: Conversation) {
  const history = times(steps, (n) => {
    const { id, said, input, file } = step(n)
    const call = { id, type: 'function', function: { name: 'tool_0', arguments: JSON.stringify(input) } }
    return [
      { role: 'assistant', content: said, tool_calls: [call] },
      { role: 'tool', tool_call_id: id, content: file },
    ]
  })
  const shown = imageBytes && [{ type: 'image_url', image_url: { url: `data:image/png;base64,${image(imageBytes)}` } }]
  return {
    model,
    stream,
    messages: conversation(history, shown),
    tools: tools && times(tools, (n) => ({ type: 'function', function: tool(n) })),
    web_search_options: searches ? {} : undefined,
  }
}

function messages({ model, stream, searches, steps, tools, imageBytes }: Conversation) {
  const history = times(steps, (n) => {
    const { id, said, input, file } = step(n)
    return [
      {
        role: 'assistant',
        content: [
          { type: 'text', text: said },
          { type: 'tool_use', id, name: 'tool_0', input },
        ],
      },
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: file }] },
    ]
  })
  const source = imageBytes && { type: 'base64', media_type: 'image/png', data: image(imageBytes) }
  const own = times(tools, tool).map(({ parameters, ...rest }) => ({ ...rest, input_schema: parameters }))
  return {
    model,
    stream,
    max_tokens: 100_000,
    messages: conversation(history, source && [{ type: 'image', source }]),
    tools: searches ? [...own, { type: 'web_search_20250305', name: 'web_search' }] : own,
  }
}

function responses({ model, stream, searches, steps, tools, imageBytes }: Conversation) {
  const history = times(steps, (n) => {
    const { id, said, input, file } = step(n)
    return [
      { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: said }] },
      { type: 'function_call', call_id: id, name: 'tool_0', arguments: JSON.stringify(input) },
      { type: 'function_call_output', call_id: id, output: file },
    ]
  })
  const shown = imageBytes && [{ type: 'input_image', image_url: `data:image/png;base64,${image(imageBytes)}` }]
  const own = times(tools, (n) => ({ type: 'function', ...tool(n) }))
  return {
    model,
    stream,
    // As Codex does, a client that sends the whole history asks for none of it to be kept.
    store: steps || imageBytes ? false : undefined,
    input: conversation(history, shown),
    tools: searches ? [...own, { type: 'web_search' }] : own,
  }
}

function conversation(history: object[], shown: object[] | 0 | undefined) {
  const earlier = [{ role: 'user', content: shown || 'Look through the project.' }, ...history]
  const closed = history.length > 0 || shown ? [...earlier, { role: 'assistant', content: 'I have looked.' }] : []
  return [...closed, { role: 'user', content: QUESTION }]
}

export const FRONTS = {
  'Chat Completions': { path: '/v1/chat/completions', write: chat },
  Messages: { path: '/v1/messages', write: messages },
  Responses: { path: '/v1/responses', write: responses },
}

export function bodyOf(request: object): (n: number) => string {
  const [before, after = ''] = JSON.stringify(request).split('@@')
  return (n) => `${before}${n}${after}`
}

/** One letter beyond Latin-1 doubles a string's size in memory, and takes V8 off its fast paths. */
export const asciiOf = (request: object): object => JSON.parse(JSON.stringify(request).replace(/[가-힣]/g, 'abc'))
