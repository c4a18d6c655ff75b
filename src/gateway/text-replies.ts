import type { TurnRequest } from '../core/request.ts'
import type { ShowsTool } from '../models/formats/hidden-calls.ts'
import { LinkedText } from '../models/formats/linked-text.ts'
import type { ReplyWriter, ServedRequest } from '../models/formats/served-format.ts'
import type { InboundRequest } from './answer-request.ts'
import { EarlierTurns } from './earlier-turns.ts'
import type { Plan } from './plan-turn.ts'

/**
 * The writer for a turn. Where the client is shown only text, this also restores the earlier turns' sources in
 * `request`, and the writer stores this turn's.
 */
export async function openReply(
  served: ServedRequest,
  plan: Plan,
  request: TurnRequest,
  { http, caller, channel }: InboundRequest,
): Promise<ReplyWriter> {
  const { toolChoice, tools } = request
  const isForced = typeof toolChoice === 'object' ? 'server' in toolChoice : toolChoice === 'required' && !tools.length
  const isImplicit = plan.isImplicit && !isForced
  // A client that is shown no call cannot send one back to be run.
  if (isImplicit) Object.assign(request, { isImplicit, atRoundLimit: 'answer', besideClientCall: 'run' })
  const shows: ShowsTool = (tool) =>
    (tool === 'fetch_url' && served.serverTools.fetch !== undefined) ||
    (tool === 'search_documents' && served.serverTools.collections !== undefined)
  const writer = served.writer(channel, isImplicit ? shows : undefined)
  const { search, fetch, collections } = plan.serverTools
  if (!(isImplicit || served.hidesServerCalls) || !(search || fetch || collections?.length)) return writer

  const earlier = new EarlierTurns(request.messages, http.sessionStore(request.store))
  request.messages = await earlier.restore(caller)
  const shown = new LinkedText()
  return {
    emit(event) {
      if (event.type === 'text') shown.add(event.text)
      else if (event.type === 'cite' && served.citeText) shown.add(served.citeText(event))
      else if (event.type === 'cite') shown.cite(event)
      writer.emit(event)
    },
    keepAlive: () => writer.keepAlive(),
    fail: (error) => writer.fail(error),
    async finish(result) {
      const isStored = served.storesTurnsWithCalls && result.parts.some((part) => part.type === 'tool_call')
      if (!isStored) await earlier.save(result.parts, shown.text, collections)
      await writer.finish(result)
    },
  }
}
