import { type Api, asFailure, type Failure } from '../api/client.ts'
import type { Annotation, ChatRequest, Chunk, Message, Step, ToolCall, ToolOptions } from '../api/types.ts'
import type { ToolSelection } from '../explore/checklist.tsx'

export const PLACEMENTS = ['gateway', 'client', 'provider', 'none'] as const

/** The model and search placement of one side of the playground. */
export interface ModelChoice {
  model: string
  placement: (typeof PLACEMENTS)[number]
}

export interface Answer extends ModelChoice {
  state: 'running' | 'done' | 'stopped' | 'failed'
  text: string
  reasoning: string
  annotations: Annotation[]
  steps: Step[]
  /** Those of the earlier turns, whose sources it may cite. */
  earlierSteps: Step[]
  request?: FirstRequest
  finishReason?: string
  failure?: Failure
  milliseconds?: number
  /** What a later turn in the browser's own loop goes on from. */
  loop?: ClientLoop
}

/** What a program needs to get the same answer. */
export interface FirstRequest {
  chat: ChatRequest
  /** Set where the client runs the loop. */
  loop?: { options: ToolOptions; state: string | undefined }
}

export interface ClientLoop {
  /** This turn's calls, results and answer, as the model saw them. */
  messages: Message[]
  /** The sources of the conversation so far, sealed by the gateway. */
  state: string
}

interface Run {
  api: Api
  answer: Answer
  signal: AbortSignal
  /** The `state` that the conversation's last turn in the browser left. */
  state?: string | undefined
  onChange(): void
}

/** After this many rounds of calls in the browser, the model must answer. */
export const MAX_CLIENT_ROUNDS = 10

const CITE_TIMEOUT_MS = 5000

export const newAnswer = (choice: ModelChoice, earlierSteps: Step[]): Answer => ({
  ...choice,
  earlierSteps,
  state: 'running',
  text: '',
  reasoning: '',
  annotations: [],
  steps: [],
})

/** Fills in `run.answer` as the reply comes. It never rejects: a failure is part of the answer. */
export async function runAnswer(run: Run, messages: Message[], selection: ToolSelection): Promise<void> {
  const { answer, signal } = run
  const { model, placement } = answer
  const startedAt = performance.now()
  // The empty list also holds back the search of a model that is set to `web_search: always`.
  const plain: ChatRequest = { model, messages, stream: true, doornote: { trace: true, tools: [] } }
  const options = {
    tools: selection.tools,
    ...(selection.collections.length > 0 && { collections: selection.collections }),
  }
  try {
    if (placement === 'none') await streamRound(run, plain)
    else if (placement === 'client') await loopInBrowser(run, plain, { model, ...options })
    else {
      const declared = selection.tools.length > 0 && { web_search_options: {} }
      await streamRound(run, { ...plain, ...declared, doornote: { trace: true, placement, ...options } })
    }
    answer.state = 'done'
  } catch (error) {
    answer.state = signal.aborted ? 'stopped' : 'failed'
    if (!signal.aborted) answer.failure = asFailure(error)
  }
  answer.milliseconds = performance.now() - startedAt
  run.onChange()
}

async function streamRound({ api, answer, signal, onChange }: Run, request: ChatRequest) {
  answer.request ??= { chat: request }
  const round = { text: '', calls: [] as ToolCall[] }
  const before = answer.text && `${answer.text}\n\n`
  function onChunk({ choices, doornote }: Chunk) {
    const { delta = {}, finish_reason: finishReason } = choices?.[0] ?? {}
    round.text += delta.content ?? ''
    if (round.text) answer.text = before + round.text
    answer.reasoning += delta.reasoning_content ?? ''
    if (doornote?.annotations) answer.annotations = [...answer.annotations, ...doornote.annotations]
    if (delta.annotations) answer.annotations = delta.annotations
    if (doornote?.steps) answer.steps = [...answer.steps, ...doornote.steps]
    if (finishReason) answer.finishReason = finishReason
    for (const { index, id = '', function: piece } of delta.tool_calls ?? []) {
      round.calls[index] ??= { id, type: 'function', function: { name: piece.name ?? '', arguments: '' } }
      round.calls[index].function.arguments += piece.arguments
    }
    onChange()
  }
  await api.chat(request, onChunk, signal)
  return round
}

async function loopInBrowser(run: Run, plain: ChatRequest, options: ToolOptions) {
  const { api, answer, signal } = run
  const { tools } = await api.post<{ tools: object[] }>('/tools/list', options, signal)
  const questions = plain.messages.filter(({ role }) => role === 'user').map(({ content }) => content)
  let { messages } = plain
  let { state } = run
  let lastText = ''
  if (tools.length > 0) answer.request = { chat: plain, loop: { options, state } }

  try {
    for (let round = 0; ; round++) {
      const isLast = round === MAX_CLIENT_ROUNDS
      const offer = tools.length > 0 && { tools, tool_choice: isLast ? ('none' as const) : undefined }
      const before = answer.text.length
      const { text, calls } = await streamRound(run, { ...plain, messages, ...offer }).finally(() => {
        lastText = answer.text.slice(before).trim()
      })
      if (calls.length === 0 || isLast) break

      const ran = await runCalls(run, calls, { ...options, questions, state })
      state = ran.state
      messages = [...messages, { role: 'assistant', content: text || null, tool_calls: calls }, ...ran.results]
    }
  } finally {
    // An answer that was stopped or broke off keeps its citations too.
    if (state && answer.text.trim()) {
      const last: Message = { role: 'assistant', content: lastText }
      if (lastText) answer.loop = { state, messages: [...messages.slice(plain.messages.length), last] }
      await cite(run, state)
    }
  }
}

/** The timeline shows the calls while they run. The gateway's steps then take their place. */
async function runCalls({ api, answer, signal, onChange }: Run, calls: ToolCall[], body: object) {
  const { steps } = answer
  const waiting = calls.map(
    ({ id, function: { name } }): Step => ({ type: 'call', id, tool: name, input: {}, ran_by: 'client' }),
  )
  answer.steps = [...steps, ...waiting]
  onChange()
  const ran = await api.post<{ steps: Step[]; state: string }>('/tools/run', { ...body, calls }, signal)
  answer.steps = [...steps, ...ran.steps]
  onChange()
  const results = ran.steps
    .filter((step) => step.type === 'result')
    .map(({ id, text = '' }): Message => ({ role: 'tool', tool_call_id: id, content: text }))
  return { state: ran.state, results }
}

async function cite({ api, answer }: Run, state: string) {
  const [body, signal] = [{ text: answer.text, state }, AbortSignal.timeout(CITE_TIMEOUT_MS)]
  const cited = await api.post<{ content: string; annotations: Annotation[] }>('/tools/cite', body, signal)
  answer.text = cited.content
  answer.annotations = cited.annotations
}
