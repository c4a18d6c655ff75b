import type { FunctionTool, Tool } from '../../../../core/tool.ts'
import { LEAKS, type Leak } from './leaked-calls.ts'

export interface LeakListener {
  text(text: string): void
  reasoning(text: string): void
  call(name: string, input: string): void
}

const FENCE = '```'
/** Where an opener, a fence or a piece of inline code may begin or end. */
const WATCHED = /[<[`\n]/

/**
 * Takes tool calls and reasoning out of a model's text, where its server left them in. A call counts only for a
 * declared tool and outside code, because the model may be quoting a page. Only what may be an opener is held back.
 */
export class LeakFilter {
  readonly #tools: Map<string, FunctionTool>
  readonly #leaks: readonly Leak[]
  readonly #listener: LeakListener
  readonly #think: string
  readonly #endThink: string
  #held = ''
  /** What the held text is the inside of. */
  #inside: Leak | 'thinking' | undefined
  /** The pieces of a call so far, less the tail in `#held` where its closer may have begun. */
  #body = ''
  #code: 'fence' | 'inline' | undefined
  #atStart = true
  #skipsSpace = false

  /** Without `takesLeading`, a reply that is bare JSON is an answer, and never a call. */
  constructor(tools: readonly Tool[], takesLeading: boolean, listener: LeakListener, thinkingTag = 'think') {
    this.#think = `<${thinkingTag}>`
    this.#endThink = `</${thinkingTag}>`
    this.#tools = new Map(tools.flatMap((tool) => (tool.type === 'function' ? [[tool.name, tool]] : [])))
    this.#leaks = this.#tools.size === 0 ? [] : takesLeading ? LEAKS : LEAKS.filter((leak) => !leak.leading)
    this.#listener = listener
  }

  write(text: string): void {
    const isPlain = !this.#held && !this.#inside && !this.#atStart && !this.#skipsSpace && !WATCHED.test(text)
    if (!isPlain) {
      this.#held += text
      // Blanks decide nothing at the start, and a model that writes only blanks must not have them all read each time.
      if (this.#atStart && !this.#inside && !/\S/.test(text)) return
      while (this.#held && this.#step(false));
    } else if (text) this.#listener.text(text)
  }

  end(): void {
    while ((this.#held || this.#inside) && this.#step(true));
  }

  /** Deals with the start of the held text. False when that must wait for more. */
  #step(atEnd: boolean): boolean {
    if (this.#inside === 'thinking') return this.#readThinking(atEnd)
    if (this.#inside) return this.#readCall(this.#inside, atEnd)
    if (this.#skipsSpace) {
      this.#held = this.#held.trimStart()
      this.#skipsSpace = this.#held === ''
      return true
    }
    return this.#atStart ? this.#readStart(atEnd) : this.#readText(atEnd)
  }

  #readStart(atEnd: boolean): boolean {
    const text = this.#held.trimStart()
    const openers = [this.#think, this.#endThink, ...this.#leaks.map(({ opener }) => opener)]
    if (!atEnd && openers.some((opener) => opener.length > text.length && opener.startsWith(text))) return false
    const leak = this.#leaks.find(({ opener }) => text.startsWith(opener))
    if (text.startsWith(this.#think) || text.startsWith(this.#endThink)) {
      this.#held = text.startsWith(this.#think) ? text.slice(this.#think.length) : text
      this.#inside = 'thinking'
    } else if (leak && (leak.mayBeCall?.(text.slice(leak.opener.length), this.#tools) ?? true)) {
      if (leak.mayBeCall && !atEnd && text.length < 200) return false
      this.#held = text.slice(leak.opener.length)
      this.#inside = leak
    } else this.#atStart = false
    return true
  }

  #readText(atEnd: boolean): boolean {
    const at = this.#held.search(WATCHED)
    if (at !== 0) return this.#release(at < 0 ? this.#held.length : at)
    const text = this.#held
    const openers = this.#code ? [] : this.#leaks.filter((leak) => !leak.leading)
    const watched = [FENCE, ...(this.#code ? [] : [this.#endThink]), ...openers.map(({ opener }) => opener)]
    if (!atEnd && watched.some((opener) => opener.length > text.length && opener.startsWith(text))) return false

    if (text.startsWith(FENCE)) {
      this.#code = this.#code === 'fence' ? undefined : 'fence'
      return this.#release(FENCE.length)
    }
    if (this.#code !== 'fence' && /^[`\n]/.test(text))
      this.#code = text[0] === '`' && !this.#code ? 'inline' : undefined
    else if (!this.#code && text.startsWith(this.#endThink)) {
      // The template opened the thinking, so it has gone out as text already. Only the stray tag can be saved.
      this.#held = text.slice(this.#endThink.length)
      return true
    }
    this.#inside = openers.find(({ opener }) => text.startsWith(opener))
    if (!this.#inside) return this.#release(1)
    this.#held = text.slice(this.#inside.opener.length)
    return true
  }

  #release(length: number): true {
    this.#listener.text(this.#held.slice(0, length))
    this.#held = this.#held.slice(length)
    return true
  }

  #readThinking(atEnd: boolean): boolean {
    const { before, closed } = this.#takeUpTo(this.#endThink, atEnd)
    if (before) this.#listener.reasoning(before)
    if (closed) this.#leave()
    return closed
  }

  #readCall(leak: Leak, atEnd: boolean): boolean {
    const { before, closed, closer } = this.#takeUpTo(leak.closer, atEnd)
    this.#body += before
    if (!closed) return false
    const body = this.#body
    const calls = leak.parse(body, this.#tools)
    this.#body = ''
    this.#atStart = false
    if (calls.length > 0 && calls.every(({ name }) => this.#tools.has(name))) {
      for (const call of calls) this.#listener.call(call.name, call.arguments)
      this.#leave()
    } else {
      this.#inside = undefined
      this.#listener.text(leak.opener + body + closer)
    }
    return true
  }

  /** Takes the held text up to `closer`, or as much of it as cannot be the start of `closer`. */
  #takeUpTo(closer: string | undefined, atEnd: boolean) {
    const text = this.#held
    const at = closer ? text.indexOf(closer) : -1
    if (closer && at >= 0) {
      this.#held = text.slice(at + closer.length)
      return { before: text.slice(0, at), closed: true, closer }
    }
    const tail = atEnd || !closer ? -1 : text.lastIndexOf('<')
    const end = tail >= 0 && closer?.startsWith(text.slice(tail)) ? tail : text.length
    this.#held = text.slice(end)
    return { before: text.slice(0, end), closed: atEnd, closer: '' }
  }

  #leave() {
    this.#inside = undefined
    this.#skipsSpace = true
  }
}
