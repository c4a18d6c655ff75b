// Writes data/config.schema.json, which editors read. Run it with `npx tsx scripts/config-schema.ts`.
import { writeFileSync } from 'node:fs'
import { pathToFileURL } from 'node:url'
import * as z from 'zod'
import { ConfigSchema } from '../src/config/schema.ts'

export const SCHEMA_FILE = new URL('../data/config.schema.json', import.meta.url)

const VARIABLE = { type: 'string', pattern: '\\$\\{[A-Za-z_]' }

/** An editor sees the file before its variables are filled in, so a reference may stand for any scalar. */
function allowVariables(key: string, node: unknown): unknown {
  if (typeof node !== 'object' || node === null || !('type' in node) || key === 'propertyNames') return node
  const { description, default: initial, ...rule } = node as z.core.JSONSchema.BaseSchema
  const isScalar = typeof rule.type === 'string' && rule.type !== 'object' && rule.type !== 'array'
  const takesAnyText = rule.type === 'string' && !rule.enum && !rule.const && !rule.format && (rule.minLength ?? 0) < 2
  return isScalar && !takesAnyText ? { description, default: initial, anyOf: [rule, VARIABLE] } : node
}

export function configJsonSchema(): unknown {
  const schema = z.toJSONSchema(ConfigSchema, { io: 'input', target: 'draft-7' })
  const whole = { title: 'Doornote config', ...schema, patternProperties: { '^(x-|\\$schema$)': {} } }
  return JSON.parse(JSON.stringify(whole), allowVariables)
}

if (import.meta.url === pathToFileURL(process.argv[1] ?? '').href) {
  writeFileSync(SCHEMA_FILE, `${JSON.stringify(configJsonSchema(), null, 2)}\n`)
}
