/** One UTF-16 unit of a string, and how the JSON spells it. */
export interface JsonCharacter {
  value: string
  raw: string
}

/** Gets every character of the JSON once, in order. `key` is that of the value, or of the array that holds it. */
export interface JsonListener {
  /** Punctuation, white space, keys, the quotes of strings, and any text around the JSON. */
  syntax(text: string): void
  startString(key: string): void
  characters(characters: JsonCharacter[]): void
  endString(): void
  number(text: string, key: string): void
  /** Brackets right after a value, as in `{"a": 5 [1]}`, where JSON allows none. */
  strayList(text: string): void
}

const ESCAPES: Record<string, string> = { b: '\b', f: '\f', n: '\n', r: '\r', t: '\t' }
const MAX_KEY_LENGTH = 100
const MAX_TOKEN_LENGTH = 40
/** Deeper values are read as if they were at this depth. */
const MAX_DEPTH = 1000

/** Finds the values in JSON as it streams. It validates nothing, and what it cannot read passes as syntax. */
export class JsonScanner {
  readonly #listener: JsonListener
  readonly #containers: { isObject: boolean; key: string }[] = []
  #state: 'syntax' | 'key' | 'string' | 'number' | 'stray' = 'syntax'
  /** The last character of syntax that is not white space. */
  #last = ''
  /** An escape, a number or a stray list that has not ended. */
  #token = ''
  #syntax = ''
  #characters: JsonCharacter[] = []

  constructor(listener: JsonListener) {
    this.#listener = listener
  }

  write(text: string): void {
    for (let at = 0; at < text.length; at++) this.#read(text.charAt(at))
    this.#flush()
  }

  end(): void {
    if (this.#state === 'string') this.#listener.endString()
    this.#endToken()
    this.#flush()
  }

  #read(character: string): void {
    if (this.#state === 'key' || this.#state === 'string') this.#readQuoted(character)
    else if (this.#state === 'syntax') this.#readSyntax(character)
    else if (this.#state === 'stray' && character === ']') {
      this.#listener.strayList(this.#token + character)
      this.#token = ''
      this.#state = 'syntax'
    } else if (
      this.#token.length < MAX_TOKEN_LENGTH &&
      (this.#state === 'number' ? /[\d.eE+-]/ : /[\d, ]/).test(character)
    )
      this.#token += character
    else {
      this.#endToken()
      this.#readSyntax(character)
    }
  }

  #endToken(): void {
    if (this.#state === 'number') this.#listener.number(this.#token, this.#containers.at(-1)?.key ?? '')
    else if (this.#state !== 'key') this.#syntax += this.#token
    this.#token = ''
    this.#state = 'syntax'
  }

  #readSyntax(character: string): void {
    const container = this.#containers.at(-1)
    const last = this.#last
    const isStray = character === '[' && /["}\]\d]/.test(last)
    if (isStray || (container && /[\d-]/.test(character))) {
      this.#flush()
      this.#state = isStray ? 'stray' : 'number'
      this.#token = character
      this.#last = '0'
      return
    }
    this.#syntax += character
    if (character.trim()) this.#last = character
    if (character === '}' || character === ']') this.#containers.pop()
    else if (character === '{' || character === '[') {
      if (this.#containers.length < MAX_DEPTH)
        this.#containers.push({ isObject: character === '{', key: container?.key ?? '' })
    } else if (character === '"' && container?.isObject && last !== ':') {
      container.key = ''
      this.#state = 'key'
    } else if (character === '"' && (container || last === '')) {
      this.#flush()
      this.#state = 'string'
      this.#listener.startString(container?.key ?? '')
    }
  }

  #readQuoted(character: string): void {
    const isKey = this.#state === 'key'
    const raw = this.#token + character
    if (raw === '"' && !isKey) {
      this.#flush()
      this.#listener.endString()
    }
    if (isKey || raw === '"') this.#syntax += character
    if (raw === '"') this.#state = 'syntax'
    this.#token = raw.startsWith('\\') && /^\\(?:u[\da-fA-F]{0,3})?$/.test(raw) ? raw : ''
    if (raw === '"' || this.#token) return
    const value = raw.length === 6 ? String.fromCharCode(Number.parseInt(raw.slice(2), 16)) : undefined
    const decoded = value ?? (raw.length === 2 ? ESCAPES[character] : undefined) ?? character
    const container = this.#containers.at(-1)
    if (!isKey) this.#characters.push({ value: decoded, raw })
    else if (container && container.key.length < MAX_KEY_LENGTH) container.key += decoded
  }

  #flush(): void {
    if (this.#syntax) this.#listener.syntax(this.#syntax)
    if (this.#characters.length > 0) this.#listener.characters(this.#characters)
    this.#syntax = ''
    this.#characters = []
  }
}
