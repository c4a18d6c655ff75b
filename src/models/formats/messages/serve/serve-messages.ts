import { isMintedCallId } from '../../../../runtime/ids.ts'
import { parseRequest } from '../../parse-request.ts'
import type { OpenRequest, ServeContext, ServedRequest } from '../../served-format.ts'
import { MessagesRequest, Prompt } from '../wire.ts'
import { HistoryReader, hasGatewayState } from './read-history.ts'
import { readHeaders, readRequest } from './read-request.ts'
import { readServerTools } from './read-tools.ts'
import { ShownSources } from './shown-sources.ts'
import { withHiddenTools } from './text-only.ts'
import { MessagesWriter } from './write-reply.ts'

function openParsed(wire: Prompt, context: ServeContext): ServedRequest {
  const declared = readServerTools(wire)
  const { serverTools } = declared
  const sources = new ShownSources()
  let history: HistoryReader | undefined
  const earlier = (id: string) => history?.states.get(id)
  return {
    model: wire.model,
    stream: wire.stream ?? false,
    serverTools,
    canPassThrough: declared.canPassThrough && !isMintedCallId(wire.container) && !wire.messages.some(hasGatewayState),
    headers: readHeaders(context.headers),
    read() {
      history = new HistoryReader(wire, context.sessionStore(true), sources)
      return readRequest(wire, serverTools, history, context.headers)
    },
    writer(channel, shows) {
      const writer = new MessagesWriter({ wire, declared, sources, earlier, context }, channel)
      return shows ? withHiddenTools(writer, shows) : writer
    },
  }
}

export const open: OpenRequest = (body, context) => openParsed(parseRequest(MessagesRequest, body), context)

/** For `count_tokens`, which needs no `max_tokens`. */
export const openPrompt: OpenRequest = (body, context) => openParsed(parseRequest(Prompt, body), context)
