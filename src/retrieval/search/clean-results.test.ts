import fc from 'fast-check'
import { expect, test } from 'vitest'
import { cleanResults, MAX_SNIPPET_CHARACTERS, MAX_TITLE_CHARACTERS, MAX_URL_CHARACTERS } from './clean-results.ts'
import { readRecords } from './read-results.ts'

const clean = (results) => cleanResults(results, () => true, 100)
const urlsOf = (urls) => clean(urls.map((url) => ({ url, title: 't', snippet: 's' }))).map(({ url }) => url)

test('only web addresses are results', () => {
  const long = `https://a.test/${'x'.repeat(MAX_URL_CHARACTERS)}`
  expect(urlsOf(['javascript:alert(1)', 'file:///etc/hosts', 'magnet:?xt=1', '/page', '', undefined, long])).toEqual([])
})

test.each([
  ['https://a.test/?utm_source=x&id=1%202&gclid=y#top', 'https://a.test/?id=1%202#top'],
  ['https://kim:pass@a.test/', 'https://a.test/'],
  ['https://a.test\\@b.test/', 'https://a.test/@b.test/'],
  [' HTTPS://A.test/a b\n', 'https://a.test/a%20b'],
  ['https://ko.test/wiki/서울', 'https://ko.test/wiki/서울'],
])('%j becomes %s', (given, url) => {
  expect(urlsOf([given])).toEqual([url])
})

test('spellings of one page are one result, and different pages are not', () => {
  const same = ['http://www.a.test/서울/', 'https://a.test/%EC%84%9C%EC%9A%B8#part', 'https://A.test/서울?utm_medium=x']
  const others = ['https://a.test/서울?page=2', 'https://a.test/서울#/route', 'https://a.test:8443/서울']
  expect(urlsOf([...same, ...others])).toEqual([same[0], ...others])
})

test('a page is the same page however its address is read', () => {
  const piece = fc.constantFrom('www.', 'a', 'xn--', '-', '.', '..', '/', '1', 'test', '(', '%41', 'B')
  const property = fc.property(fc.array(piece), fc.array(piece), (host, path) => {
    const url = `https://${host.join('')}a.test/${path.join('')}`
    expect(urlsOf([url, `${url}#part`])).toHaveLength(URL.canParse(url) ? 1 : 0)
  })
  fc.assert(property, { seed: 7, numRuns: 1000 })
})

test('text that a reader cannot see is dropped, and a missing title is the host', () => {
  const snippet = ' <div>\u{e0041}\u202e\x1b 👩‍💻\nnext '
  expect(clean([{ url: 'https://a.test/', title: ' \n', snippet }])).toEqual([
    { url: 'https://a.test/', title: 'a.test', snippet: '<div> 👩‍💻\nnext' },
  ])
})

test('any text comes out well formed, within its limit, and the same when cleaned again', () => {
  const text = fc.tuple(fc.string({ unit: 'binary' }), fc.nat(400)).map(([piece, times]) => piece.repeat(times))
  const property = fc.property(text, text, (title, snippet) => {
    const [result] = clean([{ url: 'https://a.test/', title, snippet }])
    expect(result.title.length).toBeLessThanOrEqual(MAX_TITLE_CHARACTERS)
    expect(result.snippet.length).toBeLessThanOrEqual(MAX_SNIPPET_CHARACTERS)
    expect(result.title).not.toMatch(/\p{Cc}|\p{Cs}/u)
    expect(result.snippet.isWellFormed()).toBe(true)
    expect(clean([result])).toEqual([result])
  })
  fc.assert(property, { seed: 7 })
})

test('text records come back as they were written, whatever their snippets hold', () => {
  const lines = fc.array(fc.constantFrom('---', '', 'Title: inner', 'Published: never', 'Text: more', '본문'))
  const result = fc.record({
    title: fc.constantFrom('A: b', '제목'),
    url: fc.webUrl(),
    snippet: lines.map((inner) => ['start', ...inner, 'end'].join('\n')),
  })
  const property = fc.property(fc.array(result), (results) => {
    const records = results.map(
      ({ title, url, snippet }) => `Title: ${title}\nURL: ${url}\nPublished: N/A\nHighlights:\n${snippet}`,
    )
    expect(readRecords(records.join('\n\n---\n\n'))).toEqual(results)
  })
  fc.assert(property, { seed: 7 })
})
