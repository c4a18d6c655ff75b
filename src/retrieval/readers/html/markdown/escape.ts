import { escapeTex } from './formula.ts'

/** Characters that show as nothing. Unicode's tag block among them can spell out a whole hidden message. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: control characters are what it removes
const INVISIBLE = /[\0-\x08\x0e-\x1f\x7f\xad\u200b\u202a-\u202e\u2060-\u2069\ufeff]|\udb40[\udc00-\udc7f]/g

export const dropInvisible = (text: string): string => text.replace(INVISIBLE, '')

/** TeX that a script would typeset; its backslashes and stars are to stay as they are. */
const TEX = /\\\((?:[^\\]|\\[^()]){1,2000}\\\)|\\\[(?:[^\\]|\\[^[\]]){1,2000}\\\]|\$\$[^$]{1,2000}\$\$/
/** Between single dollars it needs a sign of TeX, and no digit after it, so that two prices are not taken for it. */
const INLINE_TEX = /\$(?=[^$`]{0,300}?[\\^_=])(?:[^\s$`](?:[^$`]{0,300}[^\s$`\\])?| [^$`]{1,300} )\$(?![\w$])/
/** Only what a Markdown reader would take for syntax, so that `snake_case`, `a < b` and `[1]` stay as written. */
const SYNTAX = /[`*]|\\(?![\w ])|\](?=\()|<(?=[a-zA-Z/!?])|&(?=#?\w{1,32};)|~(?=~)|(?<![a-zA-Z\d])_|_(?![a-zA-Z\d])/
const SPECIAL = new RegExp(`(${TEX.source}|${INLINE_TEX.source})|${SYNTAX.source}`, 'g')
const MAYBE_SPECIAL = /[`*\\\]<&~_$]/

export function escapeText(text: string): string {
  if (!MAYBE_SPECIAL.test(text)) return text
  return text.replace(SPECIAL, (found, tex) => (tex ? escapeTex(found) : `\\${found}`))
}

/** Escapes the brackets of a link's text, unless they are one pair or lie in code. */
export function escapeLabel(label: string): string {
  if (!/[[\]]/.test(label) || /^[^[\]]*\[[^[\]\\]*\][^[\]]*$/.test(label)) return label
  return label.replace(/\\.|`[^`]*`|[[\]]/g, (found) => (found.length > 1 ? found : `\\${found}`))
}

/** Keeps the start of a line from being read as a heading, list, quote, rule or link definition. */
export function escapeLineStart(line: string): string {
  if (/^(?:#{1,6}(?: |$)|[-+](?: |$)|>|[-=]+$|-[- ]+$|\[[^\]]+\]:)/.test(line)) return `\\${line}`
  return line.replace(/^(\d{1,9})([.)])(?= |$)/, '$1\\$2')
}

/** A run of backticks longer than any in the code. */
export function fenceFor(code: string, shortest: number): string {
  let length = shortest
  if (code.includes('`')) for (const [run] of code.matchAll(/`+/g)) length = Math.max(length, run.length + 1)
  return '`'.repeat(length)
}
