import { expect, test } from 'vitest'
import { faultOf, loadFiles } from '../../../test/kit/config-files.ts'
import { MAX_INCLUDE_DEPTH, MAX_INCLUDED_FILES } from './includes.ts'

const listing = (name) => `model_list:\n  - model_name: ${name}\n    litellm_params: { model: ollama/a }\n`

test('lists are joined, other sections replaced, and a file counts once', async () => {
  const loaded = await loadFiles({
    'config.yaml': `include: [more/a.yaml, more/b.yaml, empty.yaml]\n${listing('main')}router_settings: { timeout: 5 }`,
    'more/a.yaml': `include: b.yaml\n${listing('a')}`,
    'more/b.yaml': `${listing('b')}router_settings: { num_retries: 7 }`,
    'empty.yaml': '---\n# nothing\n',
  })
  expect(Object.keys(loaded.models)).toEqual(['main', 'a', 'b'])
  expect(loaded.models.b).toEqual({ model: 'ollama/a', retries: 7, tool_calling: true, web_search: 'provider' })
  expect(loaded.warnings).toEqual([expect.stringContaining('router_settings is replaced by the one at more/b.yaml:4')])
})

test.each([
  ['an error inside it', 'model_list:\n  - litellm_params: {}', 'a.yaml:2: model_list[0] has no "model_name"'],
  ['a cycle', 'include: [config.yaml]', 'a.yaml:1: include[0] leads back to a file that includes it'],
  ['a missing file', '\ninclude: [b.yaml]', 'a.yaml:2: include[0] names b.yaml, which does not exist'],
  ['a section that would drop the master key', 'general_settings: { a: 1 }', 'which has no master_key'],
])('an included file with %s stops start-up', async (_, text, message) => {
  const files = { 'config.yaml': 'include: [a.yaml]\ngeneral_settings: { master_key: k }', 'a.yaml': text }
  expect(await faultOf(loadFiles(files))).toContain(message)
})

test('lists among our own keys are joined too', async () => {
  const files = { 'config.yaml': 'include: [a.yaml]\nblocked_domains: [a.test]', 'a.yaml': 'blocked_domains: [b.test]' }
  expect((await loadFiles(files)).blocked_domains).toEqual(['a.test', 'b.test'])
})

test('the depth and number of includes are limited', async () => {
  const numbered = (count, text) =>
    Object.fromEntries(Array.from({ length: count }, (_, n) => [`${n + 1}.yaml`, text(n + 1)]))
  const chain = (depth) => ({
    'config.yaml': 'include: 1.yaml',
    ...numbered(depth, (n) => (n < depth ? `include: ${n + 1}.yaml` : listing('last'))),
  })
  expect((await loadFiles(chain(MAX_INCLUDE_DEPTH))).models).toHaveProperty('last')
  expect(await faultOf(loadFiles(chain(MAX_INCLUDE_DEPTH + 1)))).toContain('includes deep')

  const many = numbered(MAX_INCLUDED_FILES + 1, () => '')
  expect(await faultOf(loadFiles({ ...many, 'config.yaml': `include: [${Object.keys(many)}]` }))).toContain(
    'past the limit',
  )
})
