import type { ErrorCode } from '../core/error.ts'
import type { StopReason, TurnEvent, TurnResult, Usage } from '../core/event.ts'
import type { ServerCallPart } from '../core/message.ts'
import type { Citation, Source } from '../core/source.ts'
import type { ServerToolName } from '../core/tool.ts'
import { LinkedText } from '../models/formats/linked-text.ts'

export interface AnswerCitation extends Omit<Citation, 'opaque' | 'extras'> {
  /** `text.slice(start, end)` is its link. */
  start: number
  end: number
}

export type AnswerSource = Omit<Source, 'opaque'>

/** A search or fetch that failed. The model was told why, and went on. */
export interface ToolFailure {
  tool: ServerToolName
  code: ErrorCode
  message: string
}

export interface Answer {
  /** Markdown, with each citation as a link. */
  text: string
  citations: AnswerCitation[]
  /** All that the model read, cited or not. */
  sources: AnswerSource[]
  usage: Usage
  failures: ToolFailure[]
  /** Anything but `end` means that the text is not a whole answer. */
  stopReason: StopReason
}

export type AskEvent =
  /** Joined, these are the answer's `text`. A piece that holds links has their `citations`. */
  | { type: 'text'; text: string; citations?: AnswerCitation[] }
  | { type: 'reasoning'; text: string }
  | { type: 'tool_call'; tool: ServerToolName; input: ServerCallPart['input'] }
  | { type: 'tool_result'; tool: ServerToolName; sources: AnswerSource[]; failure?: ToolFailure }
  | { type: 'done'; answer: Answer }

const withoutSeal = ({ opaque: _, ...source }: Source): AnswerSource => source

export class AnswerWriter {
  readonly #linked = new LinkedText()
  readonly #citations: AnswerCitation[] = []
  readonly #failures: ToolFailure[] = []
  #gap = ''

  take(event: TurnEvent): AskEvent | undefined {
    switch (event.type) {
      case 'text': {
        const text = this.#gap + event.text
        this.#gap = ''
        this.#linked.add(text)
        return { type: 'text', text }
      }
      case 'cite':
        return this.#cite(event)
      case 'reasoning':
        return event
      case 'server_call':
        if (this.#linked.text.trim()) this.#gap = '\n\n'
        return { type: 'tool_call', tool: event.call.tool, input: event.call.input }
      case 'server_result': {
        const { tool, sources, error } = event.result
        const failure = error && { tool, ...error }
        if (failure) this.#failures.push(failure)
        return { type: 'tool_result', tool, sources: sources.map(withoutSeal), ...(failure && { failure }) }
      }
      default:
        return undefined
    }
  }

  finish({ sources, usage, stopReason }: TurnResult): Answer {
    return {
      text: this.#linked.text,
      citations: this.#citations,
      sources: sources.map(withoutSeal),
      usage,
      failures: this.#failures,
      stopReason,
    }
  }

  #cite(event: Extract<TurnEvent, { type: 'cite' }>): AskEvent | undefined {
    const before = this.#linked.text.length
    const { text, annotations } = this.#linked.cite(event)
    const last = annotations.at(-1)
    if (!last) return text ? { type: 'text', text } : undefined
    // Annotation offsets are in code points, and ours in UTF-16 units. `text` ends at the last annotation's end.
    const points = [...text]
    const indexOf = (point: number) => before + points.slice(0, point - last.end + points.length).join('').length
    const citations = annotations.map(({ start, end, citation: { opaque, extras, ...citation } }) => {
      return { ...citation, start: indexOf(start), end: indexOf(end) }
    })
    this.#citations.push(...citations)
    return { type: 'text', text, citations }
  }
}
