import { DoornoteError } from '../../../../core/error.ts'
import { parseRequest } from '../../parse-request.ts'
import type { OpenRequest } from '../../served-format.ts'
import { FoundFiles } from '../file-search.ts'
import { FORMAT, ResponsesRequest } from '../wire.ts'
import { passRequest } from './pass-request.ts'
import { readHistory } from './read-history.ts'
import { readRequest, refuseUnsupported } from './read-request.ts'
import { ClientTools, declaredIn, declaresSearch, readServerTools } from './read-tools.ts'
import { type Input, itemsOf, resolveInput } from './resolve-input.ts'
import { ResponseRecords } from './response-records.ts'
import { ResponsesWriter } from './write-reply.ts'

export { deleteResponse, getResponse, listInputItems } from './stored-responses.ts'

/** Codex tries a WebSocket first, and falls back to POST on this status only. */
export function refuseWebSocket(): never {
  throw new DoornoteError('invalid_request', 'WebSockets are not served. Use POST /v1/responses.', { status: 426 })
}

export const open: OpenRequest = (body, context) => {
  const wire = parseRequest(ResponsesRequest, body)
  refuseUnsupported(wire)
  const declared = declaredIn(wire, itemsOf(wire))
  const serverTools = readServerTools(wire, declared)
  const sessionStore = context.sessionStore(wire.store ?? true)
  const records = new ResponseRecords(sessionStore)
  const searches = declared.filter(({ tool }) => declaresSearch(tool))
  let input: Input | undefined
  let tools: ClientTools | undefined
  let files: FoundFiles | undefined

  return {
    model: wire.model,
    stream: wire.stream ?? false,
    serverTools,
    storesTurnsWithCalls: true,
    // Only the search declaration that the plan has checked may be sent to a provider.
    canPassThrough: searches.every(({ tool }) => tool === serverTools.search?.extras?.[FORMAT]),
    async passthrough(original) {
      input ??= await resolveInput(wire, records)
      return passRequest(original, wire, input, records)
    },
    async read(takesAnyTool = false) {
      input ??= await resolveInput(wire, records)
      tools = new ClientTools(wire, input.asGiven ? declared : declaredIn(wire, input.items), takesAnyTool)
      const history = readHistory(input, tools, sessionStore)
      if (serverTools.collections) files = new FoundFiles(history)
      return readRequest(wire, history, tools, serverTools)
    },
    // Codex compacts its history on this error, but only knows it in a stream, which is where OpenAI sends it.
    failsInStream: ({ code }) =>
      code === 'context_overflow' && wire.stream === true && /codex/i.test(String(context.headers.originator)),
    writer: (channel, shows) => new ResponsesWriter({ wire, sessionStore, input, tools, shows, files }, channel),
  }
}
