import { join, relative } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { scratch } from '../../test/kit/scratch.ts'
import { packageFile } from './package-files.ts'
import { createProcessPool, OutOfMemoryError } from './process-pool.ts'

const TASKS = `
const kept = []
const tasks = {
  pid: () => process.pid,
  fail() { throw new RangeError('No good.') },
  exit: () => process.exit(3),
  spin() { for (;;); },
  keep: () => kept.push(Buffer.alloc(100 * 2 ** 20, 1)) && process.pid,
  heap() { for (;;) kept.push(Array(10_000).fill(0.5)) },
  buffers() { for (let count = 0; count < 100; count++) kept.push(Buffer.alloc(2 ** 23, 1)) },
  wasm() { new Uint8Array(new WebAssembly.Memory({ initial: 12_000 }).buffer).fill(1) },
}
export default (name) => tasks[name]()`

function startPool() {
  const file = join(scratch({ 'tasks.mjs': TASKS }), 'tasks.mjs')
  const pool = createProcessPool(relative(packageFile('.'), file), 256)
  onTestFinished(pool.close)
  return (name, signal = new AbortController().signal) => pool.run(name, signal)
}

test.each(['heap', 'buffers', 'wasm'])('%s memory counts against the limit, and the task fails alone', async (kind) => {
  const run = startPool()
  const [greedy, modest] = await Promise.allSettled([run(kind), run('pid')])
  expect([greedy.reason instanceof OutOfMemoryError, modest.status]).toEqual([true, 'fulfilled'])
})

test('a process is used again, unless it has kept much memory', async () => {
  const run = startPool()
  const first = await run('pid')
  await expect(run('fail')).rejects.toThrow('No good.')
  expect(await run('keep')).toBe(first)
  expect(await run('pid')).not.toBe(first)
  await expect(run('exit')).rejects.toThrow('ended with code 3')
})

test('an abort kills a task that never ends', async () => {
  const run = startPool()
  const pid = await run('pid')
  const leaving = new AbortController()
  const spinning = run('spin', leaving.signal)
  leaving.abort(new Error('Left.'))
  await expect(spinning).rejects.toThrow('Left.')
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'), 20_000)
})
