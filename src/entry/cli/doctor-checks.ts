import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs'
import { dirname, isAbsolute } from 'node:path'
import { HOW_TO_ADD_A_MODEL } from '../../config/chosen-model.ts'
import type { LoadedConfig } from '../../config/loaded-config.ts'
import { DoornoteError, messageOf } from '../../core/error.ts'
import type { EventSink } from '../../core/event.ts'
import { assemble, storeFileOf } from '../../doornote.ts'
import type { Core } from '../../gateway/core.ts'
import { RoutedModel } from '../../models/providers/routed-model.ts'
import type { Target } from '../../models/providers/target.ts'
import { OCR_INSTALL_HINT } from '../../retrieval/readers/ocr/ocr-packages.ts'
import { startOcr } from '../../retrieval/readers/ocr/tesseract.ts'
import { createEngines } from '../../retrieval/search/engine-list.ts'
import { KEYLESS_NOTICE } from '../../retrieval/search/engine-types.ts'
import type { ManagedEngine } from '../../retrieval/search/managed-engine.ts'
import { withDeadline } from '../../runtime/deadline.ts'
import { createHttpClient } from '../../runtime/http-client.ts'
import { openStore } from '../../runtime/store/open-store.ts'
import { searchDefinition } from '../../tools/web-search.ts'
import { checkCollections } from './doctor-collections.ts'
import { checkFetching } from './doctor-fetching.ts'
import { type CheckResult, check, failure, type Outcome, ok, TEST_QUERY, warning } from './doctor-result.ts'
import { type ConfigFlags, readSettings } from './session.ts'

/** A local server may have to load its model first. */
export const MODEL_DEADLINE_MS = 120_000
/** Enough for a model that thinks before it calls. */
const MODEL_TOKENS = 1024
const STORE_TEST_BYTES = 1024 * 1024

/** Calls each part directly, so that no failover or cache hides a fault. */
export async function* runChecks(flags: ConfigFlags, onNotice: (notice: string) => void): AsyncGenerator<CheckResult> {
  let loaded: LoadedConfig
  try {
    loaded = (await readSettings(flags)).loaded
  } catch (error) {
    if (!(error instanceof DoornoteError)) throw error
    return yield { subject: 'config', ...failure(error.message, 'Fix this, then run doornote doctor again.') }
  }
  yield { subject: 'config', ...ok(loaded.file ? `Read ${loaded.file}.` : 'No file, so the environment is used.') }
  for (const line of loaded.warnings) yield { subject: 'config', ...warning(line, 'Fix or remove that setting.') }

  if (loaded.config.ocr) yield await check('ocr', OCR_INSTALL_HINT, tryOcr)

  // The store has a check of its own, and the others should run without it.
  const { config } = loaded
  const wiring = { env: process.env }
  const core = await assemble({ ...loaded, config: { ...config, store: undefined } }, wiring)
  const http = createHttpClient(process.env)
  const engines = createEngines(config.engines, http, () => new Date())
  try {
    if (engines.some(({ keyless }) => keyless)) onNotice(KEYLESS_NOTICE)
    const groups = [
      checkEngines(engines, config),
      checkModels(core, loaded, flags.model),
      checkStore(config),
      checkCollections(core, config),
    ]
    for (const group of groups) yield* await group
    yield* await checkFetching(config.fetch)
  } finally {
    await Promise.all(engines.map((engine) => engine.close()))
    await Promise.all([http.close(), core.close()])
  }
}

async function tryOcr(): Promise<Outcome> {
  await (await startOcr()).close()
  return ok('It starts, with Korean and English.')
}

async function checkEngines(engines: ManagedEngine[], { search }: LoadedConfig['config']): Promise<CheckResult[]> {
  const addOne = 'Set SEARXNG_URL or a key such as BRAVE_API_KEY, or add one under "engines" in the config.'
  if (engines.length === 0) return [{ subject: 'engines', ...failure('There is none, so no search can run.', addOne) }]
  const checkEngine = (engine: ManagedEngine) => {
    const fix = engine.keyless ? addOne : 'Check that it is up, and its base_url and api_key.'
    return check(`engine ${engine.name}`, fix, () => tryEngine(engine, search.timeout))
  }
  const results = await Promise.all(engines.map(checkEngine))
  // The keyless services are fallbacks for each other, and one of them is often rate limited.
  const oneWorks = results.some(({ verdict }, index) => verdict === 'ok' && engines[index]?.keyless)
  return results.map((result, index) =>
    oneWorks && engines[index]?.keyless && result.verdict === 'fail' ? { ...result, verdict: 'warn' } : result,
  )
}

async function tryEngine(engine: ManagedEngine, timeoutSeconds: number): Promise<Outcome> {
  const options = { count: 3, signal: new AbortController().signal }
  const attempt = { milliseconds: timeoutSeconds * 1000, mayRetry: true }
  const results = await engine.search(TEST_QUERY, options, attempt).catch((error) => {
    throw new Error(`It ${messageOf(error)}.`)
  })
  if (results.length > 0) return ok('It finds results.')
  return warning(`It answers, but found nothing for "${TEST_QUERY}".`, 'Check that its own sources are turned on.')
}

