import { Tokenizer, type TokenizerCallbacks } from 'htmlparser2'

/** Runs htmlparser2's tokenizer over a page that is whole in memory, and can skip parts of it. */
export class PageTokenizer {
  /** Add this to a position that a callback gets, to have its position in the page. */
  offset = 0
  private readonly tokenizer: Tokenizer
  private resumeAt: number | undefined

  constructor(callbacks: TokenizerCallbacks) {
    // Entities are decoded later, and only in the text that is read.
    this.tokenizer = new Tokenizer({ decodeEntities: false }, callbacks)
  }

  run(html: string): void {
    // In HTML, CDATA is a comment that ends at the first `>`, but the tokenizer would wait for a `]]>` that may never
    // come. It does read the lower-case form as such a comment, and no position changes.
    const source = html.replaceAll('<![CDATA[', '<![cdata[')
    this.resumeAt = 0
    while (this.resumeAt !== undefined) {
      this.offset = this.resumeAt
      this.resumeAt = undefined
      this.tokenizer.reset()
      this.tokenizer.write(source.slice(this.offset))
    }
    this.tokenizer.end()
  }

  /** Called at the end of a start tag: goes on from `position` in the page, without reading what lies between. */
  skipTo(position: number): void {
    this.resumeAt = position
    this.tokenizer.pause()
  }
}
