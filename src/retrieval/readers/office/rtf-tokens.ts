export type RtfToken =
  | { type: 'open' | 'close' }
  | { type: 'word'; word: string; value: number | undefined }
  /** Bytes in the current font's code page, one to a character. */
  | { type: 'bytes'; bytes: string }

const TOKEN = /\\([a-z]{1,32})(-?\d{1,10})? ?|\\'([\da-f]{2})|\\([\s\S])|([{}])|([^\\{}\r\n]+)/gi

function symbolToken(symbol: string): RtfToken {
  if ('\\{}'.includes(symbol)) return { type: 'bytes', bytes: symbol }
  return { type: 'word', word: symbol === '\n' || symbol === '\r' ? 'par' : symbol, value: undefined }
}

/** `source` is the file as Latin-1. */
export function* rtfTokens(source: string): Generator<RtfToken> {
  const pattern = new RegExp(TOKEN)
  for (let match = pattern.exec(source); match; match = pattern.exec(source)) {
    const [, word, digits, hex, symbol, brace, text = ''] = match
    if (word === 'bin') pattern.lastIndex += Math.max(0, Number(digits ?? 0))
    else if (word) yield { type: 'word', word, value: digits === undefined ? undefined : Number(digits) }
    else if (brace) yield { type: brace === '{' ? 'open' : 'close' }
    else if (symbol) yield symbolToken(symbol)
    else yield { type: 'bytes', bytes: hex ? String.fromCharCode(Number.parseInt(hex, 16)) : text }
  }
}
