import { openAiErrorBody } from '../../openai-error.ts'
import { parseRequest } from '../../parse-request.ts'
import type { ServedFormat } from '../../served-format.ts'
import { ChatRequest, FORMAT } from '../wire.ts'
import { holdsOurState, readMessages } from './read-messages.ts'
import { readRequest, readServerTools, unseenSearchIn } from './read-request.ts'
import { ChatWriter } from './write-reply.ts'

export const serveChat: ServedFormat = {
  name: FORMAT,
  errorBody: openAiErrorBody,
  open(body, context) {
    const wire = parseRequest(ChatRequest, body)
    const serverTools = readServerTools(wire)
    return {
      model: wire.model,
      stream: wire.stream ?? false,
      serverTools,
      byOptions: Boolean(wire.web_search_options),
      unseenSearch: unseenSearchIn(wire),
      passable: !serverTools.search?.name && !wire.messages.some(holdsOurState),
      read: async () =>
        readRequest(wire, await readMessages(wire.messages, () => context.sessionStore(true)), serverTools),
      writer: (channel) => new ChatWriter(wire, context, channel),
    }
  },
}
