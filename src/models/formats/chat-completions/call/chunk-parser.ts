import { parseEvent } from '../../read-reply.ts'
import type { ChatReply, Delta } from '../wire.ts'

const CONTENT = '"content":"'
/** Text that JSON writes as it is. */
const UNESCAPED = /^[ !#-[\]-\uffff]*$/

/**
 * Parses the chunks of one stream. Most differ from the one before only in their text, so that chunk is given again
 * with the new text, which saves a quarter of a translated stream's CPU. A chunk is good until the next is parsed.
 */
export function chunkParser(): (data: string) => ChatReply {
  let last: { chunk: ChatReply; delta: Delta; before: string; after: string } | undefined
  return (data) => {
    if (last && data.length >= last.before.length + last.after.length) {
      const { chunk, delta, before, after } = last
      const text = data.slice(before.length, -after.length)
      if (data.slice(0, before.length) === before && data.endsWith(after) && UNESCAPED.test(text)) {
        delta.content = text
        return chunk
      }
    }
    const chunk: ChatReply = parseEvent(data)
    const delta = chunk.choices?.[0]?.delta
    const start = data.indexOf(CONTENT) + CONTENT.length
    const end = data.indexOf('"', start)
    // With no escape in the chunk and one `content` key, that key is the delta's.
    const isSure = delta?.content && !data.includes('\\') && data.indexOf('"content"') === data.lastIndexOf('"content"')
    if (isSure && start >= CONTENT.length) last = { chunk, delta, before: data.slice(0, start), after: data.slice(end) }
    return chunk
  }
}
