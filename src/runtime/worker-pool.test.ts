import { execFile } from 'node:child_process'
import { join, relative } from 'node:path'
import { promisify } from 'node:util'
import { expect, onTestFinished, test } from 'vitest'
import { scratch } from '../../test/kit/scratch.ts'
import { packageFile } from './package-files.ts'
import { createWorkerPool, MAX_WAITING_TASKS, MAX_WORKERS } from './worker-pool.ts'

const WORKER = `export default (task) => {
  const kept = []
  while (task === 'spin');
  while (task === 'grow') kept.push({ at: kept.length })
  return task
}`
const workerFile = () => relative(packageFile('.'), join(scratch({ 'worker.mjs': WORKER }), 'worker.mjs'))
const patient = () => ({ signal: new AbortController().signal })

function startPool() {
  const pool = createWorkerPool(workerFile(), { maxOldGenerationSizeMb: 32 })
  onTestFinished(() => pool.close())
  return pool
}

test('the queue is bounded, and runaway tasks end with their signals', async () => {
  const pool = startPool()
  await pool.run('warm', patient())
  const controllers = Array.from({ length: MAX_WORKERS + MAX_WAITING_TASKS }, () => new AbortController())
  const running = Promise.allSettled(controllers.map(({ signal }) => pool.run('spin', { signal })))
  await expect(pool.run('one more', patient())).rejects.toMatchObject({ code: 'overloaded' })
  for (const controller of controllers) controller.abort('late')
  expect(await running).toEqual(controllers.map(() => ({ status: 'rejected', reason: 'late' })))
  expect(await pool.run('next', patient())).toBe('next')
})

test('tasks that wait behind runaway ones run when those are ended', async () => {
  const pool = startPool()
  await Promise.all(Array.from({ length: MAX_WORKERS }, () => pool.run('warm', patient())))
  const spinning = Array.from({ length: MAX_WORKERS }, () => pool.run('spin', { signal: AbortSignal.timeout(1000) }))
  const waiting = pool.run('waited', patient())
  await Promise.allSettled(spinning)
  expect(await waiting).toBe('waited')
})

test('a task that outgrows its heap fails alone', async () => {
  const pool = startPool()
  await expect(pool.run('grow', patient())).rejects.toMatchObject({ code: 'ERR_WORKER_OUT_OF_MEMORY' })
  expect(await pool.run('next', patient())).toBe('next')
})

test('a pool keeps the process alive while it works, and no longer', async () => {
  const program = `
    import { createWorkerPool } from ${JSON.stringify(new URL('worker-pool.ts', import.meta.url).href)}
    const pool = createWorkerPool(${JSON.stringify(workerFile())}, {})
    const { signal } = new AbortController()
    console.log(await pool.run('a', { signal }), await pool.run('b', { signal }))`
  const flags = ['--import', 'tsx', '--input-type=module', '--eval', program]
  const { stdout } = await promisify(execFile)(process.execPath, flags, { timeout: 25_000 })
  expect(stdout).toBe('a b\n')
})
