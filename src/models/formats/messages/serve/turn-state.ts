import { hash } from 'node:crypto'
import type { Opaque, ReasoningPart, ServerCallPart, ServerResultPart } from '../../../../core/message.ts'
import type { Citation, Passage, Source } from '../../../../core/source.ts'
import { blockIn, SERVER_ID_PREFIX } from '../server-blocks.ts'

const OWN_ID_PREFIX = `${SERVER_ID_PREFIX}dn`

/** A server call as the model saw it. Sealed in a search's first result, or else stored under the call's id. */
export interface CallState {
  call: ServerCallPart
  /** The signed reasoning that led to it, where the client was not shown that. */
  reasoning?: ReasoningPart[]
  result?: Omit<ServerResultPart, 'sources'> & { sources: PackedSource[] }
  /** Set on a pending call whose tool the request declared. The next request must declare it too. */
  declared?: boolean
}

/** A passage that occurs in the result's text is stored as its start and length, which halves the seal's size. */
type PackedSource = Omit<Source, 'passages'> & { passages: (Omit<Passage, 'text'> & { text: string | number[] })[] }

/** In `encrypted_index`: the marker removed from the block, or a provider's citation that must be sent back. */
export interface CitationState {
  marker?: string
  citation?: Citation
}

/** In a thinking block's `signature`. `text` is set where the block does not show it. */
export interface ThinkingState {
  opaque?: Opaque
  text?: string
}

export const isOwnServerId = (id: unknown): id is string => typeof id === 'string' && id.startsWith(OWN_ID_PREFIX)

/** A call that has gateway state gets our id prefix. */
export function wireIdOf({ id, made, opaque }: ServerCallPart): string {
  const theirs = blockIn(opaque)?.id
  if (typeof theirs === 'string') return theirs
  return (made || opaque ? OWN_ID_PREFIX : SERVER_ID_PREFIX) + id
}

/** The client's blocks hold `content`, so it is left out. */
export function packResult({ content, sources, ...result }: ServerResultPart): CallState['result'] {
  const pack = (passage: Passage) => {
    const start = result.text?.indexOf(passage.text) ?? -1
    return start < 0 ? passage : { ...passage, text: [start, passage.text.length] }
  }
  return { ...result, sources: sources.map((source) => ({ ...source, passages: source.passages.map(pack) })) }
}

export function unpackResult({ sources, ...result }: NonNullable<CallState['result']>): ServerResultPart {
  const cut = ([start = 0, length = 0]: number[]) => result.text?.slice(start, start + length) ?? ''
  return {
    ...result,
    sources: sources.map((source) => ({
      ...source,
      passages: source.passages.map(({ text, ...rest }) => ({
        text: typeof text === 'string' ? text : cut(text),
        ...rest,
      })),
    })),
  }
}

/** The store key of the model's original text. */
export const writtenTextId = (conversationId: string, shown: string) =>
  `${conversationId}:${hash('sha1', shown, 'base64')}`
