import { expect, test } from 'vitest'
import { article, PARAGRAPHS, paragraphs, sitePage } from '../../../../test/kit/article.ts'
import { read as readHtml } from '../read-html.ts'
import { read as readMarkdown } from '../read-markdown.ts'
import { htmlToMarkdown } from './html-to-markdown.ts'

const read = (html) => htmlToMarkdown(sitePage(html), { url: 'https://example.com/a/page' }).markdown
const byline = (name) =>
  `<a class="author" href="/${name}">${name}</a> <time datetime="2024-03-05">March 5, 2024</time>`
const comment = (name, text) =>
  `<div class="comment"><div>${byline(name)}</div><div class="comment-body"><p>${text}</p></div></div>`

test('a blog article with many comments is an article', () => {
  const comments = Array.from({ length: 40 }, (_, at) =>
    comment(
      `reader${at}`,
      `I moored there ${at} times, and found that the wall drifts a little in winter, so we check it.`,
    ),
  )
  const entry = `<article class="hentry"><h1>Sea wall</h1><div>${byline('mina')}</div>${paragraphs()}</article>`
  const markdown = read(`${entry}<div id="comments">${comments.join('')}</div>`)
  expect(markdown).toContain(PARAGRAPHS[0])
  expect(markdown).not.toMatch(/Post by|I moored/)
})

test("a review's comments stand in the diff under their headings, and the diff goes on after a suggestion", () => {
  const line = (text) => `<tr><td class="blob-num"></td><td class="blob-code blob-code-addition">${text}</td></tr>`
  const suggestion = `<div>${byline('ada')}</div><div class="comment-body"><table>${line('fee = 6')}</table></div>`
  const remarks = `<tr class="inline-comments"><td class="js-quote-selection-container">${comment('joon', 'Why five?')}${suggestion}</td></tr>`
  expect(read(article(`<table>${line('fee = 5')}${remarks}${line('days = 2')}</table>`))).toContain(
    [
      ...['```diff\n+fee = 5\n```', '### Comment by joon · 2024-03-05', 'Why five?'],
      ...['### Comment by ada · 2024-03-05', '```diff\n+fee = 6\n```', '```diff\n+days = 2\n```'],
    ].join('\n\n'),
  )
})

test('an indexed thread keeps all its text, each post with its byline under its heading', async () => {
  const html = `<h1>Sea wall</h1>${comment('mina', PARAGRAPHS[0])}${comment('joon', PARAGRAPHS[1])}<footer>Harbour forum</footer>`
  const [{ text }] = (await readHtml(Buffer.from(html), {})).sections
  const [, first, second] = text.split(/^## Post by /m)
  expect(first).toMatch(/^mina · 2024-03-05/)
  expect(first).not.toContain('joon')
  expect(second).toMatch(/^joon · 2024-03-05.*Harbour forum$/s)
  expect(second).toContain(PARAGRAPHS[1])
})

test("a link definition that is Markdown's way to write a comment is dropped", async () => {
  const [{ text }] = (await readMarkdown(Buffer.from('Open.\n\n[//]: # (PLANTED)\n[top]: #top "Top"\n'), {})).sections
  expect(text).toBe('Open.\n\n\n[top]: #top "Top"\n')
})

test('comments with no microdata are kept under an answer that has it', () => {
  const post = (type, name, text, more = '') =>
    `<div itemscope itemtype="https://schema.org/${type}"><div itemprop="text"><p>${text}</p></div><div>${byline(name)}</div>${more}</div>`
  const remark = `<ul><li class="comment"><span class="comment-copy">This no longer holds.</span> ${byline('ada')}</li></ul>`
  expect(read(post('Question', 'mina', PARAGRAPHS[0], post('Answer', 'joon', PARAGRAPHS[1], remark)))).toContain(
    '### Comment by ada · 2024-03-05\n\nThis no longer holds.',
  )
})
