import { describe, expect, test } from 'vitest'
import { htmlToMarkdown } from '../html-to-markdown.ts'
import { MAX_FORMULA_DEPTH } from './formula.ts'
import { MAX_INDENT_LEVELS } from './render.ts'
import { MAX_COLUMN_SPAN, MAX_SPAN_GROWTH } from './table.ts'
import { MAX_URL_GROWTH, MAX_URL_LENGTH } from './urls.ts'

const render = (html) => htmlToMarkdown(html, { url: 'https://example.com/docs/page' }).markdown
const cases = (table) => test.each(table)('%s', (_, html, ...lines) => expect(render(html)).toBe(lines.join('\n')))

describe('text', () => {
  cases([
    [
      'headings',
      '<h1>One</h1><p>a</p><h3><b>Three</b><br>more</h3><p>b</p>',
      '# One',
      '',
      'a',
      '',
      '### Three more',
      '',
      'b',
    ],
    ['a permalink sign is dropped', '<h2>Use<a href="#use">¶</a></h2><p>b</p>', '## Use', '', 'b'],
    ['styles', '<p><b>a </b><b>b</b> <i>c <b>d</b></i> <del>e</del></p>', '**a b** *c* ***d*** ~~e~~'],
    [
      'no stars that would stay stars',
      '<p><b>"루트"</b>로, <b>루트</b>로, <b>"a"</b> b</p>',
      '"루트"로, **루트**로, **"a"** b',
    ],
    ['a heading that links to itself', '<h2><a href="#use">Use</a></h2><p>b</p>', '## Use', '', 'b'],
    [
      'an edit link',
      '<h2>Use<span class="mw-editsection">[<a href="/e">edit</a>]</span></h2><p>b</p>',
      '## Use',
      '',
      'b',
    ],
    ['a size around a formula', '<p>So <math alttext="{\\displaystyle x^{2}}"><mi>x</mi></math>.</p>', 'So $x^{2}$.'],
    ['powers and indices', '<p>10<sup>3</sup> of H<sub>2</sub>O</p>', '10<sup>3</sup> of H<sub>2</sub>O'],
    ['entities and white space', '<p>a&nbsp;&amp;\n\t b &#54620;&copy;</p>', 'a & b 한©'],
    ['one break and two', 'a<br>b<br> <br>c', 'a  ', 'b', '', 'c'],
    [
      'a word in two elements',
      '<p><span>W</span><span>ord</span> <span>Price</span><span>Free</span></p>',
      'Word Price Free',
    ],
    ['syntax in text', '<p>2*3 `a` _b_ [c](d) &lt;img src=x&gt;</p>', '2\\*3 \\`a\\` \\_b\\_ [c\\](d) \\<img src=x>'],
    ['harmless signs', '<p>snake_case, a &lt; b [1] C:\\dir R&amp;D</p>', 'snake_case, a < b [1] C:\\dir R&D'],
    ['syntax at the start of a line', '<p># a<br>1. b<br>- c<br>&gt; d</p>', '\\# a  ', '1\\. b  ', '\\- c  ', '\\> d'],
    ['syntax split over elements', '<p>a &lt;<span>b</span>&gt; [c]<u>(d)</u></p>', 'a \\<b> [c\\](d)'],
    ['ruby', '<p><ruby>漢<rp>(</rp><rt>kan</rt><rp>)</rp></ruby>字</p>', '漢字'],
    ['an open CDATA section ends at the next tag', '<![CDATA[ <div></div><p>Still read.</p>', 'Still read.'],
  ])
})

