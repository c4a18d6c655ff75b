import { expect, test } from 'vitest'
import { article, sitePage } from '../../../../test/kit/article.ts'
import { htmlToMarkdown } from './html-to-markdown.ts'

const read = (html) => htmlToMarkdown(html, { url: 'https://example.com/a/page' })

const inArticle = (html) => read(sitePage(article(html))).markdown
const LINES = ['if depth:', '    scope = 5']
const CODE = `\n${LINES.join('\n')}\n\`\`\``
const each = (line) => LINES.map((text, at) => line(text, at + 1)).join('')

test.each([
  [
    'N15: numbers that cannot be selected',
    `<pre>${each((text, n) => `<span><span style="user-select:none">${n}</span><span>${text}\n</span></span>`)}</pre>`,
  ],
  ['numbers with a class', `<pre>${each((text, n) => `<span class="comment linenumber">${n}</span>${text}\n`)}</pre>`],
  [
    'a gutter beside the code',
    `<div><div class="line-numbers"><span>1</span><br><span>2</span></div><pre>${LINES.join('\n')}</pre></div>`,
  ],
  [
    'a row for each line',
    `<table>${each((text, n) => `<tr><td data-line-number="${n}"></td><td class="blob-code">${text.replace(/\S+/, '<span>$&</span>')}</td></tr>`)}</table>`,
  ],
  [
    'a row for each line, with its number',
    `<table class="hljs-ln">${each((text, n) => `<tr>\n<td class="lineno">${n}</td>\n<td>${text}</td>\n</tr>`)}</table>`,
  ],
  ['N16: a div', `<div class="code-block" data-lang="python">${LINES.join('\n')}</div>`],
  ['a styled div', `<div style="white-space: pre; font-family: monospace">${LINES.join('\n')}</div>`],
  [
    'a div for each line',
    `<div class="cm-content">${each((text) => `<div>${text.replace(/\S.*/, '<span>$&</span>')}</div>`)}</div>`,
  ],
  ['a code element alone', `<div><code>${LINES.join('\n')}</code></div>`],
])('code keeps its lines and loses its numbers: %s', (_, html) => {
  const markdown = inArticle(html)
  expect(markdown).toContain(CODE)
  expect(markdown).not.toMatch(/^[12]/m)
})

test("a review's comment does not enter a diff, nor a forum's quotation a fence", () => {
  const line = (kind, text) => `<tr><td class="blob-num"></td><td class="blob-code blob-code-${kind}">${text}</td></tr>`
  const remark = '<tr class="inline-comments"><td colspan="2"><p>Why five?</p></td></tr>'
  const markdown = inArticle(`<table>${line('addition', 'fee = 5')}${remark}${line('deletion', 'fee = 4')}</table>`)
  expect(markdown.match(/```diff\n[^`]*```/g)).toEqual(['```diff\n+fee = 5\n```', '```diff\n-fee = 4\n```'])
  expect(inArticle('<div class="bbCodeBlock-content">The ferry keeps<br>its timetable.</div>')).not.toContain('```')
})

test('numbers that are code stay, and prose in a div stays prose', () => {
  expect(inArticle('<pre><span class="hljs-number">1</span> a\n<span class="hljs-number">2</span> b</pre>')).toContain(
    '1 a\n2 b',
  )
  expect(
    inArticle('<div class="code-block code-block-3">The ferry keeps\nits timetable all year.</div>'),
  ).not.toContain('```')
})

const cell = (kind, text) =>
  `<td class="blob-num"></td><td class="blob-code blob-code-${kind}">\n  <span data-code-marker="">${text}</span></td>`

test.each([
  ['unified', [cell('context', 'def fee():'), cell('deletion', '  return 4'), cell('addition', '  return 5')]],
  [
    'side by side',
    [cell('context', 'def fee():').repeat(2), cell('deletion', '  return 4') + cell('addition', '  return 5')],
  ],
])('a %s diff has its file, its signs and its indentation', (_, rows) => {
  const table = [cell('hunk', '@@ -1,2 +1,2 @@'), ...rows].map((row) => `<tr>${row}</tr>`).join('')
  const { markdown } = read(
    sitePage(`<div data-path="src/fee.py"></div><div><table>${table}</table></div><p>Sign up for a free account.</p>`),
  )
  expect(markdown).toContain('#### src/fee.py\n\n```diff\n@@ -1,2 +1,2 @@\n def fee():\n-  return 4\n+  return 5\n```')
})
