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

/** What the reading of a conversation notes on its way. */
export interface Notes {
  onDocument(): void
  /** The names of the tools that have been loaded or called. */
  loaded: Set<unknown>
}

type Content = WireMessage['content'] | null | undefined

export function readContent(content: Content, at: string, notes: Notes): ContentPart[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }]
  return (content ?? []).flatMap((block, index) => readBlock(block, `${at}[${index}]`, notes))
}

export function readUserContent(content: Content, at: string, notes: Notes): Part[] {
  if (!Array.isArray(content)) return readContent(content, at, notes)
  return content.flatMap((block, index): Part[] => {
    const here = `${at}[${index}]`
    if (block.type !== 'tool_result') return readBlock(block, here, notes)
    const { type, tool_use_id, content: given, is_error, ...rest } = parseRequest(ToolResultBlock, block, here)
    const parts = readContent(given, `${here}.content`, notes)
    const isError = is_error ?? undefined
    return [{ type: 'tool_result', callId: tool_use_id, content: parts, isError, ...extrasOf(FORMAT, rest) }]
  })
}

/** Any upstream can read the text, and one of this format gets the block: `extras` with a `type` stand for the part. */
const standingFor = (block: Block, text: string): ContentPart => ({ type: 'text', text, extras: { [FORMAT]: block } })

export function readBlock(block: Block, at: string, notes: Notes): ContentPart[] {
  switch (block.type) {
    case 'text': {
      const { type, text, citations, ...rest } = parseRequest(TextBlock, block, at)
      return [{ type: 'text', text, ...extrasOf(FORMAT, rest) }]
    }
    case 'image':
    case 'document':
      return readMedia(block, at, notes)
    case 'search_result': {
      const { source, title, content } = parseRequest(SearchResultBlock, block, at)
      return [standingFor(block, [title, source, ...content.map(({ text }) => text)].join('\n'))]
    }
    case 'tool_reference':
    case 'tool_addition': {
      const name = stringIn(block.tool_name ?? objectIn(block.tool).name)
      notes.loaded.add(name)
      return name ? [standingFor(block, `The tool ${name} is loaded, and can now be called.`)] : [foreignBlock(block)]
    }
    default:
      return [foreignBlock(block)]
  }
}

function readMedia(block: Block, at: string, notes: Notes): ContentPart[] {
  const { source, title, context } = parseRequest(MediaBlock, block, at)
  const isImage = block.type === 'image'
  if (!isImage) notes.onDocument()
  if (source.type === 'file') return [{ ...foreignBlock(block), name: "A file in Anthropic's Files API" }]
  if (source.type === 'base64' || source.type === 'url') {
    const media = source.type === 'url' ? { url: source.url } : { mediaType: source.media_type, data: source.data }
    const extras = { [FORMAT]: block }
    return [isImage ? { type: 'image', media, extras } : { type: 'file', media, name: title ?? undefined, extras }]
  }
  const parts = readContent(source.type === 'text' ? source.data : source.content, `${at}.source.content`, notes)
  const texts = parts.flatMap((part) => (part.type === 'text' ? [part.text] : []))
  // The block holds its images already, so an upstream of this format must not get them twice.
  const images = parts.flatMap((part) =>
    part.type === 'image' ? [{ ...part, extras: { [FORMAT]: { type: 'text', text: '' } } }] : [],
  )
  return [standingFor(block, [title, context, ...texts].filter(Boolean).join('\n')), ...images]
}
