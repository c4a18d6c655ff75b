import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, openSync } from 'node:fs'
import { describe, expect, onTestFinished, test } from 'vitest'
import { CLI } from '../kit/cli.ts'
import { freePort } from '../kit/free-port.ts'
import { clientsOf } from '../kit/gateway.ts'
import { scratch } from '../kit/scratch.ts'
import { eventually } from '../kit/store-contract.ts'

describe('a log that cannot be written', () => {
  async function serveTo(stdout) {
    const port = await freePort()
    const env = { DOORNOTE_DATA_DIR: scratch(), DOORNOTE_KEYLESS: 'off' }
    const stdio = ['ignore', stdout, stdout]
    const child = spawn(process.execPath, [CLI, 'serve', '--port', `${port}`], { env, stdio, cwd: scratch() })
    onTestFinished(() => void child.kill('SIGKILL'))
    for (const pipe of [child.stdout, child.stderr]) pipe?.destroy()
    const { send } = clientsOf(`http://127.0.0.1:${port}`)
    await eventually(() => send('/health'))
    return { child, send }
  }

  test.skipIf(!existsSync('/dev/full')).each([
    ['a full disk', () => openSync('/dev/full', 'w')],
    ['a closed pipe', () => 'pipe'],
  ])('on %s is dropped and counted from start-up on, and stops nothing', async (_, stdout) => {
    const { child, send } = await serveTo(stdout())
    for (let count = 0; count < 99; count++) expect((await send('/health')).status).toBe(200)
    await eventually(async () => expect((await send('/v1/status')).json.log.dropped_lines).toBeGreaterThan(100))
    expect((await send('/metrics')).text).toMatch(/doornote_log_lines_dropped_total \d{3}/)
    child.kill('SIGTERM')
    expect(await once(child, 'exit')).toEqual([0, null])
  })
})
