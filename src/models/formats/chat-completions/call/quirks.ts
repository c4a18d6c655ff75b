import { hash } from 'node:crypto'
import { isObject, type JsonObject, objectsIn } from '../../../../core/json.ts'
import { type BodyTransform, type Workaround, without } from '../../adapt-request.ts'
import type { Quirk } from '../../called-format.ts'

const isSystem = ({ role }: JsonObject) => role === 'system' || role === 'developer'
const pick = (from: JsonObject, keys: readonly string[]) =>
  Object.fromEntries(Object.entries(from).filter(([key]) => keys.includes(key)))
const eachMessage =
  (change: (message: JsonObject) => JsonObject): BodyTransform =>
  (body) => ({ ...body, messages: objectsIn(body.messages).map(change) })

function joinContents(contents: unknown[]): unknown {
  if (contents.every((content) => typeof content === 'string')) return contents.join('\n\n')
  return contents.flatMap((content) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content))
}

/**
 * System messages before the first answer are merged into one first message. A later one becomes user text in the same
 * position: moving it would change the start of the prompt, and lose the server's prefix cache.
 */
export const oneSystemMessage: BodyTransform = (body) => {
  const messages = objectsIn(body.messages)
  if (!messages.some((message, index) => isSystem(message) && (index > 0 || message.role === 'developer'))) return body
  const firstAnswer = messages.findIndex(({ role }) => role === 'assistant')
  const leading = new Set(messages.slice(0, firstAnswer < 0 ? undefined : firstAnswer).filter(isSystem))
  const merged: JsonObject[] =
    leading.size > 0 ? [{ role: 'system', content: joinContents([...leading].map(({ content }) => content)) }] : []
  let joinsLast = false
  for (const message of messages) {
    if (leading.has(message)) continue
    const last = merged.at(-1)
    const isText = isSystem(message) || (joinsLast && message.role === 'user')
    if (isText && last?.role === 'user')
      merged[merged.length - 1] = { ...last, content: joinContents([last.content, message.content]) }
    else merged.push(isSystem(message) ? { role: 'user', content: message.content } : message)
    joinsLast = isSystem(message)
  }
  return { ...body, messages: merged }
}

/** Messages and Responses take two user messages in a row, and Codex always sends them. Gemma's template refuses. */
const mergeUserMessages: BodyTransform = (body) => {
  const given = objectsIn(body.messages)
  const messages: JsonObject[] = []
  for (const message of given) {
    const last = messages.at(-1)
    if (message.role !== 'user' || last?.role !== 'user') messages.push(message)
    else messages[messages.length - 1] = { ...last, content: joinContents([last.content, message.content]) }
  }
  return messages.length < given.length ? { ...body, messages } : body
}

const completionTokens: BodyTransform = (body) => {
  const { max_tokens, ...rest } = body
  return max_tokens == null ? body : { ...rest, max_completion_tokens: rest.max_completion_tokens ?? max_tokens }
}

const maxTokens: BodyTransform = (body) => {
  const { max_completion_tokens: limit, ...rest } = body
  return limit == null ? body : { ...rest, max_tokens: limit }
}

/** Once tools are sent, DeepSeek wants the field on every earlier answer. An empty one will do. */
const withReasoningContent: BodyTransform = (body) =>
  eachMessage((message) =>
    message.role === 'assistant' && (body.tools || message.tool_calls)
      ? { ...message, reasoning_content: message.reasoning_content ?? '' }
      : message,
  )(body)

const forceByRequired: BodyTransform = (body) => {
  const name = isObject(body.tool_choice) && isObject(body.tool_choice.function) && body.tool_choice.function.name
  if (!name) return body
  const tools = objectsIn(body.tools).filter((tool) => isObject(tool.function) && tool.function.name === name)
  return { ...body, tools, tool_choice: 'required' }
}

const MESSAGE_KEYS = ['role', 'content', 'name', 'tool_calls', 'tool_call_id', 'prefix']

const strictMessages: BodyTransform = ({ tool_choice, ...body }) =>
  eachMessage((message) => {
    const { tool_calls: calls, ...known } = pick(message, MESSAGE_KEYS)
    const kept = objectsIn(calls).map((call) => pick(call, ['id', 'type', 'function']))
    return kept.length > 0 ? { ...known, tool_calls: kept } : known
  })({ ...body, tool_choice: tool_choice ?? undefined })

