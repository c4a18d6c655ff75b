import fc from 'fast-check'
import { expect, test } from 'vitest'
import { createMemoryStore } from '../store/memory-store.ts'
import { createAccess } from './access.ts'

const accessWith = (keys, domains = {}) => createAccess({ keys, domains, store: createMemoryStore() })
const callerWith = (permissions, domains) => accessWith({ team: { key: 'k', ...permissions } }, domains).identify('k')

test('with no keys, everyone is the local admin', () => {
  const access = accessWith({})
  expect([access.hasKeys, access.local.admin]).toEqual([false, true])
  expect(access.identify('whatever an SDK sends')).toBe(access.local)
})

test('a key names its caller, and anything else is refused', () => {
  const access = accessWith({ a: { key: 'key-a\n' }, local: { key: 'key-b' } })
  expect(access.identify('key-a')).toMatchObject({ name: 'a', admin: false })
  expect(access.identify('key-b').name).not.toBe(access.local.name)
  for (const key of [undefined, '', ' ', 'key-', 'KEY-A', 'a', '__proto__']) {
    expect(() => access.identify(key)).toThrow(expect.objectContaining({ code: 'unauthenticated' }))
  }
})

test('a blank key, or one under two names, is a fault in the config', () => {
  expect(() => accessWith({ a: { key: ' ' } })).toThrow('keys.a.key is blank')
  expect(() => accessWith({ a: { key: 'k' }, b: { key: 'k' } })).toThrow('keys.a and keys.b have the same key')
})

test('a key may use all models and tools, or those that it lists', () => {
  const may = (caller) => [caller.mayUseModel('claude-x'), caller.mayUseModel('qwen'), caller.mayUseTool('fetch_url')]
  expect(may(callerWith({}))).toEqual([true, true, true])
  expect(may(callerWith({ models: ['claude-*'], tools: ['web_search'] }))).toEqual([true, false, false])
  expect(may(callerWith({ models: [], tools: [] }))).toEqual([false, false, false])
})

test('a wildcard matches what a regular expression would', () => {
  const textOf = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 })
  const property = fc.property(textOf('a', '.', '*'), textOf('a', '.', 'b'), (pattern, name) => {
    const expression = new RegExp(`^${pattern.replaceAll('.', '\\.').replaceAll('*', '.*')}$`)
    expect(callerWith({ models: [pattern] }).mayUseModel(name)).toBe(expression.test(name))
  })
  fc.assert(property, { seed: 7, numRuns: 500 })
  expect(callerWith({ models: ['qwen'] }).mayUseModel('qwen\0-large')).toBe(false)
})

test.each([
  [{}, []],
  [{ admin: true }, ['handbook', 'pay']],
  [{ collections: ['*'] }, ['handbook', 'pay']],
  [{ collections: ['handbook'] }, ['handbook']],
  [{ admin: true, collections: [] }, []],
])('a key with %j reads the collections %j', (permissions, readable) => {
  expect(['handbook', 'pay'].filter(callerWith(permissions).mayReadCollection)).toEqual(readable)
})

test("a caller is bound by the gateway's domain rule and its own", () => {
  const gateway = { blocked: ['ads.test'] }
  expect(callerWith({ allowed_domains: [] }, gateway).domains).toEqual([gateway, { allowed: [] }])
  expect(accessWith({}, gateway).local.domains).toEqual([gateway])
})
