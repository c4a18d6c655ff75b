import type { FastifyInstance } from 'fastify'
import * as z from 'zod'
import { DoornoteError, messageOf } from '../../core/error.ts'
import { once } from '../../core/once.ts'
import { SERVER_TOOL_NAMES } from '../../core/tool.ts'
import { findModel, listModels } from '../../gateway/list-models.ts'
import { parseRequest } from '../../models/formats/parse-request.ts'
import { withAndWithoutV1 } from '../../models/formats/routes.ts'
import type { Caller } from '../../runtime/access/caller.ts'
import { personIn } from '../../runtime/access/person-name.ts'
import { capsOf } from '../../runtime/access/usage.ts'
import { packageVersion } from '../../runtime/package-files.ts'
import { describeCollections } from './collection-routes.ts'
import { JSON_TYPE } from './reply-channel.ts'
import type { RouteDependencies } from './request-context.ts'

export const UsageQuery = z.object({
  days: z.coerce.number().default(30),
  key: z.string().optional(),
  by: z.enum(['key', 'person']).default('key'),
  person: z.string().optional(),
})

const open = { config: { open: true } }

export function routeStatus(app: FastifyInstance, { core, droppedLogLines }: RouteDependencies): void {
  const startedAt = new Date()
  const modelsOf = async (caller: Caller) => (await listModels(core, caller)).map(({ name }) => name)
  /** With the fields that OpenAI's clients read, and those that Anthropic's do. */
  const describe = (id: string) => ({
    id,
    object: 'model',
    created: Math.floor(startedAt.getTime() / 1000),
    owned_by: 'doornote',
    type: 'model',
    display_name: id,
    created_at: startedAt.toISOString(),
  })

  for (const url of withAndWithoutV1('/models')) {
    app.get(url, async ({ context }) => {
      const names = await modelsOf(context.caller)
      return {
        object: 'list',
        data: names.map(describe),
        has_more: false,
        first_id: names[0] ?? null,
        last_id: names.at(-1) ?? null,
      }
    })
    app.get<{ Params: { '*': string } }>(`${url}/*`, async ({ context, params: { '*': name } }) => {
      return describe((await findModel(core, context.caller, name)).name)
    })
  }

  const openApi = once(async () => JSON.stringify((await import('./openapi/document.ts')).openApiDocument()))
  app.get('/openapi.json', open, async (_, reply) => reply.type(JSON_TYPE).send(await openApi()))

  app.get('/health', open, () => ({ status: 'ok' }))
  for (const url of ['/health/liveliness', '/health/liveness']) {
    app.get(url, open, (_, reply) => reply.type(JSON_TYPE).send(JSON.stringify("I'm alive!")))
  }
  // Search goes on with the store down, so that does not take the node out of service.
  const storeFault = () => core.store.check().then(() => undefined, messageOf)
  app.get('/health/readiness', open, async () =>
    (await storeFault()) ? { status: 'degraded', db: 'Not connected' } : { status: 'healthy', db: 'connected' },
  )

  app.get('/v1/status', async ({ context: { caller } }) => {
    const [models, fault] = await Promise.all([core.models(), storeFault()])
    const { names, keptFresh } = await core.services.collections()
    const readable = (all: string[]) => all.filter((name) => caller.mayReadCollection(name))
    return {
      version: packageVersion(),
      key: { name: caller.name, admin: caller.admin, required: core.access.hasKeys, limits: caller.limits },
      tools: SERVER_TOOL_NAMES.filter((tool) => caller.mayUseTool(tool)),
      collections: readable(await names()),
      indexing: await describeCollections(core, readable(keptFresh), caller),
      serves_any_model: models.servesAny,
      models: (await modelsOf(caller)).map((name) => {
        const { settings, targets } = models.route(name)
        return {
          name,
          provider: targets[0]?.deployment.providerName,
          web_search: settings.web_search,
          web_search_options: settings.web_search_options,
          provider_search: targets.some((target) => target.formatFor({ inboundFormat: undefined, hosted: true })),
          context_window: settings.context_window,
        }
      }),
      engines: core.services.searcher.health().map(({ lastError, lastAnsweredAt, restingUntil, ...engine }) => ({
        ...engine,
        last_error: lastError,
        last_answered_at: lastAnsweredAt,
        resting_until: restingUntil,
      })),
      cache: core.cache.stats(),
      store: { kind: core.store.kind, connected: !fault, error: fault },
      log: { dropped_lines: droppedLogLines() },
    }
  })

  app.get('/v1/usage', async ({ query, context: { caller } }) => {
    const { days, by, person, key = caller.admin ? undefined : caller.name } = parseRequest(UsageQuery, query)
    if (!caller.admin && key !== caller.name)
      throw new DoornoteError('forbidden', "Only an admin's key may see another key's usage.")
    const rows = await core.access.usage({
      key,
      days,
      byPerson: by === 'person',
      person: personIn(undefined, { user: person }),
    })
    const data = rows.map(({ documentSearches, inputTokens, outputTokens, ...row }) => ({
      ...row,
      document_searches: documentSearches,
      input_tokens: inputTokens,
      output_tokens: outputTokens,
    }))
    const today = core.services.today(undefined)
    const ofKeys = by === 'key' && person === undefined ? rows : await core.access.usage({ key, days: 1 })
    const todays = new Map(ofKeys.filter(({ day }) => day === today).map((row) => [row.key, row]))
    const caps = core.access.callers
      .filter(({ name }) => key === undefined || name === key)
      .flatMap((each) => capsOf(each, todays.get(each.name)))
    return { object: 'list', today, data, caps }
  })
}
