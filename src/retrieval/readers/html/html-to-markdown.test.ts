import { statSync } from 'node:fs'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { article, PARAGRAPHS, paragraphs, sitePage } from '../../../../test/kit/article.ts'
import { packageFile } from '../../../runtime/package-files.ts'
import { MODEL_FILE } from './classifier/model.ts'
import { MAX_SCORED_BLOCKS } from './classifier/select-blocks.ts'
import { htmlToMarkdown } from './html-to-markdown.ts'

const read = (html) => htmlToMarkdown(html, { url: 'https://example.com/' }).markdown

describe('selecting the main content', () => {
  test('an article comes without the boilerplate of its site', () => {
    const tail = `<div class="share"><a href="/s">Share on Facebook</a></div>
      <div class="newsletter"><p>Sign up for our newsletter and get the best stories in your inbox.</p></div>
      <div class="cookie-banner"><p>We use cookies to improve your experience.</p><button>Accept</button></div>`
    expect(read(sitePage(article() + tail)).replace(/^# .*\n\n/, '')).toBe(PARAGRAPHS.join('\n\n'))
  })

  test('every part inside an article is kept, however short', () => {
    const parts = `<h2>Costs</h2><table><tr><th>Year<th>Sum<tr><td>1<td>40<tr><td>2<td>55</table>
      <h3>Steps</h3><ul><li>Dig<ul><li>Deep</ul><li><a href="/pour">Pour</a></ul><pre>x = 1</pre><blockquote>At last.</blockquote><p>Yes.</p>`
    expect(read(sitePage(article(parts)))).toContain(read(parts))
    expect(read(parts)).toMatch(/## Costs.*55.*Deep.*Pour.*x = 1.*At last.*Yes/s)
  })

  test('a long reference page keeps all its sections', () => {
    const section = (at) => `<h2>Option ${at}</h2><p>Sets limit ${at}.</p><pre>set(${at})</pre>`
    const sections = Array.from({ length: 60 }, (_, at) => section(at)).join('')
    expect(read(sitePage(`<h1>Options</h1>${sections}`)).match(/Option \d|limit \d|set\(/g)).toHaveLength(180)
  })

  test('a thread keeps every post', () => {
    const post = (text, at) =>
      `<div class="post"><div class="user"><a href="/u/${at}">user${at}</a></div><div class="post-body">${text}</div></div>`
    const markdown = read(sitePage(`<h1>Sea wall?</h1><div class="thread">${PARAGRAPHS.map(post).join('')}</div>`))
    for (const paragraph of PARAGRAPHS) expect(markdown).toContain(paragraph)
  })

  test('a Korean article with breaks for paragraphs is read', () => {
    const lines = [
      '항만 위원회는 화요일 북쪽 방파제를 다시 짓기로 의결했다. 이로써 6년을 끌어 온 논쟁이 끝났다.',
      '기술자들은 1911년에 지은 이 방파제가 지난겨울 같은 파도를 다시는 견디지 못할 것이라고 경고해 왔다.',
      '공사는 3월에 시작해 2년 동안 이어진다. 그동안 어선은 남쪽 부두를 쓰고 여객선은 평소대로 다닌다.',
    ]
    expect(read(sitePage(`<div id="articleBody">${lines.join('<br><br>')}</div>`))).toBe(lines.join('\n\n'))
  })

  test.each([
    ['<title>Hi</title><h1>Hi</h1><p>Short.</p>', '# Hi\n\nShort.'],
    ['<h1>공지</h1><p>오늘은 쉽니다.</p><p>내일 오세요.</p>', '# 공지\n\n오늘은 쉽니다.\n\n내일 오세요.'],
    [
      '<div class="box"><h1>Privacy policy</h1><p>We use no cookies.</p><p>Contact us.</p></div>',
      '# Privacy policy\n\nWe use no cookies.\n\nContact us.',
    ],
    [
      '<h1>Links</h1><ul><li><a href="/a">A</a><li><a href="/b">B</a></ul>',
      '# Links\n\n- [A](https://example.com/a)\n- [B](https://example.com/b)',
    ],
    ['<footer>Only this.</footer>', 'Only this.'],
    ['just text', 'just text'],
    ['', ''],
  ])('the small page %s comes out whole', (html, markdown) => expect(read(html)).toBe(markdown))

  test('a short note is kept, and the boilerplate around it is not', () => {
    expect(read(sitePage('<h1>공지</h1><p>오늘은 쉽니다.</p>'))).toBe('# 공지\n\n오늘은 쉽니다.')
  })

  test('a page with more blocks than are scored keeps all but its boilerplate', () => {
    const markdown = read(sitePage(paragraphs(Array(MAX_SCORED_BLOCKS).fill('Line.'))))
    expect(markdown).toBe(Array(MAX_SCORED_BLOCKS).fill('Line.').join('\n\n'))
  })

  test('bytes are refused, with advice to decode them', () => {
    expect(() => htmlToMarkdown(Buffer.from('<p>a'))).toThrow(/Decode its bytes/)
  })

  test('the weights stay under 500 KB', () => {
    expect(statSync(packageFile(MODEL_FILE)).size).toBeLessThan(500_000)
  })
})

describe('broken HTML', () => {
  const names =
    'p div span a b i ul ol li dl dd table tr td th caption tbody pre code blockquote h1 h2 br img nav button select noscript template svg script style title textarea iframe math mi body html form x-y'
  const tag = fc.constantFrom(...names.split(' '))
  const attribute = fc.constantFrom(
    '',
    '',
    ' hidden',
    ' href="/"',
    ' colspan=3',
    ' rowspan=-1',
    ' class="',
    ' start=x',
    ' style="display:none"',
    '/',
  )
  const junk = fc.constantFrom(
    '<',
    '>',
    '</',
    '<!--',
    '-->',
    '<![CDATA[',
    '<?',
    '&',
    '&#0;',
    '&#xd800;',
    '"',
    '\0',
    '\n',
    '|',
    '`',
    '*',
    '\\',
    '](',
  )
  const markup = fc.oneof(
    fc.tuple(tag, attribute).map(([name, rest]) => `<${name}${rest}>`),
    tag.map((name) => `</${name}>`),
  )
  /** Joins parts into a page; each `null` becomes a word of its own. */
  const pageOf = (part) =>
    fc
      .array(part, { maxLength: 120, size: 'max' })
      .map((parts) => parts.map((text, at) => text ?? ` 말${at}말 `).join(''))
  const options = { seed: 5, numRuns: 400 }

  test('no word is invented, and those outside tables come once and in order', () => {
    const markdownWords = new Set(['https', 'example', 'com', 'br', 'text'])
    fc.assert(
      fc.property(pageOf(fc.oneof(markup, markup, junk, fc.constant(null))), (html) => {
        const markdown = read(html)
        for (const word of markdown.match(/[a-z]+|말\d+말/gi) ?? [])
          expect(markdownWords.has(word) || html.includes(word), word).toBe(true)
        const numbers = [...markdown.matchAll(/말(\d+)말/g)].map((match) => Number(match[1]))
        expect(numbers).toEqual([...new Set(numbers)].sort((a, b) => a - b))
      }),
      options,
    )
  })

  test('among boilerplate too, no word is invented or moved', () => {
    const inMenus = (html) => sitePage(`<nav>${'<p><a href="/">Menu</a>'.repeat(40)}</nav>${html}`)
    fc.assert(
      fc.property(pageOf(fc.oneof(markup, junk, fc.constant(null), fc.constant(null))), (html) => {
        const words = read(inMenus(html)).match(/말\d+말/g) ?? []
        expect(words).toEqual(html.match(/말\d+말/g)?.filter((word) => words.includes(word)) ?? [])
      }),
      options,
    )
  })

  test('misnested tags lose no text', () => {
    const plain = fc.constantFrom(
      ...'p div span b i ul ol li dl dd table tr td th caption pre code blockquote h2 br'.split(' '),
    )
    const part = fc.oneof(
      plain.map((name) => `<${name}>`),
      plain.map((name) => `</${name}>`),
      fc.constant(null),
    )
    fc.assert(
      fc.property(pageOf(part), (html) => {
        expect(read(html).match(/말\d+말/g)).toEqual(html.match(/말\d+말/g))
      }),
      options,
    )
  })

  test('any text, and a page cut anywhere, is read without a throw', () => {
    const page = sitePage(article())
    const cut = fc
      .tuple(fc.nat(page.length), fc.string({ unit: 'binary' }))
      .map(([at, text]) => page.slice(0, at) + text)
    fc.assert(
      fc.property(cut, (html) => {
        expect(read(html).length).toBeLessThan(2 * html.length + 1)
      }),
      options,
    )
  })

  test.each([
    '<div>',
    '<b>',
    '<ul><li>',
    '<blockquote>',
    '<table><tr><td>',
    '<a href=/><div>',
    '<svg></svg>',
    '</p>',
    '<x-y>',
  ])('50,000 times %s neither overflows the stack nor hides the text', (tags) =>
    expect(read(`${tags.repeat(50_000)}The end.`)).toContain('The end.'),
  )
})

test.each(['<![CDATA[ x >', '<![CDATA[ x ]]>', '<![CDATA[ x ><![CDATA[ y >', '<select><option>x'])(
  '%s hides nothing after it',
  (markup) => {
    expect(
      htmlToMarkdown(`<p>Before.</p>${markup}<p>After.</p><![CDATA[ z ]]><p>Last.</p>${markup}<p>End.</p>`).markdown,
    ).toBe('Before.\n\nAfter.\n\nLast.\n\nEnd.')
  },
)
