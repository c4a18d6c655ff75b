import { once } from 'node:events'
import { constants } from 'node:os'
import { isatty } from 'node:tty'
import spawn from 'cross-spawn'
import { DoornoteError, messageOf } from '../../../core/error.ts'
import { isObject } from '../../../core/json.ts'
import type { Environment } from '../../../runtime/http-client.ts'
import { AGENTS, type Connection } from './agents.ts'

const SIGNALS = ['SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGHUP'] as const
/** A terminal sends these to the agent itself, and a second Ctrl-C would make it quit. */
const TYPED: readonly string[] = ['SIGINT', 'SIGQUIT']

/** An agent would send its requests for the gateway to the user's proxy, and the key with them. */
function pastProxy(env: Environment, host: string): Environment {
  const listed = env.no_proxy || env.NO_PROXY
  const hosts = listed === '*' ? listed : [listed, host].filter(Boolean).join(',')
  return { ...env, no_proxy: hosts, NO_PROXY: hosts }
}

/** Runs the agent on this terminal until it exits, and gives its exit code as a shell would. */
export async function runAgent(name: keyof typeof AGENTS, connection: Connection, words: string[]): Promise<number> {
  const agent = AGENTS[name]
  const { args, env } = agent.launch(connection, words, pastProxy(process.env, new URL(connection.url).hostname))
  const onTerminal = [0, 1, 2].some(isatty)
  function handOn(signal: NodeJS.Signals) {
    if (!(onTerminal && TYPED.includes(signal))) child.kill(signal)
  }
  for (const signal of SIGNALS) process.on(signal, handOn)
  const child = spawn(name, args, { env, stdio: 'inherit' })

  try {
    await once(child, 'exit')
    return child.signalCode ? 128 + constants.signals[child.signalCode] : (child.exitCode ?? 1)
  } catch (error) {
    const cause =
      isObject(error) && error.code === 'ENOENT'
        ? `there is no "${name}" on the PATH. Install it with: npm install -g ${agent.package}`
        : messageOf(error)
    throw new DoornoteError('not_found', `Cannot start ${agent.title}: ${cause}`)
  } finally {
    for (const signal of SIGNALS) process.off(signal, handOn)
  }
}
