import { hiddenCallFilter, type ShowsTool } from '../../hidden-calls.ts'
import { LinkedText } from '../../linked-text.ts'
import type { ReplyWriter } from '../../served-format.ts'

/** Hides the tools that the client did not declare. A citation needs its result block, so theirs become links. */
export function withHiddenTools(writer: ReplyWriter, shows: ShowsTool): ReplyWriter {
  const filter = hiddenCallFilter(shows)
  const linked = new LinkedText()
  const shownUrls = new Set<string>()
  return {
    emit(given) {
      const event = filter(given)
      if (!event) return
      if (event.type === 'server_result') for (const { url } of event.result.sources) shownUrls.add(url)
      if (event.type === 'text') linked.add(event.text)
      // JSON takes no link, so there a citation stays one.
      const hasBlock = event.type === 'cite' && (event.json || event.citations.some(({ url }) => shownUrls.has(url)))
      writer.emit(event.type === 'cite' && !hasBlock ? { type: 'text', text: linked.cite(event).text } : event)
    },
    keepAlive: () => writer.keepAlive(),
    finish: (result) => writer.finish(result),
    fail: (error) => writer.fail(error),
  }
}