const MISTRAL_FIELDS =
  'model messages temperature top_p max_tokens stream stop random_seed response_format tools tool_choice presence_penalty frequency_penalty n prediction parallel_tool_calls prompt_mode reasoning_effort safe_prompt metadata'.split(
    ' ',
  )

/** Nine letters or digits, and the same for the same id in every request. */
function mistralId(id: unknown): unknown {
  return typeof id !== 'string' || /^[a-zA-Z0-9]{9}$/.test(id) ? id : hash('sha256', id).slice(0, 9)
}

const mistral: BodyTransform = (body) => {
  const messages = objectsIn(body.messages).flatMap((message, index, all) => {
    const bridge =
      message.role === 'user' && all[index - 1]?.role === 'tool' ? [{ role: 'assistant', content: 'OK.' }] : []
    const calls = message.tool_calls
      ? objectsIn(message.tool_calls).map((call) => ({ ...call, id: mistralId(call.id) }))
      : undefined
    const role = message.role === 'developer' ? 'system' : message.role
    return [...bridge, { ...message, role, tool_calls: calls, tool_call_id: mistralId(message.tool_call_id) }]
  })
  const renamed = {
    max_tokens: body.max_completion_tokens ?? body.max_tokens,
    random_seed: body.random_seed ?? body.seed,
  }
  return pick({ ...body, ...renamed, messages }, MISTRAL_FIELDS)
}

/** Gemini's placeholder for the signature of a call that it did not make. */
const UNSIGNED = { google: { thought_signature: 'skip_thought_signature_validator' } }

const TRANSFORMS: Record<Quirk, BodyTransform> = {
  one_system_message: oneSystemMessage,
  forces_by_required: forceByRequired,
  // The server would also ignore `none`, so the tools are removed to enforce it.
  no_tool_choice: (body) =>
    without('tool_choice', ...(body.tool_choice === 'none' ? ['tools', 'parallel_tool_calls'] : []))(body),
  strict_messages: strictMessages,
  mistral,
  max_completion_tokens: completionTokens,
  max_tokens: maxTokens,
  no_seed_or_frequency_penalty: without('seed', 'frequency_penalty'),
  thinking_switch: (body) =>
    body.reasoning_effort === 'none' ? { ...body, reasoning_effort: undefined, thinking: { type: 'disabled' } } : body,
  needs_reasoning_content: withReasoningContent,
  needs_thought_signature: eachMessage((message) => {
    const [first, ...rest] = objectsIn(message.tool_calls)
    return !first || first.extra_content
      ? message
      : { ...message, tool_calls: [{ ...first, extra_content: UNSIGNED }, ...rest] }
  }),
}

export function applyQuirks(body: JsonObject, quirks: ReadonlySet<Quirk>): JsonObject {
  let changed = body
  for (const quirk of quirks) changed = TRANSFORMS[quirk](changed)
  return changed
}

/** Fields that do not bind the answer. Gemini refuses any that it does not know, and which those are changes. */
const HINTS =
  'frequency_penalty presence_penalty repetition_penalty seed top_k min_p store user metadata prompt_cache_key safety_identifier'.split(
    ' ',
  )

/** For a server behind `openai/`, whose quirks only show in its errors. None changes the request's meaning. */
export const PASSTHROUGH_WORKAROUNDS: readonly Workaround[] = [
  [/use 'max_completion_tokens'/i, completionTokens],
  [/system message must be at the beginning|unexpected message role|unknown variant `developer`/i, oneSystemMessage],
  ...HINTS.map((hint): Workaround => [new RegExp(`Unknown name "${hint}"`), without(hint)]),
  [/penalty is not enabled/i, without('presence_penalty', 'frequency_penalty')],
]

/** For fields that we wrote, or took from a client of another format. */
export const WORKAROUNDS: readonly Workaround[] = [
  ...PASSTHROUGH_WORKAROUNDS,
  [/roles must alternate|successive user|alternate between user/i, mergeUserMessages],
  [/stream_options/, without('stream_options')],
  [
    /max_(completion_)?tokens.{0,40}(too large|range|must be (less|at most)|exceed|greater than)|in the completion\)|range of max_tokens/i,
    without('max_tokens', 'max_completion_tokens'),
  ],
]
