// npx tsx bench/token-estimate.ts [TOKENIZER.JSON]   The argument adds a Hugging Face tokenizer, such as SmolLM2's.
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { createRequire } from 'node:module'
import { Tokenizer } from '@huggingface/tokenizers'
import { countTokens as cl100k } from 'gpt-tokenizer/encoding/cl100k_base'
import { countTokens as o200k } from 'gpt-tokenizer/encoding/o200k_base'
import { estimateTokens } from '../src/evidence/estimate-tokens.ts'
import { packageFile } from '../src/runtime/package-files.ts'
import { openPack } from './passages/pack.ts'
import { cpuOf, printTable } from './report.ts'

const SAMPLE_CHARACTERS = 1500
const SAMPLES = 60

const { cases } = await openPack()
const counters: Record<string, (text: string) => number> = { o200k, cl100k }
if (process.argv[2]) {
  const tokenizer = new Tokenizer(JSON.parse(readFileSync(process.argv[2], 'utf8')), {})
  counters.given = (text) => tokenizer.encode(text).ids.length
}

function textOfSet(set: string): string {
  const texts = cases.filter((each) => each.set === set).map((each) => each.documents[each.goldDocument]?.text)
  return [...new Set(texts)].join('\n\n')
}
const read = (path: string) => readFileSync(packageFile(path), 'utf8')
/** zod's error messages are the nearest text at hand in other languages. */
function messagesIn(locale: string): string {
  const source = readFileSync(createRequire(import.meta.url).resolve(`zod/v4/locales/${locale}.js`), 'utf8')
  return [...source.matchAll(/[`"]([^`"\n]*[^\0-\x7f][^`"\n]*)[`"]/g)]
    .map(([, text]) => text?.replace(/\$\{.*?\}/g, ''))
    .join('\n')
}
const digests = (encoding: 'hex' | 'base64') =>
  Array.from({ length: 300 }, (_, seed) => createHash('sha256').update(`${seed}`).digest(encoding)).join('\n')

const texts = {
  ...Object.fromEntries([...new Set(cases.map(({ set }) => set))].map((set) => [set, textOfSet(set)])),
  'Korean in NFD': textOfSet('korquad').normalize('NFD'),
  Markdown: read('node_modules/fastify/docs/Reference/Server.md'),
  JavaScript: read('node_modules/fastify/lib/reply.js'),
  JSON: JSON.stringify(JSON.parse(read('node_modules/fastify/package.json'))),
  hex: digests('hex'),
  base64: digests('base64'),
  ...Object.fromEntries(
    ['zh-CN', 'zh-TW', 'ja', 'ru', 'ar', 'th', 'vi', 'de'].map((locale) => [locale, messagesIn(locale)]),
  ),
}

function samplesOf(text: string): string[] {
  const count = Math.max(1, Math.min(SAMPLES, Math.floor(text.length / SAMPLE_CHARACTERS)))
  return Array.from({ length: count }, (_, index) =>
    text.slice(Math.floor((index * text.length) / count)).slice(0, SAMPLE_CHARACTERS),
  )
}

console.log(`Estimate over true count, on samples of ${SAMPLE_CHARACTERS} characters: median (lowest to highest)\n`)
printTable(
  ['Text', ...Object.keys(counters)],
  Object.entries(texts).map(([name, text]) => [
    name,
    ...Object.values(counters).map((count) => {
      const ratios = samplesOf(text)
        .map((sample) => estimateTokens(sample) / count(sample))
        .sort((a, b) => a - b)
      const at = (index: number) => ratios.at(index)?.toFixed(2)
      return `${at(ratios.length >> 1)} (${at(0)} to ${at(-1)})`
    }),
  ]),
)

const million = (textOfSet('wice').slice(0, 500_000) + textOfSet('korquad').repeat(4)).slice(0, 1_000_000)
const runs = Array.from({ length: 20 }, () => cpuOf(() => estimateTokens(million))).sort((a, b) => a - b)
console.log(`CPU for a million characters: ${runs[10]?.toFixed(1)} ms`)
