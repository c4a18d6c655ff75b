// How often a real model answers rightly through the gateway, from our passages and from two baselines.
// Flags: --minutes 30, --size low|medium|high, --tuning (other questions, for work on the prompt), --log FILE.
import { appendFileSync } from 'node:fs'
import { parseArgs } from 'node:util'
import { TOKENS_BY_CONTEXT_SIZE } from '../src/tools/web-search.ts'
import { endAll } from '../test/kit/at-end.ts'
import { startLlama } from '../test/real/llama.ts'
import { realModel } from '../test/real/programs.ts'
import { holdsAnswer, isEcho, isRight } from './answers/judge.ts'
import { type Question, questionsFor } from './answers/questions.ts'
import { type Size, startVariant, VARIANTS } from './answers/variants.ts'
import { percent, printTable } from './report.ts'

const MIN_PER_LANGUAGE = 20

const { values: flags } = parseArgs({
  options: {
    minutes: { type: 'string', default: '30' },
    size: { type: 'string', default: 'medium' },
    tuning: { type: 'boolean' },
    log: { type: 'string' },
  },
})
if (!(Number(flags.minutes) >= 0)) throw new Error(`--minutes takes a number, not "${flags.minutes}".`)
if (!(flags.size in TOKENS_BY_CONTEXT_SIZE)) throw new Error(`--size takes low, medium or high, not "${flags.size}".`)

const model = realModel()
if (!model) throw new Error('No model could be downloaded.')
const speaksKorean = /qwen/i.test(model.name)
const questions = await questionsFor(flags.tuning ? 'tuning' : 'report', speaksKorean)
const llama = await startLlama(model)
const askers = await Promise.all(
  VARIANTS.map((variant) => startVariant(variant, { ...model, ...llama }, flags.size as Size)),
)

async function askEveryVariant(question: Question) {
  const { id, set, query, answers } = question
  const outcomes = []
  for (const [at, ask] of askers.entries()) {
    const asked = await ask(question)
    const outcome = {
      ...asked,
      right: isRight(asked.reply, answers),
      echo: isEcho(asked.reply),
      shown: asked.prompt.split('\n').some((line) => !isEcho(line) && holdsAnswer(line, answers)),
    }
    if (flags.log)
      appendFileSync(flags.log, `${JSON.stringify({ id, way: VARIANTS[at].name, query, answers, ...outcome })}\n`)
    outcomes.push(outcome)
  }
  return { set, outcomes }
}

const done: Awaited<ReturnType<typeof askEveryVariant>>[] = []
const startedAt = Date.now()
const minutes = () => (Date.now() - startedAt) / 60_000
for (const question of questions) {
  if (minutes() >= Number(flags.minutes) && done.length >= MIN_PER_LANGUAGE * (speaksKorean ? 2 : 1)) break
  done.push(await askEveryVariant(question))
}

console.log(
  `${model.name}, search_context_size ${flags.size}: ${done.length} questions in ${Math.round(minutes())} minutes\n`,
)
printTable(
  [
    'Set',
    'Way',
    'Right, %',
    'Input tokens',
    'Answer in the prompt, %',
    'Cited, %',
    'Echoes, %',
    'Only ours right / only this',
  ],
  [...new Set(done.map(({ set }) => set))].flatMap((name) => {
    const rows = done.filter(({ set }) => set === name).map(({ outcomes }) => outcomes)
    const alone = (winner: number, loser: number) => rows.filter((row) => row[winner].right && !row[loser].right).length
    return VARIANTS.map((variant, at) => {
      const mean = (field: 'right' | 'inputTokens' | 'shown' | 'cited' | 'echo') =>
        rows.reduce((sum, row) => sum + Number(row[at][field]), 0) / rows.length
      return [
        `${name} (${rows.length})`,
        variant.name,
        percent(mean('right')),
        Math.round(mean('inputTokens')),
        percent(mean('shown')),
        percent(mean('cited')),
        percent(mean('echo')),
        at === 0 ? '' : `${alone(0, at)} / ${alone(at, 0)}`,
      ]
    })
  }),
)
llama.stop()
await endAll()