describe('links and images', () => {
  cases([
    [
      'relative',
      '<p>See <a href="../a?x=1&amp;y=2">this</a> for more.</p>',
      'See [this](https://example.com/a?x=1&y=2) for more.',
    ],
    ['a base', '<base href="/v2/"><p>Go to <a href="b">b</a>.</p>', 'Go to [b](https://example.com/v2/b).'],
    ['brackets', '<p>Read it: <a href="/a (b)">c]</a></p>', 'Read it: [c\\]](https://example.com/a%20%28b%29)'],
    ['scripts are no address', '<p>Do not <a href=" javascript:x()">click</a> it.</p>', 'Do not click it.'],
    [
      'code as a link',
      '<p>Please call <a href="/f"><code>f[0]</code></a></p>',
      'Please call [`f[0]`](https://example.com/f)',
    ],
    ['no image by accident', '<p>Look!<a href="/x">x</a></p>', 'Look! [x](https://example.com/x)'],
    [
      'an image',
      '<p>a</p><img src="c.png" alt="A cat"><img src="d.png"><p>b</p>',
      'a',
      '',
      '![A cat](https://example.com/docs/c.png)',
      '',
      'b',
    ],
    ['an address past the limit', `<p>Some words <a href="/${'x'.repeat(MAX_URL_LENGTH)}">a</a></p>`, 'Some words a'],
  ])

  test('a link around several blocks is given once', () => {
    expect(render('<h1>Shop</h1><a href="/p"><h2>Lamp</h2><p>Brass</p></a>')).toBe(
      '# Shop\n\n## [Lamp](https://example.com/p)\n\nBrass',
    )
  })

  test('a long base cannot blow the output up', () => {
    const html = `<base href="/${'x'.repeat(2000)}/"><p>${'<a href=a>b</a> and '.repeat(5000)}`
    const markdown = render(html)
    expect(markdown.length).toBeLessThan((MAX_URL_GROWTH + 2) * html.length)
    expect(markdown.match(/and/g)).toHaveLength(5000)
  })

  test('with no address given, links follow the canonical one, or stay relative', () => {
    const html = '<p>Read all of <a href="/a">it</a>.</p>'
    expect(htmlToMarkdown(html).markdown).toBe('Read all of [it](/a).')
    expect(htmlToMarkdown(`<link rel=canonical href="https://b.example/c">${html}`).markdown).toContain(
      '(https://b.example/a)',
    )
  })
})

describe('lists and quotes', () => {
  cases([
    ['nested', '<ul><li>a<ol><li>b<ul><li>c</ul><li>d</ol><li>e</ul>', '- a', '  1. b', '     - c', '  2. d', '- e'],
    ['numbers', '<ol start=9><li>a<li>b<li value=20>c</ol>', '9. a', '10. b', '20. c'],
    ['an inner list that starts late', '<ul><li>a<ol start=3><li>b<li>c</ol></ul>', '- a', '', '  3. b', '  4. c'],
    ['a list straight in a list', '<ul><li>a</li><ul><li>b</li></ul><li>c</li></ul>', '- a', '  - b', '- c'],
    [
      'blocks in an item',
      '<ol><li><p>a</p><pre>x\n y</pre><li>b</ol>',
      '1. a',
      '',
      '   ```',
      '   x',
      '    y',
      '   ```',
      '2. b',
    ],
    ['tasks', '<ul><li><input type=checkbox checked> a<li><input type=checkbox> b</ul>', '- [x] a', '- [ ] b'],
    [
      'quotes',
      '<blockquote><p>a<blockquote>b</blockquote><ul><li>c</ul></blockquote>d',
      '> a',
      '>',
      '> > b',
      '>',
      '> - c',
      '',
      'd',
    ],
    ['definitions', '<dl><dt>term<dd>meaning</dl>', 'term', '', 'meaning'],
  ])

  test('indentation stops at the limit, and no item is lost', () => {
    const lines = render('<ul><li>item'.repeat(MAX_INDENT_LEVELS + 5)).split('\n')
    expect(lines).toHaveLength(MAX_INDENT_LEVELS + 5)
    expect(lines.at(-1)).toBe(`${'  '.repeat(MAX_INDENT_LEVELS - 1)}- item`)
  })
})

