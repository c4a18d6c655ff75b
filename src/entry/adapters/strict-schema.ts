import { isObject, type JsonObject } from '../../core/json.ts'
import type { ToolDefinition } from '../../tools/client-tools.ts'

function orNull(schema: JsonObject): JsonObject {
  return { ...schema, type: [schema.type, 'null'], ...(Array.isArray(schema.enum) && { enum: [...schema.enum, null] }) }
}

/** OpenAI's strict mode wants every property required, so an optional one may be null instead. */
export function withStrictSchema({ parameters, ...tool }: ToolDefinition) {
  const required = [parameters.required].flat()
  const entries = Object.entries(isObject(parameters.properties) ? parameters.properties : {})
  const properties = entries.map(([name, schema]) =>
    required.includes(name) || !isObject(schema) ? [name, schema] : [name, orNull(schema)],
  )
  return {
    ...tool,
    strict: true,
    parameters: { ...parameters, properties: Object.fromEntries(properties), required: entries.map(([name]) => name) },
  }
}
