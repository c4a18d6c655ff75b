import { HOW_TO_ADD_A_MODEL, withModel } from '../../config/chosen-model.ts'
import type { LoadedConfig } from '../../config/loaded-config.ts'
import { readVariable } from '../../config/variables.ts'
import { DoornoteError } from '../../core/error.ts'
import { expandChain, KEYLESS_NOTICE } from '../../retrieval/search/engine-types.ts'
import { randomId } from '../../runtime/ids.ts'
import { note, warn } from './output.ts'
import type { AGENTS, Connection } from './run/agents.ts'
import { takeOwnFlags } from './run/own-flags.ts'
import { runAgent } from './run/run-agent.ts'
import { runningGateway } from './run/running-gateway.ts'
import { type ConfigFlags, readSettings } from './session.ts'

const HOST = '127.0.0.1'

export async function runCommand(name: keyof typeof AGENTS, words: string[], before: ConfigFlags & { port: number }) {
  const { flags, args } = takeOwnFlags(words)
  const { config, model: named, port } = { ...before, ...flags }
  // The name is not checked yet, since a running gateway may know a model that this config does not.
  const { loaded, model: defaultModel } = await readSettings({ config })
  const model = named ?? defaultModel
  const owner = ownersKey(loaded)
  async function launch(connection: Connection) {
    process.exitCode = await runAgent(name, connection, args)
  }

  const engines = loaded.file ? loaded.config.engines.flatMap(expandChain).map(({ type }) => type) : undefined
  const running = await runningGateway(`http://${HOST}:${port}`, { key: owner.key, model, engines })
  if (running) {
    note(`Using ${running.model} on the gateway that is running at ${running.url}.`)
    return launch(running)
  }
  if (model === undefined) {
    throw new DoornoteError(
      'model_not_found',
      `There is no model to run ${name} on. Add --model. ${HOW_TO_ADD_A_MODEL}`,
    )
  }
  // The agent's commands can read its key, so it gets one that is good for this run only.
  const key = randomId()
  const keys = { [owner.name]: { ...owner.settings, key } }
  const own = withModel({ ...loaded, config: { ...loaded.config, keys } }, model, '--model', process.env)
  await withOwnGateway(own, model, (url) => launch({ url, key, model }))
}

/** Seals are bound to a key's name, so reusing the name lets a conversation continue on either gateway. */
function ownersKey({ config }: LoadedConfig) {
  const keys = Object.entries(config.keys).map(([name, settings]) => ({ name, settings }))
  const given = readVariable(process.env, 'DOORNOTE_API_KEY')
  const found = keys.find(({ settings }) => (given ? [settings.key].flat().includes(given) : settings.admin))
  if (!found) return { name: 'local', key: 'none', settings: { admin: true } }
  return { ...found, key: given ?? [found.settings.key].flat()[0] ?? '' }
}

async function withOwnGateway(loaded: LoadedConfig, model: string, work: (url: string) => Promise<void>) {
  for (const warning of loaded.warnings) warn(warning)
  if (loaded.config.engines.length === 0)
    warn('There is no search engine, so every search will fail. See doornote doctor.')
  const { startServer } = await import('../server/start-server.ts')
  // The agent has the terminal, so nothing is logged, and notices wait until it ends.
  const notices: string[] = []
  const onNotice = (notice: string) => notices.push(notice)
  const server = await startServer(loaded, { host: HOST, port: 0, env: process.env, logTo: { write() {} }, onNotice })
  try {
    // A model that cannot be used is reported now, not after the agent's many retries.
    ;(await server.core.models()).route(model.replace(/:online$/, ''))
    if (server.core.services.searcher.isKeyless) note(KEYLESS_NOTICE)
    await work(server.url)
  } finally {
    await server.close(0)
    for (const notice of notices) if (notice !== KEYLESS_NOTICE) warn(notice)
  }
}
