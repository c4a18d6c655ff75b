import { join } from 'node:path'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { faultOf, loadFiles } from '../../test/kit/config-files.ts'
import { scratch } from '../../test/kit/scratch.ts'
import { loadConfig } from './load-config.ts'
import { parseYaml } from './parse-yaml.ts'
import { MAX_FILE_BYTES } from './read-file.ts'
import { MAX_DEPTH, MAX_VALUES } from './setting.ts'

const CLEAN = '# 설정\nmodels:\n  한글:\n    model: ollama/qwen3\n'
const utf16 = () => Buffer.from(`\uFEFF${CLEAN}`, 'utf16le')

test.each([
  ['a byte-order mark', `\uFEFF${CLEAN}`],
  ['CRLF', CLEAN.replaceAll('\n', '\r\n')],
  ['CR', CLEAN.replaceAll('\n', '\r')],
  ['UTF-16 LE', utf16()],
  ['UTF-16 BE', utf16().swap16()],
  ['decomposed Hangul', CLEAN.normalize('NFD')],
  ['document markers', `---\n${CLEAN}...\n`],
  ['JSON with tabs', JSON.stringify({ $schema: 'x', models: { 한글: { model: 'ollama/qwen3' } } }, null, '\t')],
])('a file with %s reads as a clean one', async (_, content) => {
  expect((await loadFiles(content)).models).toEqual({ 한글: expect.objectContaining({ model: 'ollama/qwen3' }) })
})

test.each([
  ['CP949', Buffer.from([0x0a, 0x23, 0xc7, 0xd1, 0xb1, 0xdb]), ':2: the text is not UTF-8'],
  ['UTF-16 with no mark', Buffer.from('store: a', 'utf16le'), ':1: the text is not UTF-8'],
  ['a tab', 'search:\n\tmode: merge', ':2: the config is indented with a tab'],
  ['curly quotes', 'keys:\n  a:\n    key: “abc”', ':3: keys.a.key is in curly quotes'],
  ['no-break indentation', 'search:\n\u00a0\u00a0mode: merge', 'no-break'],
  ['a // comment', '// ours\n{\n"store": "a"\n}', ':1: the config has a // comment'],
  ['a no-break space after the colon', 'search:\n  mode:\u00a0merge', 'no-break'],
  ['an invisible character', 'store: a.db\u200b', ':1: store has an invisible character'],
  ['a repeated key', 'store: a\n\nstore: b', ':3: store is given twice'],
  ['two documents', 'store: a\n---\nstore: b', ':2: the config holds a second YAML document'],
  ['a Windows path in double quotes', 'store: "C:\\data"', 'Use single quotes'],
  ['a code fence', '```yaml\nstore: a\n```', ':1: the config has a Markdown code fence'],
  ['a no-break space after a key', 'search:\u00a0\n  mode: merge', ':1: the config has a no-break'],
  ['no settings', '# nothing', ':1: the config is empty'],
  ['prose', 'hello', ':1: the config must be a map'],
  ['an anchor that holds itself', 'search: &a\n  mode: *a', 'no anchor above'],
])('a file with %s gets a message that names the cause', async (_, content, message) => {
  expect(await faultOf(loadFiles(content))).toContain(message)
})

test('a missing file and a folder are named', async () => {
  const folder = scratch()
  expect(await faultOf(loadConfig(join(folder, 'a.yaml'), {}))).toContain('a.yaml does not exist')
  expect(await faultOf(loadConfig(folder, {}))).toContain('is a folder')
})

test('size is limited', async () => {
  expect((await loadFiles('{} '.padEnd(MAX_FILE_BYTES, '#'))).models).toEqual({})
  expect(await faultOf(loadFiles('#'.repeat(MAX_FILE_BYTES + 1)))).toContain('is larger than 1 MiB')
})

test('nesting is limited, also where aliases build it', async () => {
  const nested = (depth, inner = '') => `${'['.repeat(depth)}${inner}${']'.repeat(depth)}`
  expect((await loadFiles(`x-a: ${nested(MAX_DEPTH)}`)).models).toEqual({})
  for (const text of [
    `x-a: ${nested(MAX_DEPTH + 1)}`,
    `x-a: ${nested(20_000)}`,
    `x-a: &a ${nested(40)}\nx-b: ${nested(40, '*a')}`,
  ]) {
    expect(await faultOf(loadFiles(text))).toContain(`nested more than ${MAX_DEPTH} deep`)
  }
})

test('aliases cannot multiply without end', async () => {
  const levels = Array.from({ length: 20 }, (_, n) => `x-${n + 1}: &a${n + 1} [${`*a${n},`.repeat(9)}]`)
  expect(await faultOf(loadFiles(['x-0: &a0 a', ...levels].join('\n')))).toContain(`past ${MAX_VALUES} values`)
})

test('any text is read, or refused with its line', () => {
  const pieces = [
    'a',
    '1',
    ': ',
    ':',
    '- ',
    '? ',
    '\n',
    '  ',
    '\t',
    '[',
    ']',
    '{',
    '}',
    ',',
    '"',
    "'",
    '&a ',
    '*a ',
    '<<: ',
    '|',
    '#',
    '!!set ',
    '!!omap ',
    '!!binary ',
    '! ',
    '---\n',
    '%YAML 1.1\n',
    '~',
  ]
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(''))
  fc.assert(
    fc.property(text, (yaml) => {
      try {
        parseYaml(yaml, 'f')
      } catch (error) {
        expect(error).toMatchObject({ code: 'invalid_config', message: expect.stringMatching(/^f:\d+: /) })
      }
    }),
    { seed: 1, numRuns: 3000 },
  )
})
