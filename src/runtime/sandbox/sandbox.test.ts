import { afterAll, expect, test } from 'vitest'
import * as limits from './limits.ts'
import { createSandbox } from './sandbox.ts'

const sandbox = createSandbox()
const hasty = createSandbox({ maxRunMs: 300 })
afterAll(() => Promise.all([sandbox.close(), hasty.close()]))

const sources = [
  { number: 1, url: 'https://a.example/', title: 'Prices', text: 'Tea costs 3 dollars.\nCoffee costs 4 dollars.' },
  { number: 2, url: 'https://b.example/', title: '가격', text: '똠얌은 9000원 🍜\0끝' },
]
const run = (code) => sandbox.run(code, sources)

test.each([
  ['printed lines', 'for (const s of sources) console.log(s.number, s.title)', '1 Prices\n2 가격'],
  ['text unchanged', 'print(sources[1].text)', sources[1].text],
  ['the last expression', 'const [first] = sources\nfirst.text.match(/\\d/g)', '["3","4"]'],
  ['only what was printed', 'print("a"); "b"', 'a'],
  ['nothing', 'let unused = 1', ''],
  ['a top-level return', 'if (sources.length) return sources[0].title // done', 'Prices'],
  ['a top-level await', 'const n = await Promise.resolve(2)\nn * 2', '4'],
  ['await with return', 'return await Promise.resolve({ a: 1 })', '{"a":1}'],
  ['an async main', 'async function main() { await 0; return 7 }\nmain()', '7'],
  ['a code fence', '```javascript\nprint(`a`)\n```\n', 'a'],
  ['an unclosed fence with CRLF', '```js\r\nprint(1)\r\n', '1'],
  ['its own variable named print', 'const print = 5; console.log(print)', '5'],
  ['sets, maps and big integers', 'print(new Set([1]), new Map([["a", 2n]]), null)', '[1] [["a","2"]] null'],
  ['a cycle', 'const a = {}; a.a = a; a', '[an object that contains itself]'],
  ['Hangul patterns', 'sources[1].text.normalize("NFC").match(/\\p{Script=Hangul}+/u)[0]', '똠얌은'],
])('code gives %s', async (_, code, output) => {
  expect(await run(code)).toEqual({ output })
})

test.each([
  ['print("so far")\nsources[5].text', 'so far', /^TypeError: .*'text' of undefined \(line 2: sources\[5\]\.text\)$/],
  ['```js\nlet a = 1\nlet b = (;\n```', '', /^SyntaxError: .* \(line 2: let b = \(;\)$/],
  ['await 1\nreturn missing', '', /^ReferenceError: .*missing.* \(line 2: /],
  ['async function main() {\n  throw new Error("no")\n}\nmain()', '', /^Error: no \(line 2: /],
  ['throw { reason: 1 }', '', /^Uncaught {"reason":1}$/],
  ['await new Promise(() => {})', '', /never settles/],
  ['import fs from "node:fs"', '', /^SyntaxError/],
  ['await import("node:fs")', '', /could not load module/],
])('the fault in %j comes back with its place', async (code, output, fault) => {
  expect(await run(code)).toEqual({ output, fault: expect.stringMatching(fault) })
})

test('the code sees nothing of the host, of other fields, or of an earlier run', async () => {
  await run('globalThis.left = 1; Array.prototype.left = 1; sources[0].title = "changed"')
  const names = ['process', 'require', 'fetch', 'std', 'os', 'WebAssembly', 'setTimeout', 'emit', 'left', '[].left']
  const types = names.map((name) => `print.constructor('return typeof ${name}')()`)
  expect(await run(`new Set([${types}])`)).toEqual({ output: '["undefined"]' })
  const { output } = await sandbox.run('sources[0]', [{ ...sources[0], seal: 'secret' }])
  expect(JSON.parse(output)).toEqual(sources[0])
})

test.each([
  ['a loop that catches everything', 'print("begun"); for (;;) try { for (;;); } catch {}'],
  ['an endless chain of promises', 'print("begun"); const go = async () => { go().catch(go); for (;;); }; go()'],
  ['a backtracking pattern', 'print("begun"); /(a+)+b/.test("a".repeat(60))'],
])('%s is stopped', async (_, code) => {
  expect(await hasty.run(code, [])).toEqual({ output: 'begun', fault: expect.stringMatching(/was stopped|the stack/) })
})

test('a long built-in call is ended with its worker', async () => {
  expect(await hasty.run('new Array(2 ** 32 - 1).includes(1); for (;;);', [])).toEqual({
    output: '',
    fault: limits.tooSlow(300),
  })
  expect(await hasty.run('1 + 1', [])).toEqual({ output: '2' })
})

test('memory is capped', async () => {
  const { fault } = await run('const kept = []; for (;;) kept.push(new ArrayBuffer(2 ** 25))')
  expect(fault).toBe(limits.OUT_OF_MEMORY)
})

test.each(['const f = () => f() + 1; f()', 'JSON.parse("[".repeat(1e6))', 'eval("(".repeat(1e6))'])(
  'the stack is capped in %s',
  async (code) => {
    expect((await run(code)).fault).toBe(limits.TOO_DEEP)
  },
)

test('ordinary recursion fits the stack', async () => {
  expect(await run('const depth = (n) => (n ? depth(n - 1) + 1 : 0); depth(1000)')).toEqual({ output: '1000' })
})

test('output is cut at its cap, and says so', async () => {
  const full = '가'.repeat(limits.MAX_OUTPUT_CHARACTERS)
  expect(await run(`"가".repeat(${full.length})`)).toEqual({ output: full })
  expect(await run('"가".repeat(1e6)')).toEqual({ output: full, fault: limits.TOO_MUCH_OUTPUT })
  expect((await run('for (;;) print()')).fault).toBe(limits.TOO_MUCH_OUTPUT)
})

test('code and sources are refused past their limits, and fit in memory up to them', async () => {
  expect((await run(' '.repeat(limits.MAX_CODE_CHARACTERS + 1))).fault).toMatch(/code is longer than/)
  const half = { ...sources[0], text: '가'.repeat(limits.MAX_SOURCE_CHARACTERS / 2) }
  expect(await sandbox.run('sources[1].text.length', [half, half])).toEqual({ output: String(half.text.length) })
  expect((await sandbox.run('1', [half, half, sources[0]])).fault).toMatch(/sources hold more than/)
})

test('an abort ends the run with its reason', async () => {
  const controller = new AbortController()
  const running = sandbox.run('for (;;);', [], { signal: controller.signal })
  controller.abort(new Error('the client left'))
  await expect(running).rejects.toThrow('the client left')
})
