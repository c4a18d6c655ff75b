import { objectIn, stringIn } from '../../../../core/json.ts'
import type { ContentPart, Part } from '../../../../core/message.ts'
import { extrasOf, parseRequest } from '../../parse-request.ts'
import { foreignBlock } from '../server-blocks.ts'
import {
  type Block,
  FORMAT,
  MediaBlock,
  SearchResultBlock,
  TextBlock,
  ToolResultBlock,
  type WireMessage,
} from '../wire.ts'

export interface ContentTracker {
  onDocument(): void
  /** The names of the tools that have been loaded or called. */
  loaded: Set<unknown>
}

type Content = WireMessage['content'] | null | undefined

export function readContent(content: Content, at: string, tracker: ContentTracker): ContentPart[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }]
  return (content ?? []).flatMap((block, index) => readBlock(block, `${at}[${index}]`, tracker))
}

export function readUserContent(content: Content, at: string, tracker: ContentTracker): Part[] {
  if (!Array.isArray(content)) return readContent(content, at, tracker)
  return content.flatMap((block, index): Part[] => {
    const here = `${at}[${index}]`
    if (block.type !== 'tool_result') return readBlock(block, here, tracker)
    const { type, tool_use_id, content: given, is_error, ...rest } = parseRequest(ToolResultBlock, block, here)
    const parts = readContent(given, `${here}.content`, tracker)
    // Anthropic refuses `status` beside `is_error`, which means the same as this value.
    const hasFailed = rest.status === 'failed'
    if (hasFailed) delete rest.status
    const isError = hasFailed || (is_error ?? undefined)
    return [{ type: 'tool_result', callId: tool_use_id, content: parts, isError, ...extrasOf(FORMAT, rest) }]
  })
}

/** Plain text for other formats. A Messages upstream gets the original block, which is kept in `extras`. */
const textFallback = (block: Block, text: string): ContentPart => ({ type: 'text', text, extras: { [FORMAT]: block } })

export function readBlock(block: Block, at: string, tracker: ContentTracker): ContentPart[] {
  switch (block.type) {
    case 'text': {
      const { type, text, citations, ...rest } = parseRequest(TextBlock, block, at)
      return [{ type: 'text', text, ...extrasOf(FORMAT, rest) }]
    }
    case 'image':
    case 'document':
      return readMedia(block, at, tracker)
    case 'search_result': {
      const { source, title, content } = parseRequest(SearchResultBlock, block, at)
      return [textFallback(block, [title, source, ...content.map(({ text }) => text)].join('\n'))]
    }
    case 'tool_reference':
    case 'tool_addition': {
      const name = stringIn(block.tool_name ?? objectIn(block.tool).name)
      tracker.loaded.add(name)
      return name ? [textFallback(block, `The tool ${name} is loaded, and can now be called.`)] : [foreignBlock(block)]
    }
    default:
      return [foreignBlock(block)]
  }
}

function readMedia(block: Block, at: string, tracker: ContentTracker): ContentPart[] {
  const { source, title, context } = parseRequest(MediaBlock, block, at)
  const isImage = block.type === 'image'
  if (!isImage) tracker.onDocument()
  if (source.type === 'file') return [{ ...foreignBlock(block), name: "A file in Anthropic's Files API" }]
  if (source.type === 'base64' || source.type === 'url') {
    const media = source.type === 'url' ? { url: source.url } : { mediaType: source.media_type, data: source.data }
    const extras = { [FORMAT]: block }
    return [isImage ? { type: 'image', media, extras } : { type: 'file', media, name: title ?? undefined, extras }]
  }
  const parts = readContent(source.type === 'text' ? source.data : source.content, `${at}.source.content`, tracker)
  const texts = parts.flatMap((part) => (part.type === 'text' ? [part.text] : []))
  // The block holds its images already, so an upstream of this format must not get them twice.
  const images = parts.flatMap((part) =>
    part.type === 'image' ? [{ ...part, extras: { [FORMAT]: { type: 'text', text: '' } } }] : [],
  )
  return [textFallback(block, [title, context, ...texts].filter(Boolean).join('\n')), ...images]
}
