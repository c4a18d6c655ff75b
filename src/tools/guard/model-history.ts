import type { Source } from '../../core/source.ts'
import type { IndexedText } from '../../privacy/indexed-text.ts'

export interface KnownTexts {
  /** The private sources that the model has read. */
  private: IndexedText[]
  /** What the user typed, and public sources. */
  public: IndexedText[]
  system: IndexedText[]
  /** What may have come from either: earlier answers, and the calls and results of the client's tools. Newest first. */
  unverified: IndexedText[]
  /** False where we do not see the whole conversation, so the model may know anything that its key was handed. */
  isComplete: boolean
}

/** A URL that the model was shown. */
export interface ShownUrl {
  url: string
  /** A public page or a keyless engine gave the URL, so it must not lead to a host in `allow_hosts`. */
  publicOnly: boolean
  /** The user, the system prompt or an engine gave it. No page's author chose it. */
  isGiven?: boolean
}

/** What a model has read: its conversation in the loop, or the results that we returned to a model in the client. */
export interface ModelHistory {
  /** Whether we can tell who gave a URL. */
  readonly knowsUrlOrigins: boolean
  texts(): KnownTexts
  /** Whether the history itself shows that private text was read. */
  hasPrivateSource(): boolean
  /** Whether a private source is on this host or links to it, so that looking up its name tells nothing. */
  isPrivateOrigin(origin: string): boolean
  /** The URL if the model was shown it, and undefined if the model wrote it. Throws where only shown URLs are allowed. */
  findUrl(target: string): ShownUrl | undefined
}

/** What the model has read of a source. A document's address only repeats its title. */
export const textOfSource = ({ url, title, passages, private: isPrivate }: Source): string =>
  [isPrivate ? '' : url, title, ...passages.flatMap(({ text, context }) => (context ? [context, text] : text))].join(
    '\n',
  )
