import { expect, test } from 'vitest'
import { PARAGRAPHS, paragraphs } from '../../../../test/kit/article.ts'
import { htmlToMarkdown } from './html-to-markdown.ts'

const read = (html) => htmlToMarkdown(html, { url: 'https://example.com/a/page' })

const TITLE = 'Sea wall to be rebuilt'
const TEXT = PARAGRAPHS.join('\n\n')
const json = (value) => JSON.stringify(value).replaceAll('<', '\\u003c')
const app = (scripts, shown = '') =>
  `<title>${TITLE}</title>${shown}<div id="__next"></div>${scripts}<script src="/main.js"></script>`
const nextData = (pageProps) =>
  `<script id="__NEXT_DATA__" type="application/json">${json({ props: { pageProps } })}</script>`
const flight = (rows) =>
  [rows.slice(0, 99), rows.slice(99)].map((part) => `<script>self.__next_f.push([1,${json(part)}])</script>`).join('')
const element = (tag, children, props) => ['$', tag, null, { ...props, children }]
const post = (body) => nextData({ post: { title: TITLE, body } })
const OTHER = { title: 'Another story', body: `<p>${'PLANTED, at length. '.repeat(99)}</p>` }

const DATA = [
  ['N8: HTML in __NEXT_DATA__', post(`${paragraphs()}<p hidden>PLANTED</p>`)],
  ["WordPress's API", nextData({ post: { title: { rendered: TITLE }, content: { rendered: paragraphs() } } })],
  ['plain text', post(TEXT)],
  ['a list of paragraphs', post(PARAGRAPHS)],
  [
    'data with other articles',
    nextData({ list: [OTHER], post: { title: TITLE, html: paragraphs() }, messages: { text: OTHER.body } }),
  ],
  [
    'Portable Text',
    post(PARAGRAPHS.map((text) => ({ _type: 'block', style: 'normal', children: [{ _type: 'span', text }] }))),
  ],
  [
    'Contentful',
    post({
      nodeType: 'document',
      content: PARAGRAPHS.map((value) => ({ nodeType: 'paragraph', content: [{ nodeType: 'text', value }] })),
    }),
  ],
  ['Editor.js', post(PARAGRAPHS.map((text) => ({ type: 'paragraph', data: { text } })))],
  [
    "flight data's elements",
    flight(
      `1:I[5,[],""]\n0:${json([element('article', ['$L2', element('p', 'PLANTED', { style: { display: 'none' } })])])}\n2:${json(PARAGRAPHS.map((text) => element('p', text)))}\n`,
    ),
  ],
  [
    "flight data's text",
    flight(
      `3:T6,한글2:T${paragraphs().length.toString(16)},${paragraphs()}0:${json(element('div', undefined, { dangerouslySetInnerHTML: { __html: '$2' } }))}\n`,
    ),
  ],
  [
    "Nuxt 3's payload",
    `<script id="__NUXT_DATA__" type="application/json">${json([['Reactive', 1], { data: 2 }, { title: 3, content: 4 }, TITLE, paragraphs()])}</script>`,
  ],
  [
    "Nuxt 2's payload",
    `<script>window.__NUXT__=(function(a){return {data:[{id:a,title:"${TITLE}",content:${json(paragraphs())}}]}}(1));</script>`,
  ],
  ['JSON-LD', `<script type="application/ld+json">${json({ '@type': 'NewsArticle', articleBody: TEXT })}</script>`],
]

test.each(DATA)('an article is read from %s', (_, script) => {
  expect(read(app(script))).toMatchObject({ title: TITLE, markdown: TEXT })
  expect(read(app(script, `<h1>${TITLE}</h1>`)).markdown).toBe(TEXT)
})

test('an excerpt and a footer do not hide the article in the data', () => {
  const excerpt = 'A long quarrel comes to its end.'
  const shown = `<h1>${TITLE}</h1><p>${excerpt}</p><div>© 2024 Harbour Post. All rights reserved.</div>`
  expect(read(app(nextData({ post: { title: TITLE, excerpt, body: TEXT } }), shown)).markdown).toBe(TEXT)
})

