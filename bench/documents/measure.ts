// One measurement in a process of its own, so that its peak memory is its own. It prints one JSON object.
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import MiniSearch from 'minisearch'
import { cutPassages } from '../../src/retrieval/collections/cut-passages.ts'
import { indexPaths } from '../../src/retrieval/collections/index-paths.ts'
import { openCollections } from '../../src/retrieval/collections/open-collections.ts'
import { markdownSections } from '../../src/retrieval/readers/sections.ts'
import { createHttpClient } from '../../src/runtime/http-client.ts'
import { timed } from './timed.ts'

export interface Job {
  task: 'index' | 'search' | 'minisearch'
  dataDir: string
  collection: string
  folders: string[]
  queries: string[]
}

const COUNT = 10
const job: Job = JSON.parse(readFileSync(0, 'utf8'))

async function ask(search: (query: string) => unknown) {
  const answers = []
  for (const query of job.queries) {
    answers.push(await timed(() => search(query)))
    await new Promise(setImmediate)
  }
  return answers
}

const tasks = {
  index: async () => ({ index: await timed(async () => (await indexPaths(job.folders, job)).passages) }),

  async search() {
    const collections = openCollections({ dataDir: job.dataDir, remote: {}, http: createHttpClient({}) })
    const answers = await ask(async (query) => {
      const results = await collections.search(query, { collections: [job.collection], count: COUNT })
      return results.map(({ title, snippet }) => ({ file: title.split(' > ')[0], text: snippet }))
    })
    return { answers }
  },

  /** MiniSearch with its defaults, on the same passages and headings. */
  async minisearch() {
    const engine = new MiniSearch({ fields: ['title', 'text'], storeFields: ['file', 'text'] })
    const index = await timed(() => {
      for (const folder of job.folders) {
        for (const name of readdirSync(folder)) {
          const file = `${folder.split(/[\\/]/).at(-1)}/${name}`
          for (const { headings, text: section } of markdownSections(readFileSync(join(folder, name), 'utf8'))) {
            for (const { text } of cutPassages(section)) {
              engine.add({ id: engine.documentCount, file, title: headings.join(' '), text })
            }
          }
        }
      }
      return engine.documentCount
    })
    const answers = await ask((query) =>
      engine
        .search(query)
        .slice(0, COUNT)
        .map(({ file, text }) => ({ file, text })),
    )
    return { index, answers }
  },
}

const result = await tasks[job.task]()
console.log(JSON.stringify({ ...result, megabytes: process.resourceUsage().maxRSS / 1024 }))
