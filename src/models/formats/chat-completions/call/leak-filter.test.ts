import fc from 'fast-check'
import { expect, test } from 'vitest'
import { LeakFilter } from './leak-filter.ts'
import { CALL_SYNTAXES } from './leaked-calls.ts'

const tools = [{ type: 'function', name: 'find', parameters: { properties: { query: { type: 'string' } } } }]

function filter(pieces) {
  const read = { text: '', reasoning: '', calls: [] }
  const leaks = new LeakFilter(tools, true, {
    text: (text) => {
      read.text += text
    },
    reasoning: (text) => {
      read.reasoning += text
    },
    call: (name, input) => read.calls.push([name, input]),
  })
  for (const piece of pieces) leaks.write(piece)
  const beforeEnd = read.text
  leaks.end()
  return { ...read, beforeEnd }
}

const INPUT = '{"query":"42","n":2}'
const invoke = (prefix, typed = (_) => '') =>
  `<${prefix}invoke name="find">\n<${prefix}parameter name="query"${typed(true)}>42</${prefix}parameter>\n<${prefix}parameter name="n"${typed(false)}>2</${prefix}parameter>\n</${prefix}invoke>`
const dsml = (token, tag) => `<${token}${tag}>\n${invoke(token, (is) => ` string="${is}"`)}\n</${token}${tag}>`
const FORMS = {
  'DeepSeek V3.2': dsml('｜DSML｜', 'function_calls'),
  'DeepSeek V4': dsml('｜DSML｜', 'tool_calls'),
  'DeepSeek, doubled bars': dsml('｜｜DSML｜｜', 'tool_calls'),
  'DeepSeek, no opener': `${invoke('｜DSML｜')}\n</｜DSML｜tool_calls>`,
  'DeepSeek, JSON inside': `<｜DSML｜tool_calls><｜DSML｜invoke name="find">${INPUT}</｜DSML｜invoke></｜DSML｜tool_calls>`,
  invoke: invoke(''),
  'invoke, wrapped': `<function_calls>\n${invoke('')}\n</function_calls>`,
  'invoke, in a tool_call': `<tool_call>\n${invoke('')}\n</tool_call>`,
  MiniMax: `<minimax:tool_call>\n${invoke('')}\n</minimax:tool_call>`,
  'Qwen Coder, no opener':
    '<function=find>\n<parameter=query>\n42\n</parameter>\n<parameter=n>2</parameter>\n</function>\n</tool_call>',
  Hermes: `<tool_call>\n{"name":"find","arguments":${INPUT}}\n</tool_call>`,
  'Hermes, unclosed': `<tool_call>{"name":"find","arguments":${INPUT}}`,
  'Qwen Coder':
    '<tool_call>\n<function=find>\n<parameter=query>\n42\n</parameter>\n<parameter=n>2</parameter></function></tool_call>',
  GLM: '<tool_call>find\n<arg_key>query</arg_key><arg_value>42</arg_value><arg_key>n</arg_key><arg_value>2</arg_value></tool_call>',
  'Llama 3': ` {"name": "find", "parameters": ${INPUT}}`,
  'Llama 3, tagged': `<|python_tag|>{"name":"find","parameters":${INPUT}}`,
  'Llama 3, function tag': `<function=find>${INPUT}</function>`,
  'Llama 4': `[find(query='42', n=2)]`,
  Mistral: `[TOOL_CALLS][{"name":"find","arguments":${INPUT}}]`,
  'Mistral, newer': `[TOOL_CALLS]find[ARGS]${INPUT}`,
  'gpt-oss': `<|start|>assistant<|channel|>commentary to=functions.find <|constrain|>json<|message|>${INPUT}<|call|>`,
}

test.each(Object.entries(FORMS))('a call in the form of %s is recovered, whole or letter by letter', (_, text) => {
  for (const pieces of [[text], [...text]]) expect(filter(pieces)).toMatchObject({ text: '', calls: [['find', INPUT]] })
})

