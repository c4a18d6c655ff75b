import { isObject } from '../../../../core/json.ts'
import { parseEvent } from '../../read-reply.ts'
import type { ChatReply, Delta } from '../wire.ts'

const CONTENT = /(?<="content": ?")[^"\\]+(?=")/
const NEEDS_NO_UNESCAPING = /^[ !#-[\]-\uffff]*$/
/** Some servers put a counter or random padding in each chunk, so that no two are alike. */
const MAX_TEMPLATES = 4

/** A chunk of text, and its JSON before and after that text. */
interface Template {
  chunk: ChatReply
  delta: Delta
  before: string
  after: string
}

function templateOf(json: string, chunk: ChatReply): Template | undefined {
  const delta: Delta | null | undefined = chunk.choices?.[0]?.delta
  const found = CONTENT.exec(json)
  if (!found || !delta || found[0] !== delta.content || json.indexOf('"content"') !== json.lastIndexOf('"content"'))
    return undefined
  // A reader may keep or change a part that is an object.
  if (Object.values(delta).some((value) => isObject(value) || Array.isArray(value))) return undefined
  return { chunk, delta, before: json.slice(0, found.index), after: json.slice(found.index + found[0].length) }
}

/**
 * Parses the chunks of one stream. One that differs from an earlier chunk only in its text is not parsed: that chunk is
 * given again, with the new text. With `JSON.parse` for each, translation misses its CPU target (docs/benchmarks.md).
 */
export function createChunkParser(): (json: string) => ChatReply {
  let template: Template | undefined
  let templates = 0
  return (json) => {
    if (template) {
      const { chunk, delta, before, after } = template
      const end = json.length - after.length
      const text = json.slice(before.length, end)
      if (
        text &&
        json.slice(0, before.length) === before &&
        json.slice(end) === after &&
        NEEDS_NO_UNESCAPING.test(text)
      ) {
        delta.content = text
        return chunk
      }
    }
    const chunk: ChatReply = parseEvent(json)
    const next = templates < MAX_TEMPLATES ? templateOf(json, chunk) : undefined
    if (next) [template, templates] = [next, templates + 1]
    return chunk
  }
}
