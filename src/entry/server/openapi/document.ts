import * as z from 'zod'
import type { JsonObject } from '../../../core/json.ts'
import { packageVersion } from '../../../runtime/package-files.ts'
import { OPERATIONS, type Operation } from './operations.ts'
import { ErrorReply } from './replies.ts'

/** Input schemas allow unknown fields, so replies can gain fields later. */
function schemaOf(type: z.ZodType) {
  const { $schema: _, ...schema } = z.toJSONSchema(type, { io: 'input', unrepresentable: 'any' })
  return schema
}

const json = (type: z.ZodType) => ({ 'application/json': { schema: schemaOf(type) } })

function describe(route: string, tag: string, operation: Operation): JsonObject {
  const { summary, body, query, reply = z.looseObject({}), status, streams, open, errors } = operation
  const inPath = [...route.matchAll(/\{(\w+)\}/g)].map(([, name]) => ({
    name,
    in: 'path',
    required: true,
    schema: { type: 'string' },
  }))
  const inQuery = Object.entries((query && schemaOf(query).properties) ?? {}).map(([name, schema]) => ({
    name,
    in: 'query',
    schema,
  }))
  const content = {
    ...(typeof reply === 'string' ? { [reply]: {} } : json(reply)),
    ...(streams && { 'text/event-stream': {} }),
  }
  return {
    operationId: route
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join('_'),
    summary,
    tags: [tag],
    security: open && [],
    parameters: [...inPath, ...inQuery],
    requestBody: body && { required: true, content: json(body) },
    responses: {
      [status ?? 200]: status ? { description: summary } : { description: 'Success', content },
      default: errors
        ? { description: 'A refusal', content: json(errors) }
        : { $ref: '#/components/responses/Refusal' },
    },
  }
}

export function openApiDocument(): JsonObject {
  const paths: Record<string, JsonObject> = {}
  for (const [tag, operations] of Object.entries(OPERATIONS)) {
    for (const [route, operation] of Object.entries(operations)) {
      const [method = '', path = ''] = route.split(' ')
      paths[path] = { ...paths[path], [method.toLowerCase()]: describe(route, tag, operation) }
    }
  }
  return {
    openapi: '3.1.0',
    info: {
      title: 'Doornote',
      version: packageVersion(),
      description:
        "Web search, page reading and citations for any model. The makers' formats and search are also served without /v1. A key is needed only where the gateway has keys.",
    },
    servers: [{ url: '.' }],
    security: [{ bearer: [] }, { header: [] }],
    paths,
    components: {
      securitySchemes: {
        bearer: { type: 'http', scheme: 'bearer' },
        header: { type: 'apiKey', in: 'header', name: 'x-api-key' },
      },
      responses: { Refusal: { description: 'A refusal, which names its cause', content: json(ErrorReply) } },
    },
  }
}
