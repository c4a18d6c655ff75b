import { type JsonObject, objectIn, objectsIn, parseObject, stringIn } from '../../../../core/json.ts'
import type { Upstream } from '../../called-format.ts'
import { mediaFromUrl } from '../../media-url.ts'
import { cannotExpress } from '../../upstream-errors.ts'

const SAMPLING_OPTIONS = ['temperature', 'top_p', 'top_k', 'min_p', 'seed', 'presence_penalty', 'frequency_penalty']
/** Ollama knows three levels. */
const THINK_BY_EFFORT = new Map<unknown, string | boolean>([
  ['none', false],
  ['minimal', 'low'],
  ['xhigh', 'high'],
  ['max', 'high'],
])

/**
 * A Chat Completions body as Ollama's own. `options` and `keep_alive` decide how much of the machine the model takes,
 * so they come from the config and never from a client.
 */
export function toNative(body: JsonObject, contextSize: number, upstream: Upstream): JsonObject {
  const effort = body.reasoning_effort ?? objectIn(body.reasoning).effort
  const options = {
    ...Object.fromEntries(SAMPLING_OPTIONS.map((name) => [name, body[name]])),
    repeat_penalty: body.repetition_penalty,
    stop: body.stop && [body.stop].flat(),
    num_predict: body.max_completion_tokens ?? body.max_tokens,
    num_ctx: contextSize,
  }
  return {
    model: body.model,
    messages: writeMessages(objectsIn(body.messages), upstream),
    tools: body.tools,
    format: writeFormat(objectIn(body.response_format)),
    think: THINK_BY_EFFORT.get(effort) ?? effort ?? body.think,
    options: {
      ...objectIn(upstream.defaults?.options),
      ...Object.fromEntries(Object.entries(options).filter(([, value]) => value != null)),
    },
    keep_alive: upstream.defaults?.keep_alive,
    stream: Boolean(body.stream),
    // By default Ollama drops the start of the prompt, both before it answers and when the answer fills the context.
    truncate: false,
    shift: false,
  }
}

function writeFormat({ type, json_schema }: JsonObject) {
  if (type === 'json_schema') return objectIn(json_schema).schema
  return type === 'json_object' ? 'json' : undefined
}

function writeMessages(messages: JsonObject[], upstream: Upstream): JsonObject[] {
  const toolNames = new Map<unknown, unknown>()
  return messages.map(({ role, content, reasoning, tool_calls, tool_call_id }) => {
    const calls = objectsIn(tool_calls).map(({ id, function: called }) => {
      const { name, arguments: input } = objectIn(called)
      toolNames.set(id, name)
      return { id, function: { name, arguments: parseObject(String(input)) } }
    })
    return {
      role,
      ...writeContent(content, upstream),
      thinking: reasoning,
      tool_calls: calls.length > 0 ? calls : undefined,
      tool_call_id,
      tool_name: tool_call_id && toolNames.get(tool_call_id),
    }
  })
}

function writeContent(content: unknown, upstream: Upstream) {
  if (!Array.isArray(content)) return { content: content ?? '' }
  const parts = objectsIn(content)
  const images = parts.filter(({ type }) => type !== 'text').map((part) => bytesOf(part, upstream))
  const texts = parts.flatMap(({ text }) => stringIn(text) ?? [])
  return { content: texts.join('\n\n'), images: images.length > 0 ? images : undefined }
}

/** `images` takes audio too. */
function bytesOf({ type, image_url, input_audio }: JsonObject, upstream: Upstream): unknown {
  if (type === 'input_audio') return objectIn(input_audio).data
  if (type !== 'image_url') throw cannotExpress(`A part of the type ${type}`, upstream)
  const media = mediaFromUrl(String(objectIn(image_url).url))
  if ('url' in media) throw cannotExpress('An image given by URL', upstream)
  return media.data
}
