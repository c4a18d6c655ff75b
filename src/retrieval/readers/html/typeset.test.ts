import { expect, test } from 'vitest'
import { article, sitePage } from '../../../../test/kit/article.ts'
import { htmlToMarkdown } from './html-to-markdown.ts'

const inArticle = (html) => htmlToMarkdown(sitePage(article(html)), { url: 'https://example.com/a/page' }).markdown
const tag = (name, ...parts) => `<mjx-${name}>${parts.join('')}</mjx-${name}>`
const glyph = (code) => tag('mi', `<mjx-c class="mjx-c${code}"></mjx-c>`)
const group = (name, ...parts) => `<g data-mml-node="${name}">${parts.join('')}</g>`
const drawn = (code) => group('mi', `<use data-c="${code}"></use>`)
const svg = (...parts) => tag('container', `<svg>${parts.join('')}</svg>`)
const katex = (html) =>
  `<span class="katex"><span class="katex-html" aria-hidden="true"><span>${html}</span></span></span>`
const annotated = (mathml, tex) =>
  `<math><semantics>${mathml}<annotation encoding="application/x-tex">${tex}</annotation></semantics></math>`
const STACK = '<span class="vlist-t"><span class="vlist"><span>k</span><span>n</span></span></span>'

test.each([
  ['a binomial in MathML', '<math><mfrac linethickness="0"><mi>n</mi><mi>k</mi></mfrac></math>', '{n \\atop k}'],
  ["a binomial in KaTeX's HTML", katex(`<span class="mfrac">${STACK}</span>`), '{n \\atop k}'],
  ["a binomial in MathJax's SVG", svg(group('mfrac', drawn('6E'), drawn('6B'))), '{n \\atop k}'],
  [
    "a binomial in MathJax's HTML",
    tag('container', tag('mfrac', tag('frac', tag('num', glyph('6E')), tag('den', glyph('6B'))))),
    '{n \\atop k}',
  ],
  [
    "a cube root in MathJax's HTML",
    tag(
      'container',
      tag('mroot', tag('root', glyph('33')), tag('sqrt', tag('surd', glyph('221A')), tag('box', glyph('79')))),
    ),
    '\\sqrt[3]{y}',
  ],
  [
    'what follows a stretched line in an SVG',
    svg(group('mover', drawn('41'), group('mo', '<svg><use data-c="2013"></use></svg>')), drawn('76')),
    '\\bar{A}v',
  ],
  [
    'a function and a set',
    '<math><mi>sin</mi><mi>x</mi><mi mathvariant="double-struck">R</mi></math>',
    '\\sin x\\mathbb{R}',
  ],
  ["MathJax's phantom", tag('container', glyph('61'), tag('mphantom', glyph('71'))), 'a'],
  ["KaTeX's phantom", katex('a<span style="color:transparent;">q</span><span>\ue020</span>∈'), 'a\\not ∈'],
  ['a phantom and a comment in TeX', annotated('<mi>a</mi>', 'a\\phantom{q} % note\n+5\\%'), 'a +5\\%'],
  ['a source with words that are not shown', annotated('<mi>x</mi>', 'say that it is free'), 'x'],
  [
    'a source with words that are shown',
    annotated('<mtext>for all the ropes</mtext><mo>≤</mo>', '\\text{for all the ropes}\\le'),
    '\\text{for all the ropes}\\le',
  ],
])('formulas: %s', (_, formula, tex) => {
  expect(inArticle(`<p>The safe load is ${formula} for new rope.</p>`)).toContain(`is $${tex}$ for new rope.`)
})

const LINES = ['if tide:', '&nbsp;&nbsp;sail()']
const each = (line) => LINES.map((text, at) => line(text, at + 1)).join('')
const [NUMBERS, CODE] = [each((_, number) => `<div>${number}</div>`), each((text) => `<div>${text}</div>`)]

test.each([
  ['a named gutter', `<table><tr><td class="gutter">${NUMBERS}</td><td>${CODE}</td></tr></table>`],
  [
    'a styled gutter',
    `<table><tr><td><div style="text-align:right">${NUMBERS}</div></td><td>${CODE}</td></tr></table>`,
  ],
  [
    'numbers that link to their lines',
    `<pre>${each((text, number) => `<a href="#${number}">${number}</a>${text}\n`)}</pre>`,
  ],
  [
    "Doxygen's lines",
    `<div class="fragment">${each((text, number) => `<div class="line"><span class="lineno">${number}</span>${text}</div>`)}</div>`,
  ],
])('code with %s keeps its lines and loses its numbers', (_, html) => {
  expect(inArticle(html)).toContain('```\nif tide:\n  sail()\n```')
})

test('an image with no label is a tick by its file name', () => {
  const row = '<tr><td>Power</td><td><img alt="" src="/cross.svg"></td><td><img alt="" src="/i/check.svg"></td></tr>'
  expect(inArticle(`<table><tr><th>Berth</th><th>Day</th><th>Year</th></tr>${row}</table>`)).toContain(
    '| Power | ✗ | ✓ |',
  )
})

test.each([
  ['a hidden control', '<button hidden aria-controls="a">Why?</button><div id="a" hidden>PLANTED</div>'],
  ['a disabled control', '<button disabled aria-controls="a">Why?</button><div id="a" hidden>PLANTED</div>'],
  ['no tab', '<div role="tabpanel" hidden>PLANTED</div>'],
  ['a closed dialog', '<details><summary>Join</summary><details-dialog><p>PLANTED</p></details-dialog></details>'],
])('text behind %s stays out', (_, html) => {
  expect(htmlToMarkdown(`<h1>Note</h1><p>Closed today.</p>${html}`).markdown).not.toContain('PLANTED')
})

test.each([
  ['tags', 'moor()\n<del>old()</del>\n<ins>new()</ins>'],
  [
    'classes',
    '<span class="line">moor()</span>\n<span class="line diff remove">old()</span>\n<span class="line diff add">new()</span>',
  ],
])('lines that are removed by %s make a diff', (_, lines) => {
  expect(inArticle(`<pre><code>${lines}</code></pre>`)).toContain('```diff\n moor()\n-old()\n+new()\n```')
})

test("a name's tooltip does not enter code", () => {
  const tooltip = '<span class="twoslash-popup-container"><code>const a: 1</code></span>'
  expect(inArticle(`<pre><code>const <span>${tooltip}a</span> = 1</code></pre>`)).toContain('\nconst a = 1\n')
})

test('text that is hidden from everyone is no label, and a fixed checkbox is a tick', () => {
  const row =
    '<tr><td>Power</td><td><span hidden>Yes</span><i class="fa fa-times"></i></td><td><input type="checkbox" checked disabled></td></tr>'
  expect(inArticle(`<table><tr><th>Berth</th><th>Day</th><th>Year</th></tr>${row}</table>`)).toContain(
    '| Power | ✗ | ✓ |',
  )
})
