import { bind } from '../library/bind.ts'
import type { SearchOptions } from '../library/types.ts'
import { entry, note, printJson, printResults } from './output.ts'
import { type ScopeFlags, scopeOf } from './scope-flags.ts'
import { type ConfigFlags, readSettings, withCore } from './session.ts'

type Flags = ConfigFlags & ScopeFlags & Pick<SearchOptions, 'topN' | 'recency' | 'engine'> & { json?: boolean }

export async function searchCommand(words: string[], flags: Flags): Promise<void> {
  const { topN, recency, engine } = flags
  const reply = await withCore(await readSettings(flags), (core) =>
    bind(core).search(words.join(' '), { ...scopeOf(flags), topN, recency, engine }),
  )
  if (reply.masked.length > 0) note(`Personal data (${reply.masked.join(', ')}) was taken out of the query.`)
  if (reply.notice) note(reply.notice)
  if (flags.json) printJson(reply)
  else printResults(reply.results.map((result, index) => entry(index + 1, result, result.snippet)))
}
