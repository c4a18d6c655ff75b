import fc from 'fast-check'
import { expect, test } from 'vitest'
import { chunkOf, streams } from '../kit/chat-model.ts'
import { startGateway } from '../kit/gateway.ts'
import { CLOCK, messageOf, question, SEARCH } from '../kit/messages-client.ts'
import { asking, fn, question as responsesQuestion } from '../kit/responses.ts'
import { refuses } from '../kit/scripts.ts'
import { TIDES } from '../kit/web.ts'

const WORDS = [
  'High tide is at 06:42',
  TIDES[1].content,
  TIDES[0].url,
  '😀',
  '.',
  ' ',
  '\n\n',
  ' [1]',
  '[2]',
  '[1, 2]',
  '【1】',
  '[9]',
  '`a[1]`',
  '\n```\n',
  '<tool',
]
const words = fc.array(fc.constantFrom(...WORDS), { maxLength: 10 }).map((list) => list.join(''))
const call = fc.constantFrom(
  { name: 'web_search', arguments: '{"query":"tides 🌊"}' },
  { name: 'web_search', arguments: '{"query":""}' },
  { name: 'clock', arguments: '{"zone":"😀"}' },
  { name: 'clock', arguments: '{"zone":oops}' },
)
const said = { reasoning_content: fc.constantFrom('', 'Think 🤔.'), content: words }
const turn = fc.tuple(
  fc.array(fc.record({ ...said, calls: fc.array(call, { minLength: 1, maxLength: 2 }) }), { maxLength: 2 }),
  fc.record({ ...said, calls: fc.constant([]) }),
)

/** Each of a turn's rounds in order: whole, or with its text cut into pieces of these sizes. */
function playing(rounds, sizes) {
  let cuts = 0
  function cut(text) {
    const size = sizes[cuts++ % sizes.length]
    return text ? [text.slice(0, size), ...cut(text.slice(size))] : []
  }
  return ({ body }) => {
    const { reasoning_content, content, calls } = rounds.shift() ?? { content: 'Done.', calls: [] }
    if (!body.stream) {
      const message = { reasoning_content, content, tool_calls: calls.map((called) => ({ function: called })) }
      return refuses(200, { ...chunkOf({}), choices: [{ message, finish_reason: 'stop' }] })()
    }
    return streams([
      ...cut(reasoning_content).map((piece) => ({ reasoning_content: piece })),
      ...cut(content).map((piece) => ({ content: piece })),
      ...calls.flatMap(({ name, arguments: text }, index) =>
        [{ name }, ...cut(text).map((piece) => ({ arguments: piece }))].map((part) => ({
          tool_calls: [{ index, function: part }],
        })),
      ),
    ])()
  }
}

const FORMATS = {
  async Messages({ anthropic }, stream, onPiece) {
    const request = { ...question, tools: [SEARCH, CLOCK], thinking: { type: 'adaptive' } }
    const { content, stop_reason } = await (stream
      ? anthropic.messages.stream(request).on('text', onPiece).on('thinking', onPiece).finalMessage()
      : messageOf(anthropic, request))
    return { content, stop_reason }
  },
  async Responses({ openai }, stream, onPiece) {
    const request = { ...responsesQuestion, tools: [...responsesQuestion.tools, fn('clock')] }
    const { output, status, events = [] } = await asking(stream)(openai, request)
    for (const { delta = '' } of events) onPiece(delta)
    if (stream) expect(events.flatMap(({ type, item }) => (type.endsWith('item.done') ? item : []))).toEqual(output)
    return { output, status }
  },
}

const withoutIds = (reply) =>
  JSON.parse(
    JSON.stringify(reply, (key, value) => (/id$|^encrypted_|^parsed|^signature/.test(key) ? undefined : value)),
  )

test.each(Object.keys(FORMATS))(
  'on %s, any turn is the same streamed and not, wherever its chunks are cut',
  async (format) => {
    let script
    const gateway = await startGateway({ model: (seen) => script(seen), now: () => new Date(0) })
    const sizes = fc.array(fc.integer({ min: 1, max: 9 }), { minLength: 1, maxLength: 5 })
    const property = fc.asyncProperty(turn, sizes, async ([rounds, last], lengths) => {
      const [replies, pieces] = [[], []]
      for (const stream of [false, true]) {
        script = playing([...rounds, last], lengths)
        replies.push(withoutIds(await FORMATS[format](gateway, stream, (piece) => pieces.push(piece))))
      }
      expect(replies[1]).toEqual(replies[0])
      expect(pieces.filter((piece) => !piece.isWellFormed())).toEqual([])
    })
    await fc.assert(property, { seed: 3, numRuns: 40 })
  },
)
