import { onTestFinished } from 'vitest'
import { createDoornote } from '../../src/index.ts'
import { chatModel } from './chat-model.ts'
import { scratch } from './scratch.ts'
import { researches } from './scripts.ts'
import { searchEngine } from './web.ts'

/** A Doornote for the length of one test. It sees only `env`, and its notices are kept in `notices`. */
export async function openLibrary({ env, ...options } = {}) {
  const notices = []
  const doornote = await createDoornote({
    env: { DOORNOTE_DATA_DIR: scratch(), DOORNOTE_KEYLESS: 'off', ...env },
    onNotice: (notice) => notices.push(notice),
    ...options,
  })
  onTestFinished(doornote.close)
  return { doornote, notices }
}

/** A stand-in model `m` and engine, and the config that names them. No result page is read. */
export async function standIns({ model: script = researches(), results, site } = {}) {
  const [model, engine] = await Promise.all([chatModel(script), searchEngine(results)])
  const config = {
    models: { m: { ...model.settings, retries: 0 } },
    engines: [{ type: 'searxng', base_url: engine.url }],
    search: { read_pages: 0 },
    fetch: { allow_hosts: site ? [site.host] : [] },
  }
  return { model, engine, config }
}

export async function startLibrary({ env, ...options } = {}) {
  const parts = await standIns(options)
  return { ...parts, ...(await openLibrary({ ...parts.config, env })) }
}

/** The path of a config file that holds `config`. */
export const configFile = (config) => `${scratch({ 'config.json': JSON.stringify(config) })}/config.json`
