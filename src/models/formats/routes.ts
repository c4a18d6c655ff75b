import type { IncomingMessage } from 'node:http'
import type { DoornoteError } from '../../core/error.ts'
import type { JsonObject } from '../../core/json.ts'
import type { OpenRequest, ServeContext } from './served-format.ts'

export interface ListedModel {
  name: string
  contextWindow: number | undefined
  maxOutputTokens: number | undefined
}

/** An HTTP request on one of a format's routes, and what the gateway can do with it. */
export interface RouteRequest extends Omit<ServeContext, 'trace'> {
  answer(open: OpenRequest): Promise<void>
  /** Estimates the prompt's tokens, and runs nothing. */
  countTokens(open: OpenRequest): Promise<number>
  /** The models in the config that the key may use. */
  listModels(): Promise<ListedModel[]>
  /** Fails with `model_not_found`. */
  findModel(name: string): Promise<ListedModel>
}

export interface FormatRoute<Module> {
  readonly method: 'GET' | 'HEAD' | 'POST' | 'DELETE'
  /** `:name` is a path parameter, and a final `*` takes the rest of the path. */
  readonly paths: readonly string[]
  /** Served without a key. */
  readonly open?: boolean
  /** Returns the reply's JSON body, unless it calls `request.answer`. */
  handle(request: RouteRequest, module: Module): unknown
}

/** The routes of a format. `Module` is the code in its `serve/` folder, which is loaded after the server listens. */
export interface ServeSide<Module = unknown> {
  load(): Promise<Module>
  readonly routes: readonly FormatRoute<Module>[]
  errorBody(error: DoornoteError, requestId: string): JsonObject
  /** The header in which the format's SDKs look for the request's id, if not `x-request-id`. */
  readonly requestIdHeader?: string
  /** A query parameter that may carry the key. */
  readonly keyParameter?: string
  /** The URL of one of its routes, for a request of its clients to a path that another format also has. */
  rewriteUrl?(request: IncomingMessage): string | undefined
}

/** Infers the type of each handler's `module` from `load`. */
export const serveSide = <Module>(side: ServeSide<Module>): ServeSide => side

/** LiteLLM serves its routes with and without the version. */
export const withAndWithoutV1 = (path: string) => [`/v1${path}`, path]
