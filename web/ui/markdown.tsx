// biome-ignore-all lint/a11y/noNoninteractiveTabindex: what scrolls sideways must be reachable by keyboard
import type { MarkedToken, Token, Tokens } from 'marked'
import type { ComponentChildren } from 'preact'
import { useEffect, useMemo, useState } from 'preact/hooks'
import type { Annotation } from '../api/types.ts'
import { CopyButton } from './copy-button.tsx'
import { createHighlighter, type Span, withHighlight, withoutHighlight } from './highlight.tsx'
import { createBlockReader } from './markdown-blocks.ts'
import { Inline, MAX_DEPTH, QuoteBelow } from './markdown-inline.tsx'
import { withCitationMarks } from './markdown-tokens.ts'

const NONE: Annotation[] = []

interface Props {
  text: string
  annotations?: Annotation[]
  growing?: boolean
  highlight?: Span
}

/** Text from a page or a model. It becomes elements that are named here, and is never read as HTML. */
export function Markdown({ text, annotations = NONE, growing = false, highlight }: Props) {
  const read = useMemo(createBlockReader, [])
  const content = useMemo(() => {
    const blocks = read(withCitationMarks(withHighlight(text, highlight), annotations), growing)
    return inGroups(blocks, (group) => <div>{memoizeEach(group, (token) => blockOf(token, 0))}</div>)
  }, [text, annotations, growing, highlight])
  return (
    <div class="markdown" aria-busy={growing}>
      {content}
    </div>
  )
}

const STEP_CHARACTERS = 16_000

/** Renders a long text in steps, so that its start shows at once and the page stays responsive. */
export function LongMarkdown({ text }: { text: string }) {
  const [shown, setShown] = useState({ text, length: STEP_CHARACTERS })
  const length = shown.text === text ? shown.length : STEP_CHARACTERS
  useEffect(() => {
    if (length < text.length) setShown({ text, length: length + STEP_CHARACTERS })
  }, [text, length])
  return <Markdown text={text.slice(0, length)} growing={length < text.length} />
}

/** Memoizes an element while `of` holds the same values, so that Preact skips it. */
const Once = ({ of, draw }: { of: unknown[]; draw(): ComponentChildren }) => useMemo(draw, of)

const memoizeEach = <Part,>(parts: Part[], draw: (part: Part) => ComponentChildren) =>
  parts.map((part, index) => <Once key={index} of={[part]} draw={() => draw(part)} />)

const GROUP_SIZE = 32

/** An unchanged group is skipped, so rendering cost does not grow with the text. */
function inGroups<Part>(parts: Part[], draw: (group: Part[]) => ComponentChildren) {
  return Array.from({ length: Math.ceil(parts.length / GROUP_SIZE) }, (_, index) => {
    const group = parts.slice(index * GROUP_SIZE, (index + 1) * GROUP_SIZE)
    return <Once key={index} of={group} draw={() => draw(group)} />
  })
}

/** The panel itself uses `h1` and `h2`. */
const HEADINGS = ['h3', 'h4', 'h5'] as const

const rowOf = (cells: Tokens.TableCell[]) => (
  <tr>
    {cells.map(({ header, align, tokens }, index) => {
      const Cell = header ? 'th' : 'td'
      return (
        <Cell key={index} class={align ?? undefined}>
          <Inline as="p" tokens={tokens} />
        </Cell>
      )
    })}
  </tr>
)

function blockOf(token: MarkedToken, depth: number): ComponentChildren {
  if (depth > MAX_DEPTH) return <p>{token.raw}</p>
  const inside = (tokens: Token[]) => tokens.map((each) => blockOf(each as MarkedToken, depth + 1))
  switch (token.type) {
    case 'paragraph':
    case 'text':
      return <Inline as="p" tokens={token.tokens ?? [token]} />
    case 'heading':
      return <Inline as={HEADINGS[token.depth - 1] ?? 'h6'} tokens={token.tokens} />
    case 'hr':
      return <hr />
    case 'blockquote':
      return <blockquote>{inside(token.tokens)}</blockquote>
    case 'code':
      return (
        <div class="code-block">
          <pre tabIndex={0}>
            {inGroups(token.text.split('\n'), (lines) => (
              <code>{createHighlighter()(`${lines.join('\n')}\n`)}</code>
            ))}
          </pre>
          <CopyButton text={withoutHighlight(token.text)} />
        </div>
      )
    case 'list': {
      const itemOf = ({ task, checked, tokens }: Tokens.ListItem) => (
        <li class={task ? (checked ? 'done' : 'to-do') : undefined}>{inside(tokens)}</li>
      )
      const items = inGroups(token.items, (group) => memoizeEach(group, itemOf))
      return token.start === '' ? <ul>{items}</ul> : <ol start={token.start}>{items}</ol>
    }
    case 'table':
      return (
        <QuoteBelow>
          <table tabIndex={0}>
            <thead>{rowOf(token.header)}</thead>
            {inGroups(token.rows, (rows) => (
              <tbody>{memoizeEach(rows, rowOf)}</tbody>
            ))}
          </table>
        </QuoteBelow>
      )
    default:
      return null
  }
}
