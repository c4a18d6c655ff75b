import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2'

const CDATA = '<![CDATA['

/** Runs htmlparser2's tokenizer over a page that is whole in memory, and can skip parts of it. */
export class PageTokenizer {
  /** Add this to a position that a callback gets, to have its position in the page. */
  offset = 0
  private readonly tokenizer: Tokenizer
  private source = ''
  private resumeAt: number | undefined

  constructor(callbacks: TokenizerCallbacks) {
    // Entities are decoded later, and only in the text that is read.
    this.tokenizer = new Tokenizer({ decodeEntities: false }, callbacks)
  }

  run(html: string): void {
    this.source = html
    this.resumeAt = 0
    while (this.resumeAt !== undefined) {
      this.offset = this.resumeAt
      this.resumeAt = undefined
      this.tokenizer.reset()
      this.tokenizer.write(this.source.slice(this.offset))
      if (this.resumeAt === undefined) this.tokenizer.end()
    }
  }

  /**
   * In HTML, CDATA is a comment that ends at the first `>`, but the tokenizer waits for a `]]>` that may never come. It
   * does read the lower-case form as such a comment. Few pages have any outside scripts, so only the first one that is
   * met, just before `position`, has the page rewritten.
   */
  rereadCdata(position: number): void {
    const from = Math.max(this.offset + position - CDATA.length, 0)
    const found = this.source.slice(from, this.offset + position + CDATA.length - 2).indexOf(CDATA)
    if (found < 0) return
    this.source = this.source.replaceAll(CDATA, CDATA.toLowerCase())
    this.skipTo(from + found)
  }

  /** Goes on from `position` in the page, without reading what lies between. */
  skipTo(position: number): void {
    this.resumeAt = position
    this.tokenizer.pause()
  }
}
