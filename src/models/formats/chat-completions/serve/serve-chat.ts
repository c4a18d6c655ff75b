import { parseRequest } from '../../parse-request.ts'
import type { OpenRequest } from '../../served-format.ts'
import { ChatRequest } from '../wire.ts'
import { hasGatewayState, readMessages } from './read-messages.ts'
import { readRequest, readServerTools, vendorSearchField } from './read-request.ts'
import { ChatWriter } from './write-reply.ts'

export const open: OpenRequest = (body, context) => {
  const wire = parseRequest(ChatRequest, body)
  const serverTools = readServerTools(wire)
  return {
    model: wire.model,
    stream: wire.stream ?? false,
    serverTools,
    byOptions: Boolean(wire.web_search_options),
    vendorSearchField: vendorSearchField(wire),
    hidesServerCalls: true,
    storesTurnsWithCalls: true,
    canPassThrough: !serverTools.search?.name && !wire.messages.some(hasGatewayState),
    read: async () =>
      readRequest(wire, await readMessages(wire.messages, () => context.sessionStore(true)), serverTools),
    writer: (channel) => new ChatWriter(wire, context, channel),
  }
}
