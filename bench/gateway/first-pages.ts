import { printTable, rounded } from '../report.ts'
import { post } from './load.ts'
import { configFor, startDoornote, startUpstreams } from './servers.ts'

const PAGES = 50
const WARMING_PASSES = 6

/** What a real page costs a gateway that has just started, child processes included, and what it costs later. */
export async function printFirstPages(): Promise<void> {
  const site = await startUpstreams()
  const gateway = await startDoornote(configFor(site.url, 3))
  async function cpuOfPass(pass: number) {
    const before = gateway.cpuMs()
    for (let n = 0; n < PAGES; n++) {
      const body = JSON.stringify({ url: `${site.url}/real/${n}/${pass}` })
      await (await post(gateway, '/v1/fetch', body)).dump()
    }
    return rounded((gateway.cpuMs() - before) / PAGES)
  }
  const passes: number[] = []
  while (passes.length <= WARMING_PASSES) passes.push(await cpuOfPass(passes.length))
  printTable(
    ['CPU ms a page', `The first ${PAGES} (target 8)`, `After ${WARMING_PASSES * PAGES}`],
    [['/v1/fetch', passes[0], passes[WARMING_PASSES]]],
  )
  gateway.stop()
  site.stop()
}
