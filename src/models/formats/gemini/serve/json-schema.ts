import { isObject, type JsonObject, objectsIn } from '../../../../core/json.ts'
import { inCamelCase } from '../wire.ts'

/** Google's 64-bit integers come as strings. */
const COUNT = /^(min|max)(Items|Length|Properties)$/

/** Google's subset of OpenAPI as JSON Schema. */
export function toJsonSchema(given: JsonObject): JsonObject {
  const { type, nullable, properties, propertyOrdering, items, anyOf, example, ...rest } = inCamelCase(given)
  const schema: JsonObject = {}
  if (typeof type === 'string' && type !== 'TYPE_UNSPECIFIED') schema.type = type.toLowerCase()
  for (const [name, value] of Object.entries(rest)) schema[name] = COUNT.test(name) ? Number(value) : value
  if (schema.format === 'enum') delete schema.format
  // An enum's values are strings, whatever its type.
  if (Array.isArray(schema.enum) && (schema.type === 'integer' || schema.type === 'number'))
    schema.enum = schema.enum.map(Number)
  if (example !== undefined) schema.examples = [example]
  if (isObject(items)) schema.items = toJsonSchema(items)
  if (anyOf) schema.anyOf = objectsIn(anyOf).map(toJsonSchema)
  if (isObject(properties)) schema.properties = inOrder(properties, propertyOrdering)
  return nullable ? { anyOf: [schema, { type: 'null' }] } : schema
}

/** Other models write an object's fields in the order of its schema. */
function inOrder(properties: JsonObject, ordering: unknown): JsonObject {
  const names = new Set([...(Array.isArray(ordering) ? ordering.map(String) : []), ...Object.keys(properties)])
  return Object.fromEntries(
    [...names].flatMap((name) => {
      const schema = Object.hasOwn(properties, name) && properties[name]
      return isObject(schema) ? [[name, toJsonSchema(schema)]] : []
    }),
  )
}
