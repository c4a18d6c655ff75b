import fc from 'fast-check'
import { expect, test } from 'vitest'
import { DoornoteError } from '../../../../core/error.ts'
import { ReplyReader } from './reply-reader.ts'

function eventsOf(replies) {
  const events = []
  const reader = new ReplyReader({ tools: [] }, { emit: (event) => events.push(event) }, 'issuer')
  for (const reply of replies) reader.read(reply)
  reader.end()
  return events
}

const chunk = (delta) => ({ choices: [{ delta }] })

/** One letter for each event, so that their order can be matched as text. */
const LETTERS = { text: 't', reasoning: 'r', reasoning_end: 'R', call_start: '(', call_delta: 'd', call_end: ')' }
const WELL_FORMED = /^(t|r*R|\(d*\))*$/

test('calls come out whole and in order, however their pieces interleave', () => {
  const inputs = fc.array(fc.dictionary(fc.string(), fc.string()).map(JSON.stringify), { minLength: 1, maxLength: 4 })
  const property = fc.property(inputs, fc.infiniteStream(fc.nat()), (wanted, random) => {
    const queues = wanted.map((input, index) =>
      input.match(/.{1,4}/gs).map((piece) => ({ index, function: { arguments: piece } })),
    )
    const pieces = wanted.map((_, index) => ({ index, id: `id${index}`, function: { name: `f${index}` } }))
    while (queues.some((queue) => queue.length > 0))
      pieces.push(...queues[random.next().value % queues.length].splice(0, 1))
    const read = []
    for (const event of eventsOf(pieces.map((piece) => chunk({ tool_calls: [piece] })))) {
      if (event.type === 'call_start') read.push('')
      if (event.type === 'call_delta') read[read.length - 1] += event.arguments
    }
    expect(read).toEqual(wanted)
  })
  fc.assert(property, { seed: 3, numRuns: 200 })
})

test('any chunks at all give well-formed events, or a named error', () => {
  const some = (arbitrary) =>
    fc.oneof({ weight: 4, arbitrary }, { weight: 1, arbitrary: fc.jsonValue({ maxDepth: 2 }) })
  const fields = (model) => some(fc.record(model, { requiredKeys: [] }))
  const text = some(fc.constantFrom('a', '{}', '{"a":', '<think>', '</think>', ''))
  const piece = fields({ index: some(fc.nat(2)), id: text, function: fields({ name: text, arguments: text }) })
  const delta = fields({
    content: text,
    reasoning: text,
    reasoning_details: some(fc.array(piece)),
    tool_calls: some(fc.array(piece, { maxLength: 3 })),
  })
  const reply = fc.record({
    choices: some(fc.tuple(fields({ delta, finish_reason: text }))),
    usage: fields({ prompt_tokens: text }),
  })
  const property = fc.property(fc.array(reply), (replies) => {
    try {
      const events = eventsOf(replies)
      expect(events.map(({ type }) => LETTERS[type]).join('')).toMatch(WELL_FORMED)
      for (const { type, id, name } of events)
        if (type === 'call_start') expect([typeof id, typeof name]).toEqual(['string', 'string'])
    } catch (error) {
      if (!(error instanceof DoornoteError)) throw error
    }
  })
  fc.assert(property, { seed: 5, numRuns: 500 })
})
