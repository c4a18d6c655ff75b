import type { CallReport } from '../core/event.ts'
import type { JsonObject } from '../core/json.ts'
import type { Message } from '../core/message.ts'
import type { TurnRequest } from '../core/request.ts'
import type { Source } from '../core/source.ts'
import type { FunctionTool } from '../core/tool.ts'
import type { Collections } from '../retrieval/collections/collections.ts'
import type { Fetcher } from '../retrieval/pages/page.ts'
import type { Searcher } from '../retrieval/search/searcher.ts'
import type { Caller } from '../runtime/access/caller.ts'
import type { Sandbox } from '../runtime/sandbox/sandbox.ts'
import type { SourceRegistry } from './source-registry.ts'

/** What the tools stand on. The parts that not every user needs are loaded on first use. */
export interface ToolServices {
  searcher: Searcher
  fetcher(): Promise<Fetcher>
  collections(): Promise<Collections>
  sandbox(): Promise<Sandbox>
  /** How many of a search's top pages the loop reads. */
  readPages: number
  today(timeZone: string | undefined): string
}

export interface ToolContext {
  services: ToolServices
  caller: Caller
  request: TurnRequest
  /** The conversation so far, this turn's results included. */
  messages(): readonly Message[]
  registry: SourceRegistry
  /** The user's last words. */
  question: string
  today: string
}

/** A page or document before it has a number and its passages are chosen. */
export interface Candidate extends Omit<Source, 'number' | 'passages'> {
  /** Is shown while the budget allows. */
  snippet?: string
  /** The table header that its passages need to be understood. */
  context?: string | undefined
  /** Competes for the rest of the budget. */
  text?: string
}

/** What a call has to show, once it knows how much room there is. */
export interface Presentation {
  sources: Source[]
  /** A line for the model, after the sources. */
  notice?: string | undefined
  content?: string
}

export interface Gathered {
  /** Runs in call order, so that source numbers do not depend on which call was quicker. */
  present(maxTokens: number): Presentation
  report?: Omit<CallReport, 'milliseconds'>
}

export interface ServerTool {
  definition: FunctionTool
  /** The tokens that one result should take where the model has room. */
  wantedTokens: number
  maxUses?: number | undefined
  gather(input: JsonObject, signal: AbortSignal): Promise<Gathered>
}
