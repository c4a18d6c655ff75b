import type { Passage } from '../api/types.ts'

const TABLE_HEADER = /^\|.*\n\|[ :|-]+$/m

/** Rows of a table under their header, which is in `surroundings`. Undefined for any other text. */
export function asTable(text: string, surroundings = ''): string | undefined {
  if (TABLE_HEADER.test(text)) return text
  const header = surroundings.match(new RegExp(TABLE_HEADER, 'gm'))?.at(-1)
  return header && text.startsWith('|') ? `${header}\n${text}` : undefined
}

const tableLine = (cells: string[]) => `| ${cells.map((cell) => cell.replace(/(?<!\\)\|/g, '\\|')).join(' | ')} |`

/** A spreadsheet's row, which comes as `Name: Ada | Desk: 4`, as a table. Undefined for any other text. */
export function sheetRowAsTable(text: string, title: string): string | undefined {
  if (!/, row \d+$/.test(title) || text.includes('\n')) return undefined
  const fields = text.split(/ \| (?=[^|]+?: )/).map((field) => field.split(/: (.*)/, 2))
  if (fields.some(([, value]) => value === undefined)) return undefined
  const column = (index: number) => fields.map((field) => field[index] ?? '')
  return [column(0), fields.map(() => '-'), column(1)].map(tableLine).join('\n')
}

/** By a file's name or address: its passages are as written, where those of any other file are Markdown. */
export const isPlainFile = (name: string) => /\.(txt|json)$/i.test(name)

/** Passages as one text. Neighbours under one heading or table header share it. */
export const joinPassages = (passages: readonly Passage[]) =>
  passages
    .map(({ text, context }, index) => {
      if (!context) return `\n\n${text}`
      if (context !== passages[index - 1]?.context) return `\n\n${context}\n${text}`
      return text.startsWith('|') ? `\n${text}` : `\n\n${text}`
    })
    .join('')
    .trimStart()
