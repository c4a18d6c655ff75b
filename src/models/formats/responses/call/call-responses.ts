import { type JsonObject, objectsIn } from '../../../../core/json.ts'
import type { HttpReply } from '../../../../runtime/http-client.ts'
import { estimatePrompt } from '../../../../turn/context-budget.ts'
import type { CalledFormat, PassthroughRequest, Upstream } from '../../called-format.ts'
import { renamed } from '../../model-name.ts'
import { parseRequest } from '../../parse-request.ts'
import { isEventStream, parseEvent, readEvents, readJson } from '../../read-reply.ts'
import { brokenReply } from '../../upstream-errors.ts'
import { FORMAT, isSearchType, SearchOptions } from '../wire.ts'
import { writeSearchTool } from './hosted-search.ts'
import { passReply } from './pass-reply.ts'
import { readUsage } from './read-outcome.ts'
import { repaired } from './repairs.ts'
import { ReplyReader } from './reply-reader.ts'
import { originsIn, writeRequest } from './write-request.ts'

const path = '/responses'

/** Posts a request, and again where its refusal says how to mend it. */
async function post(
  upstream: Upstream,
  body: JsonObject,
  isTranslated: boolean,
  signal: AbortSignal,
): Promise<HttpReply> {
  try {
    return await upstream.post({ path, body, signal })
  } catch (error) {
    const mended = repaired(body, error, isTranslated)
    if (!mended) throw error
    return post(upstream, mended, isTranslated, signal)
  }
}

/** A search goes under the name that the provider has for it, and a rule that would be ignored there is refused. */
function withSearchOf(upstream: Upstream, passthrough: PassthroughRequest): PassthroughRequest {
  const tools = objectsIn(passthrough.body.tools)
  const given = tools.find(({ type }) => isSearchType(type))
  if (!given) return passthrough
  const { type } = writeSearchTool({ ...parseRequest(SearchOptions, given), extras: { [FORMAT]: given } }, upstream)
  if (type === given.type) return passthrough
  const body = { ...passthrough.body, tools: tools.map((tool) => (tool === given ? { ...tool, type } : tool)) }
  return { ...passthrough, body, text: undefined }
}

export const callResponses: CalledFormat = {
  async call(request, upstream, sink, signal) {
    const origins = originsIn(request, upstream)
    const reply = await post(upstream, writeRequest(request, origins, upstream), !request.extras?.[FORMAT], signal)
    const reader = new ReplyReader(sink, { issuer: upstream.issuer, hosted: request.hosted !== undefined, origins })
    if (isEventStream(reply)) {
      const onEvent = (data: string) => {
        if (!reader.response && data !== '[DONE]') reader.read(parseEvent(data))
      }
      await readEvents(reply, { onEvent, drained: () => sink.drained() }, signal)
    } else {
      const whole = await readJson(reply, signal)
      if (!whole.error && !Array.isArray(whole.output)) throw brokenReply('has no output')
      reader.readWhole(whole)
    }
    if (!reader.response) throw brokenReply('ended before the answer was finished')
    const usage = readUsage(reader.response)
    usage.inputTokens ||= estimatePrompt(request.messages, request.tools)
    return { stopReason: reader.stopReason, usage }
  },

  async pass(passthrough, upstream) {
    const outgoing = renamed(withSearchOf(upstream, passthrough), upstream.model)
    return passReply(await upstream.post({ path, ...outgoing, signal: passthrough.signal }), passthrough, upstream)
  },
}
