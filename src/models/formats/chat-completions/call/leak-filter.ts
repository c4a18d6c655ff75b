import type { FunctionTool, Tool } from '../../../../core/tool.ts'
import { CALL_SYNTAXES, type CallSyntax, STRAY_CLOSERS } from './leaked-calls.ts'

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
  readonly #syntaxes: readonly CallSyntax[]
  readonly #listener: LeakListener
  readonly #think: string
  readonly #endThink: string
  /** Closing tags that are removed where nothing is open. A chat template may have opened the thinking block. */
  readonly #strayClosers: readonly string[]
  #buffer = ''
  /** The call or thinking block that the buffered text belongs to. */
  #inside: CallSyntax | 'thinking' | undefined
  /** The call's text so far, except the tail in `#buffer` that may be the start of its closer. */
  #body = ''
  #code: 'fence' | 'inline' | undefined
  #atStart = true
  #skipsSpace = false

  /** Without `allowsBareCalls`, a reply that is bare JSON is an answer, and never a call. */
  constructor(tools: readonly Tool[], allowsBareCalls: boolean, listener: LeakListener, thinkingTag = 'think') {
    this.#think = `<${thinkingTag}>`
    this.#endThink = `</${thinkingTag}>`
    this.#tools = new Map(tools.flatMap((tool) => (tool.type === 'function' ? [[tool.name, tool]] : [])))
    this.#syntaxes =
      this.#tools.size === 0 ? [] : allowsBareCalls ? CALL_SYNTAXES : CALL_SYNTAXES.filter((syntax) => !syntax.leading)
    this.#strayClosers = [this.#endThink, ...(this.#tools.size > 0 ? STRAY_CLOSERS : [])]
    this.#listener = listener
  }

  write(text: string): void {
    const isPlain = !this.#buffer && !this.#inside && !this.#atStart && !this.#skipsSpace && !WATCHED.test(text)
    if (!isPlain) {
      this.#buffer += text
      // Leading white space decides nothing. Scanning it again for each chunk would take quadratic time.
      if (this.#atStart && !this.#inside && !/\S/.test(text)) return
      while (this.#buffer && this.#step(false));
    } else if (text) this.#listener.text(text)
  }

  end(): void {
    while ((this.#buffer || this.#inside) && this.#step(true));
  }

  #step(atEnd: boolean): boolean {
    if (this.#inside === 'thinking') return this.#readThinking(atEnd)
    if (this.#inside) return this.#readCall(this.#inside, atEnd)
    if (this.#skipsSpace) {
      this.#buffer = this.#buffer.trimStart()
      this.#skipsSpace = this.#buffer === ''
      return true
    }
    return this.#atStart ? this.#readStart(atEnd) : this.#readText(atEnd)
  }

  #readStart(atEnd: boolean): boolean {
    const text = this.#buffer.trimStart()
    const openers = [this.#think, this.#endThink, ...this.#syntaxes.map(({ opener }) => opener)]
    if (!atEnd && openers.some((opener) => opener.length > text.length && opener.startsWith(text))) return false
    const syntax = this.#syntaxes.find(({ opener }) => text.startsWith(opener))
    if (text.startsWith(this.#think) || text.startsWith(this.#endThink)) {
      this.#buffer = text.startsWith(this.#think) ? text.slice(this.#think.length) : text
      this.#inside = 'thinking'
    } else if (syntax && (syntax.mayBeCall?.(text.slice(syntax.opener.length), this.#tools) ?? true)) {
      if (syntax.mayBeCall && !atEnd && text.length < 200) return false
      this.#buffer = text.slice(syntax.opener.length)
      this.#inside = syntax
    } else this.#atStart = false
    return true
  }

  #readText(atEnd: boolean): boolean {
    const at = this.#buffer.search(WATCHED)
    if (at !== 0) return this.#release(at < 0 ? this.#buffer.length : at)
    const text = this.#buffer
    const openers = this.#code ? [] : this.#syntaxes.filter((syntax) => !syntax.leading)
    const closers = this.#code ? [] : this.#strayClosers
    const watched = [FENCE, ...closers, ...openers.map(({ opener }) => opener)]
    if (!atEnd && watched.some((opener) => opener.length > text.length && opener.startsWith(text))) return false

    if (text.startsWith(FENCE)) {
      this.#code = this.#code === 'fence' ? undefined : 'fence'
      return this.#release(FENCE.length)
    }
    if (this.#code !== 'fence' && /^[`\n]/.test(text))
      this.#code = text[0] === '`' && !this.#code ? 'inline' : undefined
    const stray = closers.find((closer) => text.startsWith(closer))
    if (stray) {
      this.#buffer = text.slice(stray.length)
      return true
    }
    this.#inside = openers.find(({ opener }) => text.startsWith(opener))
    if (!this.#inside) return this.#release(1)
    this.#buffer = text.slice(this.#inside.opener.length)
    return true
  }

  #release(length: number): true {
    this.#listener.text(this.#buffer.slice(0, length))
    this.#buffer = this.#buffer.slice(length)
    return true
  }

  #readThinking(atEnd: boolean): boolean {
    const { before, closed } = this.#takeUpTo(this.#endThink, atEnd)
    if (before) this.#listener.reasoning(before)
    if (closed) this.#leave()
    return closed
  }

  #readCall(syntax: CallSyntax, atEnd: boolean): boolean {
    const { before, closed, closer } = this.#takeUpTo(syntax.closer, atEnd)
    this.#body += before
    if (!closed) return false
    const body = this.#body
    const calls = syntax.parse(body, this.#tools)
    this.#body = ''
    this.#atStart = false
    if (calls.length > 0 && calls.every(({ name }) => this.#tools.has(name))) {
      for (const call of calls) this.#listener.call(call.name, call.arguments)
      this.#leave()
    } else {
      this.#inside = undefined
      this.#listener.text(syntax.opener + body + closer)
    }
    return true
  }

  /** Takes the buffered text up to `closer`, or as much of it as cannot be the start of `closer`. */
  #takeUpTo(closer: string | undefined, atEnd: boolean) {
    const text = this.#buffer
    const at = closer ? text.indexOf(closer) : -1
    if (closer && at >= 0) {
      this.#buffer = text.slice(at + closer.length)
      return { before: text.slice(0, at), closed: true, closer }
    }
    const tail = atEnd || !closer ? -1 : text.lastIndexOf('<')
    const end = tail >= 0 && closer?.startsWith(text.slice(tail)) ? tail : text.length
    this.#buffer = text.slice(end)
    return { before: text.slice(0, end), closed: atEnd, closer: '' }
  }

  #leave() {
    this.#inside = undefined
    this.#skipsSpace = true
  }
}
