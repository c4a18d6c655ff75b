export const escapeSymbols = (text: string): string => text.replace(/[{}$%#&]/g, '\\$&')

const ACCENTS: [marks: string, command: string][] = [
  ['^ˆ\u0302', 'hat'],
  ['¯ˉ―‾\u0304', 'bar'],
  ['~˜\u0303', 'tilde'],
  ['˙\u0307', 'dot'],
  ['¨\u0308', 'ddot'],
  ['→\u20d7', 'vec'],
]

/** TeX for a mark over a symbol; nothing if the mark is no accent. */
export function accented(base: string, mark: string): string | undefined {
  const command = mark.length === 1 ? ACCENTS.find(([marks]) => marks.includes(mark))?.[1] : undefined
  return command && `\\${command}{${base}}`
}
