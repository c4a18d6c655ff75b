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
  stateCDATASequence(code: number): void
  stateInSpecialComment(code: number): void
}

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
    const found = this.buffer.indexOf(String.fromCharCode(code), this.index + 1)
    this.index = found < 0 ? this.buffer.length - 1 : found
    return found >= 0
  }

  override stateInTagName(): void {
    super.stateInTagName(this.passLetters())
  }

  override stateInClosingTagName(): void {
    super.stateInClosingTagName(this.passLetters())
  }

  override stateInAttributeName(): void {
    super.stateInAttributeName(this.passLetters())
  }

  /** Runs over the letters of a name without a turn of the state machine for each, and returns what follows them. */
  private passLetters(): number {
    const { buffer } = this
    let at = this.index
    let code = buffer.charCodeAt(at)
    while (code >= 97 && at + 1 < buffer.length) code = buffer.charCodeAt(++at)
    this.index = at
    return code
  }

  /** In HTML, CDATA is a comment that ends at the first `>`. The base would wait for a `]]>` that may never come. */
  override stateCDATASequence(code: number): void {
    this.stateInSpecialComment(code)
  }
}
