import { isFormula } from '../blocks.ts'
import { type Node, type Outline, squeeze } from '../outline.ts'
import { ATTRIBUTE, CODE, EMPHASIS, HEADING, STRONG, STRUCK, SUBSCRIPT, SUPERSCRIPT, TEXT } from '../tags.ts'
import type { Addresses } from './addresses.ts'
import { dropInvisible, escapeLabel, escapeText, fenceFor } from './escape.ts'
import { renderFormula } from './formula.ts'

export interface Page {
  outline: Outline
  addresses: Addresses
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
const WORDY = /[\p{L}\p{N}]/u
const PERMALINK = /^(?:[\s#¶§↩↑^🔗]|\ufe0e)*$/u

/** Renders pieces as one paragraph, with `\n` for each break. `ignoredMarks` are styles that its place implies. */
export function renderInline(page: Page, pieces: Node[], ignoredMarks = 0): string {
  const [only] = pieces
  // Most paragraphs are one plain text, and need no runs.
  if (only?.tag === TEXT && pieces.length === 1 && !only.link && (only.marks & ~ignoredMarks) === 0) {
    return escapeText(squeeze(dropInvisible(page.outline.text(only))))
  }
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

export function renderImage(page: Page, image: Node): string {
  const { outline } = page
  const alt = squeeze(dropInvisible(outline.attribute(image, ATTRIBUTE.alt)))
  if (!alt || /^[01](?:px)?$/.test(outline.attribute(image, ATTRIBUTE.width))) return ''
  if (!WORDY.test(alt)) return escapeText(alt)
  const url = page.addresses.ofImage(image)
  return url ? `![${escapeLabel(escapeText(alt))}](${url})` : ''
}

function toRuns(page: Page, pieces: Node[], ignoredMarks: number): Run[] {
  const { outline } = page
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
    const text = dropInvisible(outline.text(piece)).replace(/\s{2,}|[^\S ]/g, ' ')
    const isApart = before !== undefined && standApart(before, piece, textBefore, text)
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
function standApart(left: Node, right: Node, leftText: string, rightText: string): boolean {
  if ((left.marks | right.marks) & (CODE | SUPERSCRIPT | SUBSCRIPT)) return false
  if (!left.parent || !right.parent || left.parent.contains(right) || right.parent.contains(left)) return false
  const seam = leftText.slice(-1) + rightText.charAt(0)
  if (left.link && right.link && left.link !== right.link) return /^[\p{L}\p{N}]{2}$/u.test(seam)
  return /^(?:[\p{Ll}\d.:!?)]\p{Lu}|\p{Ll}[\d$€£])$/u.test(seam)
}

function renderAtom(page: Page, node: Node): string {
  if (node.tag.name === 'img') return renderImage(page, node)
  if (node.tag.name === 'input') return page.outline.has(node, ATTRIBUTE.checked) ? '[x] ' : '[ ] '
  return isFormula(page.outline, node) ? dropInvisible(renderFormula(page.outline, node)) : '\n'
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
    markdown += rendered.startsWith('[') && runs[start - 1]?.text.endsWith('!') ? ` ${rendered}` : rendered
    start = at + 1
  })
  return markdown
}

function renderLink(page: Page, link: Node, runs: Run[]): string {
  const isPermalink = page.outline.attribute(link, ATTRIBUTE.href, 1) === '#'
  if (isPermalink && runs.every((run) => !run.markdown && PERMALINK.test(run.text))) return ''
  for (const run of runs) run.marks &= ~SUPERSCRIPT
  // Beside a link's words, its picture says nothing more.
  const words = runs.filter((run) => !run.markdown?.startsWith('!['))
  const label = renderMarks(words, 0)
  if (!label.trim()) return renderMarks(runs, 0)
  // A heading that links to its own place says nothing by it.
  if (isPermalink && link.block.tag.flags & HEADING) return label
  const url = page.addresses.ofLink(link)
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
      if (!isMarked || !WORDY.test(inner)) return inner
      const isStuck = isWordThenSign(before?.text.at(-1), inner[0]) || isWordThenSign(after?.text[0], inner.at(-1))
      return isStuck && !open.startsWith('<') ? inner : wrap(inner, (core) => open + core + close)
    },
  )
}

/** Markdown takes no `**` between a word outside and a sign inside, as in `**"루트"**로`, and would show the stars. */
const isWordThenSign = (outside = '', inside = ''): boolean => WORDY.test(outside) && /[\p{P}\p{S}]/u.test(inside)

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
