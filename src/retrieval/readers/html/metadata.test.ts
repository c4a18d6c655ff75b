import { expect, test } from 'vitest'
import { article, sitePage } from '../../../../test/kit/article.ts'
import { htmlToMarkdown } from './html-to-markdown.ts'
import { MAX_FIELD_LENGTH } from './metadata.ts'

const jsonLd = (data) => `<script type="application/ld+json">${JSON.stringify(data)}</script>`

test.each([
  ["a title loses the site's name", sitePage(article()), { title: 'Sea wall to be rebuilt', language: 'en' }],
  [
    'a heading that is the site is not the title',
    '<title>Post - A long story of walls</title><h1>Post</h1>',
    { title: 'Post - A long story of walls' },
  ],
  [
    'a headline under a logo',
    '<title>방파제 다시 짓는다 - 바다일보</title><h1>바다일보</h1><h2>방파제 다시 짓는다</h2>',
    { title: '방파제 다시 짓는다' },
  ],
  [
    'a heading stands in for the title',
    '<svg><title>Icon</title></svg><h1>날씨 &amp; 바람</h1>',
    { title: '날씨 & 바람' },
  ],
  [
    'meta elements',
    '<meta name="Author" content="By Harbour Desk"><meta property="article:published_time" content="2026-03-04T23:30:00-08:00"><meta property="og:locale" content="ko_KR">',
    { author: 'Harbour Desk', date: '2026-03-04', language: 'ko-KR' },
  ],
  [
    'a JSON-LD graph',
    jsonLd({
      '@graph': [
        { '@type': ['BlogPosting'], author: [{ '@id': '#a' }, 'Night Desk'], datePublished: 'March 4, 2026' },
        { '@id': '#a', name: 'Day Desk' },
      ],
    }),
    { author: 'Day Desk, Night Desk', date: '2026-03-04' },
  ],
  [
    'a byline',
    '<p><a rel="author" href="/d">Day Desk</a>, <time datetime="2026-03-04">today</time></p>',
    { author: 'Day Desk', date: '2026-03-04' },
  ],
  ['a Korean date', '<meta name="date" content="2026. 3. 4.">', { date: '2026-03-04' }],
  [
    'a long title is cut',
    `<title>${'a'.repeat(MAX_FIELD_LENGTH + 1)}</title>`,
    { title: 'a'.repeat(MAX_FIELD_LENGTH) },
  ],
])('%s', (_, html, expected) => expect(htmlToMarkdown(`${html}<p>Some text.</p>`)).toMatchObject(expected))

test('what a page does not give, or gives badly, is left out', () => {
  const head =
    '<html lang="{{lang}}"><meta name="date" content="2026-13-45"><meta property="article:author" content="https://example.com/me">'
  const broken = `<script type="application/ld+json">{"author":</script>${jsonLd([null, { '@type': 'Article', author: [7, null] }])}`
  expect(htmlToMarkdown(`${head}${broken}<p>Some text.</p>`)).toStrictEqual({ title: '', markdown: 'Some text.' })
})
