import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2'

/** The parts of the tokenizer that its types keep private. They are why package.json pins its exact version. */
interface Internals {
  buffer: string
  index: number
  write(chunk: string): void
  end(): void
  fastForwardTo(code: number): boolean
  stateCDATASequence(code: number): void
  stateInSpecialComment(code: number): void
}

const Base = Tokenizer as unknown as new (options: object, callbacks: TokenizerCallbacks) => Internals

/** htmlparser2's tokenizer for a page that is whole in memory. Its two jumps save half of the time on a usual page. */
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

  /** In HTML, CDATA is a comment that ends at the first `>`. The base would wait for a `]]>` that may never come. */
  override stateCDATASequence(code: number): void {
    this.stateInSpecialComment(code)
  }
}
