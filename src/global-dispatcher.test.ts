import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { packageFile } from './runtime/package-files.ts'

const PROGRAM = `
import { createDoornote } from 'doornote'
const doornote = await createDoornote({ env: {} })
const { Agent, getGlobalDispatcher } = await import('undici')
console.log(getGlobalDispatcher() instanceof Agent)
await doornote.close()`

test("the library leaves Node's own dispatcher behind the program's global fetch", async () => {
  const args = ['--input-type=module', '-e', PROGRAM]
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: packageFile('.') })
  expect(stdout).toBe('false\n')
})
