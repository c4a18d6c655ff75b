const CODE = /(```[\s\S]*?(?:```|$)|`[^`\n]*`)/
const LINK = /!?\[((?:[^[\]\\\n]|\\.|\[\w{0,12}\]){0,500})\]\((?:[^\s()\\]|\\.|\([^\s()]*\)){0,2000}\)/g

export function outsideCode(text: string, change: (prose: string) => string): string {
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

/** The web addresses that the text links to, each once. Images are left out. */
export function linksIn(markdown: string): string[] {
  const prose = markdown.split(CODE).filter((_, index) => index % 2 === 0)
  const targets = [...prose.join('\n').matchAll(LINK)].flatMap(([link, label = '']) =>
    link.startsWith('!') ? [] : link.slice(`[${label}](`.length, -1).replace(/\\(.)/g, '$1'),
  )
  return [...new Set(targets)].filter((target) => /^https?:/.test(target))
}
