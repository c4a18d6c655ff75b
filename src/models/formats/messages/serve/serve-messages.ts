import { isMintedCallId } from '../../../../runtime/ids.ts'
import { parseRequest } from '../../parse-request.ts'
import type { ServeContext, ServedFormat, ServedRequest } from '../../served-format.ts'
import { errorBody } from '../outcome.ts'
import { FORMAT, MessagesRequest, Prompt } from '../wire.ts'
import { HistoryReader, holdsOurState } from './read-history.ts'
import { readHeaders, readRequest } from './read-request.ts'
import { readServerTools } from './read-tools.ts'
import { ShownSources } from './shown-sources.ts'
import { MessagesWriter } from './write-reply.ts'

function open(wire: Prompt, context: ServeContext): ServedRequest {
  const declared = readServerTools(wire)
  const { serverTools } = declared
  const sources = new ShownSources()
  let history: HistoryReader | undefined
  const earlier = (id: string) => history?.stateOf(id)
  return {
    model: wire.model,
    stream: wire.stream ?? false,
    serverTools,
    passable: declared.passable && !isMintedCallId(wire.container) && !wire.messages.some(holdsOurState),
    headers: readHeaders(context.headers),
    read() {
      history = new HistoryReader(wire, context.sessionStore(true), sources)
      return readRequest(wire, serverTools, history, context.headers)
    },
    writer: (channel) => new MessagesWriter({ wire, declared, sources, earlier, context }, channel),
  }
}

export const serveMessages: ServedFormat = {
  name: FORMAT,
  errorBody,
  open: (body, context) => open(parseRequest(MessagesRequest, body), context),
}

/** For `count_tokens`, which needs no `max_tokens`. */
export const countMessages: ServedFormat = {
  ...serveMessages,
  open: (body, context) => open(parseRequest(Prompt, body), context),
}
