import { expect, test } from 'vitest'
import { article, sitePage } from '../../../../test/kit/article.ts'
import { htmlToMarkdown } from './html-to-markdown.ts'

const read = (html) => htmlToMarkdown(html, { url: 'https://example.com/a/page' })

const inArticle = (html, head) => read(sitePage(article(html), head)).markdown
const ICON = '<svg aria-hidden="true"><path d="M1 5l2 2"/></svg>'

test.each([
  ['a style', '<span style="text-decoration: line-through;">480 crowns</span>', ''],
  ['a longhand style', '<span style="text-decoration-line:underline line-through"><span>480 crowns</span></span>', ''],
  ['a usual class', '<span class="text-sm line-through">480 crowns</span>', ''],
  [
    'a style sheet',
    '<span class="before">480 crowns</span>',
    '<style>.before { color: grey; text-decoration: line-through }</style>',
  ],
])('N11: a price struck out by %s is marked', (_, price, head) => {
  expect(inArticle(`<p>A berth now costs ${price} 340 crowns a month.</p>`, head)).toContain(
    'costs ~~480 crowns~~ 340 crowns',
  )
})

test('a struck price keeps its mark where it touches a word, and a hidden one stays out', () => {
  const markdown = inArticle(
    '<p>A berth for the month was<s>$480</s> and is $340.<span class="line-through hidden">PLANTED</span></p>',
  )
  expect(markdown).toContain('was ~~$480~~ and is $340.')
  expect(markdown).not.toContain('PLANTED')
})

const plans = (no, yes) =>
  `<table><tr><th>Service</th><th>Visitor</th><th>Member</th></tr><tr><td>Crane lift</td><td>${no}</td><td>${yes}</td></tr></table>`

test.each([
  (label) => `${ICON}<span class="visually-hidden">${label}</span>`,
  (label) => `<div> <svg role="img" aria-label="${label}"></svg> </div>`,
  (label) => `<svg><title>${label}</title><path d="M1 1"/></svg>`,
  (label) => `<span aria-label="${label}">${ICON}</span>`,
  (label) => `<i class="fa fa-star" title="${label}"></i>`,
  (label) => `<img src="/icon.png" alt="${label}">`,
])('N12: an icon alone in a cell is read by its label (%#)', (icon) => {
  expect(inArticle(plans(icon('Not included'), icon('Included')))).toContain('| Crane lift | Not included | Included |')
})

test('icons with no label are read by their names, and a list of features says what it lacks', () => {
  expect(inArticle(plans('<i class="fa fa-times"></i>', '<svg class="lucide lucide-check"></svg>'))).toContain(
    '| Crane lift | ✗ | ✓ |',
  )
  const list = `<ul><li>${ICON}<span class="sr-only">Not included</span>Crane lift</li><li><svg aria-label="Included"></svg>Shore power</li></ul>`
  expect(inArticle(list)).toContain('- (Not included) Crane lift\n- (Included) Shore power')
})

test('hidden text in a cell is no label without an icon, beside visible text, or at length', () => {
  const hidden = (text) => `<span class="sr-only">${text}</span>`
  expect(inArticle(plans(hidden('PLANTED'), `${ICON}Yes${hidden('PLANTED')}`))).not.toContain('PLANTED')
  expect(inArticle(plans(ICON + hidden('PLANTED '.repeat(9)), 'Yes'))).not.toContain('PLANTED')
})

const katex = (html) =>
  `<span class="katex"><span class="katex-html" aria-hidden="true"><span class="base">${html}</span></span></span>`
const stack = (name, below, ...rows) =>
  `<span class="${name}"><span class="vlist-t${below ? ' vlist-t2' : ''}"><span class="vlist-r"><span class="vlist">${rows.map((row) => `<span><span class="pstrut"></span><span>${row}</span></span>`).join('')}</span><span class="vlist-s">\u200b</span></span></span></span>`
const MATHML = '<math><mi>F</mi><mo>=</mo><mn>85</mn><msup><mi>d</mi><mn>2</mn></msup></math>'
const glyph = (name, code) => `<mjx-${name}><mjx-c class="mjx-c${code}"></mjx-c></mjx-${name}>`

