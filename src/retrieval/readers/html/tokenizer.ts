import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2'

/** The parts of the tokenizer that its types keep private. They are why package.json pins its exact version. */
interface Internals {
  buffer: string
  index: number
  write(chunk: string): void
  end(): void
  fastForwardTo(code: number): boolean
  stateInTagName(code: number): void
  stateInClosingTagName(code: number): void
  stateInAttributeName(code: number): void
  stateBeforeAttributeValue(code: number): void
  stateInAttributeValueDoubleQuotes(code: number): void
  stateCDATASequence(code: number): void
  stateInSpecialComment(code: number): void
}

const EQUALS = 61
const QUOTE = 34
const HYPHEN = 45

const Base = Tokenizer as unknown as new (options: object, callbacks: TokenizerCallbacks) => Internals

/** htmlparser2's tokenizer for a page that is whole in memory. Its jumps save half of the time on a usual page. */
export class PageTokenizer extends Base {
  constructor(callbacks: TokenizerCallbacks) {
    // Entities are decoded later, and only in the text that is read.
    super({ decodeEntities: false }, callbacks)
  }

  /** Called at the end of a start tag: goes on from `position` without looking at what lies between. */
  skipTo(position: number): void {
    this.index = position - 1
  }

  /** The native search, in place of a loop over each character of a text or an attribute. */
  override fastForwardTo(code: number): boolean {
    const { buffer } = this
    // Worked out each time: V8 throws its compiled code away on meeting a branch that it has not seen taken.
    const last = buffer.length - 1
    const found = buffer.indexOf(String.fromCharCode(code), this.index + 1)
    this.index = found < 0 ? last : found
    return found >= 0
  }

  override stateInTagName(): void {
    super.stateInTagName(this.passLetters())
  }

  override stateInClosingTagName(): void {
    super.stateInClosingTagName(this.passLetters())
  }

  override stateInAttributeName(): void {
    const code = this.passLetters()
    super.stateInAttributeName(code)
    // Nearly every value starts with `="`, and is read here without two more turns of the state machine.
    if (code !== EQUALS || this.buffer.charCodeAt(this.index + 1) !== QUOTE) return
    this.index++
    this.stateBeforeAttributeValue(QUOTE)
    this.stateInAttributeValueDoubleQuotes(0)
  }

  /** Runs over the letters of a name without a turn of the state machine for each, and returns what follows them. */
  private passLetters(): number {
    const { buffer } = this
    let at = this.index
    let code = buffer.charCodeAt(at)
    while ((code >= 97 || code === HYPHEN) && at + 1 < buffer.length) code = buffer.charCodeAt(++at)
    this.index = at
    return code
  }

  /** In HTML, CDATA is a comment that ends at the first `>`. The base would wait for a `]]>` that may never come. */
  override stateCDATASequence(code: number): void {
    this.stateInSpecialComment(code)
  }
}
