import type { IncomingHttpHeaders } from 'node:http'
import * as z from 'zod'
import { SERVER_TOOL_NAMES } from '../core/tool.ts'
import { parseRequest } from '../models/formats/parse-request.ts'

export const CollectionNames = z.array(z.string().min(1).max(200)).max(100)

/** The `doornote` field of a request, in any format. It never goes upstream. */
export const OwnOptions = z.strictObject({
  collections: CollectionNames.optional().describe('Private collections that the model may search'),
  tools: z.array(z.enum(SERVER_TOOL_NAMES)).optional().describe('Narrows the declared tools to these'),
  placement: z
    .enum(['gateway', 'provider'])
    .optional()
    .describe("Where the search runs. Only an admin's key may override the model's setting"),
  fresh: z.boolean().optional().describe('Takes no search result older than 60 seconds'),
  trace: z.boolean().optional().describe('Chat Completions only: adds each step of the turn to the reply'),
})

export type OwnOptions = z.output<typeof OwnOptions>

/** Coding agents cannot add a field, but can add a header. */
export function readOwnOptions(field: unknown, headers: IncomingHttpHeaders): OwnOptions {
  const options = field == null ? {} : parseRequest(OwnOptions, field, 'doornote')
  const header = headers['x-doornote-collections']
  if (typeof header !== 'string' || options.collections) return options
  const names = Buffer.from(header, 'latin1')
    .toString()
    .split(',')
    .map((name) => name.trim())
    .filter(Boolean)
  return { ...options, collections: parseRequest(CollectionNames, names, 'x-doornote-collections') }
}
