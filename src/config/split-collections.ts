import type { Config } from './schema.ts'

type Entry = Config['collections'][string]

/** The collections that live in another engine, and the settings of those that are indexed here. */
export function splitCollections({ collections }: Pick<Config, 'collections'>) {
  const remote: [string, Extract<Entry, { type: string }>][] = []
  const indexed: [string, Exclude<Entry, { type: string }>][] = []
  for (const [name, entry] of Object.entries(collections)) {
    if ('type' in entry) remote.push([name, entry])
    else indexed.push([name, entry])
  }
  return { remote: Object.fromEntries(remote), indexed: Object.fromEntries(indexed) }
}
