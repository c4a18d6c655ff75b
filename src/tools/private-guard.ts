import { DoornoteError } from '../core/error.ts'
import { textOf } from '../core/message.ts'
import type { Source } from '../core/source.ts'
import { findPrivateLeak, type KnownTexts } from '../privacy/private-text.ts'
import type { ToolContext } from './server-tool.ts'

const LEAKS = { identifier: 'an identifier', number: 'a long number', phrase: 'a run of words' }

/** What the model has read of a source. */
export const textsOf = ({ title, passages }: Source): string[] => [
  title,
  ...passages.flatMap(({ text, context }) => (context ? [context, text] : [text])),
]

/** Refuses a web query that repeats what the model can only have read in a private source. */
export function refusePrivateText(query: string, { registry, messages, request }: ToolContext): void {
  const sources = registry.all
  const { privateAnswers } = request
  if (!privateAnswers && !sources.some((source) => source.private)) return

  const privateTexts = [...(privateAnswers?.privateTexts ?? [])]
  const publicTexts = [...(privateAnswers?.publicTexts ?? [])]
  for (const source of sources) {
    const texts = source.private ? privateTexts : publicTexts
    texts.push(...textsOf(source), registry.fullTextOf(source) ?? '')
  }
  for (const { role, parts } of messages()) {
    if (role !== 'assistant') publicTexts.push(textOf(parts))
    for (const part of parts) {
      // Code may have printed any part of a private source.
      if (part.type === 'server_result' && part.tool === 'filter_sources') privateTexts.push(part.content ?? '')
    }
  }

  refuseLeak('query', query, { privateTexts, publicTexts })
}

/** Fails with `query_refused` where `text`, which is about to leave, repeats what only a private text holds. */
export function refuseLeak(what: 'query' | 'URL', text: string, known: KnownTexts): void {
  const leak = findPrivateLeak(text, known)
  if (!leak) return
  const message = `The ${what} repeats ${LEAKS[leak]} from a private source, so it was not sent. Search in general words.`
  throw new DoornoteError('query_refused', message)
}
