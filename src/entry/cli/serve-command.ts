import { setTimeout as sleep } from 'node:timers/promises'
import { setFlagsFromString } from 'node:v8'
import { withModel } from '../../config/chosen-model.ts'
import { KEYLESS_NOTICE } from '../../retrieval/search/engine-types.ts'
import { createLogWriter } from '../../runtime/log-writer.ts'
import { startServer } from '../server/start-server.ts'
import { note, warn } from './output.ts'
import { readConfig } from './session.ts'

export interface ServeOptions {
  config?: string
  host: string
  port: number
  model?: string
}

/** At shutdown, a slow reader of the log gets this many tenths of a second. */
const LAST_LOG_WAITS = 20

const V8_FLAGS = [
  // After a burst of requests, V8 would take each token's garbage for long-lived.
  '--no-allocation-site-pretenuring',
  // By default the heap grows to four times what is alive. Below twice, large requests cost a third more CPU.
  '--heap-growing-percent=100',
  // So little survives a minor collection that waking other threads for it costs more than they save.
  '--no-parallel-scavenge',
]
/** With thousands of streams, memory matters more than that CPU. */
const onCrowded = () => setFlagsFromString('--heap-growing-percent=40')

export async function serveCommand({ config, host, port, model }: ServeOptions): Promise<void> {
  const { env } = process
  async function load() {
    const read = await readConfig(config)
    return model === undefined ? read : withModel(read, model, '--model', env)
  }
  const loaded = await load()
  for (const warning of loaded.warnings) warn(warning)
  // Opening `process.stdout` puts a pipe in non-blocking mode.
  const logTo = createLogWriter(process.stdout.fd, (reason) => warn(`Log lines are being dropped: ${reason}.`))
  process.on('exit', logTo.flush)
  const onNotice = (notice: string) => notice !== KEYLESS_NOTICE && warn(notice)
  const starting = startServer(loaded, { host, port, env, logTo, onCrowded, onNotice })
  // On Windows the signal means that the console was closed.
  if (process.platform !== 'win32')
    process.on('SIGHUP', () =>
      starting.then(
        (started) => started.reload(load),
        () => {},
      ),
    )
  const server = await starting
  if (server.core.services.searcher.isKeyless) note(KEYLESS_NOTICE)
  logTo.write(`Doornote is at ${server.url}\n`)

  for (const flag of V8_FLAGS) setFlagsFromString(flag)

  const stop = async () => {
    // With the handlers gone, a second signal ends the process at once.
    process.off('SIGTERM', stop).off('SIGINT', stop)
    await server.close()
    logTo.flush()
    for (let waits = 0; waits < LAST_LOG_WAITS && !logTo.isEmpty; waits++) await sleep(100)
  }
  process.on('SIGTERM', stop).on('SIGINT', stop)
  logTo.flush()
}
