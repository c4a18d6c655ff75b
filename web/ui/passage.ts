import type { Passage } from '../api/types.ts'

const TABLE_HEADER = /^\|.*\n\|[ :|-]+$/m

/** Rows of a table under their header, which is in `surroundings`. Undefined for any other text. */
export function asTable(text: string, surroundings = ''): string | undefined {
  if (TABLE_HEADER.test(text)) return text
  const header = surroundings.match(new RegExp(TABLE_HEADER, 'gm'))?.at(-1)
  return header && text.startsWith('|') ? `${header}\n${text}` : undefined
}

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
