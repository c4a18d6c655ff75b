import { spawn } from 'node:child_process'
import { setTimeout as sleep } from 'node:timers/promises'
import { freePort } from '../kit/free-port.ts'
import { llamaServer } from './programs.ts'

/** Serves a model from `realModel()` on loopback with llama.cpp. Gives `{ url, stop }`. */
export async function startLlama({ name, file }, contextTokens = 4096, flags = []) {
  const port = await freePort()
  const args = [
    '--model',
    file,
    '--alias',
    name,
    '--port',
    port,
    '--ctx-size',
    contextTokens,
    '--parallel',
    1,
    '--threads',
    process.env.REAL_THREADS ?? -1,
    '--jinja',
    '--temp',
    0,
    '--offline',
    ...flags,
  ]
  const child = spawn(llamaServer(), args.map(String), { stdio: ['ignore', 'ignore', 'pipe'] })
  const stop = () => child.kill('SIGKILL')
  process.once('exit', stop)
  let log = ''
  child.stderr.on('data', (piece) => {
    log = (log + piece).slice(-4000)
  })
  const url = `http://127.0.0.1:${port}`
  const isUp = () =>
    fetch(`${url}/health`).then(
      ({ ok }) => ok,
      () => false,
    )
  while (!(await isUp())) {
    if (child.exitCode !== null) throw new Error(`llama-server ended:\n${log}`)
    await sleep(200)
  }
  return { url, stop }
}
