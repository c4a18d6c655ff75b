import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { resolve } from 'node:path'
import { atEnd } from './at-end.ts'
import { scratch } from './scratch.ts'

export const CLI = resolve(import.meta.dirname, '../../dist/cli/main.js')

export const startCli = (args, options) => startNode([CLI, ...args], options)

/** Starts Node with nothing of this machine's environment. `waitFor(pattern)` watches its stdout. */
export function startNode(args, { env = {}, cwd } = {}) {
  const variables = { PATH: process.env.PATH, DOORNOTE_DATA_DIR: scratch(), DOORNOTE_KEYLESS: 'off', ...env }
  const child = spawn(process.execPath, args, { env: variables, cwd })
  atEnd(() => child.kill('SIGKILL'))
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text
    })
  }
  const ended = once(child, 'close').then(([code]) => ({ code, ...output }))
  async function waitFor(pattern) {
    while (!pattern.test(output.stdout)) {
      const early = await Promise.race([once(child.stdout, 'data').then(() => undefined), ended])
      if (early && !pattern.test(output.stdout))
        throw new Error(`The command ended with ${early.code}: ${early.stderr}`)
    }
    return pattern.exec(output.stdout)
  }
  return { child, output, ended, waitFor }
}

/** Runs the built CLI to its end, and gives `{ code, stdout, stderr }`. */
export const runCli = (args, options) => startCli(args, options).ended

/** `doornote serve` as a process of its own. */
export async function serveCli(args = [], options = {}) {
  const running = startCli(['serve', '--port', '0', ...args], options)
  const [url] = await running.waitFor(/http:\/\/\S+/)
  return { ...running, url }
}
