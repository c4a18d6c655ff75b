import { readFileSync } from 'node:fs'
import { expect, test } from 'vitest'
import { configJsonSchema, SCHEMA_FILE } from '../../scripts/config-schema.ts'
import { loadFiles } from '../../test/kit/config-files.ts'
import { PROVIDERS } from '../models/providers/catalog.ts'

const page = (name) => readFileSync(new URL(`../../docs/${name}`, import.meta.url), 'utf8')

function keysOf(node) {
  if (typeof node !== 'object' || node === null) return []
  return [...Object.keys(node.properties ?? {}), ...Object.values(node).flatMap(keysOf)]
}

test('the schema for editors is what `npx tsx scripts/config-schema.ts` writes', () => {
  expect(JSON.parse(readFileSync(SCHEMA_FILE, 'utf8'))).toEqual(configJsonSchema())
})

test('the manual names every key, provider and provider variable', () => {
  const manual = page('configuration.md')
  const variables = Object.values(PROVIDERS).flatMap((provider) => provider.keyVariables)
  const names = [...keysOf(configJsonSchema()), ...Object.keys(PROVIDERS), ...variables]
  expect(names.filter((name) => !manual.includes(`\`${name}\``) && !manual.includes(`.${name}\``))).toEqual([])
})

test.each(['configuration.md', 'litellm.md'])('the examples in %s load with no warning', async (name) => {
  const examples = [...page(name).matchAll(/```yaml\n(.*?)```/gs)].map(([, text]) => text)
  expect(examples).not.toEqual([])
  for (const example of examples) {
    const variables = [...example.matchAll(/(?:\$\{|os\.environ\/)(\w+)/g)].map(([, variable]) => [
      variable,
      /URL|BASE/.test(variable) ? 'http://127.0.0.1:1' : `the-value-of-${variable}`,
    ])
    expect((await loadFiles(example, Object.fromEntries(variables))).warnings).toEqual([])
  }
})
