const CODE = /(```[\s\S]*?(?:```|$)|`[^`\n]*`)/
const LINK = /!?\[((?:[^[\]\\\n]|\\.){0,500})\]\((?:[^\s()\\]|\\.|\([^\s()]*\)){0,2000}\)/g
const MARK = /\\?\[\^?\d{1,3}(?:\s?[,–-]\s?\d{1,3})*\\?\]|【\d{1,3}】/g
const LEADING_MARK = new RegExp(`^(?:${MARK.source})`, 'gm')

function outsideCode(text: string, change: (prose: string) => string): string {
  if (!text.includes('`')) return change(text)
  return text
    .split(CODE)
    .map((piece, index) => (index % 2 === 0 ? change(piece) : piece))
    .join('')
}

/** The words that a reader sees. Link targets would take most of a small budget, and spoil a quote. */
export function withoutLinks(markdown: string): string {
  return outsideCode(markdown, (prose) => prose.replace(LINK, (link, label) => (link.startsWith('!') ? '' : label)))
}

/** Removes a page's own `[12]`, which looks like our source numbers. In JSON, only at the start of a line. */
export function withoutMarks(text: string, isJson = false): string {
  if (isJson) return text.replace(LEADING_MARK, '')
  return text.includes('[') || text.includes('【') ? outsideCode(text, (prose) => prose.replace(MARK, '')) : text
}