test.each([
  ['an undeclared tool', FORMS.Hermes.replace('find', 'erase')],
  ['a code fence', `Like so:\n\`\`\`\n${FORMS.Hermes}\n\`\`\``],
  ['inline code', `Write \`${FORMS['Llama 3, function tag']}\` there.`],
  ['an invoke of an undeclared tool', FORMS['DeepSeek V4'].replace('find', 'erase')],
  ['a closing tag in code', 'End it with `</tool_call>`.'],
  ['JSON that is an answer', '{"name":"Kim","parameters":{}}'],
  ['a citation', '[1] says so, and a < b.'],
])('%s stays text', (_, text) => {
  expect(filter([...text])).toMatchObject({ text, calls: [] })
})

test('thinking is taken out, and text around a call is kept', () => {
  expect(filter([...`<think>Hm < 3</think>\n\nLooking. ${FORMS.Hermes}\nDone.`])).toMatchObject({
    reasoning: 'Hm < 3',
    text: 'Looking. Done.',
  })
  expect(filter(['</think>\nHello']).text).toBe('Hello')
})

test('text that cannot be a call is not held back', () => {
  for (const text of ['Hello [1] <b>', '{"answer": 1', '[1] Seoul']) expect(filter([...text]).beforeEnd).toBe(text)
})

const fragment = fc.oneof(
  fc.constantFrom(
    ...Object.values(FORMS),
    ...CALL_SYNTAXES.flatMap(({ opener, closer }) => [opener, closer ?? '']),
    '```',
    '`',
    '\n',
    ' ',
    '<think>',
    '</think>',
  ),
  fc.string({ maxLength: 8 }),
)

test('the result is the same wherever the text is cut', () => {
  const property = fc.property(
    fc.array(fragment, { maxLength: 8 }),
    fc.integer({ min: 1, max: 9 }),
    (fragments, size) => {
      const text = fragments.join('')
      const { beforeEnd: _, ...whole } = filter([text])
      expect(filter(text.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? [])).toMatchObject(whole)
    },
  )
  fc.assert(property, { seed: 7, numRuns: 1000 })
})

test('each call is recovered and no tag is shown, wherever the stream is split', () => {
  const tagged = Object.values(FORMS).filter((form) => /^<.*>$/s.test(form))
  const forms = fc.array(fc.constantFrom(...tagged), { minLength: 1, maxLength: 3 })
  const property = fc.property(forms, fc.array(fc.nat(), { maxLength: 20 }), (written, points) => {
    const text = `Looking.\n${written.join('\n')}`
    const cuts = [0, ...points.map((point) => point % text.length).sort((a, b) => a - b)]
    const read = filter(cuts.map((cut, at) => text.slice(cut, cuts[at + 1])))
    expect([read.text.trim(), read.calls]).toEqual(['Looking.', written.map(() => ['find', INPUT])])
  })
  fc.assert(property, { seed: 15, numRuns: 500 })
})

test('two invokes in one wrapper are two calls', () => {
  expect(filter([`<tool_calls>${invoke('')}${invoke('')}</tool_calls>`]).calls).toHaveLength(2)
})

// Each would take minutes if its time grew with the square of its length.
test.each([
  ['blanks in pieces', Array(500_000).fill(' \n')],
  ['a name that never ends', ['<|channel|>commentary to=functions.', 'a'.repeat(1e6)]],
  ['unclosed parameters', ['<invoke name="erase">', '<parameter name="a'.repeat(1e5)]],
  ['blanks after a brace', ['<tool_call>{}', ' '.repeat(1e6), 'x']],
  ['arguments nested 100,000 deep', [`{"name":"find","arguments":${'['.repeat(1e5)}${']'.repeat(1e5)}}`]],
])('a long run of %s is text', (_, pieces) => {
  const { text, calls } = filter(pieces)
  expect([text.length, calls]).toEqual([pieces.join('').length, []])
})
