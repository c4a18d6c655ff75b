import { expect, test, vi } from 'vitest'
import { answers, article, payingCaller, refusal, sends, site, startFetcher } from '../../../../test/kit/fetching.ts'
import { httpSource } from './http.ts'

const shell = '<title>App</title><body><div id="root"></div><script src="/app.js"></script></body>'
const rendered = { type: 'content', content: { kind: 'html', title: 'App', content: 'Rendered.' } }

/** A fetcher whose second page source always gives `outcome`. */
function withSecondSource(outcome) {
  const load = vi.fn(async () => outcome)
  return { load, fetch: startFetcher({ sources: [httpSource, () => ({ load })] }) }
}

test('a JavaScript shell goes to the next source, and its page is charged once and cached', async () => {
  const { url } = await site({ '/app': shell })
  const { fetch, load } = withSecondSource(rendered)
  const caller = payingCaller()
  expect(await fetch(`${url}/app`, { caller })).toMatchObject({ content: 'Rendered.', private: true, cached: false })
  expect(await fetch(`${url}/app`, { caller })).toMatchObject({ content: 'Rendered.', cached: true })
  expect([load.mock.calls.length, caller.paid.length]).toEqual([1, 1])
})

test('the next source is not tried after a page, an error or a refusal by robots.txt', async () => {
  const robots = sends('User-agent: *\nDisallow: /app', 'text/plain')
  const { url } = await site({ '/robots.txt': robots, '/app': shell, '/a': article('Plain.'), '/login': answers(401) })
  const { fetch, load } = withSecondSource(rendered)
  expect((await fetch(`${url}/a`)).content).toContain('Plain.')
  await expect(fetch(`${url}/login`)).rejects.toMatchObject({ code: 'page_blocked' })
  await expect(fetch(`${url}/app`)).rejects.toMatchObject({ code: 'robots_disallowed' })
  expect(load).not.toHaveBeenCalled()
})

test("a later source's redirect must pass the address guard", async () => {
  const { url } = await site({ '/app': shell })
  const other = await site({ '/': article('Secret.') })
  const load = async () => ({ type: 'redirect', url: new URL(other.url) })
  const fetch = startFetcher({ allowHosts: [new URL(url).host], sources: [httpSource, () => ({ load })] })
  await expect(fetch(`${url}/app`)).rejects.toMatchObject({ code: 'address_blocked' })
  expect(other.asked()).toEqual([])
})

test('a page that is a shell to every source is refused', async () => {
  const { url } = await site({ '/app': shell })
  const { fetch } = withSecondSource({ type: 'next' })
  await expect(fetch(`${url}/app`)).rejects.toMatchObject(refusal('page_unreadable', /needs JavaScript/))
})
