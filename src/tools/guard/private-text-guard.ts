import { domainToUnicode } from 'node:url'
import { DoornoteError } from '../../core/error.ts'
import type { Source } from '../../core/source.ts'
import { decodingsOf } from '../../privacy/decodings.ts'
import { anyIncludes, IndexedText } from '../../privacy/indexed-text.ts'
import { alphanumeric, hashOf, type Token, tokensOf } from '../../privacy/private-text.ts'
import type { PageOptions } from '../../retrieval/pages/page.ts'
import { pageUrl } from '../../retrieval/pages/page-url.ts'
import { MAX_QUERY_CHARACTERS } from '../../retrieval/search/prepare-query.ts'
import type { RetrievalContext } from '../retrieve.ts'
import { holdsPrivateText, leaksIn, type PrivateRecords, repeatsSystemPrompt } from './find-leak.ts'
import { type KnownTexts, type ModelHistory, textOfSource } from './model-history.ts'

const LEAKS = { identifier: 'an identifier', number: 'a long number', phrase: 'a run of words' }
/** Of an answer, this much is remembered. */
const MAX_ANSWER_CHARACTERS = 50_000
/** The searcher refuses a far shorter query. This only bounds the guard's own work. */
const MAX_CHECKED_CHARACTERS = 4 * MAX_QUERY_CHARACTERS

export type AllowedUrl = { url: string } & Pick<PageOptions, 'publicOnly' | 'privateOnly'>

/** Keeps private text from leaving in a query, in a URL or through a provider's search. A refused check rejects. */
export class PrivateTextGuard {
  readonly #history: ModelHistory
  readonly #context: Omit<RetrievalContext, 'guard'>

  constructor(history: ModelHistory, context: Omit<RetrievalContext, 'guard'>) {
    this.#history = history
    this.#context = context
  }

  /** Records private sources, and what code printed beside them. Await it before a model or a client sees them. */
  async remember(sources: readonly Source[], printed = ''): Promise<void> {
    const texts = sources.filter((source) => source.private).map(textOfSource)
    if (printed && this.#history.hasPrivateSource()) texts.push(printed)
    const hashes = await Promise.all(texts.map((text) => new IndexedText(text).hashes()))
    await this.#remember(hashes.flat().flatMap((chunk) => [...chunk]))
  }

  /** An answer may hold a private fact in other words, or in another language. */
  async rememberAnswer(answer: string): Promise<void> {
    if (!this.#history.hasPrivateSource()) return
    const known = this.#history.texts()
    const hashes: number[] = []
    for (const token of tokensOf(answer.slice(0, MAX_ANSWER_CHARACTERS))) {
      if (!(await anyIncludes(known.public, token))) hashes.push(hashOf(token))
    }
    await this.#remember(hashes)
  }

  /** `domains` is a filter that the model wrote, which the engine is sent too. */
  async checkQuery(query: string, domains: readonly string[] = []): Promise<void> {
    const text = [query, ...domains].join(' ').replace(/\s+/g, ' ')
    if (text.length > MAX_CHECKED_CHARACTERS) {
      throw new DoornoteError('query_too_long', `The query is over the limit of ${MAX_QUERY_CHARACTERS} characters.`)
    }
    const hosts = domains.map((domain) => domain.replace(/\/.*/s, ''))
    const error = await this.#refusalOfText('query', decodingsOf(text).join('\n'), this.#history.texts(), hosts)
    if (error) throw error
  }

  /** The recorded URL for a source's number or a URL, where the model may fetch only what it was shown. */
  shownUrl(target: string): string {
    return (this.#history.knowsUrlOrigins && this.#history.findUrl(target)?.url) || target
  }

  /** A URL that may not go to a public host may still go to a private one. */
  async checkUrl(target: string): Promise<AllowedUrl> {
    const { url, publicOnly, isGiven } = this.#history.findUrl(target) ?? { url: target, publicOnly: false }
    const address = pageUrl(url)
    const error = isGiven ? undefined : await this.#refusalOfUrl(address)
    if (!error) return { url, publicOnly }
    if (publicOnly) throw error
    return { url, privateOnly: { error, mayResolve: this.#history.isPrivateOrigin(address.origin) } }
  }

  /** We cannot check the queries of a provider's own search, so any private text rules it out. */
  async checkProviderSearch(): Promise<void> {
    if (!(await this.holdsPrivateText())) return
    const message =
      "This conversation holds private text, which the provider's search could send out. Search at the gateway."
    throw new DoornoteError('invalid_request', message)
  }

  async holdsPrivateText(): Promise<boolean> {
    if (this.#history.hasPrivateSource()) return true
    const known = this.#history.texts()
    return holdsPrivateText(known, await this.#records(known))
  }

  async #refusalOfUrl({ hostname, pathname, search }: URL): Promise<DoornoteError | undefined> {
    const text = decodingsOf([domainToUnicode(hostname), pathname, search].join(' ')).join('\n')
    const history = this.#history.texts()
    // The URL is part of the conversation, in whatever encoding it stands there.
    const known = { ...history, unverified: this.#history.knowsUrlOrigins ? [new IndexedText(text)] : [] }
    const error = await this.#refusalOfText('URL', text, known, [hostname])
    if (error) return error
    if (!this.#history.knowsUrlOrigins || !(await this.holdsPrivateText())) return undefined
    // A page can list one link for each character, and have the model spell a secret by its choices.
    const message =
      'Private text has been read, so only a URL from the user, the system prompt or a search result can be fetched. Search for the page.'
    return new DoornoteError('url_not_in_context', message)
  }

  async #refusalOfText(what: 'query' | 'URL', text: string, known: KnownTexts, hosts: readonly string[]) {
    const refusal = (repeated: string) =>
      new DoornoteError(
        'query_refused',
        `The ${what} repeats ${repeated}, so it was not sent. Search in general words.`,
      )
    if (await repeatsSystemPrompt(text, known)) return refusal('part of the system prompt')
    const leaks: Token[] = []
    for await (const token of leaksIn(text, known, await this.#records(known))) {
      leaks.push(token)
      if (hosts.length === 0) break
    }
    const [leak] = hosts.reduce(besideHostName, leaks)
    return leak && refusal(`${LEAKS[leak.kind]} from a private source`)
  }

  #remember(hashes: readonly number[]): Promise<void> {
    return this.#context.services.privateMemory.add(this.#context.caller.name, hashes)
  }

  async #records({ unverified, system, isComplete }: KnownTexts): Promise<PrivateRecords> {
    const { services, caller } = this.#context
    const hasUnverified = unverified.length + system.length > 0
    if (isComplete && !hasUnverified) return { handed: undefined, passagesWith: undefined }
    const collections = hasUnverified ? await services.collections() : undefined
    const names = collections?.indexedNames().filter((name) => caller.mayReadCollection(name)) ?? []
    return {
      handed: await services.privateMemory.filterFor(caller.name),
      passagesWith: collections && names.length > 0 ? (words) => collections.passagesWith(words, names) : undefined,
    }
  }
}

/** A host name is not a secret just because a private document mentions it. */
function besideHostName(leaks: readonly Token[], hostname: string): Token[] {
  const labels = hostname.split('.')
  const domains = labels.slice(0, -1).map((_, first) => alphanumeric(labels.slice(first).join('')))
  const mentioned = domains.find((domain) => leaks.some(({ text }) => text === domain))
  return leaks.filter(({ text }) => !mentioned?.includes(text))
}
