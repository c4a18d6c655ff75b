import { type JsonObject, parseObject, stringIn } from '../../../../core/json.ts'
import {
  type ContentPart,
  type Message,
  type Part,
  type ToolCallPart,
  type ToolResultPart,
  textOf,
} from '../../../../core/message.ts'
import type { Upstream } from '../../called-format.ts'
import { withFailureSaid } from '../../failed-result.ts'
import { mediaToUrl } from '../../media-url.ts'
import { foreignValue } from '../../upstream-errors.ts'
import { callItem, type ToolDeclaration } from '../flat-tools.ts'
import { FORMAT, type Item } from '../wire.ts'
import { isVllm } from './hosted-search.ts'

/** OpenAI's limit. Gemini's ids, brought by a client, are longer. */
const MAX_CALL_ID_LENGTH = 64

/** `declarations` holds the tools that go out as the client declared them, by their flat names. */
export function writeInput(
  messages: readonly Message[],
  declarations: ReadonlyMap<string, ToolDeclaration>,
  upstream: Upstream,
) {
  const customCalls = new Set<string>()

  function toolCallItem({ id, name, arguments: input }: ToolCallPart): Item {
    const declaration = declarations.get(name)
    const isCustom = declaration?.declared.type === 'custom'
    if (isCustom) customCalls.add(id)
    // Compatible servers parse the arguments, and fail the whole request if a model wrote invalid JSON.
    return callItem(id.slice(-MAX_CALL_ID_LENGTH), name, isCustom || parseObject(input) ? input : '{}', declaration)
  }

  function toolResultItem(part: ToolResultPart): Item {
    const content = withFailureSaid(part)
    const type = customCalls.has(part.callId) ? 'custom_tool_call_output' : 'function_call_output'
    const isText = content.every((each) => each.type === 'text')
    const output = isText ? textOf(content) : content.map((each) => writeContent(each, upstream))
    return { type, call_id: part.callId.slice(-MAX_CALL_ID_LENGTH), output }
  }

  function itemOf(part: Part): Item | undefined {
    switch (part.type) {
      case 'tool_call':
        return toolCallItem(part)
      case 'tool_result':
        return toolResultItem(part)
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

  return messages.flatMap((message) => writeMessage(message, itemOf, upstream))
}

/** Adjacent content parts share one `message` item. Any other part is an item of its own. */
function writeMessage({ role, parts, extras }: Message, itemOf: (part: Part) => Item | undefined, upstream: Upstream) {
  const items: Item[] = []
  const inputRole = extras?.[FORMAT]?.role ?? (role === 'system' ? role : 'user')
  let content: JsonObject[] | undefined
  for (const part of parts) {
    if (!isContent(part)) {
      const item = itemOf(part)
      if (!item) continue
      items.push(item)
      content = undefined
    } else if (role === 'assistant' && part.type === 'text') addAnswer(items, part.text, part.extras?.[FORMAT])
    else if (content) content.push(writeContent(part, upstream))
    else {
      content = [writeContent(part, upstream)]
      items.push({ type: 'message', role: inputRole, content })
    }
  }
  // OpenAI rejects a reasoning item that no other item follows.
  while (items.at(-1)?.type === 'reasoning') items.pop()
  return items
}

function addAnswer(items: Item[], text: string, { phase }: JsonObject = {}) {
  const last = items.at(-1)
  if (last?.role === 'assistant' && last.phase === phase) last.content += text
  else if (text) items.push({ type: 'message', role: 'assistant', content: text, phase })
}

/** A foreign part is either message content, recognised by its type's prefix, or a whole item. */
function isContent(part: Part): part is ContentPart {
  if (part.type === 'foreign') return /^(input_|encrypted_content)/.test(stringIn(part.value.type) ?? '')
  return part.type === 'text' || part.type === 'image' || part.type === 'file'
}

function writeContent(part: ContentPart, upstream: Upstream): JsonObject {
  if (part.type === 'foreign') return foreignValue(part, FORMAT, upstream)
  const extras = part.extras?.[FORMAT]
  if (part.type === 'text') return { ...extras, type: 'input_text', text: part.text }
  const url = mediaToUrl(part.media)
  if (part.type === 'image') return { detail: 'auto', ...extras, type: 'input_image', image_url: url }
  const file = 'url' in part.media ? { file_url: url } : { filename: part.name ?? 'document.pdf', file_data: url }
  return { ...extras, type: 'input_file', ...file }
}
