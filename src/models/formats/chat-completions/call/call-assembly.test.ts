import fc from 'fast-check'
import { expect, test } from 'vitest'
import { inPieces } from '../../../../../test/kit/scripts.ts'
import { parseObject } from '../../../../core/json.ts'
import { CallAssembly } from './call-assembly.ts'

test('arguments count as whole just when they are a JSON object', () => {
  const text = fc.string({ unit: fc.constantFrom(...'{}"\\a') })
  const input = fc.dictionary(text, fc.oneof(text, fc.dictionary(text, text))).map((value) => JSON.stringify(value))
  fc.assert(
    fc.property(input, fc.constantFrom('', ' ', ' x', '{}'), fc.integer({ min: 1, max: 9 }), (json, tail, size) => {
      const assembly = new CallAssembly()
      for (const piece of inPieces(json + tail, size)) {
        const call = assembly.add({ index: 0, function: { arguments: piece } })
        expect(call.progress.isComplete).toBe(parseObject(call.arguments) !== undefined)
      }
    }),
    { seed: 1 },
  )
})

test('a megabyte of arguments is one call, though each piece repeats its name', () => {
  const assembly = new CallAssembly()
  for (const piece of ['{"code":"', ...Array(250_000).fill('{a;}'), '"}'])
    assembly.add({ index: 0, id: 'call_1', function: { name: 'write', arguments: piece } })
  expect(assembly.calls.map((call) => call.arguments.length)).toEqual([1_000_011])
})
