import { tavily } from '@tavily/core'
import { Firecrawl } from 'firecrawl'
import { Ollama } from 'ollama'
import { expect, test } from 'vitest'
import { KEY } from '../kit/gateway.ts'
import { ANSWER, startHarbour } from '../kit/harbour.ts'

const answer = expect.stringContaining(ANSWER)
const whole = expect.stringMatching(/Boat 30 .*06:42/s)
const links = ['https://charts.test/bay']

test("Tavily's SDK searches and extracts", async () => {
  const { url, page, gone } = await startHarbour()
  const client = tavily({ apiKey: KEY, apiBaseURL: `${url}/compat/tavily` })
  expect((await client.search('high tide', { includeRawContent: 'markdown' })).results).toMatchObject([
    { url: page, title: 'Harbour', content: answer, rawContent: whole, score: 1 },
    { url: gone, rawContent: null },
  ])
  expect(await client.extract([page, gone], { format: 'text' })).toMatchObject({
    results: [{ url: page, rawContent: expect.stringContaining('The charts of the bay show') }],
    failedResults: [{ url: gone, error: expect.stringContaining('404') }],
  })
  await expect(client.search('tides', { topic: 'news' })).rejects.toThrow(/^topic: must be general/)
})

test("Firecrawl's SDK scrapes and searches, in both versions", async () => {
  const { url, page, gone } = await startHarbour()
  const client = new Firecrawl({ apiKey: KEY, apiUrl: `${url}/compat/firecrawl` })
  expect(await client.scrape(page, { formats: ['markdown', { type: 'links' }] })).toMatchObject({
    markdown: whole,
    links,
    metadata: { title: 'Harbour', sourceURL: page },
  })
  expect((await client.search('high tide', { limit: 1 })).web).toMatchObject([{ url: page, description: answer }])
  expect((await client.search('high tide', { scrapeOptions: { formats: ['markdown'] } })).web).toMatchObject([
    { markdown: whole },
    { url: gone, metadata: { error: expect.stringContaining('404') } },
  ])
  await expect(client.scrape(gone)).rejects.toThrow('404')
  await expect(client.scrape(page, { formats: ['screenshot'] })).rejects.toThrow('formats[0]: must be markdown')

  expect(await client.v1.scrapeUrl(page)).toMatchObject({ success: true, markdown: whole })
  const [first] = (await client.v1.search('high tide')).data
  expect(first).toEqual({ url: page, title: 'Harbour', description: answer, position: 1 })
})

test("Ollama's SDK searches and fetches", async () => {
  const { url, page, gone } = await startHarbour()
  const client = new Ollama({
    headers: { authorization: `Bearer ${KEY}` },
    // The SDK has ollama.com written into these two calls.
    fetch: (target, options) => fetch(url + new URL(target).pathname, options),
  })
  expect(await client.webSearch({ query: 'high tide', maxResults: 1 })).toEqual({
    results: [{ url: page, title: 'Harbour', content: answer }],
  })
  expect(await client.webFetch({ url: page })).toEqual({ url: page, title: 'Harbour', content: whole, links })
  await expect(client.webFetch({ url: gone })).rejects.toThrow('404')
})
