import { basename } from 'node:path'
import type { FastifyInstance } from 'fastify'
import * as z from 'zod'
import type { Core } from '../../gateway/core.ts'
import { parseRequest } from '../../models/formats/parse-request.ts'
import type { CollectionStatus } from '../../retrieval/collections/collections.ts'
import { FILE_STATES } from '../../retrieval/collections/list-files.ts'
import type { Caller } from '../../runtime/access/caller.ts'
import { checkCollections } from '../../runtime/access/permissions.ts'
import type { RouteDependencies } from './request-context.ts'

export const PageQuery = z.object({
  limit: z.coerce.number().int().min(1).max(1000).default(100),
  offset: z.coerce.number().int().nonnegative().default(0),
})
export const FilesQuery = PageQuery.extend({ state: z.enum(FILE_STATES).optional() })

const page = <Item>(data: Item[], offset: number, total: number) => ({
  object: 'list',
  data,
  total,
  has_more: offset + data.length < total,
})

/** Only an admin is told where files lie on the server, and the words of an error, which may say so too. */
function describe({ name, isRemote, totals, fault, watch, embeddings }: CollectionStatus, { admin }: Caller) {
  const shown = (error: string | undefined) => error && (admin ? error : "It failed. An admin's key sees the cause.")
  return {
    name,
    remote: isRemote,
    files: totals?.files ?? 0,
    passages: totals?.passages ?? 0,
    unread_files: totals?.unreadFiles ?? 0,
    partly_read_files: totals?.partlyReadFiles ?? 0,
    indexed_at: totals?.indexedAt ?? null,
    paths: admin ? totals?.paths : undefined,
    watched: watch !== undefined,
    progress: watch?.progress ?? null,
    missing: watch?.missing.map((path) => (admin ? path : basename(path))) ?? [],
    error: fault ?? shown(watch?.fault),
    embeddings: embeddings && {
      model: embeddings.model,
      passages: totals?.vectors ?? 0,
      error: shown(embeddings.fault),
    },
  }
}

export async function describeCollections(core: Core, names: readonly string[], caller: Caller) {
  const collections = await core.services.collections()
  return Promise.all(names.map(async (name) => describe(await collections.status(name), caller)))
}

export function routeCollections(app: FastifyInstance, { core }: RouteDependencies): void {
  type Named = { Params: { name: string } }

  app.get('/v1/collections', async ({ query, context: { caller } }) => {
    const { offset, limit } = parseRequest(PageQuery, query)
    const all = caller.mayUseTool('search_documents') ? await (await core.services.collections()).names() : []
    const names = all.filter((name) => caller.mayReadCollection(name))
    return page(await describeCollections(core, names.slice(offset, offset + limit), caller), offset, names.length)
  })

  app.get<Named>('/v1/collections/:name', async ({ params: { name }, context: { caller } }) => {
    checkCollections([name], caller)
    return describe(await (await core.services.collections()).status(name), caller)
  })

  app.get<Named>('/v1/collections/:name/files', async ({ params: { name }, query, context: { caller } }) => {
    const asked = parseRequest(FilesQuery, query)
    checkCollections([name], caller)
    const { files, total } = await (await core.services.collections()).files(name, asked)
    const data = files.map((file) => ({
      name: file.name,
      url: file.url,
      path: caller.admin ? file.path : undefined,
      state: file.state,
      read_at: file.readAt,
      read_ms: file.readMs,
      unread: file.unread,
      reason: caller.admin ? file.reason : (file.reason?.replaceAll(file.path, file.name) ?? null),
      tried_at: file.triedAt,
    }))
    return page(data, asked.offset, total)
  })
}
