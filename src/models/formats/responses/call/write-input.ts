import { type JsonObject, parseObject, stringIn } from '../../../../core/json.ts'
import { type ContentPart, type Message, type Part, textOf } from '../../../../core/message.ts'
import type { Upstream } from '../../called-format.ts'
import { withFailureSaid } from '../../failed-result.ts'
import { mediaToUrl } from '../../media-url.ts'
import { cannotExpress } from '../../upstream-errors.ts'
import { callItem, type Origin } from '../flat-tools.ts'
import { FORMAT, type Item } from '../wire.ts'
import { isVllm } from './hosted-search.ts'

/** OpenAI's limit. Gemini's ids, brought by a client, are longer. */
const MAX_CALL_ID_LENGTH = 64

/** `origins` holds the tools that go out as the client declared them, by their flat names. */
export function writeInput(messages: readonly Message[], origins: ReadonlyMap<string, Origin>, upstream: Upstream) {
  const items: Item[] = []
  const customCalls = new Set<string>()

  function itemOf(part: Part): Item | undefined {
    switch (part.type) {
      case 'tool_call': {
        const origin = origins.get(part.name)
        const isCustom = origin?.declared.type === 'custom'
        if (isCustom) customCalls.add(part.id)
        // Compatible servers parse the arguments, and fail the whole request on those that a model wrote wrong.
        const text = isCustom || parseObject(part.arguments) ? part.arguments : '{}'
        return callItem(part.id.slice(-MAX_CALL_ID_LENGTH), part.name, text, origin)
      }
      case 'tool_result': {
        const { callId } = part
        const content = withFailureSaid(part)
        const type = customCalls.has(callId) ? 'custom_tool_call_output' : 'function_call_output'
        const isText = content.every((each) => each.type === 'text')
        const output = isText ? textOf(content) : content.map((each) => writeContent(each, upstream))
        return { type, call_id: callId.slice(-MAX_CALL_ID_LENGTH), output }
      }
      case 'reasoning': {
        const item = upstream.accepts(part.opaque) ? part.opaque.data : {}
        // Nothing is stored upstream, so an item that is only an id would not be found there.
        const isWhole = item.encrypted_content || (!upstream.takesAnyTool && Array.isArray(item.content))
        return isWhole ? { ...item, status: undefined } : undefined
      }
      case 'server_call':
        // vLLM refuses its own search items as input.
        return upstream.accepts(part.opaque) && !isVllm(upstream) ? part.opaque.data : undefined
      case 'foreign':
        return writeContent(part, upstream)
      default:
        return undefined
    }
  }

  for (const { role, parts, extras } of messages) {
    const start = items.length
    let content: JsonObject[] | undefined
    for (const part of parts) {
      if (!isContent(part)) {
        const item = itemOf(part)
        if (item) items.push(item)
        if (item) content = undefined
      } else if (role === 'assistant' && part.type === 'text') addAnswer(items, start, part.text, part.extras?.[FORMAT])
      else {
        if (!content) {
          content = []
          items.push({ type: 'message', role: extras?.[FORMAT]?.role ?? (role === 'system' ? role : 'user'), content })
        }
        content.push(writeContent(part, upstream))
      }
    }
    // OpenAI refuses reasoning that leads to nothing.
    while (items.length > start && items.at(-1)?.type === 'reasoning') items.pop()
  }
  return items
}

function addAnswer(items: Item[], start: number, text: string, { phase }: JsonObject = {}) {
  const last = items.length > start ? items.at(-1) : undefined
  if (last?.role === 'assistant' && last.phase === phase) last.content += text
  else if (text) items.push({ type: 'message', role: 'assistant', content: text, phase })
}

/** A foreign part is either content, whose types all start alike, or a whole item. */
function isContent(part: Part): part is ContentPart {
  if (part.type === 'foreign') return /^(input_|encrypted_content)/.test(stringIn(part.value.type) ?? '')
  return part.type === 'text' || part.type === 'image' || part.type === 'file'
}

function writeContent(part: ContentPart, upstream: Upstream): JsonObject {
  if (part.type === 'foreign') {
    if (part.format !== FORMAT) throw cannotExpress(part.name, upstream)
    return part.value
  }
  const extras = part.extras?.[FORMAT]
  if (part.type === 'text') return { ...extras, type: 'input_text', text: part.text }
  const url = mediaToUrl(part.media)
  if (part.type === 'image') return { detail: 'auto', ...extras, type: 'input_image', image_url: url }
  const file = 'url' in part.media ? { file_url: url } : { filename: part.name ?? 'document.pdf', file_data: url }
  return { ...extras, type: 'input_file', ...file }
}
