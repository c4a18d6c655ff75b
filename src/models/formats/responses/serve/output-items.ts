import { append } from '../../../../core/append.ts'
import type { CiteEvent } from '../../../../core/event.ts'
import type { JsonObject } from '../../../../core/json.ts'
import { LinkedText } from '../../linked-text.ts'
import type { FoundFiles } from '../file-search.ts'
import { callItem, customInput, type ToolDeclaration } from '../flat-tools.ts'
import type { Item } from '../wire.ts'
import type { EventStream } from './event-stream.ts'
import { outputItemId } from './ids.ts'

/**
 * A response's items. Each is kept just as its events have built it so far, because a keep-alive replaces the SDK's
 * copy of the response with this one.
 */
export class Output {
  readonly items: Item[] = []
  readonly stream: EventStream
  readonly #responseId: string

  constructor(responseId: string, stream: EventStream) {
    this.#responseId = responseId
    this.stream = stream
  }

  add(prefix: string, fields: JsonObject) {
    const index = this.items.length
    const item: Item = Object.assign({}, fields, { id: outputItemId(prefix, this.#responseId, index) })
    const { stream } = this
    this.items.push(item)
    stream.send('response.output_item.added', `"output_index":${index}`, { item })
    return {
      item,
      place: `"item_id":${JSON.stringify(item.id)},"output_index":${index}`,
      done: (last: JsonObject) =>
        stream.send('response.output_item.done', `"output_index":${index}`, { item: Object.assign(item, last) }),
    }
  }
}

export type OpenItem = ReturnType<Output['add']>

export class MessageOutput {
  readonly #stream: EventStream
  readonly #open: OpenItem
  readonly #place: string
  readonly #deltaPlace: string
  readonly #linked = new LinkedText()
  readonly #part = { type: 'output_text', annotations: [] as JsonObject[], logprobs: [], text: '' }

  constructor(output: Output, phase: unknown) {
    this.#stream = output.stream
    this.#open = output.add('msg', { type: 'message', status: 'in_progress', content: [], role: 'assistant', phase })
    this.#place = `${this.#open.place},"content_index":0`
    this.#deltaPlace = `${this.#place},"logprobs":[]`
    this.#open.item.content = [this.#part]
    this.#stream.send('response.content_part.added', this.#place, { part: this.#part })
  }

  write(text: string): void {
    this.#linked.add(text)
    this.#show(text)
  }

  cite(event: CiteEvent, files: FoundFiles | undefined): void {
    const { text, annotations } = this.#linked.cite(event)
    this.#show(text)
    for (const { start, end, citation } of annotations) {
      const { url, title, quote, match, snippet } = citation
      const annotation = {
        type: 'url_citation',
        end_index: end,
        start_index: start,
        title,
        url,
        ...(match && { content: quote, match }),
        ...(snippet && { snippet }),
        ...files?.annotationFor(citation, start),
      }
      const annotation_index = this.#part.annotations.push(annotation) - 1
      this.#stream.send('response.output_text.annotation.added', this.#place, { annotation_index, annotation })
    }
  }

  end(status: string): void {
    this.#stream.send('response.output_text.done', this.#deltaPlace, { text: this.#part.text })
    this.#stream.send('response.content_part.done', this.#place, { part: this.#part })
    this.#open.done({ status })
  }

  #show(text: string) {
    if (!text) return
    this.#part.text = append(this.#part.text, text)
    this.#stream.delta('response.output_text.delta', this.#deltaPlace, text)
  }
}

/** Reasoning is shown as a summary, which is the one form that every client reads. */
export class ReasoningOutput {
  readonly part = { type: 'summary_text', text: '' }
  readonly #stream: EventStream
  readonly #open: OpenItem
  readonly #place: string

  constructor(output: Output) {
    this.#stream = output.stream
    this.#open = output.add('rs', { type: 'reasoning', summary: [] })
    this.#place = `${this.#open.place},"summary_index":0`
  }

  get id(): string {
    return String(this.#open.item.id)
  }

  write(text: string): void {
    if (!text) return
    if (!this.part.text) {
      this.#open.item.summary = [this.part]
      this.#stream.send('response.reasoning_summary_part.added', this.#place, { part: this.part })
    }
    this.part.text = append(this.part.text, text)
    this.#stream.delta('response.reasoning_summary_text.delta', this.#place, text)
  }

  end(seal: string | undefined): void {
    if (this.part.text) {
      this.#stream.send('response.reasoning_summary_text.done', this.#place, { text: this.part.text })
      this.#stream.send('response.reasoning_summary_part.done', this.#place, { part: this.part })
    }
    this.#open.done({ encrypted_content: seal })
  }
}

export class CallOutput {
  readonly #stream: EventStream
  readonly #open: OpenItem
  readonly #isCustom: boolean
  #text = ''

  constructor(output: Output, callId: string, name: string, declaration: ToolDeclaration | undefined) {
    const fields = callItem(callId, name, '', declaration)
    this.#stream = output.stream
    this.#isCustom = fields.type === 'custom_tool_call'
    this.#open = output.add(this.#isCustom ? 'ctc' : 'fc', { ...fields, status: 'in_progress' })
  }

  /** A custom tool's text can only be extracted once the arguments are complete. */
  write(text: string): void {
    this.#text += text
    if (this.#isCustom || !text) return
    this.#open.item.arguments = this.#text
    this.#stream.delta('response.function_call_arguments.delta', this.#open.place, text)
  }

  end(): void {
    const { item, place, done } = this.#open
    if (this.#isCustom) {
      item.input = customInput(this.#text)
      this.#stream.send('response.custom_tool_call_input.delta', place, { delta: item.input })
      this.#stream.send('response.custom_tool_call_input.done', place, { input: item.input })
    } else {
      if (!this.#text) this.write('{}')
      this.#stream.send('response.function_call_arguments.done', place, { name: item.name, arguments: this.#text })
    }
    done({ status: 'completed' })
  }
}
