import type { Format } from '../../core/message.ts'
import type { CalledFormat } from './called-format.ts'
import type { ServeSide } from './routes.ts'

/** All that code outside a format's folder knows about the format. Loaded at start-up, so it imports little. */
export interface FormatDescriptor {
  readonly name: Format
  /** The path of its main route after the version, which people may paste as part of a base URL. */
  readonly endpoint?: string
  /** Whether `PROVIDER/FORMAT/MODEL` selects this format, or LiteLLM's spelling is only accepted. */
  readonly inModelName?: 'selects' | 'ignored'
  /** Set if Azure serves it outside a deployment's path: the first dated `api-version` that does. */
  readonly azureRootPathSince?: string
  readonly capabilities: {
    /** A client declares fetching as a tool of its own. Otherwise it comes with search. */
    separateFetchTool?: boolean
    /** A reply lists every search result, and not only the cited ones. */
    listsSearchResults?: boolean
    /** Whoever may call a model may also stream it. */
    streamingAlwaysAllowed?: boolean
    /** A provider that speaks it has no OpenAI-compatible `/embeddings`. */
    noEmbeddings?: boolean
  }
  /**
   * Request fields that constrain the model, or give it something to read or run, so another format must refuse them.
   * Other fields that the neutral types lack, such as `seed` and the penalties, are hints and can be dropped.
   */
  readonly bindingFields?: readonly string[]
  /** The model parameters that it takes, by LiteLLM's names. */
  readonly parameters: readonly string[]
  /** The path in a request body of each parameter that has another name there. */
  readonly parameterPaths?: Readonly<Record<string, string>>
  /** The words with which a server refuses an effort. Absent if the format has its own rules for thinking. */
  readonly effortRefusal?: RegExp
  /** The header that carries the key, where that depends on the format and not on the provider. */
  readonly keyHeader?: string
  /** The path under which it is served, given that of the deployment's base URL. */
  basePathOf?(path: string): string
  /** Other formats whose signatures this model can verify. */
  acceptsSignaturesOf?(model: string): Format[]
  readonly serve?: ServeSide
  loadCall(): Promise<CalledFormat>
}
