import { DoornoteError } from '../../core/error.ts'
import { cutToTokens, estimateTokens } from '../../evidence/estimate-tokens.ts'
import { NOTICE_TOKENS } from '../../tools/fetch-url.ts'

/** A paragraph is cut at a space into lines of about this length, so that a line number can point inside it. */
const LINE = /\S(?:.{0,400}(?=\s|$)|.{0,400})/gu

export interface Excerpt {
  text: string
  notice: string | undefined
}

function linesOf(content: string): string[] {
  return content
    .split('\n')
    .flatMap((line) => (line.length <= 400 ? (line.trim() ? line : []) : (line.match(LINE) ?? [])))
}

/** As many of the lines as fit, each under its number. */
function show(lines: readonly string[], numbers: readonly number[], maxTokens: number) {
  const shown: string[] = []
  let left = maxTokens - NOTICE_TOKENS
  for (const number of numbers) {
    const line = `L${number}: ${lines[number]}`
    const tokens = estimateTokens(line) + 1
    if (tokens > left && shown.length > 0) break
    shown.push(tokens > left ? cutToTokens(line, Math.max(left, NOTICE_TOKENS)) : line)
    left -= tokens
  }
  return { text: shown.join('\n'), next: numbers[shown.length] }
}

export function linesFrom(content: string, start: number, maxTokens: number): Excerpt {
  const lines = linesOf(content)
  if (start > 0 && start >= lines.length) {
    throw new DoornoteError('invalid_tool_input', `The page has only ${lines.length} lines.`)
  }
  const { text, next } = show(lines, [...lines.keys()].slice(start), maxTokens)
  return {
    text,
    notice: next ? `The page has ${lines.length} lines. To read on, open it with lineno ${next}.` : undefined,
  }
}

const normalize = (text: string) =>
  text
    .normalize('NFC')
    .toLowerCase()
    .replace(/[\\*_`]/g, '')
    .replace(/\s+/g, ' ')

/** The lines in which the pattern starts, each with its neighbours. It is plain text, and may run over a line's end. */
export function linesWith(content: string, pattern: string, maxTokens: number): Excerpt {
  const lines = linesOf(content)
  const plain = lines.map(normalize)
  const wanted = normalize(pattern)
  const hits = [...plain.keys()].filter((number) => {
    const line = plain[number] ?? ''
    const at = `${line} ${plain[number + 1] ?? ''}`.indexOf(wanted)
    return at >= 0 && at < line.length
  })
  if (hits.length === 0) return { text: '', notice: 'The pattern is not on this page. Try a shorter one.' }
  const around = new Set(hits.flatMap((hit) => [hit - 1, hit, hit + 1]).filter((number) => number in lines))
  const withNeighbours = show(lines, [...around], maxTokens)
  const { text, next } = withNeighbours.next === undefined ? withNeighbours : show(lines, hits, maxTokens)
  return { text, notice: next ? `It is on ${hits.length} lines. The next is line ${next}.` : undefined }
}
