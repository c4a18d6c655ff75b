import { type Message, type Part, textOf } from '../../core/message.ts'
import type { Source } from '../../core/source.ts'
import { IndexedText } from '../../privacy/indexed-text.ts'
import { codesOf } from '../../privacy/private-text.ts'
import type { Caller } from '../../runtime/access/caller.ts'
import { type Conversation, findShownUrl } from './known-urls.ts'
import { type KnownTexts, type ModelHistory, textOfSource } from './model-history.ts'
import { PrivateTextGuard } from './private-text-guard.ts'

const LINK = /\[[^[\]]{0,400}\]\([^\s)]*/g

/** Only the parts that came with the request: what the model writes in this turn, it has from the rest. */
function unverifiedText(part: Part, role: Message['role']): string {
  if (part.type === 'tool_result') return textOf(part.content)
  if (role !== 'assistant') return ''
  if (part.type === 'tool_call') return part.arguments
  if (part.type === 'server_call') return Object.values(part.input).join('\n')
  return part.type === 'text' || part.type === 'reasoning' ? part.text : ''
}

export function guardOf(conversation: Conversation, caller: Caller): PrivateTextGuard {
  return new PrivateTextGuard(conversationHistory(conversation), { services: conversation.services, caller })
}

/** The history of a model whose conversation we see. It may fetch only the URLs that it was shown. */
function conversationHistory(conversation: Conversation): ModelHistory {
  const { registry, messages, request } = conversation
  const { prefixes } = conversation.services.documentLinks
  /** A source that was rebuilt from a client's history has lost its mark, and is known by its address. */
  const isPrivateSource = (source: Source) => source.private || prefixes.some((start) => source.url.startsWith(start))
  const indexes = new Map<string, IndexedText>()
  function indexed(texts: readonly (string | undefined)[]): IndexedText[] {
    return [...new Set(texts)].flatMap((text) => {
      if (!text) return []
      const index = indexes.get(text) ?? new IndexedText(text)
      indexes.set(text, index)
      return index
    })
  }
  const writtenBy = (author: Message['role']) =>
    request.messages.flatMap(({ role, parts }) => (role === author ? textOf(parts) : []))
  /** A link to a document marks an answer as private, even where nothing else is known of it. */
  const citingDocuments = () =>
    writtenBy('assistant').filter((answer) => prefixes.some((start) => answer.includes(`](${start}`)))
  const codesIn = (answer: string) => codesOf(answer.replace(LINK, ' ')).map(({ spelling }) => spelling)

  function texts(): KnownTexts {
    const sourceTexts = (isPrivate: boolean) =>
      registry.all.flatMap((source) =>
        isPrivateSource(source) === isPrivate ? [textOfSource(source), registry.fullTextOf(source)] : [],
      )
    const read = sourceTexts(true)
    // The model's code may have printed any part of a private source, in any form.
    const printed = (read.length > 0 ? messages() : []).flatMap(({ parts }) =>
      parts.map((part) => (part.type === 'server_result' && part.tool === 'filter_sources' ? part.content : undefined)),
    )
    const unverified = request.messages.map(({ role, parts }) =>
      parts
        .map((part) => unverifiedText(part, role))
        .join('\n')
        .trim(),
    )
    return {
      private: indexed([...read, ...printed, ...citingDocuments().flatMap(codesIn)]),
      public: indexed([...writtenBy('user'), ...sourceTexts(false)]),
      system: indexed(writtenBy('system')),
      unverified: indexed(unverified.reverse()),
      isComplete: !request.isPartial,
    }
  }

  return {
    knowsUrlOrigins: true,
    texts,
    hasPrivateSource: () => registry.all.some(isPrivateSource) || citingDocuments().length > 0,
    isPrivateOrigin: (origin) =>
      registry.all.some((source) => source.private && `${source.url}\n${textOfSource(source)}`.includes(`${origin}/`)),
    findUrl: (target) => findShownUrl(target, conversation),
  }
}
