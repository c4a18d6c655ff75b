import { once } from 'node:events'
import { join } from 'node:path'
import { CLI, startNode } from '../kit/cli.ts'
import { scratch } from '../kit/scratch.ts'

const HELD = /^held (.*)\n/m

/** The built gateway as a process. `held()` gives its `{ bytes, resident, sockets, processes }` after a collection. */
export async function probedGateway(config, preloads = []) {
  const file = join(scratch({ 'doornote.json': JSON.stringify(config) }), 'doornote.json')
  const imports = ['probe.mjs', ...preloads].flatMap((name) => ['--import', join(import.meta.dirname, name)])
  const running = startNode(['--expose-gc', ...imports, CLI, 'serve', '--port', '0', '--config', file])
  const { child, output, ended } = running
  const [url] = await running.waitFor(/http:\/\/\S+/)
  async function held() {
    child.kill('SIGUSR2')
    while (!HELD.test(output.stderr)) {
      const { code } = await Promise.race([once(child.stderr, 'data'), ended])
      if (code !== undefined) throw new Error(`The gateway ended with ${code}: ${output.stderr}`)
    }
    const [line, json] = HELD.exec(output.stderr)
    output.stderr = output.stderr.replace(line, '')
    return JSON.parse(json)
  }
  return { ...running, url, file, held }
}