describe('tables', () => {
  const head = ['| a | b |', '| --- | --- |']
  const table = (rows) => `<table><thead><tr><th>a<th>b<tbody>${rows}</table>`
  cases([
    ['pipes', table('<tr><td>x|y<td><code>p||q</code>'), ...head, '| x\\|y | `p\\|\\|q` |'],
    ['empty and missing cells', table('<tr><td><td>1<tr><td>2'), ...head, '|  | 1 |', '| 2 |  |'],
    [
      'a row span',
      table('<tr><td rowspan=2>x<td>1<tr><td>2<tr><td>y<td>3'),
      ...head,
      '| x | 1 |',
      '| x | 2 |',
      '| y | 3 |',
    ],
    ['a row span in the last column', table('<tr><td>1<td rowspan=2>x<tr><td>2'), ...head, '| 1 | x |', '| 2 | x |'],
    [
      'a span through an empty row',
      table('<tr><td rowspan=2>x<td>1<tr><td><tr><td>y<td>2'),
      ...head,
      '| x | 1 |',
      '| y | 2 |',
    ],
    ['a column span', table('<tr><td colspan=2>x<tr><td>1<td>2'), ...head, '| x |  |', '| 1 | 2 |'],
    ['lines in a cell', table('<tr><td><p>x</p><p>y</p><td>1<br>2'), ...head, '| x<br>y | 1<br>2 |'],
    ['a hidden cell', table('<tr><td>1<td hidden>no<td>2'), ...head, '| 1 | 2 |'],
    ['a caption', '<table><caption>Sizes</caption><tr><td>a<td>b</table>', 'Sizes', '', ...head],
    [
      'a table that lays out a page',
      `<table><tr><td><p>x</p>${table('<tr><td>1<td>2')}<td>y</table>`,
      'x',
      '',
      ...head,
      '| 1 | 2 |',
      '',
      'y',
    ],
  ])

  test('a column span is cut to the limit', () => {
    expect(render(table('<tr><td colspan=100000>x')).match(/---/g)).toHaveLength(MAX_COLUMN_SPAN)
  })

  test('spans cannot blow a table up', () => {
    const html = table(`<tr>${'<td rowspan=9999>cell'.repeat(2000)}${'<tr><td>x'.repeat(2000)}`)
    const markdown = render(html)
    expect(markdown.length).toBeLessThan(MAX_SPAN_GROWTH * html.length)
    expect(markdown.match(/x/g)).toHaveLength(2000)
  })
})

describe('code', () => {
  cases([
    [
      'language and indentation',
      '<pre><code class="language-py">\nif a &lt; b:\n\t<b>c</b>()\n\n    d\n</code></pre>',
      '```py',
      'if a < b:',
      '\tc()',
      '',
      '    d',
      '```',
    ],
    ['the language of a wrapper', '<div class="highlight-rust"><div><pre>x</pre></div></div>', '```rust', 'x', '```'],
    ['fences inside', '<pre>```\na\n```</pre>', '````', '```', 'a', '```', '````'],
    [
      'lines as elements',
      '<pre><div>a</div><div>  b</div>c<br>d<button>Copy</button></pre>',
      '```',
      'a',
      '  b',
      'c',
      'd',
      '```',
    ],
    ['line numbers', '<table><tr><td class=linenos><pre>1\n2</pre><td><pre>a\nb</pre></table>', '```', 'a', 'b', '```'],
    ['Windows line ends', '<pre>a\r\n b</pre>', '```', 'a', ' b', '```'],
    ['inline', '<p>Use <code>a*b</code> or <code>`c`</code>.</p>', 'Use `a*b` or `` `c` ``.'],
  ])
})

describe('maths', () => {
  const tex = '<math><semantics><mi>x</mi><annotation encoding="application/x-tex">x^2</annotation></semantics></math>'
  cases([
    [
      'KaTeX',
      `<p>So <span><span class="katex-mathml">${tex}</span><span aria-hidden="true">x2</span></span>.</p>`,
      'So $x^2$.',
    ],
    [
      'MediaWiki',
      `<p>So <span style="display: none;">${tex}</span><img aria-hidden="true" alt="x^2" src="x.svg">.</p>`,
      'So $x^2$.',
    ],
    ['MathJax', '<p>So</p><script type="math/tex; mode=display">a_1 * b</script>', 'So', '', '$$a_1 * b$$'],
    [
      'MathML',
      '<math display="block"><mfrac><msup><mi>a</mi><mn>2</mn></msup><msqrt><mi>b</mi></msqrt></mfrac></math>',
      '$$\\frac{a^{2}}{\\sqrt{b}}$$',
    ],
    ['TeX in text', '<p>Let \\(a_{1} * b\\) and $$c_{2} * d$$.</p>', 'Let \\(a_{1} * b\\) and $$c_{2} * d$$.'],
    ['TeX cannot carry a link', '<p>$$![a](b)$$</p>', '$$![a] (b)$$'],
  ])

  test('past the depth limit a formula keeps its symbols', () => {
    const markdown = render(`<math>${'<msqrt>'.repeat(5000)}<mi>x</mi></math>`)
    expect(markdown.match(/sqrt/g)).toHaveLength(MAX_FORMULA_DEPTH)
    expect(markdown).toContain('{x}')
  })
})
