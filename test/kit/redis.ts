import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { atEnd } from './at-end.ts'
import { freePort } from './free-port.ts'
import { scratch } from './scratch.ts'

/**
 * A real `redis-server` on loopback for the length of one test. `stop` kills it, and `restart` brings it back on the
 * same port with its data. After `freeze` it takes connections and answers nothing, until `thaw`. `more` holds
 * other settings, and with the lines `sentinelOf` it is a Sentinel.
 */
export async function startRedis({ password = '', more = {}, sentinelOf = '' } = {}) {
  const port = await freePort()
  const settings = { port, bind: '127.0.0.1', dir: scratch(), save: '', appendonly: 'yes', requirepass: password }
  const flags = Object.entries({ ...settings, ...more }).flatMap(([name, value]) => [
    `--${name}`,
    ...[value].flat().map(String),
  ])
  const file = join(settings.dir, 'sentinel.conf')
  if (sentinelOf) writeFileSync(file, `port ${port}\nbind 127.0.0.1\n${sentinelOf}`)
  const args = sentinelOf ? [file, '--sentinel'] : flags
  let server

  async function stop() {
    if (server?.kill('SIGKILL')) await once(server, 'exit')
  }

  async function restart() {
    await stop()
    server = spawn('redis-server', args, { stdio: ['ignore', 'pipe', 'inherit'] })
    let log = ''
    await new Promise((resolve, reject) => {
      server.on('error', reject).on('exit', () => reject(new Error(`redis-server did not start:\n${log}`)))
      server.stdout.on('data', (chunk) => {
        log += chunk
        if (/Ready to accept connections|\+monitor/.test(log)) resolve()
      })
    })
  }

  atEnd(stop)
  await restart()
  return {
    url: `redis://${password && `:${encodeURIComponent(password)}@`}127.0.0.1:${port}`,
    port,
    stop,
    restart,
    freeze: () => server.kill('SIGSTOP'),
    thaw: () => server.kill('SIGCONT'),
  }
}
