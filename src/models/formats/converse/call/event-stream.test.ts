import fc from 'fast-check'
import { expect, test } from 'vitest'
import { frameOf } from '../../../../../test/kit/converse-model.ts'
import { MAX_EVENT_LENGTH } from '../../read-reply.ts'
import { EventStreamParser } from './event-stream.ts'

const event = fc
  .tuple(fc.constantFrom('contentBlockDelta', 'contentBlockStart', 'metadata'), fc.string({ unit: 'grapheme' }))
  .map(([name, text]) => ({ [name]: { text } }))

function read(pieces) {
  const events = []
  const parser = new EventStreamParser((name, payload) => events.push({ [name]: payload }))
  for (const piece of pieces) parser.feed(piece)
  return { events, isInsideFrame: parser.isInsideFrame }
}

test('the events are the same wherever the bytes are cut', () => {
  const property = fc.property(fc.array(event), fc.array(fc.nat()), (events, cuts) => {
    const bytes = Buffer.concat(events.map(frameOf))
    const ends = [...cuts.map((cut) => cut % (bytes.length + 1)).sort((a, b) => a - b), bytes.length]
    const pieces = ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end))
    expect(read(pieces)).toEqual({ events, isInsideFrame: false })
  })
  fc.assert(property, { seed: 4 })
})

test('a text delta gives its text, whatever is escaped in it', () => {
  const property = fc.property(fc.array(fc.oneof(fc.string(), fc.string({ unit: 'binary' }))), (texts) => {
    const frames = texts.map((text) =>
      frameOf({ contentBlockDelta: { contentBlockIndex: 0, delta: { text }, p: 'ab' } }),
    )
    expect(read(frames).events.map(({ contentBlockDelta }) => contentBlockDelta.delta.text)).toEqual(texts)
  })
  fc.assert(property, { seed: 4 })
})

test('no damaged byte gives a changed event', () => {
  const first = { contentBlockDelta: { text: '서울' } }
  const frame = frameOf(first)
  for (let at = 0; at < frame.length; at++) {
    const damaged = Buffer.from(frame)
    damaged[at] ^= 1
    const events = []
    const parser = new EventStreamParser((name, payload) => events.push({ [name]: payload }))
    let isNoticed
    try {
      parser.feed(Buffer.concat([frame, damaged]))
      isNoticed = parser.isInsideFrame
    } catch (error) {
      isNoticed = error.code === 'upstream_broken'
    }
    expect({ at, events, isNoticed }).toEqual({ at, events: [first], isNoticed: true })
  }
})

test.each([
  [0, 'damaged frame'],
  [MAX_EVENT_LENGTH + 1, 'longer than'],
])('a frame that claims %i bytes is refused at once', (length, words) => {
  const prelude = Buffer.alloc(12)
  prelude.writeUInt32BE(length)
  expect(() => read([prelude])).toThrow(words)
})
