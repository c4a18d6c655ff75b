import { type JsonObject, parseObject, stringIn } from '../../../../core/json.ts'
import type { Extras, Media, Message, Part, TextPart } from '../../../../core/message.ts'
import { cacheControlIn } from '../../cache-control.ts'
import type { Upstream } from '../../called-format.ts'
import { cannotExpress } from '../../upstream-errors.ts'
import { UniqueNames, wireName } from '../../wire-names.ts'
import { blockIn } from '../server-blocks.ts'
import { type Block, FORMAT } from '../wire.ts'

export interface Turn extends JsonObject {
  role: Message['role']
  content: Block[]
}

export interface HistoryDialect {
  /** Takes `system` entries among the messages. Otherwise they become a user's text. */
  systemEntries: boolean
  /** Takes its earlier thinking back. */
  signatures: boolean
}

/** The API wants a user to speak first. */
const OPENING: Turn = { role: 'user', content: [{ type: 'text', text: '(The conversation begins.)' }] }

/** A part's own fields in this format. */
export function fieldsOf(extras: Extras | undefined): JsonObject | undefined {
  if (!extras || extras[FORMAT]) return extras?.[FORMAT]
  const control = cacheControlIn(extras)
  return control ? { cache_control: control } : undefined
}

const isResult = (block: Block) => block.type === 'tool_result'

export function writeMessages(
  messages: readonly Message[],
  upstream: Upstream,
  dialect: HistoryDialect,
): { system: Block[]; turns: Turn[] } {
  const writer = new BlockWriter(upstream, dialect.signatures)
  const system: Block[] = []
  const turns: Turn[] = []
  for (const { role, parts, extras } of messages) {
    const content = writer.write(parts)
    const { cache_control, ...fields } = fieldsOf(extras) ?? {}
    if (cache_control && content.length > 0) content.push({ ...(content.pop() as Block), cache_control })
    const last = turns.at(-1)
    const shownAs = role === 'system' && !dialect.systemEntries ? 'user' : role
    if (role === 'system' && !last) system.push(...content)
    else if (shownAs === 'system') turns.push({ ...fields, role, content })
    else if (content.every(({ type }) => type.endsWith('thinking'))) continue
    else if (last?.role === shownAs) last.content.push(...content)
    else turns.push({ ...(role === shownAs && fields), role: shownAs, content })
  }
  for (const turn of turns)
    if (turn.role === 'user') turn.content.sort((a, b) => Number(isResult(b)) - Number(isResult(a)))
  if (turns[0]?.role !== 'user') turns.unshift(OPENING)
  // An answer that the model is to go on with must not end in white space.
  const { role, content } = turns.at(-1) ?? OPENING
  const end = content.at(-1)
  if (role === 'assistant' && typeof end?.text === 'string') content.splice(-1, 1, { ...end, text: end.text.trimEnd() })
  return { system, turns }
}

class BlockWriter {
  readonly #upstream: Upstream
  readonly #signatures: boolean
  /** Each call's id as it was last written. */
  readonly #ids = new Map<string, string>()
  readonly #taken = new UniqueNames()

  constructor(upstream: Upstream, signatures: boolean) {
    this.#upstream = upstream
    this.#signatures = signatures
  }

  write(parts: readonly Part[]): Block[] {
    const blocks: Block[] = []
    for (const part of parts) {
      const block = this.#blockOf(part)
      if (!block) continue
      const last = blocks.at(-1)
      if (block.type !== 'text' || /\S/.test(stringIn(block.text) ?? '')) blocks.push(block)
      // A blank block is refused, but between two claims it is the paragraph break.
      else if (last?.type === 'text') blocks.splice(-1, 1, { ...last, text: `${last.text}${block.text}` })
    }
    return blocks
  }

  #blockOf(part: Part): Block | undefined {
    if (part.type === 'foreign') {
      if (part.format !== FORMAT) throw cannotExpress(part.name, this.#upstream)
      return part.value as Block
    }
    if (part.type === 'server_call' || part.type === 'server_result') return blockIn(part.opaque)
    if (part.type === 'reasoning') {
      if (!this.#signatures || !this.#upstream.accepts(part.opaque)) return undefined
      const { signature, redacted } = part.opaque.data
      if (redacted) return { type: 'redacted_thinking', data: redacted }
      return signature ? { type: 'thinking', thinking: part.text, signature } : undefined
    }
    const fields = fieldsOf(part.extras)
    if (typeof fields?.type === 'string') return fields as Block
    switch (part.type) {
      case 'text':
        return { type: 'text', text: part.text, citations: this.#citationsOf(part), ...fields }
      case 'image':
        return { type: 'image', source: sourceOf(part.media), ...fields }
      case 'file':
        return { type: 'document', source: this.#documentOf(part.media), title: part.name, ...fields }
      case 'tool_call': {
        const input = parseObject(part.arguments) ?? {}
        return { type: 'tool_use', id: this.#newId(part.id), name: part.name, input, ...fields }
      }
      case 'tool_result': {
        const content = this.write(part.content)
        return {
          type: 'tool_result',
          tool_use_id: this.#ids.get(part.callId) ?? part.callId,
          content: content.length > 0 ? content : part.isError ? 'The call failed.' : undefined,
          is_error: part.isError,
          ...fields,
        }
      }
    }
  }

  #citationsOf({ citations }: TextPart): Block[] | undefined {
    const blocks = citations?.flatMap(({ opaque }) => (this.#upstream.accepts(opaque) && blockIn(opaque)) || [])
    return blocks?.length ? blocks : undefined
  }

  /** Other models write ids such as `functions.f:0`, and use one again in each round. Anthropic refuses both. */
  #newId(id: string): string {
    const unique = wireName(this.#taken.take(id))
    this.#ids.set(id, unique)
    return unique
  }

  #documentOf(media: Media): JsonObject {
    if ('url' in media || media.mediaType === 'application/pdf') return sourceOf(media)
    if (!/^text\/|[/+](json|xml)$/.test(media.mediaType))
      throw cannotExpress(`A file of type ${media.mediaType}`, this.#upstream)
    return { type: 'text', media_type: 'text/plain', data: Buffer.from(media.data, 'base64').toString() }
  }
}

function sourceOf(media: Media): JsonObject {
  if ('url' in media) return { type: 'url', url: media.url }
  return { type: 'base64', media_type: media.mediaType.replace('image/jpg', 'image/jpeg'), data: media.data }
}
