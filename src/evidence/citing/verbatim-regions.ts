/**
 * A span of an answer that cannot contain markers: code, maths or JSON. It is called with each character after the
 * opening one, and returns false at the first one outside it, so no buffering is needed.
 */
export type Region = (character: string) => boolean

const SHORTEST_FENCE = 3

/** Inline code, which ends with its line at the latest, or a fenced block. */
function code(mark: string, startsLine: boolean): Region {
  let opening = 1
  let isOpen = false
  let isFirstLine = true
  let isLineBlank = false
  let run = 0
  return (character) => {
    if (character === mark) {
      if (isOpen) run++
      else opening++
      return true
    }
    isOpen = true
    const isFence = opening >= SHORTEST_FENCE
    if (mark === '~' && !(isFence && startsLine)) return false
    // Models also close a fence at the end of its last line of code.
    const isLineEnd = character === '\n' || character === '\r'
    if (isFirstLine ? run === opening : run >= opening && (isLineEnd || (isLineBlank && character === ' ')))
      return false
    if (isLineEnd && !isFence) return false
    if (isLineEnd) isFirstLine = false
    isLineBlank = isLineEnd || (isLineBlank && run === 0 && ' \t>'.includes(character))
    run = 0
    return true
  }
}

/** Maths up to its closer. If that never comes, it ends with the paragraph, or with the sentence if it is inline. */
function maths(closer: string, opensInline: boolean): Region {
  let isInline = opensInline
  let last = ''
  return (character) => {
    if (last.endsWith(closer)) return false
    // `$$` may also open a block at the end of a line of prose.
    if (last === '' && character === '\n' && closer === '$$') isInline = false
    if (character === '\n' && (isInline || last.endsWith('\n'))) return false
    if (isInline && character === ' ' && /[\p{L}\]]\.$/u.test(last)) return false
    if (character !== '\r') last = last.slice(-1) + character
    return true
  }
}

/** `$x$` and `$$x$$`, but not `$5`, `$ 5` or `$AAPL`. */
function afterDollar(startsLine: boolean): Region {
  let region: Region | undefined
  let seen = ''
  return (character) => {
    if (seen.length < 3) seen += character
    if (region) return !/^(?:[A-Z]{2}|[a-z]{3}|\$\$)/.test(seen) && region(character)
    region = character === '$' ? maths('$$', !startsLine) : maths('$', true)
    return /[a-z\\[({|$]/i.test(character)
  }
}

/** `\(x\)` and `\[x\]`. */
function afterBackslash(): Region {
  let region: Region | undefined
  return (character) => {
    if (region) return region(character)
    region = character === '(' ? maths('\\)', true) : character === '[' ? maths('\\]', false) : () => false
    return '([`$'.includes(character)
  }
}

/** A JSON object or array, up to the first character that is not valid in JSON. */
function json(): Region {
  let depth = 1
  let inString = false
  let isEscaped = false
  return (character) => {
    if (depth === 0) return false
    if (inString) {
      inString = isEscaped || character !== '"'
      isEscaped = !isEscaped && character === '\\'
      return character !== '\n'
    }
    if (character === '"') inString = true
    else if (character === '{' || character === '[') depth++
    else if (character === '}' || character === ']') depth--
    else return /[\s\d:,.+\-Etruefalsn]/.test(character)
    return true
  }
}

/** The region that a character opens, if any. `startsLine` allows for a bullet before it. */
export function regionOpenedBy(character: string, previous: string, startsLine: boolean): Region | undefined {
  if (character === '`' || character === '~') return code(character, startsLine)
  if (character === '$') return /\w/.test(previous) ? undefined : afterDollar(startsLine)
  if (character === '\\') return afterBackslash()
  return character === '{' || (character === '[' && startsLine) ? json() : undefined
}
