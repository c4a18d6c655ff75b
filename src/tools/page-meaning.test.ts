import { expect, test } from 'vitest'
import { article, sitePage } from '../../test/kit/article.ts'
import { refusal, site, startFetcher } from '../../test/kit/fetching.ts'
import { withoutLinks } from './readable-text.ts'
import { renderHeader } from './render-sources.ts'

const fetch = async (html) => startFetcher()(`${(await site({ '/page': html })).url}/page`)

test('the model reads when a page was updated, beside when it was published', async () => {
  const head = '<meta name="date" content="2001-10-09"><meta property="article:modified_time" content="2024-05-02">'
  const page = await fetch(sitePage(article(), head))
  expect(renderHeader({ ...page, number: 1 })).toContain('(published 2001-10-09, updated 2024-05-02, retrieved')
})

test('N10: a consent wall is refused', async () => {
  const wall =
    '<h1>Before you continue</h1><p>We and our partners use cookies to store and access information on your device.</p><button>Accept all</button>'
  await expect(fetch(wall)).rejects.toMatchObject(refusal('page_blocked', /accept cookies/))
})

test("a Markdown page's footnote leaves no empty link", () => {
  expect(withoutLinks('It held.[[12]](https://example.com/wall#cite_note-12)')).toBe('It held.[12]')
})
