import { hash } from 'node:crypto'
import type { Opaque, ReasoningPart, ServerCallPart, ServerResultPart } from '../../../../core/message.ts'
import type { Citation, Passage, Source } from '../../../../core/source.ts'
import { blockIn, SERVER_ID_PREFIX } from '../server-blocks.ts'

const OWN_ID_PREFIX = `${SERVER_ID_PREFIX}dn`

/** A server call as the model lived it. A search's first result carries it sealed; any other is kept under its id. */
export interface CallState {
  call: ServerCallPart
  /** The signed reasoning that led to it, where the client was not shown that. */
  reasoning?: ReasoningPart[]
  result?: Omit<ServerResultPart, 'sources'> & { sources: PackedSource[] }
  /** Set on a call left waiting whose tool the request declared, and so must declare again. */
  declared?: boolean
}

/** A passage that stands in the result's text is only its start and length there, which halves a seal. */
type PackedSource = Omit<Source, 'passages'> & { passages: (Omit<Passage, 'text'> & { text: string | number[] })[] }

/** In `encrypted_index`: the marker that the block no longer shows, or a citation that its provider wants back. */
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

/** Our prefix marks each call that has state of ours. */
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

/** Where a run of text is kept as the model wrote it. The id of the first fetch tells conversations apart. */
export const writtenTextId = (firstFetchId: string, shown: string) => `${firstFetchId}:${hash('sha1', shown, 'base64')}`
