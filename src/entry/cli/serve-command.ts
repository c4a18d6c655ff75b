import { setFlagsFromString } from 'node:v8'
import { destination } from 'pino'
import { withModel } from '../../config/chosen-model.ts'
import { loadConfig } from '../../config/load-config.ts'
import { KEYLESS_NOTICE } from '../../retrieval/search/engine-types.ts'
import { startServer } from '../server/start-server.ts'
import { note, warn } from './output.ts'

export interface ServeOptions {
  config?: string
  host: string
  port: number
  model?: string
}

/** Log lines are gathered and written together, which saves a system call for each request. */
const LOG_BUFFER = { sync: false, minLength: 8192, periodicFlush: 100, maxLength: 16 * 1024 * 1024 }

/** After a burst of requests, V8 would take each token's garbage for long-lived. */
const NO_PRETENURING = '--no-allocation-site-pretenuring'
/** V8 lets the heap grow to four times what is alive. That saves CPU, but with thousands of streams it is too much. */
const onCrowded = () => setFlagsFromString('--heap-growing-percent=40')

export async function serveCommand({ config, host, port, model }: ServeOptions): Promise<void> {
  const { env } = process
  const read = await loadConfig(config, env)
  const loaded = model === undefined ? read : withModel(read, model, '--model', env)
  for (const warning of loaded.warnings) warn(warning)
  const server = await startServer(loaded, { host, port, env, logTo: destination(LOG_BUFFER), onCrowded })
  if (server.core.services.searcher.isKeyless) note(KEYLESS_NOTICE)
  console.log(`Doornote is at ${server.url}`)

  setFlagsFromString(NO_PRETENURING)

  const stop = () => {
    // With the handlers gone, a second signal ends the process at once.
    process.off('SIGTERM', stop).off('SIGINT', stop)
    void server.close()
  }
  process.on('SIGTERM', stop).on('SIGINT', stop)
}
