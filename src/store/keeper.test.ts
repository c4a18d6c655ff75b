import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createKeepers, isSeal, KEEP_SECONDS } from './keeper.ts'
import { createMemoryStore } from './memory-store.ts'

const keepersWith = (secrets = ['the first secret of all'], store = createMemoryStore()) =>
  createKeepers({ secrets, store })
const refused = expect.objectContaining({ code: 'invalid_request' })

test('any JSON comes back from its seal, and no two seals are alike', () => {
  const keeper = keepersWith()('팀')
  const property = fc.property(fc.json({ stringUnit: 'binary' }), (json) => {
    const seal = keeper.seal(JSON.parse(json))
    expect(seal).toMatch(/^dn1_[\w-]+$/)
    expect(JSON.stringify(keeper.open(seal))).toBe(json)
  })
  fc.assert(property, { seed: 7 })
  expect(new Set(Array.from({ length: 1000 }, () => keeper.seal('a'))).size).toBe(1000)
  expect([isSeal(keeper.seal(1)), isSeal('EqgfCioIARgB')]).toEqual([true, false])
})

test('a seal of format 1 opens', () => {
  expect(keepersWith()('team').open('dn1_mTS--5p_iDgskMafVDyISTo-X02KTHF7LWt74QFLLzgJK-cZZcmiD73b30OL')).toEqual({
    city: '서울',
  })
})

test.each(['a', 'ab', 'abc'])('a seal of %j does not open after any change', (value) => {
  const keeper = keepersWith()('team')
  const seal = keeper.seal(value)
  const altered = [`${seal}=`, `${seal}\n`, `${seal}A`]
  for (let at = 0; at < seal.length; at++) {
    altered.push(seal.slice(0, at))
    const others = at === seal.length - 1 ? 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789' : 'AB+/ '
    for (const other of others.replace(seal[at], '')) altered.push(seal.slice(0, at) + other + seal.slice(at + 1))
  }
  for (const text of altered) expect(() => keeper.open(text)).toThrow(refused)
})

test('the first secret seals, all open, and only for the owner', () => {
  const [before, during, after] = [['old'], ['new', 'old'], ['new']].map((secrets) => keepersWith(secrets))
  const seal = before('team').seal('a')
  expect(during('team').open(seal)).toBe('a')
  expect(after('team').open(during('team').seal('b'))).toBe('b')
  expect(() => after('team').open(seal)).toThrow(refused)
  expect(() => before('other').open(seal)).toThrow(refused)
})

test('a kept value belongs to its owner, until it is forgotten or expires', async () => {
  vi.useFakeTimers({ toFake: ['Date'] })
  onTestFinished(() => void vi.useRealTimers())
  const keepers = keepersWith()
  await Promise.all([keepers('a').keep('b:c', { n: 1 }), keepers('a').keep('d', null), keepers('a').keep('e', 3, 5)])
  await keepers('a:b').forget('c')
  expect(await keepers('a:b').recall(['c', 'd'])).toEqual([undefined, undefined])
  vi.advanceTimersByTime(KEEP_SECONDS * 1000 - 1)
  expect(await keepers('a').recall(['e', 'b:c', 'd'])).toEqual([undefined, { n: 1 }, null])
  await keepers('a').forget('d')
  expect(await keepers('a').recall(['d'])).toEqual([undefined])
  vi.advanceTimersByTime(1)
  expect(await keepers('a').recall(['b:c'])).toEqual([undefined])
})

test('with store: false a value stays in this process, and needs no store to come back', async () => {
  const store = createMemoryStore()
  const [here, there] = [keepersWith(undefined, store), keepersWith(undefined, store)]
  await here('team', { store: false }).keep('private', 1)
  await here('team').keep('stored', 2)
  expect(await here('team', { store: false }).recall(['private', 'absent', 'stored'])).toEqual([1, undefined, 2])
  expect(await there('team').recall(['private', 'stored'])).toEqual([undefined, 2])
  vi.spyOn(store.turns, 'getMany').mockRejectedValue(new Error('down'))
  expect(await here('team').recall(['private'])).toEqual([1])
})
