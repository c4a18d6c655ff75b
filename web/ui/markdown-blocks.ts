import type { MarkedToken } from 'marked'
import { tokensOf } from './markdown-tokens.ts'

/** More text can still change the last block, and join it to the one before, across the space between them. */
const OPEN_TOKENS = 3
/** The same holds for a block's last items, rows or lines. */
const OPEN_PARTS = 3

/** The finished start of a list, table or fenced code block that is still streaming. */
interface OpenBlock {
  token: MarkedToken
  /** The lines to put before the remaining text, so that it parses as the same kind of block. */
  opening: string
  /** Of the source, from the opening on. */
  length: number
}

function openBlockOf(token: MarkedToken | undefined): OpenBlock | undefined {
  const lines = (count: number) => `${token?.raw.split('\n', count).join('\n')}\n`
  if (token?.type === 'list' && token.items.length > OPEN_PARTS) {
    const items = token.items.slice(0, -OPEN_PARTS)
    return { token: { ...token, items }, opening: '', length: items.reduce((sum, { raw }) => sum + raw.length, 0) }
  }
  if (token?.type === 'table' && token.rows.length > OPEN_PARTS) {
    const rows = token.rows.slice(0, -OPEN_PARTS)
    return { token: { ...token, rows }, opening: lines(2), length: lines(2 + rows.length).length }
  }
  const code = token?.type === 'code' && !token.codeBlockStyle ? token.text.split('\n').slice(0, -OPEN_PARTS) : []
  if (token?.type !== 'code' || code.length === 0) return undefined
  return { token: { ...token, text: code.join('\n') }, opening: lines(1), length: lines(1 + code.length).length }
}

function joined(start: MarkedToken | undefined, rest: MarkedToken): MarkedToken {
  if (start?.type === 'list' && rest.type === 'list') return { ...start, items: start.items.concat(rest.items) }
  if (start?.type === 'table' && rest.type === 'table') return { ...start, rows: start.rows.concat(rest.rows) }
  if (start?.type === 'code' && rest.type === 'code') return { ...start, text: `${start.text}\n${rest.text}` }
  return rest
}

const NOTHING: { text: string; blocks: MarkedToken[]; openBlock?: OpenBlock } = { text: '', blocks: [] }

/** An incremental parser: as the text grows, only its end is parsed again, and finished blocks keep their identity. */
export function createBlockReader(): (text: string, growing: boolean) => MarkedToken[] {
  let settled = NOTHING
  return (source, growing) => {
    const text = source.replace(/\r\n?/g, '\n')
    // Reference links need the whole text.
    const needsWhole = !growing && /\[[^[\]]+\]:/.test(text)
    if (needsWhole || !text.startsWith(settled.text)) settled = NOTHING

    const { blocks, openBlock: earlier } = settled
    const opening = earlier?.opening ?? ''
    const rest = opening + text.slice(settled.text.length)
    const tokens = tokensOf(rest)
    const continued = (token: MarkedToken, index: number) => (index === 0 ? joined(earlier?.token, token) : token)
    const all = tokens.map(continued)

    const openBlock = openBlockOf(tokens.at(-1))
    const closed = tokens.slice(0, openBlock ? -1 : -OPEN_TOKENS)
    const closedText = closed.map(({ raw }) => raw).join('')
    // The parser drops a repeated definition, and then its tokens do not tell where they end.
    if ((openBlock || closed.length > 0) && rest.startsWith(closedText + tokens[closed.length]?.raw.trimEnd())) {
      settled = {
        text: text.slice(0, settled.text.length - opening.length + closedText.length + (openBlock?.length ?? 0)),
        blocks: blocks.concat(all.slice(0, closed.length)),
        openBlock: openBlock && { ...openBlock, token: continued(openBlock.token, closed.length) },
      }
    }
    return blocks.concat(all)
  }
}