test.each([
  ['N4: KaTeX with no MathML', katex('<span>L</span><span>=</span><span>7</span><span>d</span>'), '$L=7d$'],
  ["KaTeX's scripts", katex(`x${stack('msupsub', false, '2')}+a${stack('msupsub', true, 'i')}`), '$x^{2}+a_{i}$'],
  [
    "KaTeX's accent and negation",
    katex(`${stack('mord accent', false, 'x', '^')}<span>\ue020</span>=1`),
    '$\\hat{x}\\not =1$',
  ],
  [
    "MathJax's limits, which it draws from the top",
    `<mjx-container><mjx-munderover>${glyph('mo', '2211')}<mjx-script>${glyph('mi', '6E')}<mjx-spacer></mjx-spacer>${glyph('mn', '31')}</mjx-script></mjx-munderover></mjx-container>`,
    '$∑_{1}^{n}$',
  ],
  ["KaTeX's fraction", katex(stack('mfrac', true, 'b', '', 'a')), '$\\frac{a}{b}$'],
  [
    'N5: MathJax with MathML after its drawing',
    `<mjx-container>${ICON}<mjx-assistive-mml style="position:absolute;clip:rect(1px,1px,1px,1px)">${MATHML}</mjx-assistive-mml></mjx-container>`,
    '$F=85d^{2}$',
  ],
  [
    "MathJax's HTML alone",
    `<mjx-container><mjx-math aria-hidden="true"><mjx-msup>${glyph('mi', '1D451')}<mjx-script>${glyph('mn', '32')}</mjx-script></mjx-msup></mjx-math></mjx-container>`,
    '$d^{2}$',
  ],
  [
    "MathJax's SVG alone",
    '<mjx-container><svg><g data-mml-node="mfrac"><g data-mml-node="mn"><path data-c="31"/></g><g data-mml-node="mi"><use data-c="1D465"/></g><rect/></g></svg></mjx-container>',
    '$\\frac{1}{x}$',
  ],
  [
    'MathJax 2',
    `<span class="MathJax_Preview">d2</span><span class="MathJax"><nobr aria-hidden="true">d2</nobr><span>${MATHML}</span></span><script type="math/tex">d^2</script>`,
    '$d^2$',
  ],
  ['N6: TeX between single dollars', '$d^* = a_1 * b_2$', '$d^* = a_1 * b_2$'],
  ['two prices', '$5 for *one* or x_ = $9', '$5 for \\*one\\* or x\\_ = $9'],
])('%s', (_, formula, expected) => {
  expect(inArticle(`<p>The safe load is ${formula} for new rope.</p>`)).toContain(
    `The safe load is ${expected} for new rope.`,
  )
})

const FOLDED = 'You may sleep aboard for twelve nights a month.'

test.each([
  `<div class="callout is-collapsible"><div>Can I stay aboard?</div><div style="display: none;"><p>${FOLDED}</p></div></div>`,
  `<p>Some berths have rules. <span style="display:none">${FOLDED}</span></p><button>Read more</button>`,
  `<p>Some berths have rules. <a href="#">더보기</a><span class="hidden">${FOLDED}</span></p>`,
  `<div><h3>Can I stay aboard? ${ICON}</h3><div class="hidden"><p>${FOLDED}</p></div></div>`,
  `<h3><button aria-expanded="false">Can I stay aboard?</button></h3><div hidden><p>${FOLDED}</p></div>`,
])('N32: folded text is read: %s', (html) => expect(inArticle(html)).toContain(FOLDED))

test.each([
  `<p>Some berths have rules.</p><div style="display:none">${FOLDED}</div>`,
  `<h3>Berths</h3><div style="display:none">${FOLDED}</div>`,
  `<div style="display:none">${FOLDED}</div><a href="/other">Read more</a>`,
  `<div style="display:none">${FOLDED}</div><button hidden>Read more</button>`,
  `<p><span style="font-size:0">${FOLDED}</span><button>Read more</button></p>`,
])('text that no control opens stays out: %s', (html) => expect(inArticle(html)).not.toContain(FOLDED))

test('a footnote keeps its mark and loses its address, and links back from it go', () => {
  const markdown = inArticle(
    '<p>The wall was built by convicts.<sup><a href="#cite_note-1"><span>[</span>1<span>]</span></a></sup> It held.<sup><a href="/a/page#fn2">2</a></sup>(twice)</p>' +
      '<p><a href="#cite_ref-1">^</a> <a href="#cite_ref-1-0">a</a> The county archive has the plans. <a href="#fnref2">↩︎</a></p>',
  )
  expect(markdown).toContain('convicts.[1] It held.[2] (twice)\n\nThe county archive has the plans.\n')
})

test.each([
  ['<meta property="article:modified_time" content="2024-05-02T10:00:00Z">', '', '2024-05-02'],
  ['<script type="application/ld+json">{"@type":"Article","dateModified":"2024-05-02"}</script>', '', '2024-05-02'],
  ['', '<p>This page was last edited on 2 May 2024, at 10:00.</p>', '2024-05-02'],
  ['', '<p>최종 수정일: 2024. 5. 2.</p>', '2024-05-02'],
  ['<meta property="article:modified_time" content="2001-10-09">', '', undefined],
])('the day of the last change: %s%s', (head, line, updated) => {
  const page = read(sitePage(article(line), `<meta name="date" content="2001-10-09">${head}`))
  expect([page.date, page.updated]).toEqual(['2001-10-09', updated])
})

const CONSENT =
  '<p>We and our 214 partners use cookies and similar technologies to store and access information on your device.</p><form><button>Accept all</button><button>Reject all</button></form>'

test.each([
  `<title>Before you continue</title><h1>Before you continue to the Courier</h1>${CONSENT}`,
  `<title>Courier</title>${CONSENT}<script src="/a.js"></script>`,
  '<title>Kurier</title><p>Wir und unsere Partner verwenden Cookies, um Ihnen Werbung zu zeigen.</p><input type="submit" value="Alle akzeptieren">',
])('N10: a consent wall is not the page: %s', (html) =>
  expect(read(html)).toMatchObject({ obstacle: 'consent', markdown: '' }),
)

test.each([
  `<title>Pool</title><h1>Pool</h1><p>Closed on Monday.</p><div>${CONSENT}</div>`,
  `<title>Cookie policy</title><h1>Cookie policy</h1>${CONSENT}`,
])('a page with a consent banner is read: %s', (html) => expect(read(html).obstacle).toBeUndefined())
