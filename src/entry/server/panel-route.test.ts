import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { startGateway } from '../../../test/kit/gateway.ts'

test('the page needs no key, is never stale, and admits nothing from elsewhere', async () => {
  const { status, headers } = await fetch((await startGateway()).url)
  expect(status).toBe(200)
  expect(Object.fromEntries(headers)).toMatchObject({
    'content-type': 'text/html; charset=utf-8',
    'cache-control': 'no-cache',
    'x-content-type-options': 'nosniff',
    'x-frame-options': 'DENY',
  })
  expect(headers.get('content-security-policy')).toMatch(/^default-src 'none'; script-src 'self';/)
  expect(headers.get('content-security-policy')).not.toMatch(/unsafe|\*|data:|https?:/)
})

test('its script is cached for good, gzipped for those who take that, and under 100 KB', async () => {
  const { url } = await startGateway()
  const scripts = (await (await fetch(url)).text()).match(/assets\/[^"]+\.js/g)
  expect(scripts).toHaveLength(1)
  const get = (encoding) => fetch(`${url}/${scripts[0]}`, { headers: { 'accept-encoding': encoding } })

  const gzipped = await get('br, gzip;q=0.8')
  expect(gzipped.headers.get('content-encoding')).toBe('gzip')
  expect(gzipped.headers.get('cache-control')).toContain('immutable')
  const text = await gzipped.text()
  expect(gzipSync(text).length).toBeLessThan(100_000)
  for (const encoding of ['identity', 'gzip;q=0']) {
    const plain = await get(encoding)
    expect(plain.headers.get('content-encoding')).toBeNull()
    expect(await plain.text()).toBe(text)
  }
})

test.each(['missing.js', '..%2Findex.html', '..%2F..%2F..%2Fpackage.json'])('assets/%s is not found', async (name) => {
  const { status, json } = await (await startGateway()).send(`/assets/${name}`)
  expect([status, json.error.code]).toEqual([404, 'not_found'])
})
