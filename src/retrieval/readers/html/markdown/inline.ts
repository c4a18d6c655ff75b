import { collapseWhitespace, type FlatDom, LOOSE_SPACE, type Node } from '../flat-dom.ts'
import { isFormula } from '../formulas.ts'
import { ATTRIBUTE, CODE, EMPHASIS, HEADING, STRONG, STRUCK, SUBSCRIPT, SUPERSCRIPT, TEXT } from '../tags.ts'
import { dropInvisible, escapeLabel, escapeText, fenceFor } from './escape.ts'
import { renderFormula } from './formula.ts'
import type { UrlResolver } from './urls.ts'

export interface RenderContext {
  dom: FlatDom
  urls: UrlResolver
}

/** Text in one style and one link. `markdown` is set on what is not text: an image, a formula or a break. */
interface Run {
  text: string
  markdown: string | undefined
  marks: number
  link: Node | undefined
}

const WRAPPERS: [mark: number, open: string, close: string][] = [
  [STRONG, '**', '**'],
  [EMPHASIS, '*', '*'],
  [STRUCK, '~~', '~~'],
  [SUPERSCRIPT, '<sup>', '</sup>'],
  [SUBSCRIPT, '<sub>', '</sub>'],
]
const LETTER_OR_DIGIT = /[\p{L}\p{N}]/u
const PERMALINK = /^(?:[\s#¶§↩↑^🔗[\]]|\ufe0e|\ufe0f|\u200c|\u200d)*$/u
/** The mark of a footnote, as `1`, `[12]`, `[a]`, `[note 3]` or `†`. */
const FOOTNOTE_MARK = /^\s*(?:\[(?:\p{L}{1,5} ?)?\d{0,3}\]|\(?\d{1,3}\)?|[*†‡]+)\s*$/u
const BACK_LINK = /#(?:cite_ref|(?:user-content-)?fnref|_?ftnref|footnote-ref|rfn-)/

/** Renders pieces as one paragraph, with `\n` for each break. `ignoredMarks` are left out, as bold in a heading. */
export function renderInline(page: RenderContext, pieces: Node[], ignoredMarks = 0): string {
  const runs = toRuns(page, pieces, ignoredMarks)
  const markdown = grouped(
    runs,
    (run) => run.link,
    (group, link) => (link ? renderLink(page, link, group) : renderMarks(group, 0)),
  )
  return markdown
    .replace(/ {2,}/g, ' ')
    .replace(/ ?\n[\n ]*/g, '\n')
    .trim()
}

export function renderImage(page: RenderContext, image: Node): string {
  const { dom } = page
  const alt = collapseWhitespace(dropInvisible(dom.attribute(image, ATTRIBUTE.alt)))
  if (!alt || /^[01](?:px)?$/.test(dom.attribute(image, ATTRIBUTE.width))) return ''
  if (!LETTER_OR_DIGIT.test(alt)) return escapeText(alt)
  const url = page.urls.ofImage(image)
  return url ? `![${escapeLabel(escapeText(alt))}](${url})` : ''
}

function toRuns(page: RenderContext, pieces: Node[], ignoredMarks: number): Run[] {
  const { dom } = page
  const runs: Run[] = []
  let before: Node | undefined
  let textBefore = ''
  for (const piece of pieces) {
    const { link } = piece
    const marks = piece.marks & ~ignoredMarks
    if (piece.tag !== TEXT) {
      const markdown = renderAtom(page, piece)
      runs.push({ text: '', markdown, marks: 0, link: markdown === '\n' ? undefined : link })
      before = undefined
      continue
    }
    const text = dropInvisible(dom.text(piece)).replace(LOOSE_SPACE, ' ')
    const isApart = before !== undefined && needsSpace(before, piece, textBefore, text)
    // A block inside a table cell ends with no piece of its own.
    const gap = before && before.block !== piece.block ? '\n' : isApart ? ' ' : ''
    if (gap) runs.push({ text: '', markdown: gap, marks: 0, link: before?.link === link ? link : undefined })
    const last = runs.at(-1)
    if (last && last.markdown === undefined && last.marks === marks && last.link === link) last.text += text
    else runs.push({ text, markdown: undefined, marks, link })
    before = piece
    textBefore = text
  }
  return runs
}

/** Neighbouring elements such as `<span>Price</span><span>Free</span>` are set apart by a style sheet. */
function needsSpace(left: Node, right: Node, leftText: string, rightText: string): boolean {
  if ((left.marks | right.marks) & (CODE | SUPERSCRIPT | SUBSCRIPT)) return false
  if (!left.parent || !right.parent || left.parent.contains(right) || right.parent.contains(left)) return false
  const boundary = leftText.slice(-1) + rightText.charAt(0)
  if (left.link && right.link && left.link !== right.link) return /^[\p{L}\p{N}]{2}$/u.test(boundary)
  return /^(?:[\p{Ll}\d.:!?)]\p{Lu}|\p{Ll}[\d$€£])$/u.test(boundary)
}

function renderAtom(page: RenderContext, node: Node): string {
  if (node.tag.name === 'img') return renderImage(page, node)
  if (node.tag.name === 'input') return page.dom.has(node, ATTRIBUTE.checked) ? '[x] ' : '[ ] '
  return isFormula(page.dom, node) ? dropInvisible(renderFormula(page.dom, node)) : '\n'
}

function grouped<Key>(
  runs: Run[],
  keyOf: (run: Run) => Key,
  render: (group: Run[], key: Key, before?: Run, after?: Run) => string,
): string {
  let markdown = ''
  let start = 0
  runs.forEach((run, at) => {
    const next = runs[at + 1]
    if (next && keyOf(next) === keyOf(run)) return
    const rendered = render(runs.slice(start, at + 1), keyOf(run), runs[start - 1], next)
    // An exclamation mark before a link would make an image of it.
    const makesImage = rendered.startsWith('[') && runs[start - 1]?.text.endsWith('!')
    // A bracket after a footnote's mark would make a link of it.
    const makesLink = rendered.startsWith('(') && runs[start - 1]?.link && markdown.endsWith(']')
    markdown += makesImage || makesLink ? ` ${rendered}` : rendered
    start = at + 1
  })
  return markdown
}

function renderLink(page: RenderContext, link: Node, runs: Run[]): string {
  const href = page.dom.attribute(link, ATTRIBUTE.href)
  const isPermalink = page.urls.isWithinPage(href)
  if (isPermalink && runs.every((run) => !run.markdown)) {
    const text = runs.map((run) => run.text).join('')
    if (PERMALINK.test(text) || (BACK_LINK.test(href) && /^\s*[a-z]{1,2}\s*$/.test(text))) return ''
    // The address of a footnote is many times as long as its mark, and leads to nothing but this page.
    const isRaised = runs.some((run) => run.marks & SUPERSCRIPT)
    if (FOOTNOTE_MARK.test(text) && (isRaised || text.includes('[')))
      return wrap(text, (mark) => `[${escapeText(mark.replace(/[[\]()]/g, ''))}]`)
  }
  for (const run of runs) run.marks &= ~SUPERSCRIPT
  // An image is dropped from a link that also has text.
  const words = runs.filter((run) => !run.markdown?.startsWith('!['))
  const label = renderMarks(words, 0)
  if (!/[^\s\u200c-\u200f]/.test(label)) return renderMarks(runs, 0)
  // A heading's link to its own anchor is dropped.
  if (isPermalink && link.block.tag.flags & HEADING) return label
  const url = page.urls.ofLink(link)
  return url ? wrap(label, (core) => `[${escapeLabel(core)}](${url})`) : label
}

function renderMarks(runs: Run[], level: number): string {
  const wrapper = WRAPPERS[level]
  if (!wrapper || runs.every((run) => (run.marks & ~CODE) === 0)) return runs.map(renderRun).join('')
  const [mark, open, close] = wrapper
  return grouped(
    runs,
    (run) => run.marks & mark,
    (group, isMarked, before, after) => {
      const inner = renderMarks(group, level + 1)
      if (!isMarked || !LETTER_OR_DIGIT.test(inner)) return inner
      const isStuck = breaksEmphasis(before?.text.at(-1), inner[0]) || breaksEmphasis(after?.text[0], inner.at(-1))
      const marked = wrap(inner, (core) => open + core + close)
      // Emphasis can be spared, but a struck price would read as current.
      return !isStuck || open.startsWith('<') ? marked : mark === STRUCK ? ` ${marked} ` : inner
    },
  )
}

/** Markdown does not parse `**` between a letter outside and punctuation inside, as in `**"루트"**로`. */
const breaksEmphasis = (outside = '', inside = ''): boolean =>
  LETTER_OR_DIGIT.test(outside) && /[\p{P}\p{S}]/u.test(inside)

function renderRun({ text, markdown, marks }: Run): string {
  if (markdown !== undefined) return markdown
  if (!(marks & CODE)) return escapeText(text)
  return wrap(text, (code) => {
    const fence = fenceFor(code, 1)
    return fence.length > 1 ? `${fence} ${code} ${fence}` : fence + code + fence
  })
}

/** Markers must touch their text, so the white space at either end stays outside them. */
function wrap(text: string, around: (core: string) => string): string {
  const core = text.trim()
  if (!core) return text
  const start = text.length - text.trimStart().length
  return text.slice(0, start) + around(core) + text.slice(start + core.length)
}