test('Markdown in the data keeps its structure', () => {
  const markdown = `## The plan\n\n${TEXT}\n\n- See [the map](https://example.com/map)`
  expect(read(app(post(markdown))).markdown).toBe(markdown)
})

test('data does not replace what the page shows, nor open a paywall', () => {
  expect(read(app(post(OTHER.body), `<h1>${TITLE}</h1><p>The vote is put off.</p>`)).markdown).not.toContain('PLANTED')
  expect(read(app(nextData({ post: { title: TITLE, isPremium: true, body: TEXT } }))).obstacle).toBe('script_shell')
  const product = { title: TITLE, details: { tabs: [{ text: TEXT }] } }
  expect(read(app(nextData({ product }))).obstacle).toBe('script_shell')
  expect(read(app(nextData({ posts: [OTHER, { ...OTHER, title: 'A third' }] }))).obstacle).toBe('script_shell')
})

test('data that refers to itself, or is nested without end, is survived', () => {
  const loop = `<script id="__NUXT_DATA__" type="application/json">[{"body":1},[1,1,0]]</script>`
  const deep = `<script type="application/json">{"body":${'['.repeat(50_000)}${']'.repeat(50_000)}}</script>`
  expect(read(app(loop + deep + flight('0:"$0"\n1:["$","p",null,{"children":"$1"}]\n'))).obstacle).toBe('script_shell')
})

const SCRIPT = '<script type="module" src="/assets/index.js"></script>'

test.each([
  ['Swagger UI', '<title>Swagger UI</title><div id="swagger-ui"></div>'],
  ['Docsify', '<nav><a href="#/">EN</a></nav><div id="app">Please wait...</div>'],
  [
    'an app with a hidden login form',
    '<form style="display: none"><input type="password"></form><section id="main"></section>',
  ],
  ['a headline under a menu', `<div class="menu"><a href="/">Home</a> <a href="/news">News</a></div><h1>${TITLE}</h1>`],
  ['a headline', `<h1>${TITLE}</h1>`],
  ['a headline and a byline', `<h1>${TITLE}</h1><p>By Mina Park</p><p>May 2, 2024</p><div class="body"></div>`],
  [
    'a frame around an app',
    '<header>Harbour console</header><div id="root"></div><div>© 2024 Harbour. All rights reserved.</div>',
  ],
  ['a note on scripts', '<noscript><p>This console works best with JavaScript.</p></noscript><app-root></app-root>'],
  ['a loading line', '<h1>Tides</h1><div id="app">Loading the tide tables</div>'],
  [
    'an app with a banner',
    '<div id="app"></div><div><p>We use cookies to measure how this site is used, and to improve it.</p><button>Accept</button></div>',
  ],
])('%s needs JavaScript', (_, html) => expect(read(html + SCRIPT).obstacle).toBe('script_shell'))

test.each([
  ['<h1>Pool</h1><p>Closed today.</p><div id="app"></div>', 'Closed today.'],
  ['<h1>Pool</h1><h2>We open again on Monday.</h2>', 'Monday'],
  ['<h1>Status</h1><p>All systems operational</p>', 'operational'],
  ['<div id="app"><h1>Tides</h1><p>High at six</p></div>', 'High at six'],
  ['<h1>공지</h1><p>오늘은 수영장 청소로 하루 동안 문을 닫습니다</p><p>Loading comments...</p>', '닫습니다'],
  ['<h1>Files</h1><ul><li><a href="/a.pdf">Tide table</a></li></ul>', 'Tide table'],
])('a short page is read: %s', (html, text) => expect(read(html + SCRIPT).markdown).toContain(text))

test('a shell gives the address of its Markdown', () => {
  const page = read(app('<link rel="alternate" type="text/markdown" href="page.md">'))
  expect(page).toMatchObject({ obstacle: 'script_shell', markdownUrl: 'https://example.com/a/page.md' })
})
