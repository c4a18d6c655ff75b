import { type JsonObject, objectsIn } from '../../../../core/json.ts'
import { estimatePrompt } from '../../../../turn/context-budget.ts'
import { applyWorkaround, isBadRequest, sendAdapting } from '../../adapt-request.ts'
import type { CalledFormat, PassthroughRequest, Upstream } from '../../called-format.ts'
import { withUpstreamModel } from '../../model-name.ts'
import { parseRequest } from '../../parse-request.ts'
import { isEventStream, parseEvent, readEvents, readJson } from '../../read-reply.ts'
import { brokenReply, unfinishedReply } from '../../upstream-errors.ts'
import { FORMAT, isSearchType, SearchOptions } from '../wire.ts'
import { writeSearchTool } from './hosted-search.ts'
import { passReply } from './pass-reply.ts'
import { readUsage } from './read-outcome.ts'
import { ReplyReader } from './reply-reader.ts'
import { TRANSLATION_WORKAROUNDS, WORKAROUNDS } from './workarounds.ts'
import { declarationsIn, writeRequest } from './write-request.ts'

const path = '/responses'

/** Uses the provider's type name for the search tool, and rejects a rule that the provider would ignore. */
function withSearchOf(upstream: Upstream, passthrough: PassthroughRequest): PassthroughRequest {
  const tools = objectsIn(passthrough.body.tools)
  const given = tools.find(({ type }) => isSearchType(type))
  if (!given) return passthrough
  const { type } = writeSearchTool({ ...parseRequest(SearchOptions, given), extras: { [FORMAT]: given } }, upstream)
  if (type === given.type) return passthrough
  const body = { ...passthrough.body, tools: tools.map((tool) => (tool === given ? { ...tool, type } : tool)) }
  return { ...passthrough, body, bytes: undefined }
}

export const callResponses: CalledFormat = {
  async call(request, upstream, sink, signal) {
    const declarations = declarationsIn(request, upstream)
    const workarounds = request.extras?.[FORMAT] ? WORKAROUNDS : TRANSLATION_WORKAROUNDS
    const { reply } = await sendAdapting<JsonObject>(
      writeRequest(request, declarations, upstream),
      (body) => upstream.post({ path, body, signal }),
      (body, error) =>
        isBadRequest(error) ? applyWorkaround(body, `${error.message} ${error.param}`, workarounds) : undefined,
    )
    const reader = new ReplyReader(sink, {
      issuer: upstream.issuer,
      hosted: request.hosted !== undefined,
      declarations,
    })
    if (isEventStream(reply)) {
      const onEvent = (data: string) => {
        if (!reader.response && data !== '[DONE]') reader.read(parseEvent(data))
      }
      await readEvents(reply, onEvent, sink, signal)
    } else {
      const whole = await readJson(reply, signal)
      if (!whole.error && !Array.isArray(whole.output)) throw brokenReply('has no output')
      reader.readWhole(whole)
    }
    if (!reader.response) throw unfinishedReply()
    const usage = readUsage(reader.response)
    usage.inputTokens ||= estimatePrompt(request.messages, request.tools)
    return { stopReason: reader.stopReason, usage }
  },

  async pass(passthrough, upstream) {
    const outgoing = withUpstreamModel(withSearchOf(upstream, passthrough), upstream.model)
    return passReply(await upstream.post({ path, ...outgoing }), passthrough, upstream)
  },
}
