import { textOf } from '../../core/message.ts'
import type { Source } from '../../core/source.ts'
import type { KnownTexts } from '../../privacy/private-text.ts'
import { type Conversation, findShownUrl } from './known-urls.ts'
import type { ModelHistory } from './private-text-guard.ts'

export const textsOf = ({ title, passages }: Source): string[] => [
  title,
  ...passages.flatMap(({ text, context }) => (context ? [context, text] : [text])),
]

/** The history of a model whose conversation we see. It may fetch only the URLs that it was shown. */
export function conversationHistory(conversation: Conversation): ModelHistory {
  return { texts: () => knownTexts(conversation), findUrl: (target) => findShownUrl(target, conversation) }
}

function knownTexts({ registry, messages, request: { privateAnswers } }: Conversation): KnownTexts {
  const sources = registry.all
  if (!privateAnswers && !sources.some((source) => source.private)) return { privateTexts: [], publicTexts: [] }

  const privateTexts = [...(privateAnswers?.privateTexts ?? [])]
  const publicTexts = [...(privateAnswers?.publicTexts ?? [])]
  for (const source of sources) {
    const texts = source.private ? privateTexts : publicTexts
    texts.push(...textsOf(source), registry.fullTextOf(source) ?? '')
  }
  for (const { role, parts } of messages()) {
    if (role !== 'assistant') publicTexts.push(textOf(parts))
    for (const part of parts) {
      // The model's code may have printed any part of a private source.
      if (part.type === 'server_result' && part.tool === 'filter_sources') privateTexts.push(part.content ?? '')
    }
  }
  return { privateTexts, publicTexts }
}
