export const escapeSymbols = (text: string): string => text.replace(/[{}$%#&]/g, '\\$&')

/** Two parts with no line between them, as in a binomial coefficient, are no fraction. */
export const stacked = (top: string, bottom: string, hasLine: boolean): string =>
  hasLine ? `\\frac{${top}}{${bottom}}` : `{${top} \\atop ${bottom}}`

/** A function's name is a command, which also keeps it apart from its argument. */
export const asFunction = (name: string): string =>
  /^(?:(?:arc)?(?:sin|cos|tan)h?|cot|sec|csc|log|ln|exp|lim|max|min|sup|inf|det|gcd)$/.test(name) ? `\\${name} ` : name

/** Drops what TeX does not show: comments, and phantoms, which only take up room. */
export const withoutUnseen = (tex: string): string =>
  tex.replace(/(\\[\\%]|%.*$)|%.*|\\[hv]?phantom\s*\{(?:[^{}]|\{[^{}]*\})*\}/g, (_, escaped) => escaped ?? ' ')

const ACCENTS: [marks: string, command: string][] = [
  ['^ˆ\u0302', 'hat'],
  ['¯ˉ―–‾\u0304', 'bar'],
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
