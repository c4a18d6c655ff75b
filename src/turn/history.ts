import type { Message, Opaque, Part, ServerCallPart, ServerResultPart, ToolCallPart } from '../core/message.ts'
import type { ServerToolName } from '../core/tool.ts'
import { renderFailure, renderReminder, renderSources } from '../tools/render-sources.ts'
import type { SourceRegistry } from '../tools/source-registry.ts'
import { questionOf } from '../tools/toolbox.ts'

export function mapResults(
  messages: readonly Message[],
  change: (result: ServerResultPart) => ServerResultPart,
): Message[] {
  return messages.map((message) =>
    message.parts.some((part) => part.type === 'server_result')
      ? { ...message, parts: message.parts.map((part) => (part.type === 'server_result' ? change(part) : part)) }
      : message,
  )
}

export function resultsIn(messages: readonly Message[]): ServerResultPart[] {
  const results: ServerResultPart[] = []
  for (const { parts } of messages) for (const part of parts) if (part.type === 'server_result') results.push(part)
  return results
}

/** Adds earlier turns' sources to the registry, and writes a text for the results that another issuer sealed. */
export function restoreResults(messages: readonly Message[], registry: SourceRegistry): Message[] {
  return mapResults(messages, (result) => {
    const page = result.tool === 'fetch_url' ? result.content : undefined
    const sources = result.sources.map((source) => registry.add(source, page))
    const failure = result.error && renderFailure(result.error)
    const text = result.text ?? failure ?? (renderSources(sources) || result.content || 'No results are on record.')
    return { ...result, sources, text }
  })
}

/** The server calls of the last turn that still wait to be run: it paused, or left them beside a client's call. */
export function pendingCalls(messages: readonly Message[]): ServerCallPart[] {
  const at = messages.findLastIndex(({ role }) => role === 'assistant')
  const hasNewQuestion = messages
    .slice(at + 1)
    .some(({ role, parts }) => role === 'user' && parts[0]?.type !== 'tool_result')
  const calls = messages[at]?.parts.filter((part) => part.type === 'server_call') ?? []
  if (hasNewQuestion || calls.length === 0) return []
  const answered = new Set(resultsIn(messages).map(({ callId }) => callId))
  return calls.filter(({ id }) => !answered.has(id))
}

export interface HistoryRules {
  /** What the model calls a tool. The results of one that it is not offered are shown as a user's text. */
  nameOf(tool: ServerToolName): string | undefined
  /** Whether a call that a provider ran goes back to it as it is. */
  isHostedHere(opaque: Opaque | undefined): boolean
}

/** The conversation as the model saw it: one assistant message for each round, then that round's results. */
export function historyFor(messages: readonly Message[], rules: HistoryRules): Message[] {
  const results = new Map(resultsIn(messages).map((result) => [result.callId, result]))
  const modelIds = new Map<string, string>()
  const history: Message[] = []
  /** The results of the last round, which the client's own results and next words join. */
  let open: { message: Message; order: string[] } | undefined

  function addUser(parts: Part[], extras?: Message['extras']) {
    if (open) open.message.parts = inCallOrder([...open.message.parts, ...parts], open.order)
    else history.push({ role: 'user', parts, ...(extras && { extras }) })
  }

  function addRound(round: Part[], at: number, extras: Message['extras']) {
    const said: Part[] = []
    const answers: Part[] = []
    for (const part of round) {
      if (part.type === 'tool_call') said.push(withModelId(part, modelIds))
      else if (part.type !== 'server_call' || rules.isHostedHere(part.opaque)) said.push(part)
      else {
        const name = rules.nameOf(part.tool)
        const call = name ? asToolCall(part, name) : undefined
        if (call) said.push(call)
        answers.push(resultPart(part, call, results.get(part.id)))
      }
    }
    if (round.some((part) => part.type === 'server_call' && part.unasked && results.get(part.id)?.sources.length)) {
      answers.push({ type: 'text', text: renderReminder(questionOf(messages.slice(0, at))) })
    }
    if (said.some((part) => part.type !== 'reasoning') || answers.length === 0) {
      history.push({ role: 'assistant', parts: said, ...(extras && { extras }) })
    }
    const order = said.flatMap((part) => (part.type === 'tool_call' ? [part.id] : []))
    open = answers.length > 0 ? { message: appendUserParts(history, answers), order } : undefined
  }

  for (const [at, message] of messages.entries()) {
    const { role, parts, extras } = message
    if (role === 'assistant') for (const round of roundsOf(parts, rules)) addRound(round, at, extras)
    else if (role === 'user')
      addUser(modelIds.size > 0 ? parts.map((part) => resultWithModelId(part, modelIds)) : parts, extras)
    else history.push(message)
  }
  return history
}

/** Splits a turn into rounds, at each point where the model read a result. The results themselves are left out. */
function roundsOf(parts: Part[], rules: HistoryRules): Part[][] {
  if (!parts.some((part) => part.type === 'server_call' || part.type === 'server_result')) return [parts]
  const rounds: Part[][] = []
  const hosted = new Set<string>()
  let round: Part[] | undefined
  let sameRound: readonly string[] = []
  let answered = false
  for (const part of parts) {
    if (part.type === 'server_call' && rules.isHostedHere(part.opaque)) hosted.add(part.id)
    if (part.type === 'server_result' && !hosted.has(part.callId)) {
      answered = true
      continue
    }
    const isCall = part.type === 'server_call' || part.type === 'tool_call'
    if (!round || (answered && !(isCall && sameRound.includes(part.id)))) {
      round = []
      rounds.push(round)
      answered = false
    }
    if (part.type === 'server_call') sameRound = part.round ?? []
    round.push(part)
  }
  return rounds
}

/** A tool result where the model is shown the call, else user text. */
function resultPart(server: ServerCallPart, call: ToolCallPart | undefined, result?: ServerResultPart): Part {
  const { text = 'The call was not run.', error } = result ?? {}
  if (!call) return { type: 'text', text: `Result of ${server.tool} ${JSON.stringify(server.input)}:\n\n${text}` }
  return { type: 'tool_result', callId: call.id, content: [{ type: 'text', text }], ...(error && { isError: true }) }
}

function appendUserParts(history: Message[], parts: Part[]): Message {
  const last = history.at(-1)?.role === 'user' ? history.pop() : undefined
  const message: Message = { role: 'user', ...last, parts: [...(last?.parts ?? []), ...parts] }
  history.push(message)
  return message
}

function asToolCall({ id, input, made }: ServerCallPart, name: string): ToolCallPart {
  return made
    ? { ...made, name }
    : { type: 'tool_call', id: `call_${id.slice(-32)}`, name, arguments: JSON.stringify(input) }
}

function withModelId(call: ToolCallPart, modelIds: Map<string, string>): ToolCallPart {
  if (!call.modelId) return call
  modelIds.set(call.id, call.modelId)
  return { ...call, id: call.modelId }
}

function resultWithModelId(part: Part, modelIds: ReadonlyMap<string, string>): Part {
  return part.type === 'tool_result' ? { ...part, callId: modelIds.get(part.callId) ?? part.callId } : part
}

/** Some upstreams pair results with calls by position, and all want results before any text. */
function inCallOrder(parts: Part[], order: readonly string[]): Part[] {
  const rank = (part: Part) => (part.type === 'tool_result' ? order.indexOf(part.callId) : order.length)
  return parts.sort((a, b) => rank(a) - rank(b))
}
