import { describe, expect, test } from 'vitest'
import { article, PARAGRAPHS, paragraphs, sitePage } from '../../../../../test/kit/article.ts'
import { htmlToMarkdown } from '../html-to-markdown.ts'

const NEWS =
  '<meta property="og:type" content="article"><script type="application/ld+json">{"@type":"NewsArticle"}</script>'
const MENU = `<nav><ul>${Array.from({ length: 40 }, (_, at) => `<li><a href="/s/${at}">Section ${at}</a>`).join('')}</ul></nav>`
const read = (main, head = NEWS) =>
  htmlToMarkdown(sitePage(MENU + main, head), { url: 'https://example.com/news/sea-wall' }).markdown
const TEXT = PARAGRAPHS.join('\n\n')
const ending = (html) => `<article>${paragraphs()}${html}</article>`

describe('a news article', () => {
  test.each([
    '<figure><img src="/a.jpg"><figcaption>Waves break over the northern wall during the storm of last January, as seen from the quay.</figcaption></figure>',
    '<p class="imageCaption">Waves break over the northern wall during the storm of last January, as seen from the quay.</p>',
    '<p><img src="/a.jpg"></p><p>Waves break over the northern wall. Photo: Harbour Post</p>',
    '<table><tr><td><img src="/a.jpg"><tr><td>무너진 방파제의 모습. [사진=항만공사 제공]</table>',
    '<p>READ MORE: <a href="/b">Ferry fares are to rise by a tenth</a></p>',
    '<p>▶ 관련기사 <a href="/b">남항 준설 공사 내달 착공</a></p>',
    '<h3>Related stories</h3><ul><li><a href="/b">Ferry fares are to rise by a tenth</a><li><a href="/c">A new school opens</a></ul>',
    '<p>Advertisement</p>',
  ])('loses the insert %s', (insert) => expect(read(article(insert))).toBe(TEXT))

  test.each([
    '<p>Reporting by the harbour desk; Editing by the night desk</p>',
    '<p>Follow us on Twitter and Facebook.</p><p>© 2026 Harbour Post</p>',
    '<p>항만팀 기자 desk@example.com</p><p>&lt;저작권자 © 바다일보, 무단전재 및 재배포 금지&gt;</p>',
    '<h3>What do you think?</h3>',
  ])('loses the sign-off %s', (html) => expect(read(ending(html))).toBe(TEXT))

  test('loses its byline', () => expect(read(`<article><p>By Harbour Desk</p>${paragraphs()}</article>`)).toBe(TEXT))

  test.each([
    'Support for the plan is growing, and the newsletter of the union now backs it.',
    'Copyright in the drawings stays with the town, the mayor said.',
    'Related work on the southern quay has already begun.',
    '위원장은 이렇게 말하고 기자들의 질문을 받지 않았다.',
  ])('keeps the last line "%s"', (line) => expect(read(ending(`<p>${line}</p>`))).toBe(`${TEXT}\n\n${line}`))
})

test("a page with nothing but a site's menus is empty", () => expect(read('', '')).toBe(''))

test('an article inside a menu that was left open is read', () => {
  expect(htmlToMarkdown(`${MENU.replace('</nav>', '')}${paragraphs()}`).markdown).toContain(TEXT)
})

test('a snippet keeps its captions', () => {
  const html = article('<figure><img src="/a.jpg"><figcaption>The wall in 1911</figcaption></figure>')
  expect(htmlToMarkdown(html).markdown).toContain('The wall in 1911')
})

test('a short notice is not followed by the most-read list', () => {
  const links = Array.from(
    { length: 10 },
    (_, at) => `<li><a href="/n/${at}">정부, 내년 예산안 ${at}조원 늘려 야당은 반발</a>`,
  )
  const notice =
    '<div><h2>휴관 안내</h2><p>설 연휴에는 쉽니다.</p><p>반납은 무인 반납함을 이용해 주세요.</p><p>문의: 02-000-0000</p></div>'
  expect(read(`${notice}<div><h3>많이 본 뉴스</h3><ol>${links.join('')}</ol></div>`, '')).toBe(
    '## 휴관 안내\n\n설 연휴에는 쉽니다.\n\n반납은 무인 반납함을 이용해 주세요.\n\n문의: 02-000-0000',
  )
})

describe('duplicate text', () => {
  const count = (html, text) => read(html, '').split(text).length - 1

  test('is given once when it is shipped for each screen width', () => {
    const html = `<div class="wide">${paragraphs()}</div><div class="narrow">${paragraphs()}</div>`
    expect(PARAGRAPHS.map((text) => count(html, text))).toEqual(PARAGRAPHS.map(() => 1))
  })

  test('stays under each heading of a manual', () => {
    const section = (at) => `<section><h2>Option ${at}</h2>${paragraphs(PARAGRAPHS.slice(0, 2))}</section>`
    expect(count([1, 2, 3].map(section).join(''), PARAGRAPHS[1])).toBe(3)
  })
})

test('a definition keeps its term, even one that is a link', () => {
  const entries = PARAGRAPHS.map(
    (text, at) => `<dt id="t${at}"><a href="#t${at}"><code>term${at}</code></a><dd><p>${text}</p>`,
  )
  expect(
    read(`<h1>Terms</h1>${paragraphs()}<h2>All</h2><dl>${entries.join('')}</dl>`, '').match(/`term\d`/g),
  ).toHaveLength(6)
})

test('a page that is a table of numbers keeps every row', () => {
  const rows = Array.from({ length: 30 }, (_, at) => `<tr><td>${at}:15<td>${at}:45<td>${100 + at}`).join('')
  const markdown = read(
    `<p>${PARAGRAPHS[0]}</p><div class="widget"><table><tr><th>Out<th>In<th>No.${rows}</table></div>`,
    '',
  )
  expect(markdown.match(/:15 \|/g)).toHaveLength(30)
})

test('a page that is only a footer of many links gives nothing', () => {
  const links = Array.from({ length: 40 }, (_, at) => `<a href="/${at}">Shop ${at}</a>`).join(', ')
  expect(htmlToMarkdown(`<div></div><footer><h5>Browse</h5><p>${links}</p></footer>`).markdown).toBe('')
})
