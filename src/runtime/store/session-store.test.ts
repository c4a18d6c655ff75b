import fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { createMemoryStore } from './memory-store.ts'
import { createSessionStores, isSeal, SESSION_TTL_SECONDS } from './session-store.ts'

const sessionStoresWith = (secrets = ['the first secret of all'], store = createMemoryStore()) =>
  createSessionStores({ secrets, store })
const refused = expect.objectContaining({ code: 'invalid_request' })

test('any JSON comes back from its seal, and no two seals are alike', () => {
  const sessionStore = sessionStoresWith()('팀')
  const property = fc.property(fc.json({ stringUnit: 'binary' }), (json) => {
    const seal = sessionStore.seal(JSON.parse(json))
    expect(seal).toMatch(/^dn1_[\w-]+$/)
    expect(JSON.stringify(sessionStore.open(seal))).toBe(json)
  })
  fc.assert(property, { seed: 7 })
  expect(new Set(Array.from({ length: 1000 }, () => sessionStore.seal('a'))).size).toBe(1000)
  expect([isSeal(sessionStore.seal(1)), isSeal('EqgfCioIARgB')]).toEqual([true, false])
})

test('a seal of format 1 opens', () => {
  expect(sessionStoresWith()('team').open('dn1_mTS--5p_iDgskMafVDyISTo-X02KTHF7LWt74QFLLzgJK-cZZcmiD73b30OL')).toEqual({
    city: '서울',
  })
})

test.each(['a', 'ab', 'abc'])('a seal of %j does not open after any change', (value) => {
  const sessionStore = sessionStoresWith()('team')
  const seal = sessionStore.seal(value)
  const altered = [`${seal}=`, `${seal}\n`, `${seal}A`]
  for (let at = 0; at < seal.length; at++) {
    altered.push(seal.slice(0, at))
    const others = at === seal.length - 1 ? 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789' : 'AB+/ '
    for (const other of others.replace(seal[at], '')) altered.push(seal.slice(0, at) + other + seal.slice(at + 1))
  }
  for (const text of altered) expect(() => sessionStore.open(text)).toThrow(refused)
})

test('the first secret seals, all open, and only for the owner', () => {
  const [before, during, after] = [['old'], ['new', 'old'], ['new']].map((secrets) => sessionStoresWith(secrets))
  const seal = before('team').seal('a')
  expect(during('team').open(seal)).toBe('a')
  expect(after('team').open(during('team').seal('b'))).toBe('b')
  expect(() => after('team').open(seal)).toThrow(refused)
  expect(() => before('other').open(seal)).toThrow(refused)
})

test('a stored value belongs to its owner, until it is deleted or expires', async () => {
  vi.useFakeTimers({ toFake: ['Date'] })
  onTestFinished(() => void vi.useRealTimers())
  const sessionStores = sessionStoresWith()
  await Promise.all([
    sessionStores('a').set('b:c', { n: 1 }),
    sessionStores('a').set('d', null),
    sessionStores('a').set('e', 3, 5),
  ])
  await sessionStores('a:b').delete('c')
  expect(await sessionStores('a:b').getMany(['c', 'd'])).toEqual([undefined, undefined])
  vi.advanceTimersByTime(SESSION_TTL_SECONDS * 1000 - 1)
  expect(await sessionStores('a').getMany(['e', 'b:c', 'd'])).toEqual([undefined, { n: 1 }, null])
  await sessionStores('a').delete('d')
  expect(await sessionStores('a').getMany(['d'])).toEqual([undefined])
  vi.advanceTimersByTime(1)
  expect(await sessionStores('a').getMany(['b:c'])).toEqual([undefined])
})

test('with store: false a value stays in this process, and needs no store to come back', async () => {
  const store = createMemoryStore()
  const [here, there] = [sessionStoresWith(undefined, store), sessionStoresWith(undefined, store)]
  await here('team', { store: false }).set('private', 1)
  await here('team').set('stored', 2)
  expect(await here('team', { store: false }).getMany(['private', 'absent', 'stored'])).toEqual([1, undefined, 2])
  expect(await there('team').getMany(['private', 'stored'])).toEqual([undefined, 2])
  vi.spyOn(store.turns, 'getMany').mockRejectedValue(new Error('down'))
  expect(await here('team').getMany(['private'])).toEqual([1])
})
