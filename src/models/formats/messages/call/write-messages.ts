import { type JsonObject, parseObject, stringIn } from '../../../../core/json.ts'
import type { Extras, Media, Message, Part, ReasoningPart, TextPart } from '../../../../core/message.ts'
import { cacheControlIn } from '../../cache-control.ts'
import type { Upstream } from '../../called-format.ts'
import { cannotExpress, foreignValue } from '../../upstream-errors.ts'
import { UniqueNames, wireName } from '../../wire-names.ts'
import { blockIn } from '../server-blocks.ts'
import { type Block, FORMAT } from '../wire.ts'
import type { MessagesCapabilities } from './capabilities.ts'

export interface MessageParam extends JsonObject {
  role: Message['role']
  content: Block[]
}

/** The API requires the first message to be the user's. */
const FIRST_USER_MESSAGE: MessageParam = {
  role: 'user',
  content: [{ type: 'text', text: '(The conversation begins.)' }],
}

export function fieldsOf(extras: Extras | undefined): JsonObject | undefined {
  if (!extras || extras[FORMAT]) return extras?.[FORMAT]
  const control = cacheControlIn(extras)
  return control ? { cache_control: control } : undefined
}

const isResult = (block: Block) => block.type === 'tool_result'

export function writeMessages(
  messages: readonly Message[],
  upstream: Upstream,
  supports: MessagesCapabilities,
): { system: Block[]; params: MessageParam[] } {
  const writeBlocks = blockWriter(upstream, supports)
  const system: Block[] = []
  const params: MessageParam[] = []
  for (const { role, parts, extras } of messages) {
    const content = writeBlocks(parts)
    const { cache_control, ...fields } = fieldsOf(extras) ?? {}
    if (cache_control && content.length > 0) content.push({ ...(content.pop() as Block), cache_control })
    if (role !== 'system') appendMessage(params, { ...fields, role, content })
    else if (params.length === 0) system.push(...content)
    else if (supports.systemEntries) params.push({ ...fields, role, content })
    else appendMessage(params, { role: 'user', content })
  }
  applyOrderRules(params)
  return { system, params }
}

/** Merges messages of the same role. A message with nothing but thinking is dropped. */
function appendMessage(params: MessageParam[], message: MessageParam): void {
  if (message.content.every(({ type }) => type.endsWith('thinking'))) return
  const last = params.at(-1)
  if (last?.role === message.role) last.content.push(...message.content)
  else params.push(message)
}

/** The API requires tool results before text, a user message first, and no white space at the end of a prefill. */
function applyOrderRules(params: MessageParam[]): void {
  for (const { role, content } of params)
    if (role === 'user') content.sort((a, b) => Number(isResult(b)) - Number(isResult(a)))
  if (params[0]?.role !== 'user') params.unshift(FIRST_USER_MESSAGE)
  const { role, content } = params.at(-1) ?? FIRST_USER_MESSAGE
  const end = content.at(-1)
  if (role === 'assistant' && typeof end?.text === 'string') content.splice(-1, 1, { ...end, text: end.text.trimEnd() })
}

function blockWriter(upstream: Upstream, { signatures }: MessagesCapabilities) {
  const ids = new Map<string, string>()
  const taken = new UniqueNames()

  function write(parts: readonly Part[]): Block[] {
    const blocks: Block[] = []
    for (const part of parts) {
      const block = blockOf(part)
      if (!block) continue
      const last = blocks.at(-1)
      if (block.type !== 'text' || /\S/.test(stringIn(block.text) ?? '')) blocks.push(block)
      // The API rejects a blank text block. It may be a paragraph break, so it is appended to the text before it.
      else if (last?.type === 'text') blocks.splice(-1, 1, { ...last, text: `${last.text}${block.text}` })
    }
    return blocks
  }

  function blockOf(part: Part): Block | undefined {
    if (part.type === 'foreign') return foreignValue(part, FORMAT, upstream) as Block
    if (part.type === 'server_call' || part.type === 'server_result') return blockIn(part.opaque)
    if (part.type === 'reasoning') return thinkingOf(part)
    const fields = fieldsOf(part.extras)
    if (typeof fields?.type === 'string') return fields as Block
    switch (part.type) {
      case 'text':
        return { type: 'text', text: part.text, citations: citationsOf(part), ...fields }
      case 'image':
        return { type: 'image', source: sourceOf(part.media), ...fields }
      case 'file':
        return { type: 'document', source: documentOf(part.media), title: part.name, ...fields }
      case 'tool_call': {
        const input = parseObject(part.arguments) ?? {}
        return { type: 'tool_use', id: newId(part.id), name: part.name, input, ...fields }
      }
      case 'tool_result': {
        const content = write(part.content)
        return {
          type: 'tool_result',
          tool_use_id: ids.get(part.callId) ?? part.callId,
          content: content.length > 0 ? content : part.isError ? 'The call failed.' : undefined,
          is_error: part.isError,
          ...fields,
        }
      }
    }
  }

  function thinkingOf({ text, opaque }: ReasoningPart): Block | undefined {
    if (!signatures || !upstream.accepts(opaque)) return undefined
    const { signature, redacted } = opaque.data
    if (redacted) return { type: 'redacted_thinking', data: redacted }
    return signature ? { type: 'thinking', thinking: text, signature } : undefined
  }

  function citationsOf({ citations }: TextPart): Block[] | undefined {
    const blocks = citations?.flatMap(({ opaque }) => (upstream.accepts(opaque) && blockIn(opaque)) || [])
    return blocks?.length ? blocks : undefined
  }

  /** Other models write ids such as `functions.f:0`, and use one again in each round. Anthropic refuses both. */
  function newId(id: string): string {
    const unique = wireName(taken.take(id))
    ids.set(id, unique)
    return unique
  }

  function documentOf(media: Media): JsonObject {
    if ('url' in media || media.mediaType === 'application/pdf') return sourceOf(media)
    if (!/^text\/|[/+](json|xml)$/.test(media.mediaType))
      throw cannotExpress(`A file of type ${media.mediaType}`, upstream)
    return { type: 'text', media_type: 'text/plain', data: Buffer.from(media.data, 'base64').toString() }
  }

  return write
}

function sourceOf(media: Media): JsonObject {
  if ('url' in media) return { type: 'url', url: media.url }
  return { type: 'base64', media_type: media.mediaType.replace('image/jpg', 'image/jpeg'), data: media.data }
}