async function checkModels(core: Core, loaded: LoadedConfig, only: string | undefined): Promise<CheckResult[]> {
  const models = await core.models()
  const names = only ? [only] : Object.keys({ ...loaded.config.models, ...loaded.unavailableModels })
  if (names.length === 0) {
    return [{ subject: 'models', ...warning('None is listed, so ask gives only passages.', HOW_TO_ADD_A_MODEL) }]
  }
  const results: CheckResult[] = []
  // One at a time: a local server may hold only one model.
  for (const name of names) {
    const subject = `model ${name}`
    if (loaded.config.models[name]?.model.includes('*')) {
      results.push({ subject, ...warning('A pattern cannot be tried.', 'Run doornote doctor --model NAME.') })
      continue
    }
    try {
      const { targets } = models.route(name)
      for (const [index, target] of targets.entries()) {
        await target.prepare()
        const fix = `Check that ${new URL(target.deployment.baseUrl).origin} is up and has this model, and the api_key.`
        const label = targets.length > 1 ? `${subject}, deployment ${index + 1}` : subject
        results.push(await check(label, fix, () => tryModel(target, core.services.today(undefined))))
      }
    } catch (error) {
      results.push({ subject, ...failure(messageOf(error), 'Give it what it lacks, or remove it from the config.') })
    }
  }
  return results
}

async function tryModel(target: Target, today: string): Promise<Outcome> {
  const criteria = { inboundFormat: undefined, hosted: false, offersTools: target.model.tool_calling }
  const model = new RoutedModel([target], { criteria, retries: 0, maxRounds: 1, needsWindow: true })
  await model.switchTo(target)
  let called = false
  const sink: EventSink = {
    emit(event) {
      called ||= event.type === 'call_start'
    },
    drained: () => undefined,
  }
  const text = `Search the web for the ${TEST_QUERY} today.`
  const timeoutError = () => new Error(`It gave no answer in ${MODEL_DEADLINE_MS / 1000} s.`)
  const answering = withDeadline({ ms: MODEL_DEADLINE_MS, signal: undefined, timeoutError }, (signal) =>
    model.call(
      () => ({
        messages: [{ role: 'user', parts: [{ type: 'text', text }] }],
        tools: model.callsTools ? [searchDefinition(today)] : [],
        maxOutputTokens: Math.min(MODEL_TOKENS, model.maxOutputTokens ?? MODEL_TOKENS),
        stream: true,
      }),
      sink,
      signal,
    ),
  )
  await answering.catch((error) => {
    if (!(error instanceof DoornoteError && error.unsupported === 'tools')) throw error
  })
  const facts = await describeModel(target, model)
  if (called) return ok(`It calls tools.${facts}`)
  if (!model.callsTools) return ok(`It answers. It calls no tools, so the search is done for it.${facts}`)
  const fix =
    "Turn on the server's tool calling, or set tool_calling: false on the model to have the search done for it."
  return warning(`It did not call the tool that it was offered.${facts}`, fix)
}

/** The context size and the region, where they are known. */
async function describeModel(target: Target, { contextWindow: size }: RoutedModel): Promise<string> {
  const { region } = target.deployment
  const { currentSize } = await target.probe()
  const loaded =
    currentSize && currentSize !== size ? ` It is loaded with ${currentSize}, which grows with the prompt.` : ''
  const context = typeof size === 'number' ? ` Its context holds ${size} tokens.${loaded}` : ''
  return `${context}${region ? ` Its region is ${region}.` : ''}`
}

async function checkStore(config: LoadedConfig['config']): Promise<CheckResult[]> {
  const fix = 'Check that it is up or can be written, or name another with "store" or DOORNOTE_DATA_DIR.'
  return [await check('store', fix, () => tryStore(config.store ?? storeFileOf(config)))]
}

async function tryStore(location: string): Promise<Outcome> {
  // Opening a file that is not there would make it.
  if (isAbsolute(location) && !existsSync(location)) {
    let folder = dirname(location)
    while (!existsSync(folder)) folder = dirname(folder)
    if (!statSync(folder).isDirectory()) throw new Error(`${folder} is a file, so ${location} cannot be made.`)
    accessSync(folder, constants.W_OK)
    const { bavail, bsize } = statfsSync(folder)
    if (bavail * bsize < STORE_TEST_BYTES) throw new Error(`The disk is full, so ${location} cannot be made.`)
    return ok(`${location} will be made when it is first needed.`)
  }
  const store = await openStore(location)
  await store.check({ bytes: STORE_TEST_BYTES, thorough: true }).finally(() => store.close())
  return ok(`The ${store.kind} store answers, and can be written.`)
}
